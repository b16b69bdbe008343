/* SPDX-License-Identifier: MIT */
/* TIDE_QUIESCE: closed to outsiders, and open to the pool's own tasks. */
#include "shorthand.h"

static int expected; /* of what an insider submits */

static void submit_as_insider(void)
{
	CHECK_EQ(submit_run(&quick), expected);
}

static void hold_and_submit(void *job)
{
	hold(job);
	submit_as_insider();
}

static void submit_from_done(void *job, enum tide_outcome outcome)
{
	report(job, outcome);
	submit_as_insider();
}

static void check_finishes_with(unsigned int quick_runs)
{
	release_all(&held);
	CHECK_OK(wait_terminated(NULL));
	CHECK_EQ(runs(&quick), quick_runs);
}

TEST(an_idle_pool_terminates)
{
	pool_open(2, 2, 0);
	CHECK_OK(tide_pool_prestart(pool));
	shut_down(TIDE_QUIESCE);
	check_finishes_with(0);
	CHECK_EQ(submit_run(&quick), -ESHUTDOWN);
}

TEST(outsiders_and_blocked_submitters_are_refused_under_every_policy)
{
	struct call submitters[2];

	config.overflow = TIDE_BLOCK;
	config.on_overflow = forbid_overflow;
	pool_open_full(1, 1);
	block_submitters(submitters, 2, &quick);
	shut_down(TIDE_QUIESCE);
	calls_join(submitters, 2, -ESHUTDOWN);
	CHECK_EQ(stats().state, TIDE_STOPPING);
	for (unsigned int policy = 0; policy <= TIDE_CUSTOM; policy++) {
		SET(OVERFLOW, overflow, policy);
		CHECK_EQ(submit_run(&quick), -ESHUTDOWN);
	}
	CHECK_OK(tide_pool_resize(pool, 1, 1, 8));
	CHECK_EQ(try_submit(TASK(&quick, .priority = HIGH, .delay = 1)), -ESHUTDOWN);
	check_finishes_with(0);
	CHECK_EQ(runs(&held), 2);
	CHECK(!held.told_to_stop);
}

TEST(a_task_of_another_pool_is_an_outsider)
{
	static struct job stranger;
	struct tide_pool *other;

	open_with_busy_worker(1);
	shut_down(TIDE_QUIESCE);
	expected = -ESHUTDOWN;
	release_all(&stranger);
	CHECK_OK(tide_pool_create(&other, NULL));
	CHECK_OK(tide_submit(other, hold_and_submit, &stranger));
	CHECK_OK(tide_pool_destroy(other));
	check_finishes_with(0);
}

static void submit_every_kind(void *job)
{
	struct tide_group *group = entered_group();
	struct tide_task batch[] = { task_for(&quick), task_for(&quick) };

	hold_and_submit(job);
	SUBMIT(TASK(&quick, .delay = BRIEF, .group = group));
	SUBMIT(TASK(&quick, .after = group, .key = 1));
	SUBMIT(TASK(&quick, .key = 1, .priority = LOW));
	CHECK_OK(tide_submit_all(pool, batch, 2));
	leave_and_release(group);
}

TEST(a_task_may_submit_every_kind_of_task)
{
	pool_open(2, 2, 8);
	CHECK_OK(tide_submit(pool, submit_every_kind, &held));
	shut_down(TIDE_QUIESCE);
	check_finishes_with(6);
}

static void submit_next(void *job, enum tide_outcome outcome)
{
	report(job, outcome);
	if (reports(job) < 200)
		SUBMIT(BARE(.fn = hold, .arg = job, .done = submit_next,
			    .delay = reports(job) % 2));
}

TEST(the_callback_of_the_last_task_may_submit_another)
{
	pool_open(1, 1, 0);
	SUBMIT(BARE(.fn = hold, .arg = &held, .done = submit_next));
	shut_down(TIDE_QUIESCE);
	check_finishes_with(0);
	CHECK_EQ(runs(&held), 200);
}

