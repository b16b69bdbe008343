/* SPDX-License-Identifier: MIT */
/* What TIDE_AUTO comes to on made-up machines. */
#include "fakes.h"

static unsigned int auto_threads(const char *const *machine)
{
	unsigned int threads;

	files = machine;
	pool_open(TIDE_AUTO, TIDE_AUTO, 1);
	threads = stats().core_threads;
	pool_close();
	files = NULL;
	return threads;
}

#define AUTO_THREADS(...) auto_threads((const char *const[]){ __VA_ARGS__, NULL })

TEST(with_no_groups_the_affinity_decides)
{
	CHECK_EQ(auto_threads(NULL), 8);
	cpus = 0;
	CHECK_EQ(auto_threads(NULL), 1);
}

TEST(a_quota_is_rounded_up_and_never_exceeds_the_affinity)
{
	CHECK_EQ(AUTO_THREADS(GROUPS, "0::/a\n", V2("/a/cpu.max"), "300000 100000\n"), 3);
	CHECK_EQ(AUTO_THREADS(GROUPS, "0::/a\n", V2("/a/cpu.max"), "300001 100000\n"), 4);
	CHECK_EQ(AUTO_THREADS(GROUPS, "0::/a\n", V2("/a/cpu.max"), "1000 100000\n"), 1);
	CHECK_EQ(AUTO_THREADS(GROUPS, "0::/a\n", V2("/a/cpu.max"), "900000 100000\n"), 8);
	CHECK_EQ(AUTO_THREADS(GROUPS, "0::/a\n", V2("/a/cpu.max"), "max 100000\n"), 8);
}

TEST(the_tightest_ancestor_binds)
{
	CHECK_EQ(AUTO_THREADS(GROUPS, "0::/a/b\n", V2("/a/b/cpu.max"), "500 100\n",
			      V2("/a/cpu.max"), "200 100\n", V2("/cpu.max"), "400 100\n"),
		 2);
}

TEST(a_container_sees_its_own_group_as_the_root)
{
	CHECK_EQ(AUTO_THREADS(GROUPS, "0::/host/box\n", V2("/cpu.max"), "300 100\n"), 3);
}

static unsigned int auto_threads_in_v1(const char *groups, const char *quota)
{
	return AUTO_THREADS(GROUPS, groups, V1("/a/cpu.cfs_quota_us"), quota,
			    V1("/a/cpu.cfs_period_us"), "100\n");
}

TEST(version_1_goes_by_the_cpu_controller_alone)
{
	CHECK_EQ(auto_threads_in_v1("5:memory:/b\n4:cpuacct,cpu:/a\n0::/\n", "200\n"), 2);
	CHECK_EQ(auto_threads_in_v1("4:cpu:/a\n", "-1\n"), 8);
	CHECK_EQ(auto_threads_in_v1("4:cpuset:/a\n", "200\n"), 8);
}

TEST(what_makes_no_sense_sets_no_limit)
{
	CHECK_EQ(AUTO_THREADS(GROUPS, "nonsense\n", V2("/cpu.max"), "200 100\n"), 8);
	CHECK_EQ(AUTO_THREADS(GROUPS, "0::/\n", V2("/cpu.max"), "200 0\n"), 8);
	CHECK_EQ(AUTO_THREADS(GROUPS, "0::/\n", V2("/cpu.max"), "\n"), 8);
}

static void set_quota(const char *quota)
{
	static const char *machine[] = { GROUPS, "0::/\n", V2("/cpu.max"), NULL, NULL };

	machine[3] = quota;
	files = machine;
}

/* The pool is made under a quota of two CPUs, which is then raised to six. */
static void open_and_raise_quota(void)
{
	set_quota("200 100\n");
	pool_open(TIDE_AUTO, TIDE_AUTO, 1);
	set_quota("600 100\n");
	CHECK_EQ(stats().core_threads, 2);
}

static unsigned int resize_to_auto(void)
{
	CHECK_OK(tide_pool_resize(pool, TIDE_AUTO, TIDE_AUTO, 1));
	CHECK_EQ(stats().max_threads, stats().core_threads);
	return stats().core_threads;
}

TEST(a_resize_to_auto_reads_the_quota_again)
{
	open_and_raise_quota();
	CHECK_EQ(resize_to_auto(), 6);
	set_quota("100 100\n");
	CHECK_EQ(resize_to_auto(), 1);
	set_quota("max 100\n");
	CHECK_EQ(resize_to_auto(), 8);
}

TEST(setting_either_count_to_auto_reads_the_quota_again)
{
	open_and_raise_quota();
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_CORE_THREADS));
	CHECK_EQ(stats().core_threads, 6);
	set_quota("300 100\n");
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_MAX_THREADS));
	CHECK_EQ(stats().max_threads, 3);
}

TEST(a_pool_made_with_fixed_counts_reads_the_quota_of_the_day)
{
	set_quota("200 100\n");
	pool_open(1, 1, 1);
	set_quota("600 100\n");
	CHECK_EQ(resize_to_auto(), 6);
}

TEST(the_quota_is_read_again_with_the_pools_affinity_and_not_the_callers)
{
	open_and_raise_quota();
	cpus = 1;
	CHECK_EQ(resize_to_auto(), 6);
	cpus = 16;
	set_quota("1200 100\n");
	CHECK_EQ(resize_to_auto(), 8);
}

/* A change resolves core_threads anew, and so shows what the pool takes the CPUs to be. */
static void check_the_old_quota_stands(void)
{
	CHECK_EQ(stats().core_threads, 2);
	config.max_threads = 7;
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_MAX_THREADS));
	CHECK_EQ(stats().core_threads, 2);
	CHECK_EQ(stats().max_threads, 7);
}

TEST(a_change_that_sets_no_count_to_auto_keeps_the_old_quota)
{
	open_and_raise_quota();
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_QUEUE_CAPACITY));
	check_the_old_quota_stands();
}

TEST(a_dry_run_keeps_the_old_quota)
{
	open_and_raise_quota();
	CHECK_OK(tide_pool_check_config(pool, &config,
					TIDE_SET_CORE_THREADS | TIDE_SET_MAX_THREADS));
	check_the_old_quota_stands();
}

TEST(a_refused_change_keeps_the_old_quota)
{
	open_and_raise_quota();
	CHECK_EQ(tide_pool_resize(pool, TIDE_AUTO, 0, 1), -EINVAL);
	check_the_old_quota_stands();
}
