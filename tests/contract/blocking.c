/* SPDX-License-Identifier: MIT */
/* Workers that are blocked, and those that take their turn. */
#include "parallel.h"
#include "shorthand.h"

/* Tasks are held in the first while they are blocked, and in the second afterwards. */
static struct job asleep, awake;

static void block(void *unused)
{
	(void)unused;
	tide_blocking_begin();
	hold(&asleep);
	tide_blocking_end();
}

static void block_then_hold(void *unused)
{
	block(unused);
	hold(&awake);
}

static void check_running(unsigned int tasks)
{
	latch_wait(&held.started, held.finished.count + tasks);
	await_quiet();
	CHECK_EQ(runs(&held) - held.finished.count, tasks);
}

static void release_everything(void)
{
	release_all(&asleep);
	release_all(&awake);
	finish_all();
	CHECK_EQ(stats().blocked_workers, 0);
}

TEST(core_workers_stay_busy_beside_those_that_block)
{
	pool_open(2, 10, 100);
	submit_many(block, NULL, 3);
	submit_many(hold, &held, 20);
	await_blocked(3);
	check_running(2);
	CHECK_EQ(stats().threads, 5);
	CHECK_LOAD(5, 18, 0);
	release_everything();
}

TEST(a_blocked_worker_is_replaced_only_once_a_task_is_ready)
{
	pool_open(0, 4, 100);
	submit_many(block, NULL, 1);
	await_blocked(1);
	SUBMIT(TASK(&quick, .delay = AGES));
	CHECK_EQ(stats().threads_started, 1);
	submit_many(hold, &held, 2);
	check_running(1);
	release_all(&asleep);
}

TEST(max_threads_bounds_the_replacements)
{
	pool_open(1, 3, 100);
	submit_many(block, NULL, 5);
	await_blocked(3);
	CHECK_EQ(runs(&asleep), 3);
	CHECK_OK(tide_pool_resize(pool, 1, 4, 100));
	await_blocked(4);
	release_everything();
	CHECK_EQ(stats().peak_threads, 4);
}

TEST(a_draining_pool_replaces_a_blocked_worker)
{
	open_with_busy_worker(10);
	submit_many(block, NULL, 1);
	CHECK_OK(submit_run(&quick));
	CHECK_OK(tide_pool_resize(pool, 1, 2, 10));
	shut_down(TIDE_DRAIN);
	release_all(&held);
	latch_wait(&quick.finished, 1);
	release_all(&asleep);
}

/* One worker has ceased to be blocked but is still busy, and its replacement has no task. */
static void open_with_spare_worker(void)
{
	pool_open(1, 4, 100);
	submit_many(block_then_hold, NULL, 1);
	occupy(1);
	submit_many(hold, &held, 3);
	release(&asleep, 1);
	latch_wait(&awake.started, 1);
	release(&held, 1);
	latch_wait(&held.finished, 1);
	check_running(0);
}

TEST(a_replacement_takes_no_further_task_until_the_pool_wants_it)
{
	open_with_spare_worker();
	CHECK_OK(submit_hold(&held));
	check_running(0);
	release(&awake, 1);
	check_running(1);
	release_everything();
}

TEST(a_spare_worker_is_used_again_before_a_thread_is_created)
{
	open_with_spare_worker();
	CHECK_OK(tide_pool_resize(pool, 2, 4, 100));
	check_running(1);
	CHECK_EQ(stats().threads_started, 2);
	release_everything();
}

TEST(a_spare_worker_comes_back_when_the_queue_is_full)
{
	open_with_spare_worker();
	CHECK_OK(tide_pool_resize(pool, 1, 4, 3));
	check_running(0);
	CHECK_OK(submit_hold(&held));
	check_running(1);
	CHECK_EQ(stats().threads_started, 2);
	release_everything();
}

TEST(a_spare_worker_leaves_after_keep_alive_in_spite_of_a_backlog)
{
	config.keep_alive = BRIEF;
	open_with_spare_worker();
	AWAIT(stats().threads == 1);
	CHECK_LOAD(1, 3, 0);
	release_everything();
}

TEST(a_spare_worker_obeys_a_new_keep_alive)
{
	config.keep_alive = TIDE_FOREVER;
	open_with_spare_worker();
	CHECK_EQ(stats().threads, 2);
	SET(KEEP_ALIVE, keep_alive, 0);
	AWAIT(stats().threads == 1);
	release_everything();
}