TEST(a_callback_on_the_cancelling_thread_may_submit)
{
	struct tide_future *future;

	pool_open(1, 1, 0);
	future = future_of(BARE(.fn = run, .arg = &held, .done = submit_from_done, .delay = AGES));
	shut_down(TIDE_QUIESCE);
	withdraw(future);
	check_finishes_with(1);
}

static void submit_from_drop(void *context, tide_fn *fn, void *job, enum tide_outcome why)
{
	(void)context;
	(void)fn;
	submit_from_done(job, why);
}

TEST(on_drop_may_submit_for_a_task_that_expires_on_time)
{
	struct tide_group *group = entered_group();

	config.expire_on_time = true;
	config.on_drop = submit_from_drop;
	open_with_busy_worker(1);
	SUBMIT(BARE(.fn = run, .arg = &held, .after = group, .queue_timeout = BRIEF));
	shut_down(TIDE_QUIESCE);
	leave_and_release(group);
	AWAIT(reports(&held) == 1);
	check_finishes_with(1);
}

static int submit_inline(void *job)
{
	return tide_submit(pool, hold_and_submit, job);
}

TEST(a_task_inside_its_submit_may_submit_after_the_others_have_ended)
{
	static struct job inside;
	struct call submitter;

	config.overflow = TIDE_CALLER_RUNS;
	pool_open_full(1, 0);
	call_start_blocked(&submitter, submit_inline, &inside);
	shut_down(TIDE_QUIESCE);
	release_all(&held);
	await_quiet();
	CHECK_EQ(stats().state, TIDE_STOPPING);
	release_all(&inside);
	CHECK_OK(call_join(&submitter));
	check_finishes_with(1);
}

TEST(a_work_item_may_submit)
{
	struct tide_work *work;

	pool_open(1, 1, 0);
	work = new_work(hold_and_submit, &held);
	CHECK_OK(tide_work_queue(work));
	shut_down(TIDE_QUIESCE);
	check_finishes_with(1);
	tide_work_release(work);
}

TEST(an_inboxs_callback_is_an_outsider)
{
	static struct job posted;
	struct tide_inbox *inbox = new_inbox();

	pool_open(1, 1, 1);
	SUBMIT(BARE(.fn = run, .arg = &posted, .done = submit_from_done, .inbox = inbox));
	occupy(1);
	shut_down(TIDE_QUIESCE);
	expected = -ESHUTDOWN;
	CHECK_EQ(tide_inbox_dispatch(inbox, 1), 1);
	CHECK_OK(tide_inbox_destroy(inbox));
}

static void hold_and_dispatch(void *inbox)
{
	hold(&held);
	expected = -ESHUTDOWN;
	CHECK_EQ(tide_inbox_dispatch(inbox, 1), 1);
	expected = 0;
	submit_as_insider();
}

TEST(an_inboxs_callback_is_an_outsider_even_inside_a_task)
{
	static struct job posted;
	struct tide_inbox *inbox = new_inbox();

	pool_open(1, 1, 2);
	SUBMIT(BARE(.fn = run, .arg = &posted, .done = submit_from_done, .inbox = inbox));
	CHECK_OK(tide_submit(pool, hold_and_dispatch, inbox));
	shut_down(TIDE_QUIESCE);
	check_finishes_with(1);
	CHECK_OK(tide_inbox_destroy(inbox));
}

static void overflow_as_insider(void *job)
{
	hold(job);
	CHECK_EQ(submit_run(&quick), -EAGAIN);
	SET(OVERFLOW, overflow, TIDE_BLOCK);
	CHECK_EQ(submit_run(&quick), -EDEADLK);
	SET(OVERFLOW, overflow, TIDE_DISCARD);
	CHECK_OK(submit_run(&quick));
	SET(OVERFLOW, overflow, TIDE_CALLER_RUNS);
	CHECK_OK(submit_run(&quick));
	CHECK(reports(&quick) == 1 && runs(&quick) == 1);
}

TEST(the_limit_and_the_policy_still_apply_to_insiders)
{
	pool_open(1, 1, 0);
	CHECK_OK(tide_submit(pool, overflow_as_insider, &held));
	shut_down(TIDE_QUIESCE);
	check_finishes_with(1);
}

