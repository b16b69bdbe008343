/* SPDX-License-Identifier: MIT */
/* What the admin makes of a pool that follows its CPU quota, and of the default pool. */
#include "../machine/fakes.h"
#include "watched.h"

TEST(following_the_quota_is_a_change_with_its_cause)
{
	const struct heard *change;

	set_cpu_quota(2, 2);
	admin_open(TIDE_AUTO, TIDE_AUTO, 1);
	set_cpu_quota(2, 5);
	let_pass(TIDE_SEC(2));
	run_in_pool(run, &quick);
	change = await_event(TIDE_EVENT_CHANGE, "core_threads", 1);
	CHECK_HAS(change->message, "from 2 to 5 (quota)");
	CHECK_HAS(change->json, "\"quota\"");
	CHECK_HAS(await_event(TIDE_EVENT_CHANGE, "max_threads", 1)->message, "(quota)");
	CHECK_EQ(config_of(pool).core_threads, TIDE_AUTO);

	CHECK_OK(tide_pool_resize(pool, TIDE_AUTO, 3, 1));
	CHECK_HAS(await_event(TIDE_EVENT_CHANGE, "max_threads", 2)->message, "(program)");
	await_checks(2);
	CHECK_EQ(count_events(TIDE_EVENT_CHANGE, "core_threads"), 1);
}

TEST(the_default_pool_can_be_added_and_resized)
{
	CHECK_OK(unsetenv("TIDEPOOL_THREADS"));
	admin_open(1, 1, 1);
	CHECK_OK(tide_admin_add(admin, tide_default_pool()));
	CHECK_OK(tide_admin_apply(admin, "[pool default]\ncore_threads = 3\n"));
	CHECK_EQ(tide_parallel_width(tide_default_pool()), 3);
	CHECK_EQ(metric("tidepool_max_threads{pool=\"default\"}"), 3 + 256);
}
