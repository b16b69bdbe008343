/* SPDX-License-Identifier: MIT */
/*
 * Each scenario is played with its Nth allocation or mapping, thread creation or madvise() failing,
 * for every N. The only error is -ENOMEM, nothing is lost or leaked, and the pool recovers.
 */
#include <inttypes.h>
#include <string.h>

#include "line.h"
#include "parallel.h"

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

static void arm(void)
{
	(play.spell == ONCE ? fault_arm_once : fault_arm)(play.fault, play.successes);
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
	arm();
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

static void build_backlog_of(int tasks)
{
	if (!try_open(1, 1, TIDE_UNBOUNDED))
		return;
	offer(hold, &held, 1);
	while (tasks--)
		play.accepted += succeeded(submit_run(&quick));
	CHECK_OK(tide_pool_resize(pool, 1, 1, 1));
	close_and_audit();
}

static void build_backlog(void)
{
	build_backlog_of(BACKLOG);
}

TEST(building_a_backlog)
{
	exhaust(build_backlog);
}

/* Each of these is an allocation, so a few are enough. */
static void build_timed_backlog(void)
{
	config.timing = true;
	build_backlog_of(8);
}

TEST(building_a_timed_backlog)
{
	exhaust(build_timed_backlog);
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

/* Shortage may delay a task that was accepted, or refuse a new one, but it drops none. */
static void close_with_none_discarded(void)
{
	close_and_audit();
	CHECK_EQ(quick.reported[TIDE_DISCARDED], 0);
	if (play.spell != FOR_GOOD)
		CHECK_EQ(quick.reported[TIDE_ABANDONED], 0);
}

static void offer_and_forget(struct tide_task task)
{
	accepts(tide_submit_task(pool, &task, NULL));
}

static struct tide_task quick_task_of(int priority)
{
	struct tide_task task = task_for(&quick);

	task.priority = TIDE_PRIORITY_LOW + priority % 3;
	return task;
}

static void prioritize(void)
{
	config.high_reserve = 1;
	if (!try_open(1, 1, 5))
		return;
	offer(hold, &held, 1);
	for (int i = 0; i < 6; i++)
		offer_and_forget(quick_task_of(i));
	close_with_none_discarded();
}

TEST(using_priorities_and_the_reserve)
{
	exhaust(prioritize);
}

/* Enough to make a heap or a table grow. */
#define CROWD 20

static void delay(void)
{
	struct tide_future *futures[CROWD];
	uint64_t cancelled = 0;

	if (!try_open(0, 2, TIDE_UNBOUNDED))
		return;
	for (int i = 0; i < CROWD; i++) {
		struct tide_task task = quick_task_of(i);

		task.delay = i < 3 ? TIDE_MS(0.1) : TIDE_SEC(3600);
		futures[i] = offer_task(task);
	}
	for (int i = 0; i < CROWD; i++) {
		if (i >= 3 && futures[i]) {
			CHECK_OK(tide_future_cancel(futures[i]));
			cancelled++;
		}
		tide_future_release(futures[i]);
	}
	AWAIT(ended(&quick) == play.accepted || (play.spell != ONCE && play.fault->strikes));
	close_with_none_discarded();
	CHECK_EQ(quick.reported[TIDE_CANCELLED], cancelled);
}

TEST(delaying)
{
	exhaust(delay);
}

static void expire_on_time(void)
{
	uint64_t holders;

	config.expire_on_time = true;
	if (!try_open(1, 1, 4))
		return;
	offer(hold, &held, 1);
	holders = play.accepted;
	for (int i = 0; i < 3; i++) {
		struct tide_task task = quick_task_of(i);

		task.queue_timeout = TIDE_MS(0.1);
		offer_and_forget(task);
	}
	AWAIT(ended(&quick) == play.accepted - holders);
	close_with_none_discarded();
}

TEST(expiring_on_time)
{
	exhaust(expire_on_time);
}

/* Each task of one key has an element for its argument. Only the key orders their writes. */
static char turns[6], *last_turn;

static void take_turn(void *turn)
{
	CHECK(!last_turn || last_turn < (char *)turn);
	last_turn = turn;
	run(&quick);
}

static void report_turn(void *turn, enum tide_outcome outcome)
{
	(void)turn;
	report(&quick, outcome);
}

static void use_keys(void)
{
	last_turn = NULL;
	if (!try_open(2, 2, TIDE_UNBOUNDED))
		return;
	offer(hold, &held, 2);
	for (int i = 0; i < CROWD; i++) {
		struct tide_task task = quick_task_of(i);

		task.key = 2 + (uint64_t)i;
		if (i < (int)ARRAY_SIZE(turns)) {
			task.fn = take_turn;
			task.arg = &turns[i];
			task.done = report_turn;
			task.key = 1;
		}
		offer_and_forget(task);
	}
	close_with_none_discarded();
}

TEST(using_keys)
{
	exhaust(use_keys);
}

static void follow_and_cancel_a_group(void)
{
	struct tide_group *group;
	uint64_t members;

	if (!succeeded(tide_group_create(&group)))
		return;
	CHECK_OK(tide_group_enter(group));
	if (try_open(1, 2, 10)) {
		for (int i = 0; i < 3; i++) {
			struct tide_task member = held_task_for(&held);

			member.group = group;
			member.key = 1;
			offer_and_forget(member);
		}
		members = play.accepted;
		for (int i = 0; i < 3; i++) {
			struct tide_task follower = quick_task_of(i);

			follower.after = group;
			offer_and_forget(follower);
		}
		CHECK_OK(tide_group_cancel(group));
		CHECK_GE(tide_group_dropped(group) + 1, members);
		CHECK_EQ(ended(&quick), 0);
	}
	CHECK_OK(tide_group_leave(group));
	tide_group_release(group);
	if (pool)
		close_with_none_discarded();
}

TEST(following_and_cancelling_a_group)
{
	exhaust(follow_and_cancel_a_group);
}

/* The shortage begins only when they all become ready, which no caller is there to be told of. */
static void unpark_a_backlog(void)
{
	struct tide_task task = task_for(&quick);

	fault_disarm(play.fault);
	CHECK(try_open(1, 1, TIDE_UNBOUNDED));
	offer(hold, &held, 1);
	CHECK_OK(tide_group_create(&task.after));
	CHECK_OK(tide_group_enter(task.after));
	for (play.accepted = 1; play.accepted <= BACKLOG / 2; play.accepted++)
		CHECK_OK(tide_submit_task(pool, &task, NULL));
	arm();
	CHECK_OK(tide_group_leave(task.after));
	tide_group_release(task.after);
	close_with_none_discarded();
}

TEST(unparking_a_backlog)
{
	exhaust_one(unpark_a_backlog, &memory_fault, "memory");
}

static void offer_batch(const struct tide_task *tasks, size_t count)
{
	play.accepted += succeeded(tide_submit_all(pool, tasks, count)) ? count : 0;
	CHECK_EQ(stats().accepted, play.accepted);
}

static void submit_batches(void)
{
	struct tide_task tasks[6];

	if (!try_open(2, 2, 2 * ARRAY_SIZE(tasks)))
		return;
	for (int i = 0; i < (int)ARRAY_SIZE(tasks); i++) {
		tasks[i] = quick_task_of(i + 1);
		tasks[i].key = (uint64_t)i % 2;
		tasks[i].delay = i == 4;
	}
	offer_batch(tasks, ARRAY_SIZE(tasks));
	offer_batch(tasks, ARRAY_SIZE(tasks));
	close_and_audit();
	CHECK(!quick.reported[TIDE_DISCARDED] || play.fault->strikes);
}

TEST(submitting_batches)
{
	exhaust(submit_batches);
}

static void submit_a_backlog_at_once(void)
{
	static struct tide_task tasks[BACKLOG];

	if (!try_open(1, 1, TIDE_UNBOUNDED))
		return;
	for (size_t i = 0; i < BACKLOG; i++) {
		tasks[i] = task_for(&quick);
		tasks[i].done = NULL;
	}
	offer(hold, &held, 1);
	offer_batch(tasks, BACKLOG);
	close_and_audit();
}

TEST(submitting_a_backlog_at_once)
{
	exhaust(submit_a_backlog_at_once);
}

static void use_an_inbox(void)
{
	struct tide_task task = task_for(&quick);

	if (!succeeded(tide_inbox_create(&task.inbox))) {
		CHECK(task.inbox == NULL);
		return;
	}
	if (try_open(2, 2, 4)) {
		for (int i = 0; i < 4; i++)
			offer_and_forget(task);
		pool_close();
	}
	CHECK_EQ(reports(&quick), 0);
	CHECK_EQ(tide_inbox_dispatch(task.inbox, 10), play.accepted);
	CHECK_EQ(ended(&quick), play.accepted);
	CHECK_OK(tide_inbox_destroy(task.inbox));
}

TEST(using_an_inbox)
{
	exhaust(use_an_inbox);
}

/* Once an item exists, no call on it can fail, and its run comes when the shortage is over. */
static void use_work_items(void)
{
	struct tide_work *items[CROWD];

	if (!try_open(0, 2, 0))
		return;
	for (int i = 0; i < (int)ARRAY_SIZE(items); i++) {
		struct tide_task task = quick_task_of(i);

		task.done = NULL;
		if (!succeeded(tide_work_create(&items[i], pool, &task))) {
			CHECK(items[i] == NULL);
			continue;
		}
		CHECK_OK(i < 3 ? tide_work_queue(items[i])
			       : tide_work_schedule(items[i], TIDE_SEC(3600), 0));
		play.accepted += i < 3;
	}
	AWAIT(runs(&quick) == play.accepted || play.fault->strikes);
	if (play.spell != FOR_GOOD) {
		fault_disarm(play.fault);
		latch_wait(&quick.finished, (unsigned int)play.accepted);
		check_recovery();
	}
	pool_close();
	CHECK_LE(runs(&quick), play.accepted);
	for (size_t i = 0; i < ARRAY_SIZE(items); i++) {
		if (items[i])
			CHECK_OK(tide_work_flush(items[i], TIDE_NOWAIT));
		tide_work_release(items[i]);
	}
}

TEST(using_work_items)
{
	exhaust(use_work_items);
}

static void pause_and_resume(void)
{
	config.paused = true;
	if (!try_open(3, 3, 3))
		return;
	offer(run, &quick, 5);
	CHECK_OK(tide_pool_wait_paused(pool, TIDE_FOREVER));
	CHECK_EQ(runs(&quick), 0);
	config.paused = false;
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_PAUSED));
	close_with_none_discarded();
}

