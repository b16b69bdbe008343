/* SPDX-License-Identifier: MIT */
/* Putting a pool into the state that a workload measures. */
#ifndef BENCH_FIXTURE_H
#define BENCH_FIXTURE_H

#include "harness/batch.h"
#include "harness/samples.h"

/* A pool with all its workers started, or NULL if the subject cannot make one. */
void *fixture_open(unsigned int workers, size_t capacity);
/* Waits for every task, destroys the pool, and checks the ledger. */
void fixture_close(void *pool);

/* The pool's send_fn. */
void fixture_send(void *pool, enum task_kind kind, uint64_t first, uint64_t count);
/* Sends one empty task, and adds the time that this took. */
void fixture_time_submit(void *pool, struct samples *samples);

/* Puts workers to sleep inside tasks, so that a backlog stays. */
void fixture_hold(void *pool, unsigned int workers);
void fixture_release(unsigned int workers);

/* These say whether the subject lacks something, and report it if so. */
bool fixture_cannot_hold(size_t backlog);
bool fixture_cannot_resize(resize_fn *resize);

/* A thread that keeps a few milliseconds of 10 us tasks queued. */
struct load {
	void *pool;
	pthread_t thread;
	atomic_bool stop;
};

void load_start(struct load *load, void *pool);
void load_stop(struct load *load);

#endif