TEST(a_spare_worker_obeys_a_trim)
{
	config.keep_alive = TIDE_FOREVER;
	open_with_spare_worker();
	CHECK_OK(tide_pool_trim(pool));
	AWAIT(stats().threads == 1);
	release_everything();
}

TEST(a_spare_worker_obeys_a_shrink)
{
	config.keep_alive = TIDE_FOREVER;
	open_with_spare_worker();
	CHECK_OK(tide_pool_resize(pool, 1, 1, 100));
	AWAIT(stats().threads == 1);
	release_everything();
}

TEST(the_same_workers_serve_one_spell_of_blocking_after_another)
{
	pool_open(1, 8, 100);
	for (unsigned int spell = 1; spell <= 10; spell++) {
		submit_many(block, NULL, 3);
		latch_wait(&asleep.started, 3 * spell);
		release(&asleep, 3);
		pool_wait_idle();
		await_quiet();
	}
	CHECK_EQ(stats().threads_started, 3);
	SET(KEEP_ALIVE, keep_alive, TIDE_MS(1));
	AWAIT(stats().threads == 1);
	run_in_pool(run, &quick);
}

TEST(threads_first_keeps_every_worker_busy_when_the_blocking_is_over)
{
	config.growth = TIDE_THREADS_FIRST;
	pool_open(1, 3, 100);
	submit_many(block, NULL, 2);
	submit_many(hold, &held, 9);
	await_blocked(2);
	release_all(&asleep);
	check_running(3);
}

#define CHECK_BLOCKED_AFTER(call, workers) (call(), CHECK_EQ(stats().blocked_workers, workers))

static void nest_regions(void *unused)
{
	(void)unused;
	CHECK_BLOCKED_AFTER(tide_blocking_end, 0);
	CHECK_BLOCKED_AFTER(tide_blocking_begin, 1);
	CHECK_BLOCKED_AFTER(tide_blocking_begin, 1);
	CHECK_BLOCKED_AFTER(tide_blocking_end, 1);
	CHECK_BLOCKED_AFTER(tide_blocking_end, 0);
	CHECK_BLOCKED_AFTER(tide_blocking_end, 0);
	CHECK_BLOCKED_AFTER(tide_blocking_begin, 1);
	errno = EPIPE;
	tide_blocking_end();
	CHECK_EQ(errno, EPIPE);
}

TEST(regions_nest_and_an_end_with_no_begin_does_nothing)
{
	pool_open(1, 2, 0);
	run_in_pool(nest_regions, NULL);
}

static void begin_twice(void *unused)
{
	(void)unused;
	CHECK_BLOCKED_AFTER(tide_blocking_begin, 1);
	CHECK_BLOCKED_AFTER(tide_blocking_begin, 1);
}

static void begin_and_exit(void *unused)
{
	begin_twice(unused);
	pthread_exit(NULL);
}

static void begin_as_done(void *unused, enum tide_outcome outcome)
{
	(void)outcome;
	CHECK_EQ(stats().blocked_workers, 0);
	begin_twice(unused);
}

static void check_no_region_is_left(void)
{
	pool_wait_idle();
	CHECK_EQ(stats().blocked_workers, 0);
	run_in_pool(nest_regions, NULL);
}

TEST(a_region_ends_with_its_task_callback_work_item_or_piece)
{
	struct tide_work *work;

	pool_open(2, 2, 1);
	run_in_pool(begin_twice, NULL);
	check_no_region_is_left();
	run_in_pool(begin_and_exit, NULL);
	check_no_region_is_left();
	SUBMIT(BARE(.fn = begin_twice, .done = begin_as_done));
	check_no_region_is_left();
	work = new_work(begin_twice, NULL);
	CHECK_OK(tide_work_queue(work));
	check_no_region_is_left();
	tide_work_release(work);
	split(HALVES(nothing, NULL, begin_twice, NULL));
	check_no_region_is_left();
}

static void begin_in_vain(void *unused)
{
	(void)unused;
	CHECK_BLOCKED_AFTER(tide_blocking_begin, 0);
	CHECK_BLOCKED_AFTER(tide_blocking_end, 0);
}