TEST(pausing_and_resuming)
{
	exhaust(pause_and_resume);
}

static _Atomic uint64_t sequels;

static void hold_then_submit_sequels(void *job)
{
	hold(job);
	for (int i = 0; i < 3; i++) {
		struct tide_task task = quick_task_of(i);

		task.delay = i % 2 ? TIDE_MS(0.1) : 0;
		task.key = (uint64_t)i;
		tally(&sequels, succeeded(tide_submit_task(pool, &task, NULL)));
	}
}

static void quiesce(void)
{
	sequels = 0;
	if (!try_open(1, 2, 4))
		return;
	offer(hold_then_submit_sequels, &held, 1);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_QUIESCE));
	release_all(&held);
	CHECK_OK(wait_terminated(NULL));
	pool_close();
	CHECK_EQ(ended(&held), play.accepted);
	CHECK_EQ(ended(&quick), sequels);
	CHECK(runs(&quick) == sequels || (play.fault == &thread_fault && play.fault->strikes));
}

TEST(quiescing)
{
	exhaust(quiesce);
}

static void recurse(void)
{
	struct tide_task task = TIDE_TASK_INIT;
	struct tide_future *future;
	unsigned int n = 7;

	if (!try_open(2, 3, TIDE_UNBOUNDED))
		return;
	task.fn = check_fibonacci;
	task.arg = &n;
	way = BY_FORKS;
	check_fibonacci(&n);
	way = BY_TURNS;
	if (succeeded(tide_submit_task(pool, &task, &future)))
		CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
	close_and_audit();
}

