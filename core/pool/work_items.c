/* SPDX-License-Identifier: MIT */
/* The public calls on a work item. Each holds a reference to the pool, which may be gone. */
#include <inttypes.h>

#include "pool/task_check.h"
#include "pool/task_wait.h"
#include "task/on_stop.h"
#include "workers/start.h"

static int check_work(struct tide_work *work)
{
	if (!work) {
		tide_set_last_error("work is NULL"); /* formatting is not async-signal-safe */
		return -EINVAL;
	}
	return tide_forked(&work->owner->guard) ? -ECHILD : 0;
}

/* NULL if it has been destroyed. The item is then neither armed, pending nor running. */
static struct tide_pool *get_pool_of(struct tide_work *work)
{
	if (tide_ref_try_get(&work->owner->calls))
		return work->owner->pool;
	tide_sanitizer_acquire(work);
	return NULL;
}

/* The first that is set, of the fields that a work item does not take. */
static const char *foreign_field(const struct tide_task *task)
{
	const struct {
		const char *name;
		bool is_set;
	} fields[] = {
		{ "arg_size", task->arg_size },
		{ "tenant", task->tenant },
		{ "inbox", task->inbox },
		{ "done", task->done },
		{ "group", task->group },
		{ "second_group", task->second_group },
		{ "submit_timeout", task->submit_timeout },
		{ "queue_timeout", task->queue_timeout },
		{ "delay", task->delay },
		{ "key_limit", task->key_limit },
		{ "key", task->key },
		{ "after", task->after },
	};

	for (size_t i = 0; i < sizeof(fields) / sizeof(fields[0]); i++) {
		if (fields[i].is_set)
			return fields[i].name;
	}
	return NULL;
}

int tide_work_create(struct tide_work **work, struct tide_pool *pool, const struct tide_task *task)
{
	struct tide_task copy;
	int err;

	if (!work)
		return tide_refuse("work is NULL");
	*work = NULL;
	err = tide_pool_check(pool);
	if (!err)
		err = tide_task_read(&task, &copy);
	if (err)
		return err;
	if (foreign_field(task))
		return tide_refuse("task.%s is set, which a work item does not take",
				   foreign_field(task));
	if (tide_works_are_closed(&pool->works))
		return -ESHUTDOWN;
	err = tide_timekeeper_start(&pool->timekeeper);
	return err ? err : tide_work_make(work, &pool->works, pool->owner, task);
}

static int queue_work(struct tide_pool *pool, struct tide_work *work)
{
	int err = -ESHUTDOWN;

	/* The first look keeps a stream of refusals from holding off the pool's end. */
	if (tide_works_are_closed(&pool->works))
		return err;
	/* Pairs with shutdown: either we see it, or the pool waits for us. */
	tide_demand_add_placeless(&pool->demand);
	if (!tide_works_are_closed(&pool->works))
		err = tide_work_make_pending(work);
	tide_demand_remove_placeless(&pool->demand);
	/* All that may be left to do takes a lock, and so is for the timekeeper. */
	if ((!err && tide_workers_need_waking(&pool->workers)) ||
	    tide_workers_have_idleness_to_notice(&pool->workers))
		tide_alarm_ring(&pool->timekeeper.alarm);
	return err;
}

int tide_work_queue(struct tide_work *work)
{
	int saved_errno = errno, err = check_work(work);
	struct tide_pool *pool = err ? NULL : get_pool_of(work);

	if (!pool)
		return err ? err : -ESHUTDOWN;
	err = queue_work(pool, work);
	tide_pool_put(pool);
	errno = saved_errno;
	return err;
}

int tide_work_schedule(struct tide_work *work, int64_t delay, int64_t period)
{
	struct tide_pool *pool;
	int err = check_work(work);

	if (err)
		return err;
	if (period < 0)
		return tide_refuse("period (%" PRId64 " ns) is negative", period);
	pool = get_pool_of(work);
	if (!pool)
		return -ESHUTDOWN;
	err = tide_work_arm(work, delay < 0 ? 0 : delay, period);
	tide_pool_put(pool);
	return err;
}

static void put_pool(void *pool)
{
	tide_pool_put(pool);
}

int tide_work_flush(struct tide_work *work, int64_t timeout)
{
	struct tide_pool *pool;
	int err = check_work(work);

	if (err)
		return err;
	if ((atomic_load(&work->state) & TIDE_WORK_RUNNING) && tide_inside_work(work))
		return -EDEADLK;
	pool = get_pool_of(work);
	if (!pool)
		return 0;
	tide_work_fire_now(work);
	tide_workers_wake(&pool->workers, TIDE_NEW_WORK);
	tide_workers_notice_idleness(&pool->workers);
	/* This thread may run the item, and that may end the thread. */
	pthread_cleanup_push(put_pool, pool);
	err = tide_await_work(work, timeout);
	pthread_cleanup_pop(1);
	return err;
}

static void begin_cancel(struct tide_pool *pool, struct tide_work *work)
{
	if (tide_work_begin_cancel(work))
		tide_call_stop_hooks(pool->owner, work);
	tide_workers_notice_idleness(&pool->workers);
}

int tide_work_cancel(struct tide_work *work, int64_t timeout)
{
	struct tide_pool *pool;
	int err = check_work(work);

	if (err)
		return err;
	pool = get_pool_of(work);
	if (!pool)
		return 0;
	if (tide_inside_work(work)) {
		tide_work_disarm(work);
		err = -EDEADLK;
	} else {
		begin_cancel(pool, work);
		err = tide_await_work(work, timeout);
		tide_work_end_cancel(work);
	}
	tide_pool_put(pool);
	return err;
}

void tide_work_release(struct tide_work *work)
{
	struct tide_pool *pool;

	/* In a child, any lock may be held by a thread that was not copied. */
	if (!work || check_work(work))
		return;
	pool = get_pool_of(work);
	if (pool) {
		/* This cancel never ends, so a function that is running cannot queue itself again. */
		begin_cancel(pool, work);
		tide_work_retire_timer(work);
		tide_pool_put(pool);
	}
	tide_work_put(work);
}
