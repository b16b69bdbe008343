/* SPDX-License-Identifier: MIT */
#include "pool/task_wait.h"

#include "workers/drops.h"
#include "workers/nested.h"
#include "workers/retry.h"

/* Between looks, each of which takes a cache line that a worker is about to write. */
#define POLL_PAUSE 250

/* A wait for itself is looked for this far out at once, and in full only before a sleep. */
#define NEAREST_CONTEXTS 3

/* After a search for tasks to run that lacked memory. */
#define SEARCH_AGAIN_AFTER TIDE_MS(1)

/* Constant. */
struct target {
	struct tide_awaited tasks;
	struct tide_work *work;		/* in place of those */
	uint64_t work_state;		/* when the wait began */
	const _Atomic bool *called_off; /* may be NULL; whoever sets it alerts */
};

/* Its thread's. */
struct waiter {
	struct tide_wait wait;
	const struct target *target;
	uint32_t alerts_seen;
	int64_t deadline; /* of a poll */
	bool has_polled, is_listening;
	bool has_no_timeout; /* though each spell has one, in a pool that is short of workers */
	struct tide_listener listener;

	struct tide_pool *pool;	    /* whose tasks it follows, or NULL */
	bool runs_tasks;	    /* if not, it only checks that they can run */
	struct tide_worker *worker; /* this thread, if it runs them as a worker of that pool */
	struct tide_dependencies dependencies;
};

/* NULL for a group, which may have several. */
static struct tide_owner *owner_of(const struct target *target)
{
	if (target->work)
		return target->work->owner;
	return target->tasks.job ? tide_job_owner(target->tasks.job) : NULL;
}

static struct tide_blockage blockage_of(const struct target *target)
{
	struct tide_worker *worker = tide_this_worker();
	struct tide_job *job = target->tasks.job;
	struct tide_work *work = target->work;
	struct tide_blockage why = { .on = TIDE_ON_GROUP, .object = target->tasks.group };

	if (work)
		why = (struct tide_blockage){ TIDE_ON_WORK, work, { work->call.fn, work->label } };
	else if (job)
		why = (struct tide_blockage){ TIDE_ON_FUTURE,
					      &job->future,
					      { job->call.fn, job->label } };
	/* Another pool's label need not last as long as the worker's pool, whose dump would read it. */
	if (!worker || worker->context.owner != owner_of(target))
		why.awaited.label = NULL;
	return why;
}

/* NULL for a future, which is a futex itself. */
static struct tide_waitlist *waitlist_of(const struct target *target)
{
	if (target->work)
		return &target->work->waiters;
	return target->tasks.group ? &target->tasks.group->waiters : NULL;
}

static uint32_t alerts_of(const struct target *target)
{
	return target->tasks.job ? tide_future_alerts(&target->tasks.job->future)
				 : tide_waitlist_alerts(waitlist_of(target));
}

static void alert_target(const struct target *target)
{
	if (target->tasks.job)
		tide_future_alert(&target->tasks.job->future);
	else
		tide_waitlist_alert(waitlist_of(target));
}

static bool is_reached(void *context)
{
	const struct target *target = ((struct waiter *)context)->target;

	if (target->called_off && atomic_load(target->called_off))
		return true;
	if (target->work)
		return tide_work_has_run(target->work, target->work_state);
	if (target->tasks.job)
		return tide_future_is_ready(&target->tasks.job->future);
	return tide_group_has_emptied(target->tasks.group, target->tasks.round);
}

static bool run_work(struct waiter *waiter)
{
	struct tide_work *work = waiter->target->work;
	unsigned int tries = 0;

	while (!tide_work_unlist(work)) {
		if (!tide_work_is_listed(work) || is_reached(waiter))
			return false;
		/* It is about to be pushed or about to start, and neither alerts. */
		tide_back_off(&tries);
	}
	if (is_reached(waiter)) {
		/* This run is a later one. */
		tide_work_put_back(work);
		tide_workers_wake(&waiter->pool->workers, TIDE_NEW_WORK);
		return true;
	}
	tide_wait_unblock(&waiter->wait);
	tide_run_nested(&waiter->pool->runner, waiter->worker, tide_tagged(work, TIDE_TAG_WORK));
	return true;
}

/* Returns 1 if there was a task to run, 0, or the error of tide_dependencies_next(). */
static int run_dependency(struct waiter *waiter)
{
	struct tide_pool *pool = waiter->pool;
	struct tide_job *job = NULL;
	int err;

	if (waiter->target->work)
		return !tide_scheduler_is_paused(&pool->scheduler) && run_work(waiter);
	err = tide_dependencies_next(&waiter->dependencies, waiter->runs_tasks ? &job : NULL);
	if (!job)
		return err;
	if (tide_scheduler_is_paused(&pool->scheduler)) {
		tide_job_put(job);
		return 0;
	}
	tide_race("waiter: has found a task");
	tide_wait_unblock(&waiter->wait);
	tide_run_nested(&pool->runner, waiter->worker, tide_job_item(job));
	/* Depth first, or a tree of members would need memory for its breadth. */
	if (waiter->worker && !is_reached(waiter))
		tide_run_own_spawns(waiter->worker, &waiter->target->tasks);
	return 1;
}

