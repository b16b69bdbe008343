/* SPDX-License-Identifier: MIT */
/* What the cases about scheduling share. */
#ifndef TEST_SHORTHAND_H
#define TEST_SHORTHAND_H

#include <string.h>
#include <unistd.h>

#include "futures.h"

/* A time that no case waits out. */
#define AGES TIDE_SEC(3600)

#define LOW TIDE_PRIORITY_LOW
#define NORMAL TIDE_PRIORITY_NORMAL
#define HIGH TIDE_PRIORITY_HIGH

/* A task with just the fields named. */
#define BARE(...) ((struct tide_task){ .size = sizeof(struct tide_task), __VA_ARGS__ })

/* task_for() and held_task_for(), with further fields. */
#define TASK(job, ...) BARE(.fn = run, .arg = (job), .done = report, __VA_ARGS__)
#define HELD(job, ...) BARE(.fn = hold, .arg = (job), .done = report, __VA_ARGS__)

/* Change one setting of the open pool. */
#define SET(bit, field, value) \
	(config.field = (value), CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_##bit)))

#define CHECK_LOAD(active_, queued_, parked_)                                  \
	(CHECK_EQ(stats().active, active_), CHECK_EQ(stats().queued, queued_), \
	 CHECK_EQ(stats().parked, parked_))

/* The call gives -EINVAL, and leaves a sentence that has @words in it. */
#define CHECK_INVALID(call, words)                           \
	(tide_set_last_error(NULL), CHECK_EQ(call, -EINVAL), \
	 check_error_has(words, __FILE__, __LINE__))

static inline void check_error_has(const char *words, const char *file, int line)
{
	if (!strstr(tide_last_error(), words))
		test_fail(file, line, "\"%s\" lacks \"%s\"", tide_last_error(), words);
}

static inline int try_submit(struct tide_task task)
{
	return tide_submit_task(pool, &task, NULL);
}

#define SUBMIT(task) CHECK_OK(try_submit(task))

/* For call_start(). */
static inline int submit_task(void *task)
{
	return tide_submit_task(pool, task, NULL);
}

static inline int destroy_pool(void *unused)
{
	(void)unused;
	return tide_pool_destroy(pool);
}

static inline void hold_as_done(void *job, enum tide_outcome outcome)
{
	(void)outcome;
	hold(job);
}

/* An on_drop for tasks that clean up: it calls the function that would have run. */
static inline void call_as_on_drop(void *context, tide_fn *fn, void *arg, enum tide_outcome why)
{
	(void)context;
	(void)why;
	fn(arg);
}

static inline int forbid_overflow(void *context, const struct tide_task *task)
{
	(void)context;
	(void)task;
	test_fail(__FILE__, __LINE__, "on_overflow was called");
}

static inline void open_with_busy_worker(size_t capacity)
{
	pool_open(1, 1, capacity);
	occupy(1);
}

static inline void finish_all(void)
{
	release_all(&held);
	pool_wait_idle();
}

static inline void shut_down(enum tide_shutdown how)
{
	CHECK_OK(tide_pool_shutdown(pool, how));
}

/* Whether a job has yet to start once every thread sleeps. */
static inline bool is_held_back(struct job *job)
{
	await_quiet();
	return runs(job) == 0;
}

static inline bool has_ended(struct tide_future *future)
{
	return tide_future_wait(future, TIDE_NOWAIT, NULL) == 0;
}

/* Cancel a task that has not started, and release its future. */
static inline void withdraw(struct tide_future *future)
{
	CHECK_OK(tide_future_cancel(future));
	CHECK_EQ(take_outcome(future), TIDE_CANCELLED);
}

static inline struct tide_group *new_group(void)
{
	struct tide_group *group;

	CHECK_OK(tide_group_create(&group));
	return group;
}

static inline struct tide_group *entered_group(void)
{
	struct tide_group *group = new_group();

	CHECK_OK(tide_group_enter(group));
	return group;
}

static inline void leave_and_release(struct tide_group *group)
{
	CHECK_OK(tide_group_leave(group));
	tide_group_release(group);
}

static inline struct tide_inbox *new_inbox(void)
{
	struct tide_inbox *inbox;

	CHECK_OK(tide_inbox_create(&inbox));
	return inbox;
}

static inline struct tide_work *work_from(struct tide_task task)
{
	struct tide_work *work;

	CHECK_OK(tide_work_create(&work, pool, &task));
	return work;
}

static inline struct tide_work *new_work(tide_fn *fn, void *arg)
{
	return work_from(BARE(.fn = fn, .arg = arg));
}

#endif
