/* SPDX-License-Identifier: MIT */
/* Pieces, and tasks inside their submit, that wait on a thread which is no worker. */
#include "parallel.h"
#include "shorthand.h"

#define KEY 7

static struct job earlier, unrelated;

static int give_data(void *context, void **worker_data)
{
	(void)context;
	*worker_data = &config;
	return 0;
}

static void run_on_worker(void *job)
{
	CHECK(tide_worker_data() == &config);
	run(job);
}

static void open_with_data(unsigned int threads)
{
	config.on_thread_start = give_data;
	pool_open(threads, threads, 1000);
}

#define ON_WORKER(job, ...) BARE(.fn = run_on_worker, .arg = (job), __VA_ARGS__)

#define LEVELS 6
#define TREES 10

/* Slow, so that the workers come to help, and the callers take pieces back from them. */
static void leaf(void)
{
	sleep_for(TIDE_MS(0.05));
	submit_and_join(&ON_WORKER(&quick, .priority = NORMAL));
}

static void fork_down(void *levels)
{
	void *below = (void *)((uintptr_t)levels - 1);

	if (levels)
		CHECK_OK(tide_parallel_invoke(pool, fork_down, below, fork_down, below));
	else
		leaf();
}

static int grow_trees(void *levels)
{
	for (int i = 0; i < TREES; i++)
		fork_down(levels);
	return 0;
}

TEST_WAITS_AND_FLUSH(two_threads_fork_and_every_leaf_waits)
{
	struct call callers[2];

	open_with_data(2);
	calls_start(callers, 2, grow_trees, (void *)LEVELS);
	calls_join(callers, 2, 0);
	CHECK_EQ(runs(&quick), 2 * TREES << LEVELS);
	CHECK_EQ(stats().peak_threads, 2);
}

static int join_in_pieces(void *task)
{
	twice(submit_and_join, task);
	return 0;
}

TEST_WAITS_AND_FLUSH(a_piece_runs_no_task)
{
	struct tide_task task = ON_WORKER(&quick, .priority = NORMAL);
	struct call caller;

	open_with_data(1);
	occupy(1);
	call_start_blocked(&caller, join_in_pieces, &task);
	CHECK_EQ(runs(&quick), 0);
	release_all(&held);
	call_join(&caller);
	CHECK_EQ(runs(&quick), 2);
}

static struct job on_worker, outside;
static struct subtask awaited;
static struct call outsider;

static void hold_then_call(void *fn)
{
	hold(&outside);
	(*(tide_fn **)fn)(&awaited);
}

/*
 * One worker is busy. The other has split a piece of the outsider's, and the outsider has taken half
 * of that back. Each is held in its half, and the outsider then calls @wait.
 */
static void open_with_piece_taken_back(tide_fn *wait)
{
	static tide_fn *fn;
	static struct halves inner = { hold, &on_worker, hold_then_call, (void *)&fn };
	static struct halves outer = { nothing, NULL, split, &inner };

	fn = wait;
	open_with_data(2);
	occupy(1);
	call_start(&outsider, call_split, &outer);
	latch_wait(&on_worker.started, 1);
	latch_wait(&outside.started, 1);
	SUBMIT(HELD(&unrelated, .priority = HIGH));
}

static void let_go(struct job *one, struct job *then)
{
	release(one, 1);
	await_quiet();
	release(then, 1);
}

static void check_worker_ran_it(void)
{
	latch_wait(&quick.finished, 1);
	CHECK_EQ(quick.ran_on, on_worker.ran_on);
	call_join(&outsider);
	latch_wait(&unrelated.started, 1);
	CHECK_GE(unrelated.turn, quick.turn);
	release_all(&unrelated);
}

TEST_WAITS_AND_FLUSH(a_worker_that_comes_to_wait_for_a_piece_runs_what_that_waits_for)
{
	open_with_piece_taken_back(join);
	awaited = subtask_of(ON_WORKER(&quick, .priority = LOW));
	let_go(&outside, &on_worker);
	check_worker_ran_it();
}

TEST_WAITS_AND_FLUSH(a_worker_that_waits_for_a_piece_runs_what_that_comes_to_wait_for)
{
	open_with_piece_taken_back(join);
	awaited = subtask_of(ON_WORKER(&quick, .priority = LOW));
	let_go(&on_worker, &outside);
	check_worker_ran_it();
}

