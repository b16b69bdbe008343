/* SPDX-License-Identifier: MIT */
/* Work items: made pending any number of times, and never run beside themselves. */
#include <signal.h>

#include "shorthand.h"

static struct tide_work *work;

static void open_with_work(unsigned int threads, tide_fn *fn, struct job *job)
{
	pool_open(threads, threads, 0);
	work = new_work(fn, job);
}

/* The item is running, and waits for "held" to be released. */
static void open_with_running_work(tide_fn *fn)
{
	open_with_work(2, fn, &held);
	CHECK_OK(tide_work_queue(work));
	latch_wait(&held.started, 1);
}

/* The item is to run "quick", and is pending behind a task. */
static void open_with_pending_work(void)
{
	open_with_work(1, run, &quick);
	occupy(1);
	CHECK_OK(tide_work_queue(work));
}

static int flush(void *unused)
{
	(void)unused;
	return tide_work_flush(work, TIDE_FOREVER);
}

static int cancel(void *unused)
{
	(void)unused;
	return tide_work_cancel(work, TIDE_FOREVER);
}

static void check_ends_with(struct job *job, unsigned int count)
{
	finish_all();
	CHECK_EQ(runs(job), count);
	CHECK_EQ(reports(job), 0);
	tide_work_release(work);
}

TEST(an_item_runs_once_for_each_time_that_it_was_pending)
{
	open_with_work(1, run, &quick);
	CHECK(is_held_back(&quick));
	CHECK_EQ(stats().threads, 0);
	for (unsigned int i = 1; i <= 3; i++) {
		CHECK_OK(tide_work_queue(work));
		latch_wait(&quick.finished, i);
		await_quiet();
	}
	CHECK(stats().accepted == 3 && stats().completed == 3);
	check_ends_with(&quick, 3);
}

TEST(it_holds_no_place_and_is_accepted_when_it_starts)
{
	open_with_pending_work();
	CHECK_EQ(tide_work_queue(work), -EALREADY);
	CHECK_LOAD(1, 0, 0);
	CHECK(stats().accepted == 1 && stats().overflowed == 0);
	check_ends_with(&quick, 1);
}

TEST(a_running_item_is_active_and_leaves_every_place_free)
{
	open_with_running_work(hold);
	CHECK_LOAD(1, 0, 0);
	CHECK_EQ(tide_pool_wait_idle(pool, TIDE_NOWAIT), -ETIMEDOUT);
	submit_many(hold, &held, 2);
	CHECK_EQ(submit_run(&quick), -EAGAIN);
	latch_wait(&held.started, 2);
	CHECK_LOAD(2, 1, 0);
	check_ends_with(&held, 3);
}

TEST(a_pending_item_keeps_the_pool_from_being_idle)
{
	struct call waiter;

	config.paused = true;
	open_with_work(1, run, &quick);
	CHECK_OK(tide_work_queue(work));
	call_start_blocked(&waiter, wait_idle, NULL);
	CHECK_OK(cancel(NULL));
	CHECK_OK(call_join(&waiter));
	check_ends_with(&quick, 0);
}

TEST(queued_while_it_runs_it_runs_once_more_afterwards)
{
	open_with_running_work(hold);
	CHECK_OK(tide_work_queue(work));
	CHECK_EQ(tide_work_queue(work), -EALREADY);
	await_quiet();
	CHECK_EQ(runs(&held), 1);
	CHECK_EQ(stats().threads, 1);
	check_ends_with(&held, 2);
}

static void check_items_get_workers(unsigned int workers)
{
	struct tide_work *items[4];

	for (int i = 0; i < 4; i++) {
		items[i] = new_work(hold, &held);
		CHECK_OK(tide_work_queue(items[i]));
	}
	latch_wait(&held.started, workers);
	await_quiet();
	CHECK_EQ(stats().threads, workers);
	CHECK_LOAD(workers, 0, 0);
	CHECK_OK(tide_pool_resize(pool, 4, 4, 8));
	latch_wait(&held.started, 4);
	for (int i = 0; i < 4; i++)
		tide_work_release(items[i]);
}

TEST(items_want_workers_up_to_the_maximum)
{
	config.growth = TIDE_THREADS_FIRST;
	pool_open(0, 3, 8);
	check_items_get_workers(3);
}

