/* SPDX-License-Identifier: MIT */
/* The pool's torture: its hooks, and the calls that change it, read it or wait for it. */
#include <string.h>

#include "play.h"

_Atomic uint64_t live_workers;
struct omens omens;

/* Whether an actor has the pool paused, and whether it has been told that no task is running. */
static _Atomic uint64_t pausers, standstills;

static unsigned int threads_max(void)
{
	return plan.serial ? 1 : THREADS_MAX;
}

static int on_thread_start(void *context, void **worker_data)
{
	(void)context;
	if (plan.flaky_hooks && one_in(4)) {
		hit(&pool_paths[HOOK_FAILED]);
		return -EIO;
	}
	*worker_data = &plan;
	CHECK_LE(tally(&live_workers, 1), threads_max());
	return 0;
}

static void on_thread_stop(void *context, void *worker_data)
{
	(void)context;
	CHECK(worker_data == &plan);
	dawdle();
	tally(&live_workers, -1);
}

static void before_task(void *context, tide_fn *fn, void *arg)
{
	(void)context;
	if (fn == work_main)
		return;
	CHECK(fn == task_main);
	CHECK_EQ(((struct ticket *)arg)->runs, 0);
}

static void after_task(void *context, tide_fn *fn, void *arg)
{
	struct ticket *ticket = arg;

	(void)context;
	if (fn == work_main)
		return;
	CHECK(fn == task_main);
	CHECK_EQ(ticket->runs, 1);
	CHECK_EQ(ticket->reports, 0);
}

static void on_drop(void *context, tide_fn *fn, void *arg, enum tide_outcome why)
{
	(void)context;
	CHECK(fn == task_main && !((struct ticket *)arg)->has_done);
	dawdle();
	task_done(arg, why);
}

static int on_overflow(void *context, const struct tide_task *task)
{
	(void)context;
	CHECK(task->fn == task_main);
	hit(&pool_paths[HANDED_OVER]);
	return -EXFULL;
}

struct tide_config roll_config(void)
{
	static const size_t capacities[] = { 0, 1, 2, 7, 64, 1000, TIDE_UNBOUNDED };
	static const int64_t keep_alives[] = { 0, TIDE_MS(0.05), TIDE_MS(1), TIDE_FOREVER };
	static const int64_t spins[] = { 0, TIDE_NOWAIT, 1, TIDE_MS(0.02), TIDE_MS(1.1) };
	struct tide_config rolled = TIDE_CONFIG_INIT;

	rolled.max_threads = plan.serial ? 1 : 1 + (unsigned int)roll(THREADS_MAX);
	rolled.core_threads = (unsigned int)roll(rolled.max_threads + 1);
	rolled.queue_capacity = PICK(capacities);
	rolled.keep_alive = PICK(keep_alives);
	rolled.core_timeout = one_in(3);
	rolled.growth = (uint32_t)roll(TIDE_THREADS_FIRST + 1);
	rolled.overflow = (uint32_t)roll(TIDE_CUSTOM + 1);
	rolled.block_timeout = roll_timeout(false);
	rolled.queue_timeout = one_in(5) ? TIDE_MS(0.1) : TIDE_FOREVER;
	rolled.stack_size = one_in(4) ? MIB : 0;
	rolled.timing = one_in(3);
	rolled.spin = plan.uses[SPIN] ? PICK(spins) : 0;
	rolled.high_reserve = plan.uses[PRIORITIES] ? roll(3) : 0;
	rolled.expire_on_time = plan.uses[ON_TIME] && one_in(2);
	rolled.inherit_signals = one_in(4);
	rolled.before_task = one_in(4) ? before_task : NULL;
	rolled.after_task = one_in(4) ? after_task : NULL;
	rolled.on_thread_start = on_thread_start;
	rolled.on_thread_stop = on_thread_stop;
	rolled.on_drop = on_drop;
	rolled.on_overflow = on_overflow;
	if (plan.flooded) {
		rolled.timing = true;
		rolled.queue_capacity = TIDE_UNBOUNDED;
		rolled.queue_timeout = TIDE_FOREVER;
	}
	return rolled;
}

void reconfigure(void)
{
	const uint64_t counts = TIDE_SET_CORE_THREADS | TIDE_SET_MAX_THREADS;
	uint64_t fields = roll(TIDE_SET_SPIN << 1) & ~(uint64_t)TIDE_SET_PAUSED;
	struct tide_config rolled = roll_config();

	if (fields & counts)
		fields |= counts;
	if (one_in(4))
		CHECK_OK(tide_pool_check_config(pool, &rolled, fields));
	CHECK_OK(tide_pool_configure(pool, &rolled, fields));
}

/* read_config() would see it if any part were applied. */
static void misconfigure(void)
{
	struct tide_config rolled = roll_config();

	rolled.max_threads = THREADS_MAX + 1;
	rolled.keep_alive = -1;
	rolled.paused = true;
	tide_set_last_error(NULL);
	CHECK_EQ(tide_pool_configure(pool, &rolled, (TIDE_SET_SPIN << 1) - 1), -EINVAL);
	CHECK(strstr(tide_last_error(), "keep_alive") != NULL);
}

static void read_config(void)
{
	struct tide_config read = TIDE_CONFIG_INIT;

	CHECK_OK(tide_pool_get_config(pool, &read));
	CHECK_LE(read.core_threads, read.max_threads);
	CHECK_LE(read.max_threads, threads_max());
}