static void fan_out(void *job)
{
	hold(job);
	submit_many(hold, &quick, 2);
	latch_wait(&quick.started, 2);
	release_all(&quick);
}

TEST(it_still_has_all_the_workers_that_it_needs)
{
	pool_open(2, 2, 0);
	CHECK_OK(tide_pool_prestart(pool));
	CHECK_OK(tide_submit(pool, fan_out, &held));
	shut_down(TIDE_QUIESCE);
	CHECK_OK(tide_pool_resize(pool, 1, 3, 0));
	await_quiet();
	check_finishes_with(2);
}

TEST(it_waits_for_a_delay)
{
	int64_t since = now();

	pool_open(1, 1, 0);
	SUBMIT(TASK(&quick, .delay = 2 * BRIEF));
	shut_down(TIDE_QUIESCE);
	check_finishes_with(1);
	CHECK_GE(now() - since, 2 * BRIEF);
}

TEST(a_drain_may_follow_and_is_not_undone)
{
	static struct job distant;

	pool_open(1, 1, 2);
	CHECK_OK(tide_submit(pool, hold_and_submit, &held));
	CHECK_OK(submit_run(&quick));
	SUBMIT(TASK(&distant, .delay = AGES));
	shut_down(TIDE_QUIESCE);
	shut_down(TIDE_QUIESCE);
	CHECK_EQ(reports(&distant), 0);
	shut_down(TIDE_DRAIN);
	CHECK_EQ(distant.reported[TIDE_ABANDONED], 1);
	shut_down(TIDE_QUIESCE);
	expected = -ESHUTDOWN;
	check_finishes_with(1);
}

TEST(abandoning_may_follow_and_is_not_undone)
{
	pool_open(1, 1, 1);
	CHECK_OK(tide_submit(pool, hold_and_submit, &held));
	SUBMIT(BARE(.fn = run, .arg = &quick, .done = submit_from_done));
	latch_wait(&held.started, 1);
	shut_down(TIDE_QUIESCE);
	expected = -ESHUTDOWN;
	shut_down(TIDE_ABANDON);
	CHECK_EQ(quick.reported[TIDE_ABANDONED], 1);
	shut_down(TIDE_QUIESCE);
	shut_down(TIDE_DRAIN);
	check_finishes_with(0);
	CHECK(held.told_to_stop);
}

static void destroy_under_a_task(tide_fn *fn, bool quiesce)
{
	struct call destroyer;

	pool_open(1, 1, 8);
	test_set_fixture(NULL, NULL);
	CHECK_OK(tide_submit(pool, fn, &held));
	if (quiesce)
		shut_down(TIDE_QUIESCE);
	call_start_blocked(&destroyer, destroy_pool, NULL);
	release_all(&held);
	CHECK_OK(call_join(&destroyer));
}

TEST(destroy_lets_it_finish)
{
	destroy_under_a_task(submit_every_kind, true);
	CHECK_EQ(runs(&quick), 6);
}

TEST(destroy_only_drains_a_running_pool)
{
	expected = -ESHUTDOWN;
	destroy_under_a_task(hold_and_submit, false);
	CHECK_EQ(runs(&quick), 0);
}

static void resubmit_for_ever(void *job)
{
	run(job);
	if (try_submit(BARE(.fn = resubmit_for_ever, .arg = job, .done = report, .delay = 1000)))
		CHECK_EQ(submit_run(job), -ESHUTDOWN);
}

TEST(a_task_that_resubmits_itself_lasts_until_a_drain)
{
	pool_open(1, 1, 1);
	CHECK_OK(tide_submit(pool, resubmit_for_ever, &quick));
	shut_down(TIDE_QUIESCE);
	latch_wait(&quick.started, runs(&quick) + 20);
	CHECK_EQ(stats().state, TIDE_STOPPING);
	shut_down(TIDE_DRAIN);
	CHECK_OK(wait_terminated(NULL));
}
