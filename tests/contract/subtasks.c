/* SPDX-License-Identifier: MIT */
/* What a waiter runs, and what it leaves alone. */
#include "parallel.h"
#include "shorthand.h"

#define KEY 7

static struct job waiter, first, second, unrelated;

/* A worker will wait for it, once "waiter" is released. */
static struct subtask awaited;

static void hold_then_join(void *subtask)
{
	hold(&waiter);
	join(subtask);
}

/* The pool's other worker is busy with "held" throughout. */
static void open_with_waiter(void)
{
	pool_open(2, 2, 1000);
	occupy(1);
	CHECK_OK(tide_submit(pool, hold_then_join, &awaited));
	latch_wait(&waiter.started, 1);
}

static void wait_for(struct tide_task task)
{
	awaited = subtask_of(task);
	release(&waiter, 1);
}

static void open_with_group_waiter(struct tide_group *group)
{
	open_with_waiter();
	awaited.group = group;
	release(&waiter, 1);
	await_blocked(1);
}

/* The awaited task, a held one of "second", is running on the waiter. */
static void check_only_related_ones_ran(void)
{
	latch_wait(&second.started, 1);
	CHECK_EQ(second.ran_on, waiter.ran_on);
	CHECK_EQ(runs(&unrelated), 0);
	release_all(&second);
	finish_all();
}

TEST_WAITS_AND_FLUSH(a_waiter_runs_its_subtask_and_no_other)
{
	struct tide_group *group = new_group();
	struct tide_work *work;

	open_with_waiter();
	work = new_work(run, &unrelated);
	CHECK_OK(tide_work_queue(work));
	CHECK_OK(submit_run(&unrelated));
	SUBMIT(TASK(&unrelated, .priority = HIGH));
	SUBMIT(TASK(&unrelated, .group = group, .key = KEY));
	SUBMIT(TASK(&unrelated, .after = group));
	wait_for(HELD(&second, .priority = LOW));
	check_only_related_ones_ran();
	CHECK_EQ(runs(&unrelated), 5);
	CHECK_EQ(reports(&second), way != BY_FLUSH);
	tide_work_release(work);
	tide_group_release(group);
}

static pthread_mutex_t mutex;

static void take_mutex(void *unused)
{
	(void)unused;
	CHECK_OK(pthread_mutex_lock(&mutex));
	CHECK_OK(pthread_mutex_unlock(&mutex));
}

static void wait_with_mutex(void *unused)
{
	CHECK_OK(pthread_mutex_lock(&mutex));
	CHECK_OK(tide_submit(pool, take_mutex, unused));
	check_fibonacci(&(unsigned int){ 7 });
	CHECK_OK(pthread_mutex_unlock(&mutex));
}

TEST(a_waiter_may_hold_a_lock_that_unrelated_tasks_take)
{
	pthread_mutexattr_t checking;

	CHECK_OK(pthread_mutexattr_init(&checking));
	CHECK_OK(pthread_mutexattr_settype(&checking, PTHREAD_MUTEX_ERRORCHECK));
	CHECK_OK(pthread_mutex_init(&mutex, &checking));
	pool_open(1, 1, 100);
	for (way = 0; way < WAYS; way++) {
		submit_many(wait_with_mutex, NULL, 3);
		pool_wait_idle();
	}
	CHECK_EQ(subtasks_made_up_for, 0);
}

TEST_WAITS(a_waiter_runs_the_earlier_tasks_of_a_key_in_order)
{
	open_with_waiter();
	SUBMIT(TASK(&unrelated, .key = KEY + 1));
	SUBMIT(TASK(&first, .key = KEY));
	SUBMIT(TASK(&quick, .key = KEY));
	awaited = subtask_of(HELD(&second, .key = KEY));
	SUBMIT(TASK(&unrelated, .key = KEY, .key_limit = 9));
	release(&waiter, 1);
	check_only_related_ones_ran();
	CHECK(first.turn < quick.turn && quick.turn < second.turn);
}