TEST(items_count_towards_a_full_queue)
{
	pool_open(1, 4, 2);
	check_items_get_workers(2);
}

TEST(an_item_gets_a_worker_as_the_last_one_retires)
{
	config.keep_alive = 0;
	pool_open(0, 1, 0);
	work = new_work(run, &quick);
	for (unsigned int i = 1; i <= ROUNDS(500); i++) {
		CHECK_OK(tide_work_queue(work));
		latch_wait(&quick.finished, i);
	}
	AWAIT(stats().threads == 0);
	check_ends_with(&quick, ROUNDS(500));
}

static _Atomic uint64_t offered;
static uint64_t seen, inside; /* not atomic: runs follow one another */

static void collect(void *unused)
{
	(void)unused;
	CHECK_EQ(inside++, 0);
	seen = peek(&offered);
	inside--;
}

static int offer_a_stream(void *unused)
{
	(void)unused;
	for (int i = 0; i < ROUNDS(50000); i++) {
		int error;

		tally(&offered, 1);
		error = tide_work_queue(work);
		CHECK(!error || error == -EALREADY);
	}
	return 0;
}

TEST(a_run_follows_every_call_and_sees_what_came_before_it)
{
	struct call callers[3];

	open_with_work(3, collect, NULL);
	calls_start(callers, 3, offer_a_stream, NULL);
	calls_join(callers, 3, 0);
	pool_wait_idle();
	CHECK_EQ(seen, 3 * ROUNDS(50000));
	tide_work_release(work);
}

static void queue_from_handler(int signal)
{
	(void)signal;
	errno = EDOM;
	CHECK_OK(tide_work_queue(work));
	CHECK_EQ(tide_work_queue(NULL), -EINVAL);
	CHECK_EQ(errno, EDOM);
}

TEST(a_signal_handler_may_queue_it_and_errno_is_kept)
{
	CHECK_OK(sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = queue_from_handler }, NULL));
	open_with_work(1, run, &quick);
	for (unsigned int i = 1; i <= 3; i++) {
		CHECK_OK(raise(SIGUSR1));
		latch_wait(&quick.finished, i);
		await_quiet();
	}
	check_ends_with(&quick, 3);
}

TEST(it_is_queued_and_run_without_memory)
{
	pool_open(1, 1, 0);
	CHECK_OK(tide_pool_prestart(pool));
	work = work_from(BARE(.fn = run, .arg = &quick, .priority = HIGH));
	fault_arm(&memory_fault, 0);
	CHECK_OK(tide_work_queue(work));
	latch_wait(&quick.finished, 1);
	CHECK_OK(tide_work_schedule(work, 1, 0));
	latch_wait(&quick.finished, 2);
	check_ends_with(&quick, 2);
}

TEST(it_neither_expires_nor_is_evicted)
{
	config.expire_on_time = true;
	config.overflow = TIDE_DISCARD_OLDEST;
	open_with_pending_work();
	SET(QUEUE_CAPACITY, queue_capacity, 1);
	submit_many(hold, &held, 2);
	CHECK_EQ(held.reported[TIDE_DISCARDED], 1);
	CHECK_OK(cancel(NULL));
	SET(QUEUE_TIMEOUT, queue_timeout, 1);
	CHECK_OK(tide_work_queue(work));
	sleep_for(BRIEF);
	check_ends_with(&quick, 1);
}

static void count_hook(void *hooks, tide_fn *fn, void *arg)
{
	CHECK(fn == run && arg == &quick);
	run(hooks);
}

TEST(the_task_hooks_surround_a_run)
{
	static struct job hooks;

	config.context = &hooks;
	config.before_task = config.after_task = count_hook;
	open_with_work(1, run, &quick);
	CHECK_OK(tide_work_queue(work));
	check_ends_with(&hooks, 2);
	CHECK_EQ(quick.turn, 2);
}

TEST(items_go_by_their_priority)
{
	static struct job low, high;
	struct tide_work *last;

	open_with_busy_worker(1);
	last = work_from(BARE(.fn = run, .arg = &low, .priority = LOW));
	work = work_from(BARE(.fn = run, .arg = &high, .priority = HIGH));
	CHECK_OK(tide_work_queue(last));
	CHECK_OK(submit_run(&quick));
	CHECK_OK(tide_work_queue(work));
	check_ends_with(&high, 1);
	CHECK(high.turn == 2 && quick.turn == 3 && low.turn == 4);
	tide_work_release(last);
}

