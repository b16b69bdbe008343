/* SPDX-License-Identifier: MIT */
/* With no privilege, a worker cannot rise above the thread that started it. It makes way instead. */
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "demoted.h"

/* Spelt out, since musl comes without the kernel's headers. */
#define CAPABILITY_VERSION_3 0x20080522

static struct job low, other_low, fit;
static struct job *next_job;
static change_fn *demote;

/*
 * For this thread and those that it starts. Unlike a change of user, this works in any container,
 * and lets gcov write its files at exit.
 */
static void drop_privilege(change_fn *demotion)
{
	uint32_t header[2] = { CAPABILITY_VERSION_3, 0 }, no_capabilities[6] = { 0 };

	CHECK_OK(setrlimit(RLIMIT_NICE, &(struct rlimit){ 0, 0 }));
	CHECK_OK(syscall(SYS_capset, header, no_capabilities));
	demote = demotion;
	if (demotion == go_nicest && own_traits().niceness == NICEST) {
		test_note("the suite runs at nice %d, so only SCHED_IDLE is lower", NICEST);
		demote = go_idle;
	}
	config.keep_alive = TIDE_FOREVER;
}

static void hold_demoted(void *job)
{
	struct traits worker = own_traits();

	CHECK(worker.niceness > heritage.niceness || worker.policy == SCHED_IDLE);
	hold(job);
}

static void submit_next_job(void)
{
	CHECK_OK(tide_submit(pool, hold_demoted, next_job));
}

static void occupy_demoted(struct job *job)
{
	next_job = job;
	after_change(demote, submit_next_job);
	latch_wait(&job->started, 1);
}

static void hold_fit(void *job)
{
	check_heritage();
	hold(job);
}

static void occupy_fit(void)
{
	CHECK_OK(tide_submit(pool, hold_fit, &fit));
	latch_wait(&fit.started, 1);
}

static void finish(struct job *job)
{
	release_all(job);
	latch_wait(&job->finished, 1);
	await_quiet();
}

static bool worker_lives(struct job *job)
{
	return syscall(SYS_tgkill, getpid(), (pid_t)job->ran_on, 0) == 0;
}

/* Those that a fit thread's submit found at work have successors. */
static void check_only_fit_ones_are_left(unsigned int threads)
{
	CHECK_EQ(stats().threads, threads);
	AWAIT(!worker_lives(&low));
	CHECK(worker_lives(&fit));
	for (unsigned int i = 0; i < threads; i++)
		CHECK_OK(tide_submit(pool, hold_fit, &held));
	latch_wait(&held.started, threads);
	CHECK_EQ(stats().threads, threads);
}

void check_makes_way(change_fn *demotion)
{
	drop_privilege(demotion);
	pool_open_after(stay, 2, 2);
	occupy_demoted(&low);
	occupy_fit();
	finish(&fit);
	CHECK_EQ(stats().threads, 2);
	finish(&low);
	check_only_fit_ones_are_left(2);
}

TEST(one_at_nice_19_makes_way_after_its_task)
{
	check_makes_way(go_nicest);
}

TEST(one_under_sched_idle_makes_way_after_its_task)
{
	check_makes_way(go_idle);
}

TEST(it_makes_way_for_an_older_worker_that_is_busy)
{
	drop_privilege(go_nicest);
	pool_open_after(stay, 2, 2);
	occupy_fit();
	occupy_demoted(&low);
	finish(&low);
	CHECK_EQ(stats().threads, 1);
	finish(&fit);
	check_only_fit_ones_are_left(1);
}

static void check_is_woken_to_make_way(change_fn *demotion)
{
	drop_privilege(demotion);
	pool_open_after(stay, 2, 2);
	occupy_demoted(&low);
	finish(&low);
	CHECK_EQ(stats().threads_retired, 0);

	CHECK_OK(tide_pool_prestart(pool));
	await_quiet();
	CHECK_EQ(stats().threads_retired, 1);
	AWAIT(!worker_lives(&low));
	occupy_fit();
	finish(&fit);
}

TEST(one_asleep_at_nice_19_is_woken_to_make_way)
{
	check_is_woken_to_make_way(go_nicest);
}

TEST(one_asleep_under_sched_idle_is_woken_to_make_way)
{
	check_is_woken_to_make_way(go_idle);
}

static void submit_from_task(void *job)
{
	CHECK_OK(submit_run(job));
}

