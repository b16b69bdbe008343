/* SPDX-License-Identifier: MIT */
/*
 * What the workloads need of the thing that they measure. An adapter defines `subject`, and the
 * pool half, the queue half or both. A pool may add keys, timers or a loop, and meson.build gives
 * it their workloads. Each is linked into a binary of its own, so the calls made for each task are
 * direct. An adapter ends the process with bench_fail() if its library fails.
 */
#ifndef BENCH_SUBJECT_H
#define BENCH_SUBJECT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define UNBOUNDED SIZE_MAX

/* Spells a version from a library's three macros. */
#define VERSION_OF(major, minor, patch) VERSION_TEXT(major, minor, patch)
#define VERSION_TEXT(major, minor, patch) #major "." #minor "." #patch

struct subject {
	const char *role;    /* "backend", "baseline", "peer" or "limit" */
	const char *version; /* empty if it has none */
	const char *note;    /* the calls and settings used, for the reader of the results */
};

extern const struct subject subject;

/* The one function that every pool runs. A token is never NULL. */
void task_run(void *token);

typedef void resize_fn(void *target, size_t size);

struct pool_settings {
	unsigned int workers;
	size_t capacity; /* submits block at this backlog; UNBOUNDED unless the pool is bounded */
	unsigned int max_workers; /* if not 0, grow to this when full; needs count_threads */
	int64_t keep_alive;	  /* of the threads beyond workers */
};

/* What a pool can do beyond running tasks. A function that it lacks is NULL. */
struct pool_abilities {
	bool bounded;
	bool nested;		 /* tasks may submit */
	bool deep_backlog;	 /* a million tasks can be queued in reasonable time */
	bool sized_once;	 /* the first pool fixes the process's number of workers */
	bool retires_after_task; /* an idle surplus worker stays until it has run one more task */
	bool keeps_busy_workers; /* a lower thread count may be lost on them */
	resize_fn *set_threads;
	resize_fn *set_capacity;
	unsigned int (*count_threads)(void *pool);
};

extern const struct pool_abilities pool_can;

void *pool_create(const struct pool_settings *settings);
void pool_submit(void *pool, void *token);
void pool_destroy(void *pool);

/* Tasks that have the same key, which is below @count, run one at a time and in order. */
void *keys_create(void *pool, size_t count);
void keys_submit(void *keys, size_t key, void *token);
void keys_destroy(void *keys);

/* Delayed tasks. Each has a slot below @count, which is free again once it starts or is cancelled. */
void *timers_create(void *pool, size_t count);
void timers_arm(void *timers, size_t slot, int64_t delay, void *token);
/* Returns whether the task was kept from running. */
bool timers_cancel(void *timers, size_t slot);
void timers_destroy(void *timers);

/* An event loop of the calling thread, with at most @in_flight tasks that have yet to come back. */
void *loop_create(void *pool, size_t in_flight);
void loop_submit(void *loop, void *token);
/* Waits for tasks to end, and calls task_done() for each, which may submit another. */
void loop_turn(void *loop);
void loop_destroy(void *loop);
void task_done(void *token);

/* NULL if the capacity cannot change while the queue is in use. */
extern resize_fn *const queue_set_capacity;

void *queue_create(size_t capacity);
void queue_put(void *queue, void *item);
void *queue_take(void *queue);
void queue_destroy(void *queue);

#ifdef __cplusplus
}
#endif

#endif