static void requeue_until_quick_ran(void *job)
{
	run(job);
	if (!runs(&quick))
		CHECK_OK(tide_work_queue(work));
}

TEST(a_busy_item_starves_no_task)
{
	for (int priority = NORMAL; priority <= HIGH; priority++) {
		quick.started.count = 0;
		pool_open(1, 1, 0);
		work = work_from(
			BARE(.fn = requeue_until_quick_ran, .arg = &held, .priority = priority));
		CHECK_OK(tide_work_queue(work));
		CHECK_OK(submit_run(&quick));
		check_ends_with(&quick, 1);
		pool_close();
	}
}

static void resubmit_until_quick_ran(void *unused)
{
	if (!runs(&quick))
		CHECK_OK(tide_submit(pool, resubmit_until_quick_ran, unused));
}

TEST(busy_tasks_starve_no_item)
{
	for (int priority = LOW; priority <= NORMAL; priority++) {
		quick.started.count = 0;
		pool_open(1, 1, 8);
		work = work_from(BARE(.fn = run, .arg = &quick, .priority = priority));
		submit_many(resubmit_until_quick_ran, NULL, 4);
		CHECK_OK(tide_work_queue(work));
		check_ends_with(&quick, 1);
		pool_close();
	}
}

TEST(a_flush_of_an_item_at_rest_does_nothing)
{
	open_with_work(1, run, &quick);
	CHECK_OK(tide_work_flush(work, TIDE_NOWAIT));
	CHECK_OK(tide_work_cancel(work, TIDE_NOWAIT));
	check_ends_with(&quick, 0);
}

TEST(a_flush_waits_for_the_running_run_and_no_later_one)
{
	struct call flusher;

	open_with_running_work(hold);
	CHECK_TIMES_OUT(tide_work_flush(work, BRIEF), BRIEF);
	call_start_blocked(&flusher, flush, NULL);
	CHECK_OK(tide_work_queue(work));
	release(&held, 1);
	CHECK_OK(call_join(&flusher));
	check_ends_with(&held, 2);
}

TEST(a_flush_waits_for_the_pending_run)
{
	struct call flushers[2];

	open_with_running_work(hold);
	CHECK_OK(tide_work_queue(work));
	calls_start(flushers, 2, flush, NULL);
	await_quiet();
	release(&held, 1);
	await_quiet();
	CHECK_EQ(calls_returned(flushers, 2), 0);
	release(&held, 1);
	calls_join(flushers, 2, 0);
	check_ends_with(&held, 2);
}

TEST(cancel_takes_back_a_pending_run_and_ends_a_flush)
{
	struct call flusher;

	open_with_pending_work();
	call_start_blocked(&flusher, flush, NULL);
	CHECK_OK(tide_work_cancel(work, TIDE_NOWAIT));
	CHECK_OK(call_join(&flusher));
	check_ends_with(&quick, 0);
	CHECK(stats().accepted == 1 && stats().cancelled == 0);
}

TEST(an_item_that_was_taken_back_can_be_queued_at_once)
{
	open_with_pending_work();
	for (int i = 0; i < 3; i++) {
		CHECK_OK(cancel(NULL));
		CHECK_OK(tide_work_queue(work));
	}
	check_ends_with(&quick, 1);
}

static void check_requests_are_cancelled(void)
{
	CHECK_EQ(tide_work_queue(work), -ECANCELED);
	CHECK_EQ(tide_work_schedule(work, 0, 0), -ECANCELED);
	CHECK_EQ(tide_work_schedule(work, 1, 1), -ECANCELED);
}

static void hold_and_come_back(void *job)
{
	hold(job);
	if (tide_should_stop())
		check_requests_are_cancelled();
}

TEST(cancel_stops_a_run_and_outlasts_its_requeueing)
{
	struct call cancellers[2];

	open_with_running_work(hold_and_come_back);
	calls_start(cancellers, 2, cancel, NULL);
	await_quiet();
	CHECK_EQ(calls_returned(cancellers, 2), 0);
	release_all(&held);
	calls_join(cancellers, 2, 0);
	CHECK(held.told_to_stop);
	sleep_for(BRIEF);
	CHECK_OK(tide_work_flush(work, TIDE_NOWAIT));
	CHECK_EQ(runs(&held), 1);
	CHECK_OK(tide_work_queue(work));
	check_ends_with(&held, 2);
	CHECK(!held.told_to_stop);
}

