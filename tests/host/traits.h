/* SPDX-License-Identifier: MIT */
/* What a thread hands down to those that it starts, and threads that differ in it. */
#ifndef TEST_TRAITS_H
#define TEST_TRAITS_H

#include <sched.h>
#include <signal.h>

#include "fixture.h"

#define NICEST 19

struct traits {
	cpu_set_t cpus;
	sigset_t blocked;
	int niceness, policy, priority;
	int rounding;
	uint32_t sse_modes; /* these two are zero except on x86 */
	uint16_t x87_modes;
};

/* Of the calling thread. */
struct traits own_traits(void);

/* Changes the calling thread alone. False if the kernel refuses. */
typedef bool change_fn(void);

bool set_niceness(int niceness);
bool set_policy(int policy, int priority);

bool stay(void);
bool go_nicer(void);
bool go_nicest(void);
bool go_idle(void);
bool go_batch(void);
bool keep_to_one_cpu(void);
bool round_up(void);
bool round_down(void);

/* These two exist only on x86. */
bool flush_to_zero(void);
bool truncate_x87_to_single(void);

/* Call @action on a new thread that has made @change, and wait for that thread to end. */
void after_change(change_fn *change, void (*action)(void));

/* Tries it on a thread that is thrown away. */
bool is_allowed(change_fn *change);

/* What a thread gets that the pool's creator starts for itself. Set by pool_open_after(). */
extern struct traits heritage;

/* pool_open(), by a thread that has made @change and ends afterwards. */
void pool_open_after(change_fn *change, unsigned int core_threads, unsigned int max_threads);

/* Check the calling thread's floating-point modes against a struct traits. Suits a task. */
void check_modes(void *expected);

/* Check the calling thread against the heritage: in what takes no privilege, or in all but signals. */
void check_cpus_and_modes(void);
void check_heritage(void);

/*
 * For each way in which a worker comes to be started: open a pool after @creator, have a thread
 * that has made the change @starter start a worker, and call @check in a task on that worker.
 */
void check_every_start(change_fn *creator, change_fn *starter, void (*check)(void));

#endif