TEST_WAITS(a_worker_that_waits_for_a_piece_follows_holds_that_end_later)
{
	struct tide_group *stage = entered_group();

	open_with_piece_taken_back(join);
	SUBMIT(ON_WORKER(&earlier, .key = KEY, .after = stage));
	awaited = subtask_of(ON_WORKER(&quick, .key = KEY));
	let_go(&on_worker, &outside);
	await_blocked(1);
	leave_and_release(stage);
	check_worker_ran_it();
}

TEST_WAITS(a_worker_that_waits_for_a_piece_runs_nothing_until_the_pool_is_resumed)
{
	open_with_piece_taken_back(join);
	awaited = subtask_of(ON_WORKER(&quick, .priority = LOW));
	SET(PAUSED, paused, true);
	let_go(&on_worker, &outside);
	CHECK(is_held_back(&quick));
	SET(PAUSED, paused, false);
	check_worker_ran_it();
}

static void time_out_then_join(void *subtask)
{
	CHECK_TIMES_OUT(subtask_wait(subtask, BRIEF), BRIEF);
	CHECK_EQ(runs(&quick), 0);
	join(subtask);
}

TEST_WAITS(a_worker_runs_nothing_for_a_piece_that_waits_with_a_timeout)
{
	open_with_piece_taken_back(time_out_then_join);
	awaited = subtask_of(ON_WORKER(&quick, .priority = LOW));
	let_go(&on_worker, &outside);
	check_worker_ran_it();
}

static struct tide_future *filler;
static tide_fn *inline_fn;

static void make_room_then_call(void *arg)
{
	withdraw(filler);
	inline_fn(arg);
}

static void wait_for_group(void *group)
{
	CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
}

/* Call @fn in a member that runs inside its submit, while the only worker waits for its group. */
static void run_as_inline_member(tide_fn *fn, void *arg)
{
	struct tide_group *group = entered_group();

	inline_fn = fn;
	config.overflow = TIDE_CALLER_RUNS;
	pool_open(1, 1, 1);
	CHECK_OK(tide_submit(pool, wait_for_group, group));
	await_blocked(1);
	filler = future_of(task_for(&unrelated));
	SUBMIT(BARE(.fn = make_room_then_call, .arg = arg, .group = group));
	CHECK_EQ(stats().overflowed, 1);
	CHECK_OK(tide_group_leave(group));
	pool_wait_idle();
	tide_group_release(group);
}

TEST_WAITS_AND_FLUSH(a_task_inside_its_submit_runs_its_subtask)
{
	run_as_inline_member(submit_and_join, &BARE(.fn = run, .arg = &quick));
	CHECK_EQ(quick.ran_on, gettid());
}

TEST(such_a_subtask_does_not_count_as_run_inside_its_own_submit)
{
	way = BY_FUTURES;
	run_as_inline_member(submit_and_join, &BARE(.fn = run, .arg = &quick));
	CHECK_EQ(stats().completed, 3);
	CHECK_EQ(stats().caller_ran, 1);
}

static void join_behind_others(void *unused)
{
	(void)unused;
	CHECK_OK(tide_pool_resize(pool, 1, 1, 10));
	SUBMIT(TASK(&unrelated, .priority = HIGH));
	SUBMIT(TASK(&earlier, .key = KEY, .delay = TIDE_MS(1)));
	submit_and_join(&TASK(&quick, .key = KEY));
	CHECK_EQ(runs(&unrelated), 0);
}

TEST_WAITS(a_task_inside_its_submit_follows_holds_and_runs_nothing_else)
{
	run_as_inline_member(join_behind_others, NULL);
	CHECK(earlier.ran_on == gettid() && quick.ran_on == gettid());
}

static void submit_and_time_out(void *job)
{
	struct subtask subtask = subtask_of(task_for(job));

	time_out_then_join(&subtask);
}

TEST_WAITS(a_task_inside_its_submit_runs_nothing_in_a_wait_with_a_timeout)
{
	run_as_inline_member(submit_and_time_out, &quick);
	CHECK_EQ(runs(&quick), 1);
}

static void split_and_join(void *task)
{
	join_in_pieces(task);
}

TEST_WAITS(a_piece_of_a_task_inside_its_submit_may_wait)
{
	run_as_inline_member(split_and_join, &BARE(.fn = run, .arg = &quick));
	CHECK_EQ(runs(&quick), 2);
}