static void queue_from_handler_in_vain(int signal)
{
	(void)signal;
	errno = EDOM;
	CHECK_EQ(tide_work_queue(work), -ECANCELED);
	CHECK_EQ(errno, EDOM);
}

TEST(a_request_during_a_cancel_says_that_no_run_follows)
{
	struct sigaction action = { .sa_handler = queue_from_handler_in_vain };
	struct call canceller;

	CHECK_OK(sigaction(SIGUSR1, &action, NULL));
	open_with_running_work(hold);
	CHECK_OK(tide_work_queue(work));
	call_start_blocked(&canceller, cancel, NULL);
	check_requests_are_cancelled();
	CHECK_OK(raise(SIGUSR1));
	/* The end of a second cancel does not end the first. */
	CHECK_EQ(tide_work_cancel(work, TIDE_NOWAIT), -ETIMEDOUT);
	check_requests_are_cancelled();
	release_all(&held);
	CHECK_OK(call_join(&canceller));
	CHECK_OK(flush(NULL));
	CHECK_EQ(runs(&held), 1);
	CHECK_OK(tide_work_schedule(work, AGES, 0));
	CHECK_OK(flush(NULL));
	check_ends_with(&held, 2);
}

TEST(a_cancel_that_times_out_undoes_nothing)
{
	open_with_running_work(hold);
	CHECK_OK(tide_work_queue(work));
	CHECK_OK(tide_work_schedule(work, AGES, 0));
	CHECK_TIMES_OUT(tide_work_cancel(work, BRIEF), BRIEF);
	release_all(&held);
	CHECK_OK(flush(NULL));
	check_ends_with(&held, 1);
	CHECK(held.told_to_stop);
}

TEST(after_a_cancel_that_timed_out_it_can_be_queued_afresh)
{
	open_with_running_work(hold);
	CHECK_EQ(tide_work_cancel(work, TIDE_NOWAIT), -ETIMEDOUT);
	CHECK_OK(tide_work_queue(work));
	check_ends_with(&held, 2);
	CHECK(!held.told_to_stop);
}

static void requeue_for_ever(void *job)
{
	run(job);
	tide_work_queue(work);
}

TEST(cancel_always_stops_an_item_that_queues_itself)
{
	open_with_work(2, requeue_for_ever, &quick);
	for (int round = 0; round < ROUNDS(300); round++) {
		unsigned int before = runs(&quick);

		CHECK_OK(tide_work_queue(work));
		latch_wait(&quick.started, before + round % 3);
		CHECK_OK(cancel(NULL));
		before = quick.finished.count;
		pool_wait_idle();
		CHECK_EQ(runs(&quick), before);
		test_progress();
	}
	tide_work_release(work);
}

static void wait_for_self(void *job)
{
	CHECK_EQ(flush(NULL), -EDEADLK);
	CHECK_EQ(wait_idle(NULL), -EDEADLK);
	CHECK_OK(tide_work_schedule(work, AGES, AGES));
	CHECK_EQ(cancel(NULL), -EDEADLK);
	run(job);
}

TEST(its_own_function_may_disarm_it_but_not_wait_for_it)
{
	open_with_running_work(wait_for_self);
	pool_wait_idle();
	CHECK_OK(flush(NULL));
	check_ends_with(&held, 1);
}

TEST(release_cancels_without_waiting)
{
	struct holdings before = holdings();

	open_with_running_work(hold_and_come_back);
	CHECK_OK(tide_work_queue(work));
	tide_work_release(work);
	finish_all();
	CHECK(held.told_to_stop);
	pool_close();
	CHECK_EQ(runs(&held), 1);
	check_nothing_leaked(before);
}

TEST(release_takes_back_a_pending_run)
{
	struct holdings before = holdings();

	open_with_pending_work();
	tide_work_release(work);
	pool_close();
	CHECK_EQ(runs(&quick), 0);
	check_nothing_leaked(before);
}

