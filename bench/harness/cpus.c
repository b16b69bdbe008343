// SPDX-License-Identifier: MIT
#include "harness/cpus.h"

#include <errno.h>
#include <sched.h>

#include "harness/shim.h"

static cpu_set_t allowed(void)
{
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		bench_check(errno, "sched_getaffinity");
	return cpus;
}

unsigned int cpu_count(void)
{
	cpu_set_t cpus = allowed();

	return CPU_COUNT(&cpus);
}

void cpus_confine(size_t count)
{
	static cpu_set_t at_start;
	cpu_set_t chosen;
	size_t rank = 0;

	if (!CPU_COUNT(&at_start))
		at_start = allowed();
	if (count > (size_t)CPU_COUNT(&at_start))
		bench_fail("cpus must be at most %d", CPU_COUNT(&at_start));
	chosen = at_start;
	for (int cpu = 0; count && cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &at_start) && rank++ >= count)
			CPU_CLR(cpu, &chosen);
	if (sched_setaffinity(0, sizeof(chosen), &chosen))
		bench_check(errno, "sched_setaffinity");
}