TEST_WAITS(a_waiter_runs_the_group_that_its_subtask_comes_after)
{
	struct tide_group *stage = new_group();

	open_with_waiter();
	for (int i = 0; i < 100; i++) {
		SUBMIT(TASK(&first, .group = stage, .priority = LOW + i % 3));
		SUBMIT(TASK(&unrelated, .after = i % 2 ? stage : NULL));
	}
	wait_for(HELD(&second, .after = stage));
	check_only_related_ones_ran();
	CHECK_EQ(runs(&first), 100);
	tide_group_release(stage);
}

/* Each link is submitted before the one that it waits for, and more groups than a small table has. */
TEST_WAITS(a_waiter_follows_a_long_chain_of_keys_and_groups)
{
	struct tide_group *stages[80];

	for (size_t i = 0; i < ARRAY_SIZE(stages); i++)
		stages[i] = entered_group();
	open_with_waiter();
	awaited = subtask_of(HELD(&second, .after = stages[0]));
	for (size_t i = 0; i < ARRAY_SIZE(stages); i++) {
		struct tide_group *next = i + 1 < ARRAY_SIZE(stages) ? stages[i + 1] : NULL;

		SUBMIT(TASK(&first, .key = KEY + i, .after = next));
		SUBMIT(TASK(&first, .key = KEY + i, .group = stages[i]));
		SUBMIT(TASK(&unrelated, .key = KEY + i));
		leave_and_release(stages[i]);
	}
	release(&waiter, 1);
	check_only_related_ones_ran();
	CHECK_EQ(runs(&first), 2 * ARRAY_SIZE(stages));
}

TEST_WAITS(a_waiter_wakes_for_a_subtask_whose_delay_ends)
{
	int64_t due = now() + BRIEF;

	open_with_waiter();
	CHECK_OK(submit_run(&unrelated));
	wait_for(HELD(&second, .delay = BRIEF));
	latch_wait(&second.started, 1);
	CHECK_GE(now(), due);
	check_only_related_ones_ran();
}

TEST_WAITS(a_waiter_wakes_for_a_subtask_whose_group_is_left)
{
	struct tide_group *stage = entered_group();

	open_with_waiter();
	wait_for(HELD(&second, .after = stage));
	await_blocked(1);
	CHECK_OK(submit_run(&unrelated));
	await_blocked(1);
	SUBMIT(TASK(&first, .group = stage));
	latch_wait(&first.finished, 1);
	await_blocked(1);
	leave_and_release(stage);
	check_only_related_ones_ran();
}

TEST_WAITS(a_waiter_wakes_when_what_held_its_subtask_back_is_cancelled)
{
	struct tide_future *blocker;

	open_with_waiter();
	blocker = future_of(TASK(&first, .key = KEY, .delay = AGES));
	wait_for(HELD(&second, .key = KEY));
	await_blocked(1);
	withdraw(blocker);
	check_only_related_ones_ran();
}

TEST(a_waiter_forgets_what_held_back_a_member_that_has_been_cancelled)
{
	struct tide_group *group = entered_group(), *stage = new_group();
	struct tide_future *member;

	open_with_waiter();
	awaited.group = group;
	SUBMIT(HELD(&first, .group = stage));
	SUBMIT(TASK(&unrelated, .group = stage));
	member = future_of(TASK(&quick, .group = group, .after = stage));
	release(&waiter, 1);
	latch_wait(&first.started, 1);
	withdraw(member);
	release(&first, 1);
	await_blocked(1);
	CHECK_EQ(runs(&unrelated), 0);
	CHECK_OK(tide_group_leave(group));
	tide_group_release(stage);
}

/* The last hold is on a task that is ready already, so the pool gets no new task to tell of. */
TEST(a_waiter_wakes_for_a_parked_member_that_joins_its_group)
{
	struct tide_group *group = entered_group();

	open_with_waiter();
	awaited.group = group;
	SUBMIT(TASK(&first, .key = KEY));
	release(&waiter, 1);
	await_blocked(1);
	SUBMIT(HELD(&second, .key = KEY, .group = group));
	CHECK_OK(tide_group_leave(group));
	check_only_related_ones_ran();
}

