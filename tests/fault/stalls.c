/* SPDX-License-Identifier: MIT */
/* Waits for subtasks and for pieces, where no worker can be started or a task ends its thread. */
#include "parallel.h"

static struct job child;

static atomic_bool starts_fail;
static struct job failing_start;

static int start_unless_told(void *context, void **worker_data)
{
	(void)context;
	(void)worker_data;
	if (!starts_fail)
		return 0;
	hold(&failing_start);
	return -EIO;
}

static struct tide_task follower;

/* The only worker is blocked, so the next submit starts another. */
static void open_with_blocked_waiter(void)
{
	config.on_thread_start = start_unless_told;
	pool_open(1, 2, TIDE_UNBOUNDED);
	follower = task_for(&child);
	CHECK_OK(tide_group_create(&follower.after));
	CHECK_OK(tide_group_enter(follower.after));
	CHECK_OK(tide_submit(pool, submit_and_join, &follower));
	await_blocked(1);
}

static void check_waiter_goes_on(void)
{
	CHECK_OK(tide_group_leave(follower.after));
	latch_wait(&child.finished, 1);
	tide_group_release(follower.after);
}

static void check_recursions_finish(void)
{
	latch_wait(&quick.finished, 1);
	CHECK_EQ(child.ran_on, quick.ran_on);
	AWAIT(stats().thread_failures >= 1);
	for (way = 0; way < WAYS; way++)
		run_in_pool(check_fibonacci, &(unsigned int){ 8 });
	CHECK_EQ(subtasks_made_up_for, 0);
}

TEST_WAITS(a_waiter_needs_no_worker_whose_start_hook_is_slow_or_fails)
{
	open_with_blocked_waiter();
	starts_fail = true;
	CHECK_OK(submit_run(&quick));
	latch_wait(&failing_start.started, 1);
	check_waiter_goes_on();
	release_all(&failing_start);
	check_recursions_finish();
}

TEST_WAITS(a_waiter_needs_no_worker_whose_creation_is_slow_or_fails)
{
	struct call submitter;

	open_with_blocked_waiter();
	call_start_creating(&submitter, submit_run, &quick);
	check_waiter_goes_on();
	fault_arm(&thread_fault, 0);
	creation_resume();
	CHECK_OK(call_join(&submitter));
	check_recursions_finish();
	CHECK_EQ(stats().threads_started, 1);
	fault_disarm(&thread_fault);
	CHECK_OK(tide_pool_resize(pool, 2, 2, 10));
	occupy(2);
}

static void begin_in_vain(void *unused)
{
	(void)unused;
	CHECK_OK(submit_run(&quick));
	errno = EPIPE;
	tide_blocking_begin();
	CHECK_EQ(errno, EPIPE);
	CHECK_GE(stats().thread_failures, 1);
}

TEST(a_region_whose_replacement_fails_keeps_errno)
{
	pool_open(1, 2, 10);
	fault_arm(&thread_fault, 1);
	run_in_pool(begin_in_vain, NULL);
	CHECK_EQ(runs(&quick), 1);
}

TEST_PIECES(one_call_tries_only_once_to_start_a_helper)
{
	pool_open(2, 2, 0);
	fault_arm(&thread_fault, 0);
	check_fibonacci(&(unsigned int){ 12 });
	CHECK_EQ(stats().thread_failures, 1);
	fault_disarm(&thread_fault);
	split(HALVES(run, &quick, run, &child));
	CHECK(child.ran_on != quick.ran_on);
}

static void check_is_a_piece(void *job)
{
	CHECK_EQ(wait_idle(NULL), -EDEADLK);
	check_fibonacci(&(unsigned int){ 6 });
	run(job);
}

TEST_PIECES(with_no_memory_the_caller_does_it_all)
{
	pool_open(2, 2, 0);
	CHECK_OK(tide_pool_prestart(pool));
	fault_arm(&memory_fault, 0);
	twice(check_is_a_piece, &quick);
	CHECK_EQ(runs(&quick), 2);
	CHECK_GE(memory_fault.strikes, 1);
}

TEST_PIECES(a_helper_that_had_no_memory_comes_later)
{
	struct call caller;

	pool_open_full(2, 0);
	call_start(&caller, hold_twice, &child);
	latch_wait(&child.started, 1);
	fault_arm(&memory_fault, 0);
	release_all(&held);
	AWAIT(peek(&memory_fault.strikes) >= 1);
	CHECK_EQ(runs(&child), 1);
	fault_disarm(&memory_fault);
	latch_wait(&child.started, 2);
	release_all(&child);
	call_join(&caller);
}