static bool is_not_forked(struct tide_owner *owner)
{
	return !tide_forked(&owner->guard);
}

static bool drop_offered_member(struct tide_owner *owner, struct tide_group *group)
{
	return tide_drops_take_over(owner->runner, NULL, group);
}

/* True if it has dropped an awaited task, whose claimer is held up in a wait. */
static bool drop_offered(struct waiter *waiter)
{
	const struct tide_awaited *tasks = &waiter->target->tasks;
	struct tide_owner *owner = waiter->wait.owner;
	bool has_dropped;

	if (!tide_drops_offer() || waiter->target->work)
		return false;
	tide_wait_unblock(&waiter->wait);
	if (tasks->group)
		return tide_group_visit_pools(tasks->group, is_not_forked, drop_offered_member);
	if (!tide_ref_try_get(&owner->calls))
		return false;
	has_dropped = tide_drops_take_over(owner->runner, tasks->job, NULL);
	tide_ref_put(&owner->calls);
	return has_dropped;
}

static int64_t until_reached_or_alerted(void *context)
{
	struct waiter *waiter = context;

	if (is_reached(waiter))
		return 0;
	return alerts_of(waiter->target) == waiter->alerts_seen ? waiter->deadline : -1;
}

/* True if that has ended the wait. A group is polled as the first of its pools would have it. */
static bool poll_target(struct waiter *waiter, int64_t deadline)
{
	static _Thread_local struct tide_poll_account account;
	struct tide_group *group = waiter->target->tasks.group;
	struct tide_owner *owner = group ? tide_group_first_owner(group) : waiter->wait.owner;
	bool reached;

	if (!owner)
		return false;
	waiter->deadline = deadline;
	reached = tide_poll(&(struct tide_poller){ &owner->spin, &account, POLL_PAUSE },
			    until_reached_or_alerted, waiter);
	if (group)
		tide_owner_release(owner);
	return reached;
}

static void alert_listener(struct tide_listener *listener)
{
	alert_target(tide_container_of(listener, struct waiter, listener)->target);
}

static int sleep_on_target(struct waiter *waiter, int64_t deadline)
{
	const struct target *target = waiter->target;

	if (target->tasks.group && !waiter->wait.blocked &&
	    tide_inside_group(target->tasks.group, SIZE_MAX))
		return -EDEADLK;
	waiter->wait.why = blockage_of(target);
	tide_wait_block(&waiter->wait);
	if (!waiter->has_polled && !target->work) {
		waiter->has_polled = true;
		if (poll_target(waiter, deadline))
			return 0;
	}
	/* A group listens to its pools by itself. */
	if (waiter->wait.owner && !waiter->is_listening) {
		waiter->is_listening = true;
		waiter->listener.alert = alert_listener;
		tide_owner_listen(waiter->wait.owner, &waiter->listener);
		return -EAGAIN;
	}
	if (target->tasks.job)
		return tide_future_sleep(&target->tasks.job->future, deadline,
					 &waiter->alerts_seen);
	return tide_waitlist_await(waitlist_of(target), is_reached, waiter, deadline,
				   &waiter->alerts_seen);
}

static int run_or_sleep(struct tide_wait *wait, int64_t deadline)
{
	struct waiter *waiter = tide_container_of(wait, struct waiter, wait);
	int64_t until = deadline;
	int found;

	do {
		if (is_reached(waiter))
			return 0;
		found = waiter->pool ? run_dependency(waiter) : 0;
		if (found <= 0 && waiter->has_no_timeout && drop_offered(waiter))
			found = 1;
		waiter->has_polled &= found <= 0;
	} while (found > 0);
	if (found == -EDEADLK)
		return found;
	if (!deadline)
		return -ETIMEDOUT;
	if (found == -ENOMEM)
		until = tide_earlier(tide_deadline(SEARCH_AGAIN_AFTER), deadline);
	found = sleep_on_target(waiter, until);
	return found == -ETIMEDOUT && until != deadline ? -EAGAIN : found;
}

/* Where this thread takes tasks as a worker, or runs one inside its submit. */
static bool may_run_tasks_in(const struct tide_context *context)
{
	return (context->worker ? context->host != NULL : context->running.fn != NULL) &&
	       !tide_forked(&context->owner->guard);
}

/* The innermost such context of a pool that has the tasks. A group may yet get some in any. */
static const struct tide_context *context_to_run_in(const struct target *target)
{
	struct tide_group *group = target->tasks.group;
	const struct tide_context *innermost = NULL;

	for (const struct tide_context *context = tide_innermost; context;
	     context = context->outer) {
		if (!may_run_tasks_in(context))
			continue;
		if (group ? tide_group_members(group, context->owner) != NULL
			  : context->owner == owner_of(target))
			return context;
		if (group && !innermost)
			innermost = context;
	}
	return innermost;
}