static void submit_often(void)
{
	for (int i = 0; i < 20; i++) {
		run_in_pool(run, &quick);
		run_in_pool(submit_from_task, &quick);
	}
}

TEST(it_stays_and_works_while_no_submitter_could_start_a_better)
{
	drop_privilege(go_nicest);
	pool_open_after(stay, 1, 1);
	occupy_demoted(&low);
	finish(&low);
	after_change(demote, submit_often);
	after_change(go_idle, submit_often);
	await_quiet();
	CHECK_EQ(quick.ran_on, low.ran_on);
	CHECK_EQ(stats().threads, 1);
	CHECK_EQ(stats().threads_started, 1);
	CHECK_EQ(stats().thread_failures, 0);
}

static _Atomic uint64_t between_hooks;
static struct job starts, stops;

static int count_start(void *context, void **worker_data)
{
	(void)context;
	(void)worker_data;
	CHECK_LE(tally(&between_hooks, 1), config.max_threads);
	run(&starts);
	return 0;
}

static void hold_and_count_stop(void *context, void *worker_data)
{
	(void)context;
	(void)worker_data;
	hold(&stops);
	tally(&between_hooks, -1);
}

static void open_with_demoted_worker(change_fn *demotion, unsigned int threads)
{
	drop_privilege(demotion);
	config.on_thread_start = count_start;
	config.on_thread_stop = hold_and_count_stop;
	pool_open_after(stay, threads, threads);
	occupy_demoted(&low);
}

static void run_fit(void *job)
{
	check_heritage();
	run(job);
}

static void probe(void)
{
	run_in_pool(run_fit, &fit);
}

/* A demoted thread asks, so that the question cannot be what puts it right. */
static void check_is_put_right(void)
{
	release_all(&stops);
	pool_wait_idle();
	await_quiet();
	after_change(demote, probe);
	AWAIT(!worker_lives(&low));
	CHECK_LE(stats().peak_threads, config.max_threads);
}

static void check_idle_one_is_replaced(change_fn *demotion)
{
	open_with_demoted_worker(demotion, 1);
	finish(&low);
	CHECK_OK(submit_run(&quick));
	AWAIT(runs(&stops) == 1);
	await_quiet();
	CHECK_EQ(runs(&starts), 1);
	check_is_put_right();
	CHECK_EQ(runs(&quick), 1);

	submit_often();
	after_change(demote, submit_often);
	CHECK_EQ(runs(&starts), 2);
}

TEST(the_only_worker_at_nice_19_is_replaced_once_a_fit_thread_submits)
{
	check_idle_one_is_replaced(go_nicest);
}

TEST(so_is_the_only_worker_under_sched_idle)
{
	check_idle_one_is_replaced(go_idle);
}

TEST(so_is_one_that_is_busy_at_the_submit)
{
	open_with_demoted_worker(go_nicest, 1);
	submit_many(run, &quick, 4);
	await_quiet();
	CHECK(runs(&starts) == 1 && runs(&quick) == 0);
	release_all(&low);
	check_is_put_right();
	CHECK(runs(&starts) == 2 && runs(&quick) == 4);
}

static void resubmit_until_fit(void *unused)
{
	struct traits worker = own_traits();

	if (worker.niceness == heritage.niceness && worker.policy == heritage.policy)
		run(&other_low);
	else
		CHECK_OK(tide_submit(pool, resubmit_until_fit, unused));
}

TEST(so_is_one_that_is_never_idle)
{
	open_with_demoted_worker(go_nicest, 1);
	release_all(&stops);
	CHECK_OK(tide_submit(pool, resubmit_until_fit, NULL));
	release_all(&low);
	AWAIT(runs(&other_low) == 1);
	check_is_put_right();
}

TEST(so_are_all_of_a_full_pool)
{
	open_with_demoted_worker(go_nicest, 2);
	occupy_demoted(&other_low);
	CHECK_OK(submit_run(&quick));
	release_all(&low);
	release_all(&other_low);
	check_is_put_right();
	AWAIT(!worker_lives(&other_low));
}

static void check_is_replaced_after(struct tide_task task, size_t batch)
{
	struct tide_task tasks[] = { task, task };

	open_with_demoted_worker(go_nicest, 1);
	finish(&low);
	CHECK_OK(batch ? tide_submit_all(pool, tasks, batch) : tide_submit_task(pool, &task, NULL));
	check_is_put_right();
}

TEST(a_task_with_a_callback_replaces_it_too)
{
	check_is_replaced_after(task_for(&quick), 0);
}

