/* SPDX-License-Identifier: MIT */
/* The pool under test, and tasks that record what became of them. */
#ifndef TEST_FIXTURE_H
#define TEST_FIXTURE_H

#include <tidepool.h>

#include "faults.h"
#include "harness.h"
#include "process.h"
#include "threads.h"

#define OUTCOMES (TIDE_ABANDONED + 1)

/* A timeout that a case waits out. */
#define BRIEF TIDE_MS(10)

/* What pool_open() makes the pool from: the defaults, and an on_drop that records in the job. */
extern struct tide_config config;
extern struct tide_pool *pool;

/* When the case ends, the pool is closed unless the case has done that. */
void pool_open(unsigned int core_threads, unsigned int max_threads, size_t queue_capacity);

/* Open a pool, and fill every place in it with the job "held". */
void pool_open_full(unsigned int threads, size_t queue_capacity);

/* Release "held", drain the pool, check that its counters add up, and destroy it. */
void pool_close(void);

/* Destroy the pool with no preparation. */
void pool_destroy(void);

void pool_wait_idle(void);
struct tide_stats stats(void);

/* One task, or a batch of like ones. Jobs are static, so that they outlive the pool. */
struct job {
	struct latch started;
	struct latch permits; /* hold() returns once it has one */
	struct latch finished;
	atomic_uint reported[OUTCOMES]; /* by on_drop or done */
	atomic_uint turn;		/* of its last start, among all jobs, from 1 */
	atomic_int ran_on, reported_on; /* thread ids */
	atomic_bool told_to_stop;	/* tide_should_stop() as it finished */
};

/* For cases that need only one of each kind. */
extern struct job held, quick;

/* Tasks, each taking a job. */
void run(void *job);
void hold(void *job);

/* A done callback, taking a job. */
void report(void *arg, enum tide_outcome outcome);

void release(struct job *job, unsigned int tasks);
void release_all(struct job *job);
unsigned int runs(struct job *job);
unsigned int reports(struct job *job);

void submit_many(tide_fn *fn, void *arg, size_t count);

/* Submit @count tasks of "held", and wait until they are running. */
void occupy(unsigned int count);

/* Run @fn in the pool, and wait until the pool is idle. */
void run_in_pool(tide_fn *fn, void *arg);

/* For call_start(): tide_submit() of run() and of hold(), and waits without a timeout. */
int submit_run(void *job);
int submit_hold(void *job);
int wait_idle(void *unused);
int wait_terminated(void *unused);

/* Start @count threads that submit hold(), and wait until they are all blocked. */
void block_submitters(struct call *calls, unsigned int count, struct job *job);

/* A task that calls run(), with report() as its done callback. */
struct tide_task task_for(struct job *job);

#endif
