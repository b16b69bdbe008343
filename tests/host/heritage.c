/* SPDX-License-Identifier: MIT */
/* Workers take after the pool's creator, whoever starts them. */
#include "demoted.h"

static void check_both_ways(change_fn *change)
{
	check_every_start(stay, change, check_heritage);
	check_every_start(change, stay, check_heritage);
}

static bool sink_and_rise(void)
{
	struct traits before = own_traits();

	return go_nicest() && go_idle() && set_niceness(before.niceness) &&
	       set_policy(before.policy, before.priority);
}

static void check_rises_from(change_fn *demotion)
{
	if (is_allowed(sink_and_rise)) {
		check_every_start(stay, demotion, check_heritage);
	} else {
		test_note("priority cannot be raised here, so the worker must make way instead");
		check_makes_way(demotion);
	}
}

TEST(a_starter_at_nice_19_leaves_no_mark)
{
	check_rises_from(go_nicest);
}

TEST(a_starter_under_sched_idle_leaves_no_mark)
{
	check_rises_from(go_idle);
}

TEST(a_nicer_creator_has_nicer_workers)
{
	check_every_start(go_nicer, stay, check_heritage);
}

TEST(a_creator_under_sched_idle_has_workers_under_it)
{
	check_every_start(go_idle, stay, check_heritage);
}

TEST(sched_batch_is_the_creators_choice)
{
	check_both_ways(go_batch);
}

TEST(the_affinity_is_the_creators)
{
	check_both_ways(keep_to_one_cpu);
}

static bool go_real_time(void)
{
	return set_policy(SCHED_RR, 2);
}

static bool go_more_urgent(void)
{
	return set_policy(SCHED_RR, 3);
}

static bool go_real_time_alone(void)
{
	return set_policy(SCHED_RR | SCHED_RESET_ON_FORK, 2);
}

static bool go_urgent_alone(void)
{
	return set_niceness(-5) && set_policy(SCHED_OTHER | SCHED_RESET_ON_FORK, 0);
}

static bool use_every_privilege(void)
{
	return go_more_urgent() && go_urgent_alone() && sink_and_rise() && go_batch();
}

static bool is_privileged(void)
{
	bool privileged = is_allowed(use_every_privilege);

	if (!privileged)
		test_note("high priorities cannot be had here, so low ones stand in");
	return privileged;
}

static bool go_nicer_in_batch(void)
{
	return go_nicer() && go_batch();
}

TEST(a_policy_comes_with_its_priority)
{
	check_every_start(go_nicer_in_batch, stay, check_heritage);
	if (!is_privileged())
		return;
	check_both_ways(go_real_time);
	check_every_start(go_real_time, go_more_urgent, check_heritage);
}

static bool go_nicer_in_batch_alone(void)
{
	return go_nicer() && set_policy(SCHED_BATCH | SCHED_RESET_ON_FORK, 0);
}

static bool go_nicer_in_real_time_alone(void)
{
	return go_nicer() && go_real_time_alone();
}

/* SCHED_RESET_ON_FORK lets a low priority pass to a new thread, but no high one, and not itself. */
TEST(a_creator_that_resets_its_children_gives_what_they_would_get)
{
	check_every_start(go_nicer_in_batch_alone, stay, check_heritage);
	if (!is_privileged())
		return;
	check_every_start(go_urgent_alone, go_nicer_in_batch, check_heritage);
	check_every_start(go_nicer_in_real_time_alone, go_nicer_in_batch, check_heritage);
}

static bool go_batch_alone(void)
{
	return set_policy(SCHED_BATCH | SCHED_RESET_ON_FORK, 0);
}

/* The starter has the creator's policy and priority, and yet its new thread does not. */
TEST(a_starter_that_resets_its_children_leaves_no_mark)
{
	check_every_start(stay, go_batch_alone, check_heritage);
	if (is_privileged())
		check_every_start(go_real_time, go_real_time_alone, check_heritage);
}

TEST(the_rounding_is_the_creators)
{
	check_both_ways(round_up);
	check_every_start(round_down, round_up, check_heritage);
}

#if defined(__x86_64__) || defined(__i386__)
TEST(flush_to_zero_is_the_creators_choice)
{
	check_both_ways(flush_to_zero);
}

TEST(the_x87_modes_are_the_creators)
{
	check_both_ways(truncate_x87_to_single);
}
#endif

static void hold_checked(void *job)
{
	check_heritage();
	hold(job);
}

static bool differ_harmlessly(void)
{
	return go_batch() && round_up() && keep_to_one_cpu();
}

static void submit_and_stay_the_same(void)
{
	struct traits before = own_traits(), after;

	CHECK_OK(tide_submit(pool, hold_checked, &held));
	latch_wait(&held.started, 1);
	after = own_traits();
	CHECK(CPU_EQUAL(&after.cpus, &before.cpus));
	CHECK_EQ(after.niceness, before.niceness);
	CHECK_EQ(after.policy, before.policy);
	CHECK_EQ(after.rounding, before.rounding);
}

TEST(the_starter_is_not_changed_and_a_worker_put_right_stays)
{
	pool_open_after(go_nicer, 2, 2);
	after_change(differ_harmlessly, submit_and_stay_the_same);
	occupy(1);
	release_all(&held);
	await_quiet();
	CHECK_EQ(stats().threads, 2);
}

static int check_in_hook(void *job, void **worker_data)
{
	(void)worker_data;
	check_heritage();
	run(job);
	return 0;
}

static void prestart(void)
{
	CHECK_OK(tide_pool_prestart(pool));
}

TEST(the_start_hook_already_has_it_all)
{
	config.context = &quick;
	config.on_thread_start = check_in_hook;
	pool_open_after(go_nicer, 2, 2);
	after_change(differ_harmlessly, prestart);
	CHECK_EQ(runs(&quick), 2);
}