TEST(a_batch_replaces_it_too)
{
	check_is_replaced_after(task_for(&quick), 2);
}

TEST(a_task_with_a_key_replaces_it_too)
{
	struct tide_task task = task_for(&quick);

	task.key = 1;
	check_is_replaced_after(task, 0);
}

TEST(a_task_with_a_delay_replaces_it_too)
{
	struct tide_task task = task_for(&quick);

	task.delay = BRIEF;
	check_is_replaced_after(task, 0);
}

static void submit_quick(void)
{
	CHECK_OK(submit_run(&quick));
}

/* No privilege is needed to go from SCHED_OTHER to SCHED_BATCH, or back. */
static void check_is_replaced_across_policies(change_fn *creator, change_fn *submitter)
{
	drop_privilege(go_nicest);
	pool_open_after(creator, 1, 1);
	occupy_demoted(&low);
	finish(&low);
	after_change(submitter, submit_quick);
	check_is_put_right();
}

TEST(a_submitter_under_sched_batch_replaces_it_too)
{
	check_is_replaced_across_policies(stay, go_batch);
}

TEST(an_ordinary_submitter_replaces_it_in_a_pool_under_sched_batch)
{
	check_is_replaced_across_policies(go_batch, stay);
}

TEST(it_works_on_while_no_thread_can_be_created)
{
	open_with_demoted_worker(go_nicest, 1);
	release_all(&stops);
	finish(&low);
	fault_arm(&thread_fault, 0);
	CHECK_OK(submit_run(&quick));
	AWAIT(runs(&quick) == 1);
	fault_disarm(&thread_fault);
	CHECK_OK(submit_run(&quick));
	check_is_put_right();
}

TEST(a_destroy_in_the_middle_of_it_loses_no_task_and_no_thread)
{
	struct holdings before = holdings();

	open_with_demoted_worker(go_nicest, 1);
	release_all(&stops);
	CHECK_OK(submit_run(&quick));
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	release_all(&low);
	pool_close();
	CHECK_EQ(runs(&quick), 1);
	CHECK_EQ(runs(&stops), runs(&starts));
	check_nothing_leaked(before);
}

static bool sink_and_differ(void)
{
	return go_nicest() && go_idle() && round_up() && keep_to_one_cpu();
}

TEST(it_still_gets_what_takes_no_privilege)
{
	drop_privilege(sink_and_differ);
	check_every_start(stay, sink_and_differ, check_cpus_and_modes);
}

TEST(two_do_not_make_way_for_each_other)
{
	drop_privilege(go_nicest);
	pool_open_after(stay, 2, 2);
	occupy_demoted(&low);
	occupy_demoted(&other_low);
	finish(&low);
	finish(&other_low);
	CHECK_EQ(stats().threads, 2);
	CHECK_EQ(stats().threads_retired, 0);
}

TEST(all_make_way_for_one)
{
	drop_privilege(go_nicest);
	pool_open_after(stay, 3, 3);
	occupy_demoted(&low);
	occupy_demoted(&other_low);
	occupy_fit();
	finish(&low);
	finish(&other_low);
	finish(&fit);
	check_only_fit_ones_are_left(3);
}

TEST(it_does_not_make_way_for_a_worker_that_has_gone)
{
	drop_privilege(go_nicest);
	pool_open_after(stay, 0, 2);
	occupy_fit();
	finish(&fit);
	CHECK_OK(tide_pool_trim(pool));
	AWAIT(!worker_lives(&fit));

	CHECK_OK(tide_pool_resize(pool, 2, 2, 4));
	occupy_demoted(&low);
	finish(&low);
	CHECK_EQ(stats().threads, 1);
	CHECK(worker_lives(&low));
}

static void demote_and_exit(void *unused)
{
	(void)unused;
	CHECK(demote());
	CHECK_OK(tide_submit(pool, hold_demoted, &low));
	pthread_exit(NULL);
}

TEST(the_successor_of_a_task_that_sank_and_exited_makes_way)
{
	drop_privilege(go_nicest);
	pool_open_after(stay, 1, 1);
	CHECK_OK(tide_submit(pool, demote_and_exit, NULL));
	latch_wait(&low.started, 1);
	CHECK_OK(tide_pool_resize(pool, 2, 2, 4));
	occupy_fit();
	finish(&fit);
	finish(&low);
	check_only_fit_ones_are_left(2);
}