TEST(recursing_by_pieces_and_by_subtasks)
{
	exhaust(recurse);
}

static void offer_spawn(struct tide_task task)
{
	struct tide_future *future;
	bool accepted = succeeded(tide_spawn(pool, &task, &future));

	CHECK_EQ(future != NULL, accepted);
	play.accepted += accepted;
	tide_future_release(future);
}

/* The job is behind a pointer, since the argument is a copy. */
struct parcel {
	struct job *job;
	char padding[500];
};

static void run_parcel(void *parcel)
{
	run(((struct parcel *)parcel)->job);
}

static void report_parcel(void *parcel, enum tide_outcome outcome)
{
	report(((struct parcel *)parcel)->job, outcome);
}

static struct tide_task parcel_task(size_t size)
{
	static struct parcel parcel = { .job = &quick };
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = run_parcel;
	task.arg = &parcel;
	task.arg_size = size;
	task.done = report_parcel;
	return task;
}

/* Enough to outgrow the room that a worker has at first, and then some of each kind. */
static void spawn_many(void *unused)
{
	(void)unused;
	for (int i = 0; i < 600; i++)
		offer_spawn(task_for(&quick));
	for (int i = 0; i < 6; i++) {
		struct tide_task task = parcel_task(i % 2 ? sizeof(struct parcel) : sizeof(void *));

		task.key = i / 2 == 1;
		task.delay = i == 4;
		task.priority = i == 5 ? TIDE_PRIORITY_HIGH : TIDE_PRIORITY_NORMAL;
		offer_spawn(task);
	}
}

static void spawn_from_both_sides(void)
{
	struct tide_task task = TIDE_TASK_INIT;
	struct tide_future *future;

	if (!try_open(2, 2, 2))
		return;
	spawn_many(NULL);
	task.fn = spawn_many;
	if (succeeded(tide_spawn(pool, &task, &future)))
		CHECK_EQ(take_outcome(future), TIDE_COMPLETED);
	task = parcel_task(sizeof(struct parcel));
	play.accepted += succeeded(tide_submit_task(pool, &task, NULL));
	close_and_audit();
}

TEST(spawning_and_copying_arguments)
{
	exhaust(spawn_from_both_sides);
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
