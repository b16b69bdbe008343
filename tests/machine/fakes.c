/* SPDX-License-Identifier: MIT */
#include "fakes.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <time.h>

/* A 32-bit target with a 64-bit time_t renames the function. */
#if (defined(__USE_TIME_BITS64) && __TIMESIZE == 32) || (defined(_REDIR_TIME64) && _REDIR_TIME64)
#define GETTIME "__clock_gettime64"
#else
#define GETTIME "clock_gettime"
#endif

atomic_int cpus = 8;
const char *const *_Atomic files;
const char *_Atomic unreadable;
atomic_bool is_setuid;
atomic_uint readings;
static _Atomic int64_t coarse_time;

int fake_getaffinity(pid_t thread, size_t size, cpu_set_t *set) __asm__("__wrap_sched_getaffinity");
FILE *fake_open(const char *path, const char *mode) __asm__("__wrap_fopen");
FILE *fake_open64(const char *path, const char *mode) __asm__("__wrap_fopen64");
int real_gettime(clockid_t clock, struct timespec *time) __asm__("__real_" GETTIME);
int fake_gettime(clockid_t clock, struct timespec *time) __asm__("__wrap_" GETTIME);
unsigned long real_getauxval(unsigned long type) __asm__("__real_getauxval");
unsigned long fake_getauxval(unsigned long type) __asm__("__wrap_getauxval");

int fake_getaffinity(pid_t thread, size_t size, cpu_set_t *set)
{
	(void)thread;
	CPU_ZERO_S(size, set);
	for (int cpu = 0; cpu < cpus; cpu++)
		CPU_SET_S(cpu, size, set);
	return cpus ? 0 : -1;
}

FILE *fake_open(const char *path, const char *mode)
{
	const char *failing = unreadable;

	if (!strstr(path, "cgroup"))
		return fdopen(open(path, O_RDONLY | O_CLOEXEC), mode);
	readings += !strcmp(path, GROUPS);
	if (failing && !strcmp(path, failing)) {
		errno = EMFILE;
		return NULL;
	}
	for (const char *const *file = files; file && *file; file += 2)
		if (!strcmp(file[0], path))
			return fmemopen((void *)file[1], strlen(file[1]), "r");
	errno = ENOENT;
	return NULL;
}

FILE *fake_open64(const char *path, const char *mode)
{
	return fake_open(path, mode);
}

int fake_gettime(clockid_t clock, struct timespec *time)
{
	int64_t lie = coarse_time;

	if (clock != CLOCK_MONOTONIC_COARSE)
		return real_gettime(clock, time);
	time->tv_sec = (time_t)(lie / TIDE_SEC(1));
	time->tv_nsec = (long)(lie % TIDE_SEC(1));
	return 0;
}

unsigned long fake_getauxval(unsigned long type)
{
	return type == AT_SECURE ? is_setuid : real_getauxval(type);
}

/* Each quota has files of its own, since a worker may be reading the last ones. */
void set_cpu_quota(int version, unsigned int quota)
{
	/* A quota and a period. Version 1 has the period in another file, and reads just the first. */
	static const char *const texts[] = {
		"1 1", "2 1", "3 1", "4 1", "5 1", "6 1", "7 1", "8 1"
	};
	static const char *machines[ARRAY_SIZE(texts)][2][7];
	const char **machine = machines[quota - 1][version - 1];

	if (!machine[0]) {
		machine[0] = GROUPS;
		machine[1] = version == 1 ? "4:cpu:/a\n" : "0::/a\n";
		machine[2] = version == 1 ? V1("/a/cpu.cfs_quota_us") : V2("/a/cpu.max");
		machine[3] = texts[quota - 1];
		machine[4] = version == 1 ? V1("/a/cpu.cfs_period_us") : NULL;
		machine[5] = "1\n";
	}
	files = machine;
}

void let_pass(int64_t span)
{
	coarse_time += span;
}