static void read_stats(void)
{
	struct tide_stats first = stats(), then = stats();

	CHECK_LE(then.peak_threads, threads_max());
	CHECK_LE(then.threads, then.peak_threads);
	CHECK_LE(then.blocked_submitters, ACTORS);
	CHECK_LE(then.blocked_workers, then.threads);
	CHECK(then.queued <= TICKETS && then.parked <= TICKETS);
	CHECK_LE(then.completed + then.discarded + then.cancelled + then.expired + then.abandoned,
		 then.accepted);
	CHECK_GE(then.completed, first.completed);
	CHECK_GE(then.state, first.state);
}

/* It only grows, also as workers leave. */
static void check_histogram(const struct tide_histogram *first, const struct tide_histogram *then)
{
	uint64_t count = 0;

	for (size_t bucket = 0; bucket < TIDE_HISTOGRAM_BUCKETS; bucket++) {
		CHECK_GE(then->buckets[bucket], first->buckets[bucket]);
		count += then->buckets[bucket];
	}
	CHECK_EQ(then->count, count);
	CHECK_GE(then->sum - first->sum, 0);
}

static void read_timing(void)
{
	struct tide_timing first = TIDE_TIMING_INIT, then = TIDE_TIMING_INIT;

	CHECK_OK(tide_pool_timing(pool, &first));
	CHECK_OK(tide_pool_timing(pool, &then));
	check_histogram(&first.wait, &then.wait);
	check_histogram(&first.run, &then.run);
	CHECK_GE(then.oldest_queued, 0);
	CHECK_GE(then.longest_running, 0);
	CHECK_LE(then.oldest_queued, now() - plan.began);
	CHECK_LE(then.longest_running, now() - plan.began);
}

static void read_workers(void)
{
	struct tide_worker_info workers[THREADS_MAX] = { TIDE_WORKER_INFO_INIT };
	size_t count = THREADS_MAX;

	CHECK_OK(tide_pool_workers(pool, workers, &count));
	CHECK_LE(count, threads_max());
	for (size_t i = 0; i < count; i++) {
		CHECK(i == 0 || workers[i].number > workers[i - 1].number);
		if (!workers[i].fn || workers[i].fn == work_main)
			continue;
		CHECK(!workers[i].label || workers[i].label == task_label);
		CHECK(workers[i].fn == task_main);
		CHECK_LE(ticket_number(workers[i].arg), TICKETS - 1);
		hit(&pool_paths[SEEN_RUNNING]);
	}
}

static void trim(void)
{
	CHECK_OK(tide_pool_trim(pool));
}

static void prestart(void)
{
	int error = tide_pool_prestart(pool);

	CHECK(!error || (error == -ESHUTDOWN && !plan.lasting) ||
	      (error == -EIO && plan.flaky_hooks) || (error == -ENOMEM && plan.scarce));
}

static void check_wait(int error)
{
	CHECK(error == 0 || error == -ETIMEDOUT);
}

static void wait_for_pool(void)
{
	int (*wait)(struct tide_pool * pool, int64_t timeout) =
		one_in(4) ? tide_pool_wait_terminated : tide_pool_wait_idle;

	check_wait(wait(pool, roll_timeout(true)));
}

static void wait_for_group(void)
{
	check_wait(tide_group_wait(plan.group, roll_timeout(false)));
}

static void wait_until_idle(void)
{
	CHECK_OK(tide_pool_wait_idle(pool, TIDE_FOREVER));
}

void shut_down(void)
{
	enum tide_shutdown how = (enum tide_shutdown)roll(TIDE_QUIESCE + 1);

	tally(how == TIDE_QUIESCE ? &omens.quiesce : &omens.closure, 1);
	CHECK_OK(tide_pool_shutdown(pool, how));
}

void set_paused(bool paused)
{
	struct tide_config settings = TIDE_CONFIG_INIT;

	settings.paused = paused;
	CHECK_OK(tide_pool_configure(pool, &settings, TIDE_SET_PAUSED));
}

void check_not_paused(void)
{
	CHECK(!peek(&standstills) || may_be_shut_down());
}

static void stand_still(unsigned int actor)
{
	hit(&pool_paths[PAUSED]);
	tally(&standstills, 1);
	for (uint64_t submits = roll(4); submits; submits--)
		submit_impatiently(actor);
	sleep_for((int64_t)roll(TIDE_MS(0.1)));
	tally(&standstills, -1);
}

void pause_for_a_while(unsigned int actor)
{
	/* A task that waits for a subtask runs on until the pool is resumed. */
	int64_t timeout = roll_timeout(plan.uses[SUBTASKS]);
	int error;

	/* The pause is then another actor's, and may end at any time. */
	if (atomic_exchange(&pausers, 1)) {
		error = tide_pool_wait_paused(pool, timeout);
		CHECK(!error || error == -EINVAL || error == -ETIMEDOUT);
		return;
	}
	set_paused(true);
	error = tide_pool_wait_paused(pool, timeout);
	if (error == -EINVAL)
		CHECK(may_be_shut_down());
	else if (error)
		CHECK(error == -ETIMEDOUT && timeout != TIDE_FOREVER);
	else
		stand_still(actor);
	set_paused(false);
	pausers = 0;
}

static void perhaps_shut_down(void)
{
	if (!plan.lasting && one_in(1 + plan.steps / 16))
		shut_down();
}

void make_a_rare_call(void)
{
	static void (*const calls[])(void) = {
		misconfigure,	 read_config,	    read_stats,
		read_timing,	 read_workers,	    trim,
		prestart,	 wait_for_pool,	    wait_for_group,
		wait_until_idle, perhaps_shut_down, read_labels,
		read_tenants,	 take_a_dump,
	};

	PICK(calls)();
}