static void release_self(void *job)
{
	hold(job);
	tide_work_release(work);
	check_requests_are_cancelled();
}

TEST(its_own_function_may_release_it)
{
	struct holdings before = holdings();

	open_with_running_work(release_self);
	finish_all();
	pool_close();
	check_nothing_leaked(before);
}

static void hold_and_exit(void *job)
{
	hold(job);
	pthread_exit(NULL);
}

TEST(a_run_that_exits_its_thread_has_ended)
{
	open_with_running_work(hold_and_exit);
	CHECK_OK(tide_work_queue(work));
	release_all(&held);
	CHECK_OK(flush(NULL));
	check_ends_with(&held, 2);
}

static void check_is_shut_out(void)
{
	struct tide_work *another = work;

	CHECK_EQ(tide_work_queue(work), -ESHUTDOWN);
	CHECK_EQ(tide_work_schedule(work, 0, 0), -ESHUTDOWN);
	CHECK_EQ(tide_work_create(&another, pool, &BARE(.fn = run)), -ESHUTDOWN);
	CHECK(another == NULL);
}

static void hold_and_be_refused(void *job)
{
	hold(job);
	check_is_shut_out();
}

static void check_shutdown(enum tide_shutdown how)
{
	struct tide_work *pending, *armed;
	static struct job distant;

	open_with_running_work(hold_and_be_refused);
	occupy(1);
	pending = new_work(run, &quick);
	armed = new_work(run, &distant);
	CHECK_OK(tide_work_queue(work));
	CHECK_OK(tide_work_queue(pending));
	CHECK_OK(tide_work_schedule(armed, AGES, AGES));
	shut_down(how);
	check_is_shut_out();
	CHECK_OK(tide_work_flush(armed, TIDE_NOWAIT));
	release_all(&held);
	CHECK_OK(tide_work_flush(pending, TIDE_FOREVER));
	CHECK_OK(wait_terminated(NULL));
	CHECK_EQ(runs(&quick), how != TIDE_ABANDON);
	CHECK_EQ(held.told_to_stop, how == TIDE_ABANDON);
	CHECK_EQ(runs(&distant) + reports(&quick) + stats().abandoned, 0);
	check_ends_with(&held, how == TIDE_ABANDON ? 2 : 3);
	tide_work_release(pending);
	tide_work_release(armed);
}

TEST(a_quiesce_disarms_and_refuses_but_runs_what_is_pending)
{
	check_shutdown(TIDE_QUIESCE);
}

TEST(a_drain_disarms_and_refuses_but_runs_what_is_pending)
{
	check_shutdown(TIDE_DRAIN);
}

TEST(abandoning_takes_back_what_is_pending_too)
{
	check_shutdown(TIDE_ABANDON);
}

/* Its worker is surplus and leaves, so the run would have to wait for another to drop it. */
TEST(abandoning_takes_back_a_running_items_next_run_as_this_one_ends)
{
	static struct job item;

	open_with_work(2, hold, &item);
	occupy(1);
	CHECK_OK(tide_work_queue(work));
	latch_wait(&item.started, 1);
	CHECK_OK(tide_work_queue(work));
	CHECK_OK(tide_pool_resize(pool, 1, 1, 0));
	shut_down(TIDE_ABANDON);
	release_all(&item);
	await_quiet();
	CHECK_OK(tide_work_flush(work, TIDE_NOWAIT));
	release_all(&held);
	CHECK_OK(wait_terminated(NULL));
	check_ends_with(&item, 1);
}

TEST(abandoning_ends_a_flush)
{
	struct call flusher;

	open_with_pending_work();
	call_start_blocked(&flusher, flush, NULL);
	shut_down(TIDE_ABANDON);
	CHECK_OK(call_join(&flusher));
	check_ends_with(&quick, 0);
}

TEST(every_call_may_follow_the_pools_destroy)
{
	struct holdings before = holdings();

	open_with_work(1, run, &quick);
	CHECK_OK(tide_work_schedule(work, AGES, 0));
	CHECK_OK(tide_work_queue(work));
	pool_destroy();
	CHECK_EQ(runs(&quick), 1);
	CHECK_EQ(tide_work_queue(work), -ESHUTDOWN);
	CHECK_EQ(tide_work_schedule(work, 1, 1), -ESHUTDOWN);
	CHECK_OK(flush(NULL));
	CHECK_OK(cancel(NULL));
	tide_work_release(work);
	check_nothing_leaked(before);
}