static void choose_pool(struct waiter *waiter, int64_t timeout)
{
	const struct target *target = waiter->target;
	const struct tide_context *context =
		timeout == TIDE_FOREVER ? context_to_run_in(target) : NULL;
	struct tide_owner *owner = context ? context->owner : NULL;
	struct tide_worker *worker = tide_this_worker();

	if (!context && timeout > 0 && !target->work)
		owner = tide_owner_of_own_key();
	if (!owner || tide_forked(&owner->guard) ||
	    (!target->tasks.group && owner != owner_of(target)))
		return;
	waiter->pool = owner->pool;
	waiter->runs_tasks = context != NULL;
	waiter->worker = worker && worker->context.owner == owner ? worker : NULL;
	tide_dependencies_init(&waiter->dependencies, target->tasks, &owner->pool->parking, owner);
}

/* Also if a task that it runs ends the thread. */
static void end_waiter(void *arg)
{
	struct waiter *waiter = arg;

	if (waiter->is_listening)
		tide_owner_stop_listening(waiter->wait.owner, &waiter->listener);
	if (waiter->pool)
		tide_dependencies_forget(&waiter->dependencies);
}

static int wait_here(const struct target *target, int64_t timeout)
{
	struct waiter waiter;
	int err;

	/* The dependencies are large, and most waits have none. */
	memset(&waiter, 0, offsetof(struct waiter, dependencies));
	waiter.wait = (struct tide_wait){ .sleep = run_or_sleep,
					  .owner = owner_of(target),
					  .group = target->tasks.group };
	waiter.target = target;
	waiter.has_no_timeout = timeout == TIDE_FOREVER;
	waiter.alerts_seen = alerts_of(target);
	choose_pool(&waiter, timeout);
	pthread_cleanup_push(end_waiter, &waiter);
	err = tide_wait(&waiter.wait, timeout);
	pthread_cleanup_pop(1);
	return err;
}

/* A wait that is made twice over: by the thread that wants it, and by a worker on its behalf. */
struct shared_wait {
	struct target target;
	_Atomic bool is_over;
	int result;
};

static void wait_as_caller(void *arg)
{
	struct shared_wait *shared = arg;

	shared->result = wait_here(&shared->target, TIDE_FOREVER);
	atomic_store(&shared->is_over, true);
	alert_target(&shared->target);
}

static void wait_as_worker(void *arg)
{
	wait_here(&((struct shared_wait *)arg)->target, TIDE_FOREVER);
}

/* Whether this thread runs a piece that it has taken from a worker, and is none of that pool's. */
static bool holds_up_a_worker(const struct tide_context *context)
{
	return context && context->seat && context->seat->theft &&
	       !(context->host && context->host->context.owner == context->owner);
}

/*
 * That worker waits for the piece, so it is not free for the tasks, and this thread may not run
 * them. So the wait is forked: the worker steals its half, as it does all that the piece offers.
 */
static int await_target(struct target target, int64_t timeout)
{
	const struct tide_context *context = tide_innermost;
	struct shared_wait shared;
	struct tide_pool *pool;

	if (timeout != TIDE_FOREVER || !holds_up_a_worker(context))
		return wait_here(&target, timeout);
	pool = context->owner->pool;
	if (!target.tasks.group && context->owner != owner_of(&target))
		return wait_here(&target, timeout);
	shared = (struct shared_wait){ .target = target };
	shared.target.called_off = &shared.is_over;
	tide_parallel_invoke(pool, wait_as_caller, &shared, wait_as_worker, &shared);
	return shared.result;
}

static bool run_own_spawns(const struct tide_awaited *awaited, int64_t timeout)
{
	struct tide_worker *worker = timeout == TIDE_FOREVER ? tide_live_worker() : NULL;

	return worker && tide_run_own_spawns(worker, awaited);
}

int tide_await_job(struct tide_job *job, int64_t timeout)
{
	if (job->is_spawn && run_own_spawns(&(struct tide_awaited){ .job = job }, timeout) &&
	    tide_future_is_ready(&job->future))
		return 0;
	if (timeout > 0 && atomic_load(&job->phase) > TIDE_QUEUED && tide_inside_job(job))
		return -EDEADLK;
	return await_target((struct target){ .tasks.job = job }, timeout);
}

int tide_await_group(struct tide_group *group, uint64_t round, int64_t timeout)
{
	if (run_own_spawns(&(struct tide_awaited){ .group = group, .round = round }, timeout) &&
	    tide_group_has_emptied(group, round))
		return 0;
	if (timeout > 0 && tide_inside_group(group, NEAREST_CONTEXTS))
		return -EDEADLK;
	if (timeout == TIDE_FOREVER && tide_live_worker() && tide_innermost->worker) {
		tide_run_ready_members(tide_innermost->worker, group, round);
		if (tide_group_has_emptied(group, round))
			return 0;
	}
	return await_target((struct target){ .tasks = { .group = group, .round = round } },
			    timeout);
}

int tide_await_work(struct tide_work *work, int64_t timeout)
{
	return await_target(
		(struct target){ .work = work, .work_state = atomic_load(&work->state) }, timeout);
}