TEST(a_waiter_runs_members_that_join_its_group_later)
{
	struct tide_group *group = entered_group();
	struct tide_task batch[] = { task_for(&unrelated), TASK(&first, .group = group) };

	open_with_group_waiter(group);
	CHECK_OK(tide_submit_all(pool, batch, ARRAY_SIZE(batch)));
	latch_wait(&first.finished, 1);
	await_blocked(1);
	SUBMIT(HELD(&second, .group = group));
	CHECK_OK(tide_group_leave(group));
	check_only_related_ones_ran();
}

TEST(a_waiter_leaves_the_members_of_another_pool_to_that_pool)
{
	struct tide_group *group = new_group();
	struct tide_pool *other;

	config.paused = true;
	CHECK_OK(tide_pool_create(&other, &config));
	CHECK_OK(tide_submit_task(other, &TASK(&unrelated, .group = group), NULL));
	config.paused = false;
	open_with_waiter();
	awaited.group = group;
	SUBMIT(TASK(&first, .group = group));
	release(&waiter, 1);
	await_blocked(1);
	CHECK(runs(&first) == 1 && runs(&unrelated) == 0);
	CHECK_OK(tide_pool_destroy(other));
	CHECK(unrelated.ran_on != waiter.ran_on);
}

/* Leave the pool with no place, and with "first" ready behind an older task. */
static struct tide_future *fill_up(void)
{
	struct tide_future *oldest = future_of(task_for(&unrelated));

	SUBMIT(TASK(&first, .key = KEY));
	CHECK_OK(tide_pool_resize(pool, 2, 2, 2));
	await_blocked(1);
	return oldest;
}

static void check_member_that_evicts_runs(uint64_t key)
{
	struct tide_group *group = entered_group();
	struct tide_future *oldest;

	config.overflow = TIDE_DISCARD_OLDEST;
	open_with_group_waiter(group);
	oldest = fill_up();
	SUBMIT(HELD(&second, .key = key, .group = group));
	CHECK_EQ(take_outcome(oldest), TIDE_DISCARDED);
	CHECK_OK(tide_group_leave(group));
	check_only_related_ones_ran();
}

TEST(a_waiter_wakes_for_a_ready_member_that_evicts_a_task)
{
	check_member_that_evicts_runs(0);
}

TEST(a_waiter_wakes_for_a_parked_member_that_evicts_a_task)
{
	check_member_that_evicts_runs(KEY);
}

TEST(a_waiter_wakes_for_a_parked_member_that_had_to_wait_for_room)
{
	struct tide_group *group = entered_group();
	struct tide_task member = HELD(&second, .key = KEY, .group = group);
	struct tide_future *oldest;
	struct call submitter;

	config.overflow = TIDE_BLOCK;
	open_with_group_waiter(group);
	oldest = fill_up();
	call_start_blocked(&submitter, submit_task, &member);
	withdraw(oldest);
	CHECK_OK(call_join(&submitter));
	CHECK_OK(tide_group_leave(group));
	check_only_related_ones_ran();
}

TEST(a_waiter_takes_members_by_priority_and_then_by_age)
{
	static const int priorities[] = { LOW, NORMAL, HIGH, LOW, HIGH, NORMAL, HIGH };
	static const size_t order[] = { 2, 4, 6, 1, 5, 0, 3 };
	static struct job members[ARRAY_SIZE(order)];
	struct tide_group *group = new_group();

	open_with_waiter();
	awaited.group = group;
	for (size_t i = 0; i < ARRAY_SIZE(members); i++)
		SUBMIT(TASK(&members[i], .group = group, .priority = priorities[i]));
	SUBMIT(HELD(&second, .group = group, .priority = LOW));
	release(&waiter, 1);
	check_only_related_ones_ran();
	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		CHECK_EQ(members[order[i]].turn, second.turn - ARRAY_SIZE(order) + i);
}

