/* SPDX-License-Identifier: MIT */
/*
 * Each scenario is played with its Nth allocation or mapping, thread creation or madvise() failing,
 * for every N. The only error is -ENOMEM, nothing is lost or leaked, and the pool recovers.
 */
#include <inttypes.h>
#include <string.h>

#include "futures.h"
#include "line.h"

/* More than two blocks of any backend. */
#define BACKLOG 8200

enum spell {
	ONCE,
	UNTIL_RECOVERY,
	FOR_GOOD, /* the pool has to shut down under it too */
	SPELLS
};

/* The play in progress. */
static struct {
	const char *resource;
	struct fault *fault;
	enum spell spell;
	uint64_t successes;
	uint64_t errors;
	uint64_t accepted; /* tasks */
} play;

static bool succeeded(int error)
{
	if (!error)
		return true;
	CHECK_EQ(error, -ENOMEM);
	CHECK_LE(++play.errors, play.fault->strikes);
	return false;
}

static void play_dump(void)
{
	test_note("%s failed after %" PRIu64 " successes, in spell %d", play.resource,
		  play.successes, play.spell);
}

static bool try_open(unsigned int core_threads, unsigned int max_threads, size_t queue_capacity)
{
	config.core_threads = core_threads;
	config.max_threads = max_threads;
	config.queue_capacity = queue_capacity;
	if (succeeded(tide_pool_create(&pool, &config)))
		return true;
	CHECK(pool == NULL);
	return false;
}

static bool accepts(int error)
{
	bool accepted = succeeded(error);

	play.accepted += accepted;
	CHECK_EQ(stats().accepted, play.accepted);
	return accepted;
}

static void offer(tide_fn *fn, struct job *job, size_t count)
{
	while (count--)
		accepts(tide_submit(pool, fn, job));
}

static struct tide_future *offer_task(struct tide_task task)
{
	struct tide_future *future;
	bool accepted = accepts(tide_submit_task(pool, &task, &future));

	CHECK_EQ(future != NULL, accepted);
	return future;
}

static void hold_then_exit(void *job)
{
	hold(job);
	pthread_exit(NULL);
}

static void count_drop(void *context, tide_fn *fn, void *arg, enum tide_outcome why)
{
	(void)context;
	(void)fn;
	report(arg, why);
}

/* Every place and every worker is to be had again, and not one more. */
static void check_recovery(void)
{
	static struct job probe;

	pool_wait_idle();
	config.overflow = TIDE_REJECT;
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_OVERFLOW));
	CHECK_OK(tide_pool_resize(pool, 2, 2, 1));
	submit_many(hold, &probe, 3);
	latch_wait(&probe.started, probe.permits.count + 2);
	CHECK_EQ(submit_run(&probe), -EAGAIN);
	release(&probe, 3);
}

static uint64_t ended(struct job *job)
{
	return runs(job) + reports(job) - job->reported[TIDE_COMPLETED];
}

static void close_and_audit(void)
{
	release_all(&held);
	if (play.spell != FOR_GOOD) {
		fault_disarm(play.fault);
		check_recovery();
	}
	pool_close();
	CHECK_EQ(ended(&held) + ended(&quick), play.accepted);
}

/* False once the scenario makes too few calls for the fault to strike. */
static bool play_once(void (*scenario)(void))
{
	struct holdings before = holdings();

	memset(&held, 0, sizeof(held));
	memset(&quick, 0, sizeof(quick));
	play.errors = play.accepted = 0;
	play.fault->strikes = 0;
	test_set_fixture(NULL, play_dump);
	(play.spell == ONCE ? fault_arm_once : fault_arm)(play.fault, play.successes);
	scenario();
	fault_disarm(play.fault);
	test_set_fixture(NULL, play_dump);
	check_nothing_leaked(before);
	test_progress();
	return play.fault->strikes;
}

/* Returns how many calls there were to fail. */
static uint64_t exhaust_one(void (*scenario)(void), struct fault *fault, const char *resource)
{
	play.fault = fault;
	play.resource = resource;
	for (play.spell = ONCE; play.spell < SPELLS; play.spell++)
		for (play.successes = 0; play_once(scenario);)
			play.successes++;
	test_note("%" PRIu64 " calls for %s", play.successes, resource);
	return play.successes;
}

static void exhaust(void (*scenario)(void))
{
	config.on_drop = count_drop;
	CHECK_GE(exhaust_one(scenario, &memory_fault, "memory"), 1);
	CHECK_GE(exhaust_one(scenario, &advice_fault, "advice"), 1);
	exhaust_one(scenario, &thread_fault, "threads");
}

static int start_well(void *context, void **worker_data)
{
	*worker_data = context;
	return 0;
}

static void prestart(void)
{
	config.on_thread_start = start_well;
	if (!try_open(3, 3, 0))
		return;
	if (succeeded(tide_pool_prestart(pool)))
		CHECK_EQ(stats().threads, 3);
	CHECK_EQ(stats().thread_failures, play.errors);
	close_and_audit();
}

TEST(creating_and_prestarting)
{
	exhaust(prestart);
}