#define MEMBERS 50

static void submit_members(struct tide_task task, int count)
{
	while (count--)
		CHECK_OK(tide_submit_task(pool, &task, NULL));
}

static void wait_with_no_memory(void *group)
{
	struct tide_task task = task_for(&child);

	task.group = group;
	submit_members(task, MEMBERS);
	fault_arm(&memory_fault, 0);
	CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
	CHECK_EQ(runs(&child), MEMBERS);
}

TEST(a_waiter_needs_no_memory_to_run_a_whole_group)
{
	struct tide_group *group;

	pool_open(1, 1, MEMBERS);
	CHECK_OK(tide_group_create(&group));
	run_in_pool(wait_with_no_memory, group);
	tide_group_release(group);
}

#define STAGES 20

static void wait_for_chain_with_no_memory(void *unused)
{
	struct tide_task task = task_for(&child);
	struct subtask last;

	(void)unused;
	for (int i = 0; i < STAGES; i++) {
		CHECK_OK(tide_group_create(&task.group));
		submit_members(task, 1);
		tide_group_release(task.after);
		task.after = task.group;
	}
	task.group = NULL;
	last = subtask_of(task);
	tide_group_release(task.after);
	fault_arm(&memory_fault, 0);
	join(&last);
}

TEST_WAITS(a_waiter_follows_a_long_chain_once_there_is_memory_again)
{
	struct holdings before = holdings();

	pool_open(1, 1, 2 * STAGES);
	CHECK_OK(tide_submit(pool, wait_for_chain_with_no_memory, NULL));
	AWAIT(peek(&memory_fault.strikes) >= 3);
	fault_disarm(&memory_fault);
	latch_wait(&child.finished, STAGES + 1);
	pool_close();
	check_nothing_leaked(before);
}

#define LEVELS 3

/* Each level of a chain of waiters. What it would release after its wait is kept here. */
static struct level {
	struct job job;
	struct subtask subtask;
} levels[LEVELS + 1];

static _Atomic uint64_t open_hooks;

static void open_hook(void *context, tide_fn *fn, void *arg)
{
	(void)context;
	(void)fn;
	(void)arg;
	tally(&open_hooks, 1);
}

static void close_hook(void *context, tide_fn *fn, void *arg)
{
	(void)context;
	(void)fn;
	(void)arg;
	tally(&open_hooks, -1);
}

/* Siblings are behind each subtask, by its key or in its group, and must not be lost. */
static void descend_and_exit(void *arg)
{
	struct level *level = arg;
	struct tide_task task = task_for(&level[1].job), sibling = task_for(&child);

	run(&level->job);
	tide_blocking_begin();
	if (level == &levels[LEVELS])
		pthread_exit(NULL);
	task.fn = descend_and_exit;
	task.key = sibling.key = way == BY_FUTURES ? (uintptr_t)level : 0;
	level->subtask = subtask_of(task);
	sibling.group = level->subtask.group;
	submit_members(sibling, 9);
	subtask_wait(&level->subtask, TIDE_FOREVER);
	test_fail(__FILE__, __LINE__, "a wait has returned on a thread that was ended");
}

TEST_WAITS(a_subtask_that_ends_the_thread_completes_its_waiters_too)
{
	struct holdings before = holdings();
	struct tide_task task = task_for(&levels[0].job);

	config.before_task = open_hook;
	config.after_task = close_hook;
	config.timing = true;
	pool_open(1, 1, 100);
	task.fn = descend_and_exit;
	CHECK_EQ(take_outcome(future_of(task)), TIDE_COMPLETED);
	pool_wait_idle();
	for (int i = 0; i <= LEVELS; i++)
		CHECK(runs(&levels[i].job) == 1 && levels[i].job.reported[TIDE_COMPLETED] == 1);
	for (int i = 0; i < LEVELS; i++)
		join(&levels[i].subtask);
	CHECK_EQ(runs(&child), 9 * LEVELS);
	CHECK_EQ(open_hooks, 0);
	CHECK_EQ(stats().blocked_workers, 0);

	/* The worker that took its place is not taken for one that waits. */
	run_in_pool(check_fibonacci, &(unsigned int){ 5 });
	pool_close();
	check_nothing_leaked(before);
}