/* The worker that ends the earlier task has a more urgent one to go on to. */
TEST_WAITS(a_waiter_wakes_when_another_worker_ends_what_held_its_subtask_back)
{
	open_with_waiter();
	CHECK_OK(tide_pool_resize(pool, 3, 3, 10));
	SUBMIT(HELD(&first, .key = KEY));
	latch_wait(&first.started, 1);
	SUBMIT(HELD(&held, .priority = HIGH));
	wait_for(HELD(&second, .key = KEY, .priority = LOW));
	await_blocked(1);
	release(&first, 1);
	check_only_related_ones_ran();
}

static void time_out(void *task)
{
	struct subtask subtask = subtask_of(*(struct tide_task *)task);

	CHECK_EQ(subtask_wait(&subtask, TIDE_NOWAIT), -ETIMEDOUT);
	CHECK_TIMES_OUT(subtask_wait(&subtask, BRIEF), BRIEF);
	CHECK_EQ(runs(&quick), 0);
	join(&subtask);
	CHECK_EQ(runs(&quick), 1);
}

TEST_WAITS_AND_FLUSH(a_wait_with_a_timeout_runs_no_task)
{
	pool_open(1, 1, 1);
	run_in_pool(time_out, &BARE(.fn = run, .arg = &quick));
}

TEST_WAITS_AND_FLUSH(a_waiter_runs_nothing_until_the_pool_is_resumed)
{
	open_with_waiter();
	SET(PAUSED, paused, true);
	wait_for(held_task_for(&second));
	await_blocked(1);
	CHECK_EQ(runs(&second), 0);
	CHECK_EQ(tide_pool_wait_paused(pool, TIDE_NOWAIT), -ETIMEDOUT);
	SET(PAUSED, paused, false);
	check_only_related_ones_ran();
}

TEST_WAITS(a_shutdown_ends_a_wait_in_a_paused_pool)
{
	for (int how = TIDE_DRAIN; how <= TIDE_QUIESCE; how++) {
		memset(&held, 0, sizeof(held));
		memset(&waiter, 0, sizeof(waiter));
		memset(&quick, 0, sizeof(quick));
		config.paused = false;
		open_with_waiter();
		SET(PAUSED, paused, true);
		wait_for(task_for(&quick));
		await_blocked(1);
		shut_down((enum tide_shutdown)how);
		AWAIT(reports(&quick) == 1);
		release_all(&held);
		CHECK_OK(wait_terminated(NULL));
		CHECK_EQ(quick.reported[how == TIDE_ABANDON ? TIDE_ABANDONED : TIDE_COMPLETED], 1);
		pool_close();
	}
}

TEST_WAITS(a_waiter_lets_a_late_subtask_expire)
{
	open_with_waiter();
	awaited = subtask_of(TASK(&quick, .queue_timeout = 1));
	sleep_for(TIDE_MS(0.1));
	release(&waiter, 1);
	AWAIT(reports(&quick) == 1);
	CHECK(runs(&quick) == 0 && quick.reported[TIDE_EXPIRED] == 1);
}

TEST_WAITS(a_subtask_on_its_waiter_is_active_and_then_frees_its_place)
{
	open_with_waiter();
	wait_for(held_task_for(&second));
	latch_wait(&second.started, 1);
	CHECK_EQ(stats().blocked_workers, 0);
	CHECK_EQ(stats().active + stats().queued, 3);
	check_only_related_ones_ran();
	CHECK_LOAD(0, 0, 0);
	CHECK_EQ(stats().completed, 3);
	CHECK_EQ(stats().caller_ran, 0);
}

static void join_many(void *task)
{
	int64_t before = 0;

	for (int round = 0; round < ROUNDS(40000); round++) {
		submit_and_join(task);
		if (round == 1000)
			before = holdings().blocks;
	}
	CHECK_LE(holdings().blocks, before + 4);
}

