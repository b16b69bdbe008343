/* SPDX-License-Identifier: MIT */
/* Latches, and calls made on another thread. */
#ifndef TEST_THREADS_H
#define TEST_THREADS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* A count that only rises, and can be waited for. Zero is its initial state. */
struct latch {
	atomic_uint count;
	atomic_uint waiters;
};

/* Returns the new count. */
unsigned int latch_add(struct latch *latch, unsigned int amount);
void latch_wait(struct latch *latch, unsigned int count);

/* Says whether @count was reached, after at most a second. */
bool latch_wait_a_second(struct latch *latch, unsigned int count);

struct call {
	pthread_t thread;
	int (*fn)(void *arg);
	void *arg;
	int result; /* the thread's until it is joined */
	atomic_bool returned;
};

void call_start(struct call *call, int (*fn)(void *arg), void *arg);

/* Start a call, and check that it goes to sleep instead of returning. */
void call_start_blocked(struct call *call, int (*fn)(void *arg), void *arg);

/* Returns what the function returned. */
int call_join(struct call *call);

void calls_start(struct call *calls, unsigned int count, int (*fn)(void *arg), void *arg);

/* Join them all, and check that each returned @result. */
void calls_join(struct call *calls, unsigned int count, int result);

unsigned int calls_returned(struct call *calls, unsigned int count);

#endif
