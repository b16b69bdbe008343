/* SPDX-License-Identifier: MIT */
#include "base/quota.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/race.h"

/* The first or second number in a cgroup's file; 0 if it is missing or reads "max". */
static long long read_number(struct tide_quota *found, const char *mount, const char *group,
			     const char *name, bool second)
{
	char path[PATH_MAX], text[64], *rest;
	long long number = 0;
	FILE *file;

	if (snprintf(path, sizeof(path), "%s%s/%s", mount, group, name) >= (int)sizeof(path))
		return 0;
	file = fopen(path, "re");
	if (!file) {
		found->is_unsure |= errno != ENOENT;
		return 0;
	}
	if (fgets(text, sizeof(text), file)) {
		number = strtoll(text, &rest, 10);
		if (second)
			number = strtoll(rest, NULL, 10);
	} else {
		found->is_unsure = true;
	}
	fclose(file);
	return number;
}

static void limit_by_group(struct tide_quota *found, const char *group, bool v2)
{
	const char *mount = v2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
	long long quota =
		read_number(found, mount, group, v2 ? "cpu.max" : "cpu.cfs_quota_us", false);
	long long period;

	if (quota <= 0)
		return;
	period = read_number(found, mount, group, v2 ? "cpu.max" : "cpu.cfs_period_us", v2);
	if (period > 0 && quota / period < found->cpus)
		found->cpus = (unsigned int)((quota + period - 1) / period);
}

static bool lists_cpu(char *controllers)
{
	for (const char *name; (name = strsep(&controllers, ","));) {
		if (strcmp(name, "cpu") == 0)
			return true;
	}
	return false;
}

/* A line reads "id:controllers:group". Version 2 lists no controllers; a machine can mix both. */
static void limit_by_line(struct tide_quota *found, char *line)
{
	char *controllers, *group, *last;
	bool v2;

	strsep(&line, ":");
	controllers = strsep(&line, ":");
	group = strsep(&line, "\n");
	if (!group)
		return;
	v2 = !*controllers;
	if (!v2 && !lists_cpu(controllers))
		return;

	/* Each ancestor's quota binds too, and a container may see its own group as the root. */
	for (;;) {
		limit_by_group(found, group, v2);
		last = strrchr(group, '/');
		if (!last)
			return;
		*last = '\0';
	}
}

static void limit_by_groups(struct tide_quota *found)
{
	FILE *groups = fopen("/proc/self/cgroup", "re");
	char line[PATH_MAX];

	if (!groups) {
		found->is_unsure = true;
		return;
	}
	while (fgets(line, sizeof(line), groups))
		limit_by_line(found, line);
	fclose(groups);
}

struct tide_quota tide_cpus_within_quota(unsigned int cpus)
{
	struct tide_quota found = { .cpus = cpus };
	int cancel_state;

	tide_assert_no_lock();
	/* Reading a file is a cancellation point, and the library's calls are none. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	limit_by_groups(&found);
	pthread_setcancelstate(cancel_state, NULL);
	return found;
}