/* The store is never popped meanwhile, and must not keep the entries of those that have run. */
TEST_WAITS(subtasks_that_a_waiter_has_run_do_not_pile_up)
{
	pool_open(1, 1, 1);
	run_in_pool(join_many, &BARE(.fn = run, .arg = &quick));
}

static char story[16];

static void tell(char event)
{
	story[strlen(story)] = event;
}

static void tell_before(void *context, tide_fn *fn, void *arg)
{
	(void)context;
	(void)arg;
	tell(fn == submit_and_join ? '[' : '(');
}

static void tell_after(void *context, tide_fn *fn, void *arg)
{
	(void)context;
	(void)arg;
	tell(fn == submit_and_join ? ']' : ')');
}

static void tell_run(void *unused)
{
	(void)unused;
	CHECK(tide_worker_data() == story);
	tell('r');
}

static void tell_done(void *unused, enum tide_outcome outcome)
{
	(void)unused;
	tell(outcome == TIDE_COMPLETED ? 'd' : '?');
}

static int give_story(void *context, void **worker_data)
{
	(void)context;
	*worker_data = story;
	return 0;
}

TEST_WAITS(a_subtask_shares_the_worker_data_and_its_hooks_nest)
{
	config.on_thread_start = give_story;
	config.before_task = tell_before;
	config.after_task = tell_after;
	pool_open(1, 1, 1);
	run_in_pool(submit_and_join, &BARE(.fn = tell_run, .done = tell_done));
	CHECK(strcmp(story, "[(r)d]") == 0);
}

static void check_worker_runs(tide_fn *fn, const char *label)
{
	struct tide_worker_info info = TIDE_WORKER_INFO_INIT;

	CHECK_OK(tide_pool_workers(pool, &info, &(size_t){ 1 }));
	CHECK(info.fn == fn && info.label == label);
}

static void join_then_hold(void *task)
{
	submit_and_join(task);
	hold(&first);
}

TEST(a_subtask_and_its_waiter_are_each_timed_and_named)
{
	static const char outer[] = "outer", inner[] = "inner";
	struct tide_timing timing = TIDE_TIMING_INIT;
	struct tide_task task = HELD(&second, .label = inner);

	config.timing = true;
	pool_open(1, 1, 1);
	SUBMIT(BARE(.fn = join_then_hold, .arg = &task, .label = outer));
	latch_wait(&second.started, 1);
	check_worker_runs(hold, inner);
	release(&second, 1);
	latch_wait(&first.started, 1);
	check_worker_runs(join_then_hold, outer);
	release(&first, 1);
	pool_wait_idle();
	CHECK_OK(tide_pool_timing(pool, &timing));
	CHECK(timing.wait.count == 2 && timing.run.count == 2 && timing.oldest_queued == 0);
}

static void join_then_run(void *subtask)
{
	hold_then_join(subtask);
	run(&first);
}

/* Returns the waiter's future, once the subtask is running on it. */
static struct tide_future *open_with_nested_run(void)
{
	struct tide_future *outer;

	way = BY_FUTURES;
	pool_open(1, 1, 1);
	outer = future_of(BARE(.fn = join_then_run, .arg = &awaited));
	wait_for(held_task_for(&second));
	latch_wait(&second.started, 1);
	return outer;
}

TEST(cancelling_a_waiter_does_not_stop_its_subtask)
{
	struct tide_future *outer = open_with_nested_run();

	CHECK_EQ(tide_future_cancel(outer), -EBUSY);
	release(&second, 1);
	CHECK_EQ(take_outcome(outer), TIDE_COMPLETED);
	CHECK(first.told_to_stop && !second.told_to_stop);
}

TEST(cancelling_a_subtask_does_not_stop_its_waiter)
{
	struct tide_future *outer = open_with_nested_run();

	CHECK_EQ(tide_future_cancel(awaited.future), -EBUSY);
	release(&second, 1);
	CHECK_EQ(take_outcome(outer), TIDE_COMPLETED);
	CHECK(!first.told_to_stop && second.told_to_stop);
}