static int use_until_shut_out(void *unused)
{
	while (tide_work_queue(work) != -ESHUTDOWN) {
		CHECK_OK(flush(unused));
		tide_work_schedule(work, 1000, 0);
		CHECK_OK(cancel(unused));
	}
	return 0;
}

TEST(every_call_may_overlap_the_pools_destroy)
{
	struct holdings before = holdings();

	for (int round = 0; round < ROUNDS(200); round++) {
		unsigned int target = runs(&quick) + round % 4;
		struct call users[2];

		open_with_work(2, run, &quick);
		calls_start(users, 2, use_until_shut_out, NULL);
		latch_wait(&quick.started, target);
		pool_destroy();
		calls_join(users, 2, 0);
		tide_work_release(work);
		test_progress();
	}
	check_nothing_leaked(before);
}

TEST(create_survives_the_failure_of_each_allocation)
{
	struct holdings before = holdings();
	uint64_t successes = 0;
	int error;

	pool_open(1, 1, 0);
	do {
		fault_arm(&memory_fault, successes++);
		error = tide_work_create(&work, pool, &BARE(.fn = run, .arg = &quick));
		fault_disarm(&memory_fault);
	} while (error == -ENOMEM && !work);
	CHECK_OK(error);
	CHECK_GE(successes, 2);
	CHECK_OK(tide_work_queue(work));
	check_ends_with(&quick, 1);
	pool_close();
	check_nothing_leaked(before);
}

#define CHECK_REFUSED(field, value) \
	CHECK_INVALID(tide_work_create(&work, pool, &BARE(.fn = run, .field = (value))), #field)

TEST(fields_that_an_item_lacks_are_refused_by_name)
{
	struct tide_group *group = new_group();
	struct tide_inbox *inbox = new_inbox();

	pool_open(1, 1, 0);
	CHECK_REFUSED(done, report);
	CHECK_REFUSED(group, group);
	CHECK_REFUSED(submit_timeout, 1);
	CHECK_REFUSED(queue_timeout, 1);
	CHECK_REFUSED(delay, 1);
	CHECK_REFUSED(delay, -1);
	CHECK_REFUSED(key, 1);
	CHECK_REFUSED(key_limit, 1);
	CHECK_REFUSED(after, group);
	CHECK_REFUSED(inbox, inbox);
	CHECK_REFUSED(priority, HIGH + 1);
	CHECK_REFUSED(arg_size, 1);
	CHECK_INVALID(tide_work_create(&work, pool, &BARE(.arg = &quick)), "fn");
	tide_group_release(group);
	CHECK_OK(tide_inbox_destroy(inbox));
}

TEST(missing_arguments_are_refused)
{
	pool_open(1, 1, 0);
	CHECK_EQ(tide_work_create(NULL, pool, &BARE(.fn = run)), -EINVAL);
	CHECK_EQ(tide_work_create(&work, NULL, &BARE(.fn = run)), -EINVAL);
	CHECK_EQ(tide_work_create(&work, pool, NULL), -EINVAL);
	CHECK_EQ(tide_work_queue(NULL), -EINVAL);
	CHECK_EQ(tide_work_schedule(NULL, 0, 0), -EINVAL);
	CHECK_EQ(tide_work_flush(NULL, 0), -EINVAL);
	CHECK_EQ(tide_work_cancel(NULL, 0), -EINVAL);
	tide_work_release(NULL);
}

static void check_every_call_is_refused(void)
{
	struct tide_work *another;

	CHECK_EQ(tide_work_create(&another, pool, &BARE(.fn = run)), -ECHILD);
	CHECK_EQ(tide_work_queue(work), -ECHILD);
	CHECK_EQ(tide_work_schedule(work, 0, 0), -ECHILD);
	CHECK_EQ(flush(NULL), -ECHILD);
	CHECK_EQ(cancel(NULL), -ECHILD);
	tide_work_release(work);
}

TEST(a_forked_child_is_refused_and_the_parent_carries_on)
{
	open_with_pending_work();
	await_quiet();
	run_in_child(check_every_call_is_refused);
	check_ends_with(&quick, 1);
}
