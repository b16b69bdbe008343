/* SPDX-License-Identifier: MIT */
/*
 * What the workloads need of a pool that they measure. An adapter defines `subject` and the pool's
 * functions. It may add keys, timers or a loop, and meson.build gives it their workloads. Each is
 * linked into a binary of its own, so the calls made for each task are direct. An adapter ends the
 * process with bench_fail() if its library fails.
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
};

/* What a pool can do beyond running tasks. A function that it lacks is NULL. */
struct pool_abilities {
	bool bounded;
	bool deep_backlog;	 /* a million tasks can be queued in reasonable time */
	bool sized_once;	 /* the first pool fixes the process's number of workers */
	bool retires_after_task; /* an idle surplus worker stays until it has run one more task */
	bool keeps_busy_workers; /* a lower thread count may be lost on them */
	resize_fn *set_threads;
	resize_fn *set_capacity;
};

extern const struct pool_abilities pool_can;

void *pool_create(const struct pool_settings *settings);
void pool_submit(void *pool, void *token);
void pool_destroy(void *pool);

/* Tasks that have the same key, which is below @count, run one at a time and in order. */
void *keys_create(void *pool, size_t count);
void keys_submit(void *keys, size_t key, void *token);
void keys_destroy(void *keys);

/* Delayed tasks, one at a time. */
void *timers_create(void *pool);
void timers_arm(void *timers, int64_t delay, void *token);
void timers_destroy(void *timers);

/* An event loop of the calling thread, with at most @in_flight tasks that have yet to come back. */
void *loop_create(void *pool, size_t in_flight);
void loop_submit(void *loop, void *token);
/* Waits for tasks to end, and calls task_done() for each, which may submit another. */
void loop_turn(void *loop);
void loop_destroy(void *loop);
void task_done(void *token);

#ifdef __cplusplus
}
#endif

#endif
