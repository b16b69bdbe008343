/* SPDX-License-Identifier: MIT */
#include "base/affinity.h"

#include <string.h>

void tide_affinity_of(struct tide_affinity *affinity, pid_t thread)
{
	if (sched_getaffinity(thread, sizeof(affinity->sets), affinity->sets))
		memset(affinity, 0, sizeof(*affinity));
}

void tide_affinity_get(struct tide_affinity *affinity)
{
	tide_affinity_of(affinity, 0);
}

static unsigned int count_cpus(const struct tide_affinity *affinity)
{
	return (unsigned int)CPU_COUNT_S(sizeof(affinity->sets), affinity->sets);
}

unsigned int tide_affinity_count(const struct tide_affinity *affinity)
{
	unsigned int count = count_cpus(affinity);

	return count ? count : 1;
}

bool tide_affinity_adopt(const struct tide_affinity *affinity)
{
	struct tide_affinity own;

	tide_affinity_get(&own);
	return !memcmp(&own, affinity, sizeof(own)) || !count_cpus(affinity) ||
	       !sched_setaffinity(0, sizeof(affinity->sets), affinity->sets);
}