TEST(a_region_does_nothing_off_a_worker)
{
	config.overflow = TIDE_CALLER_RUNS;
	pool_open_full(1, 0);
	begin_in_vain(NULL);
	twice(begin_in_vain, NULL);
	CHECK_OK(tide_submit(pool, begin_in_vain, NULL));
	CHECK_EQ(stats().caller_ran, 1);
}

static void begin_and_end(void)
{
	uint64_t calls = fallible_calls();

	tide_blocking_begin();
	tide_blocking_end();
	CHECK_EQ(fallible_calls(), calls);
}

static void (*child_main)(void);

static void hold_then_fork(void *job)
{
	hold(job);
	await_quiet();
	run_in_child(child_main);
}

/* The pool has a task queued, for which a blocked worker would start another. */
static void fork_in_task(void (*fn)(void))
{
	child_main = fn;
	pool_open(1, 2, 10);
	CHECK_OK(tide_submit(pool, hold_then_fork, &held));
	CHECK_OK(submit_run(&quick));
	finish_all();
}

TEST(a_region_starts_no_worker_in_a_forked_child)
{
	fork_in_task(begin_and_end);
}

/* ThreadSanitizer lets the child of a threaded process start no thread. */
#if !defined(__SANITIZE_THREAD__) && !__has_feature(thread_sanitizer)
static void await_quiet_as_piece(void *unused)
{
	(void)unused;
	await_quiet();
}

static void wait_for_pieces_of_own_pool(void)
{
	int64_t threads = holdings().threads;

	pool_open(2, 2, 0);
	split(HALVES(nothing, NULL, await_quiet_as_piece, NULL));
	CHECK_EQ(holdings().threads - threads, stats().threads);
	CHECK_EQ(runs(&quick), 0);
}

TEST(a_wait_for_pieces_in_a_forked_child_leaves_the_old_pool_alone)
{
	fork_in_task(wait_for_pieces_of_own_pool);
}
#endif

TEST_WAITS(a_waiter_is_blocked_only_while_it_has_nothing_to_run)
{
	struct tide_group *stage = entered_group();
	struct tide_task task = HELD(&awake, .after = stage);

	pool_open(1, 1, 10);
	CHECK_OK(tide_submit(pool, submit_and_join, &task));
	await_blocked(1);
	SUBMIT(HELD(&held, .group = stage));
	latch_wait(&held.started, 1);
	CHECK_OK(tide_pool_resize(pool, 1, 2, 10));
	CHECK_OK(submit_run(&quick));
	await_blocked(0);
	CHECK_EQ(stats().threads_started, 1);
	release(&held, 1);
	latch_wait(&quick.finished, 1);
	await_blocked(1);
	leave_and_release(stage);
	release_everything();
}

static void wait_for_ages(void *subtask)
{
	CHECK_OK(subtask_wait(subtask, AGES));
	CHECK_EQ(stats().blocked_workers, 0);
}

TEST_WAITS(a_wait_with_a_timeout_blocks_its_worker_too)
{
	struct tide_group *stage = entered_group();
	struct subtask subtask;

	pool_open(1, 2, 10);
	subtask = subtask_of(TASK(&quick, .after = stage));
	CHECK_OK(tide_submit(pool, wait_for_ages, &subtask));
	occupy(1);
	await_blocked(1);
	leave_and_release(stage);
	release_everything();
	join(&subtask);
}

static void join_in_region(void *subtask)
{
	tide_blocking_begin();
	join(subtask);
	CHECK_EQ(stats().blocked_workers, 1);
}

TEST_WAITS(a_worker_that_waits_in_a_region_counts_once)
{
	struct subtask subtask;

	pool_open(2, 2, 10);
	subtask = subtask_of(held_task_for(&held));
	latch_wait(&held.started, 1);
	CHECK_OK(tide_submit(pool, join_in_region, &subtask));
	await_blocked(1);
	release_everything();
}

TEST_PIECES(a_wait_for_pieces_blocks_its_worker)
{
	struct halves halves = { nothing, NULL, hold, &awake };

	pool_open(2, 3, 10);
	CHECK_OK(tide_submit(pool, split, &halves));
	await_blocked(1);
	submit_many(hold, &held, 2);
	check_running(1);
	release_everything();
}
