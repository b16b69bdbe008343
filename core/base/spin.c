/* SPDX-License-Identifier: MIT */
#include "base/spin.h"

/* By the clock, as a pause lasts from 1 to 140 cycles. */
void tide_spin(int64_t span)
{
	int64_t end = tide_now() + span;

	/* The count matters only if the clock stands still. */
	do
		tide_cpu_relax();
	while (tide_now() < end && (span -= TIDE_SHORTEST_TURN) > 0);
}

/* The one CPU that this thread may run on, counting from 1, or 0 if it has several. */
static unsigned int only_cpu(void)
{
	unsigned long mask[TIDE_CPUS_MAX / (CHAR_BIT * sizeof(long))];
	long bytes = syscall(SYS_sched_getaffinity, 0, sizeof(mask), mask);
	unsigned int cpu = 0;

	for (long i = 0; i < bytes / (long)sizeof(long); i++) {
		if (!mask[i])
			continue;
		if (cpu || (mask[i] & (mask[i] - 1)))
			return 0;
		cpu = (unsigned int)(i * CHAR_BIT * sizeof(long) + __builtin_ctzl(mask[i])) + 1;
	}
	return cpu;
}

/*
 * Whether a thread that we contend with can run while we spin. It can if we may use several CPUs,
 * or if contenders are pinned to different ones. A yes is remembered, to save the system call.
 */
static bool rival_can_run(void)
{
	/* Relaxed, with no lock: a wrong answer costs only time. */
	static _Atomic int64_t yes_until = INT64_MIN;
	static _Atomic unsigned int last_asked_on;
	int64_t now = tide_now();
	unsigned int cpu, last;

	if (now < atomic_load_explicit(&yes_until, memory_order_relaxed))
		return true;
	cpu = only_cpu();
	last = atomic_exchange_explicit(&last_asked_on, cpu, memory_order_relaxed);
	if (cpu && (!last || last == cpu))
		return false;
	atomic_store_explicit(&yes_until, now + TIDE_NS_PER_SEC / 100, memory_order_relaxed);
	return true;
}

bool tide_give_way(int64_t span)
{
	if (!rival_can_run())
		return false;
	tide_race("spin: for a rival");
	tide_spin(span);
	return true;
}

void tide_back_off(unsigned int *tries)
{
	_Atomic uint32_t nobody = 0;

	if (*tries == 0)
		tide_give_way(1000);
	else if (*tries < 8)
		sched_yield();
	else
		tide_futex_wait(&nobody, 0, tide_deadline(INT64_C(100) << *tries));
	if (*tries < 13)
		++*tries;
}