static void grow(void)
{
	if (!try_open(1, 3, 2))
		return;
	offer(hold, &held, 5);
	CHECK_OK(tide_pool_resize(pool, 5, 6, 1));
	CHECK_EQ(stats().max_threads, 6);
	offer(hold, &held, 2);
	CHECK_OK(tide_pool_resize(pool, 0, 1, 1));
	close_and_audit();
}

TEST(growing_and_shrinking)
{
	exhaust(grow);
}

static void build_backlog(void)
{
	if (!try_open(1, 1, TIDE_UNBOUNDED))
		return;
	offer(hold, &held, 1);
	for (int i = 0; i < BACKLOG; i++)
		play.accepted += succeeded(submit_run(&quick));
	CHECK_OK(tide_pool_resize(pool, 1, 1, 1));
	close_and_audit();
}

TEST(building_a_backlog)
{
	exhaust(build_backlog);
}

static void use_futures(void)
{
	struct tide_task task = task_for(&quick);
	struct tide_future *futures[8];

	config.timing = true;
	if (!try_open(2, 2, ARRAY_SIZE(futures)))
		return;
	if (!succeeded(tide_group_create(&task.group)))
		CHECK(task.group == NULL);
	offer(hold, &held, 2);
	for (size_t i = 0; i < ARRAY_SIZE(futures); i++) {
		task.queue_timeout = i % 2 ? 1 : 0;
		futures[i] = offer_task(task);
	}
	close_and_audit();

	if (task.group)
		CHECK_OK(tide_group_wait(task.group, TIDE_NOWAIT));
	tide_group_release(task.group);
	for (size_t i = 0; i < ARRAY_SIZE(futures); i++)
		if (futures[i])
			CHECK(take_outcome(futures[i]) == TIDE_COMPLETED || i % 2);
}

TEST(futures_groups_expiry_and_timing)
{
	exhaust(use_futures);
}

static void cancel_until_swept(void)
{
	if (!try_open(1, 1, 10))
		return;
	offer(hold, &held, 3);
	for (int i = 0; i < 100; i++) {
		struct tide_future *future = offer_task(held_task_for(&held));
		int error = future ? tide_future_cancel(future) : 0;

		CHECK(!error || error == -EBUSY);
		tide_future_release(future);
	}
	close_and_audit();
}

TEST(cancelling_and_sweeping)
{
	exhaust(cancel_until_swept);
}

/* Returns false if the pool could not be made, or not be filled. */
static bool try_open_full(enum tide_overflow policy)
{
	config.overflow = policy;
	if (!try_open(1, 1, 2))
		return false;
	offer(hold, &held, 3);
	if (play.accepted == 3)
		return true;
	close_and_audit();
	return false;
}

static enum tide_overflow policy;

static void overflow(void)
{
	struct tide_future *futures[3];

	if (!try_open_full(policy))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(futures); i++)
		futures[i] = offer_task(task_for(&quick));
	/* These take the queue across the end of a block. */
	for (int i = 0; policy == TIDE_DISCARD_OLDEST && i < BACKLOG / 2; i++)
		play.accepted += succeeded(submit_run(&quick));
	close_and_audit();
	for (size_t i = 0; i < ARRAY_SIZE(futures); i++)
		tide_future_release(futures[i]);
}

TEST(overflowing)
{
	for (policy = TIDE_CALLER_RUNS; policy <= TIDE_DISCARD_OLDEST; policy++)
		exhaust(overflow);
}

static int submit_with_callback(void *job)
{
	struct tide_task task = task_for(job);

	return tide_submit_task(pool, &task, NULL);
}

/* The place of a submit that wakes and then fails has to pass to the next. */
static void block(void)
{
	struct call submitters[3];

	if (!try_open_full(TIDE_BLOCK))
		return;
	calls_start(submitters, ARRAY_SIZE(submitters), submit_with_callback, &quick);
	AWAIT(stats().blocked_submitters == ARRAY_SIZE(submitters));
	CHECK_OK(tide_pool_resize(pool, 1, 1, 3));
	AWAIT(calls_returned(submitters, ARRAY_SIZE(submitters)) == ARRAY_SIZE(submitters) ||
	      stats().queued == 3);
	release_all(&held);
	for (size_t i = 0; i < ARRAY_SIZE(submitters); i++)
		play.accepted += succeeded(call_join(&submitters[i]));
	close_and_audit();
}

TEST(waking_blocked_submitters)
{
	exhaust(block);
}

static void replace_workers(void)
{
	if (!try_open(2, 2, 10))
		return;
	offer(hold_then_exit, &held, 4);
	offer(run, &quick, 4);
	release_all(&held);
	AWAIT(ended(&held) + ended(&quick) == play.accepted || play.fault->strikes);
	close_and_audit();
}

TEST(replacing_workers_that_exit)
{
	exhaust(replace_workers);
}

static void fill_queue(void)
{
	if (!succeeded(line_open(BACKLOG))) {
		CHECK(line == NULL);
		return;
	}
	for (int i = 0; i < BACKLOG; i++)
		succeeded(line_put(TIDE_FOREVER));
	if (play.spell != FOR_GOOD) {
		fault_disarm(play.fault);
		put_many(play.errors);
		CHECK_EQ(line_put(TIDE_NOWAIT), -EAGAIN);
	}
	CHECK_OK(tide_queue_resize(line, 1));
	line_close();
}

TEST(filling_a_queue)
{
	exhaust(fill_queue);
}
