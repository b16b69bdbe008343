/* SPDX-License-Identifier: MIT */
/* The watched file. Each case works in a folder of its own. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "folder.h"
#include "system.h"

TEST(a_rewrite_and_a_rename_are_both_noticed)
{
	watch(HEAD "max_threads = 2\n");
	CHECK_EQ(stats().max_threads, 2);
	write_file(PATH, HEAD "max_threads = 3\n");
	AWAIT(stats().max_threads == 3);
	replace(HEAD "max_threads = 4\n");
	AWAIT(stats().max_threads == 4);
	CHECK_OK(mkdir("elsewhere", 0700));
	CHECK_OK(chdir("elsewhere"));
	write_file("../" PATH, HEAD "max_threads = 5");
	AWAIT(stats().max_threads == 5);
	CHECK_HAS(await_event(TIDE_EVENT_CHANGE, "max_threads", 4)->message, "4 to 5 (file)");
}

/* As Kubernetes updates a ConfigMap. */
TEST(a_swapped_symlink_is_followed)
{
	enter_folder();
	CHECK_OK(mkdir("one", 0700) || mkdir("two", 0700));
	write_file("one/" PATH, HEAD "max_threads = 2\n");
	write_file("two/" PATH, HEAD "max_threads = 3\n");
	CHECK_OK(symlink("one", "data") || symlink("data/" PATH, PATH));
	CHECK_OK(tide_admin_watch(admin, PATH));
	CHECK_EQ(stats().max_threads, 2);
	CHECK_OK(symlink("two", "next") || rename("next", "data"));
	AWAIT(stats().max_threads == 3);
}

TEST(only_changed_keys_are_applied)
{
	watch(HEAD "max_threads = 2\nqueue_capacity = 10\n");
	admin_listen();
	CHECK_EQ(patch("{\"max_threads\": 8}"), 200);
	replace(HEAD "max_threads = 2\nqueue_capacity = 20\n");
	AWAIT(stats().queue_capacity == 20);
	CHECK_EQ(stats().max_threads, 8);
}

TEST(removing_paused_resumes_the_pool)
{
	watch(HEAD "paused = true\n");
	submit_many(run, &quick, 1);
	await_checks(2);
	CHECK_EQ(runs(&quick), 0);
	replace(HEAD);
	latch_wait(&quick.finished, 1);
}

TEST(paused_is_not_blamed_for_a_fault_of_tune_paused)
{
	watch(HEAD "timing = off\ntune.target_wait = 1s\ntune.paused = true\n");
	replace(HEAD "timing = off\ntune.target_wait = 1s\npaused = true\n");
	CHECK_HAS(await_error(1), "line 1: pool orders: timing must be on");
}

TEST(a_removed_key_returns_to_the_programs_value)
{
	watch(HEAD "max_threads = 2\nqueue_capacity = 10\nalarm.queue_usage = 5%\n");
	admin_listen();
	CHECK_OK(tide_pool_resize(pool, 1, 6, 10));
	CHECK_EQ(patch("{\"max_threads\": 8}"), 200);
	replace(HEAD);
	AWAIT(stats().queue_capacity == 1);
	CHECK_EQ(stats().max_threads, 6);
	CHECK_EQ(get("/pools/orders"), 200);
	CHECK_TEXT(field("settings/alarm.queue_usage"), "80%");
}

TEST(a_refused_file_changes_nothing_until_it_is_mended)
{
	watch(HEAD "max_threads = 2\n");
	admin_listen();
	replace(HEAD "max_threads = 3\nkeep_alive = 60\n");
	CHECK_HAS(await_error(1), PATH " was not applied: line 3: keep_alive");
	CHECK_EQ(stats().max_threads, 2);
	CHECK_EQ(metric("tidepool_config_file_ok"), 0);
	CHECK_EQ(get("/pools"), 200);
	CHECK_HAS(field("file/error"), "line 3: ");

	replace(HEAD "max_threads = 3\nkeep_alive = 60s\n");
	AWAIT(stats().max_threads == 3);
	CHECK_EQ(metric("tidepool_config_file_ok"), 1);
	admin_close();
	CHECK_EQ(count_events(TIDE_EVENT_FILE_ERROR, NULL), 1);
}

TEST(an_error_quotes_nothing_that_could_be_a_secret)
{
	static const char *const errors[][2] = {
		{ "[admin]\nwebhook_timeout = https://a/hush\n",
		  "2: webhook_timeout is (hidden), but" },
		{ "[admin]\nwebhook = http://a/?\nhush=1\n", "3: unknown key (hidden)" },
		{ "# webhook = http://a/\nhush\n", "2: (hidden) is not of the form" },
		{ "hush=1\n", "1: (hidden) needs a heading" },
		{ HEAD "\"hush\"/hush?a=b\n", "2: unknown key (hidden)" },
		{ HEAD "growth = https://a/\"hush\n", "2: growth is (hidden), but must be" },
		{ HEAD "keep_alive = 60\n", "2: keep_alive is \"60\", but must be" },
	};

	watch(HEAD);
	admin_listen();
	for (unsigned int i = 0; i < ARRAY_SIZE(errors); i++) {
		replace(errors[i][0]);
		CHECK_HAS(await_error(i + 1), errors[i][1]);
		CHECK(get("/pools") == 200 && !strstr(answer(), "hush"));
		CHECK(get("/events") == 200 && !strstr(answer(), "hush"));
	}
}

TEST(an_empty_or_missing_file_resets_nothing)
{
	watch(HEAD "max_threads = 2\n");
	replace("");
	CHECK_HAS(await_error(1), "it is empty");
	CHECK_OK(unlink(PATH));
	CHECK_HAS(await_error(2), "No such file");
	CHECK_EQ(stats().max_threads, 2);
	replace(HEAD "max_threads = 3\n");
	CHECK_HAS(await_event(TIDE_EVENT_CHANGE, NULL, 2)->message, "from 2 to 3");
}

/* What the writer has got to is a valid file, with one key gone and another cut short. */
static void check_half_written(bool anew)
{
	int fd;

	watch(HEAD "queue_capacity = 100\nmax_threads = 2\n");
	if (anew)
		CHECK_OK(unlink(PATH));
	fd = begin_writing(PATH, HEAD "queue_capacity = 20");
	for (unsigned int nth = 1; !strstr(await_error(nth), "has not closed it"); nth++)
		;
	append(fd, "0\nmax_threads = 2\n");
	CHECK_OK(close(fd));
	CHECK_HAS(await_event(TIDE_EVENT_CHANGE, NULL, 3)->message, "from 100 to 200");
	admin_close();
	CHECK_EQ(count_events(TIDE_EVENT_CHANGE, NULL), 3);
}

TEST(a_half_rewritten_file_resets_nothing)
{
	check_half_written(false);
}

TEST(a_half_written_new_file_resets_nothing)
{
	check_half_written(true);
}

TEST(a_pool_that_returns_gets_its_section)
{
	watch(HEAD "max_threads = 2\n");
	CHECK_OK(tide_admin_remove(admin, pool));
	CHECK_EQ(config_of(add_pool("orders")).max_threads, 2);
}

TEST(a_pool_that_refuses_its_section_keeps_no_other_from_its_own)
{
	struct tide_pool *mail;

	enter_folder();
	mail = add_pool("mail");
	CHECK_OK(tide_pool_resize(pool, 1, 2, 1));
	replace(HEAD "core_threads = 2\n[pool mail]\nmax_threads = 3\n");
	CHECK_OK(tide_admin_watch(admin, PATH));
	CHECK_OK(tide_admin_remove(admin, pool));
	CHECK_OK(tide_admin_remove(admin, mail));
	add_pool("orders");
	CHECK_HAS(await_error(1), "line 2: pool orders");
	CHECK_EQ(config_of(add_pool("mail")).max_threads, 3);
}

TEST(a_file_that_names_a_pool_too_early_waits_for_it)
{
	struct tide_pool *mail;

	watch(HEAD);
	replace(HEAD "[pool mail]\nmax_threads = 2\n");
	CHECK_HAS(await_error(1), "line 2: there is no pool \"mail\"");
	mail = add_pool("mail");
	AWAIT(config_of(mail).max_threads == 2);
}

TEST(a_failed_watch_says_why_and_may_be_repeated)
{
	enter_folder();
	CHECK_FAILS(tide_admin_watch(admin, PATH), -ENOENT, PATH);
	CHECK_OK(mkfifo("fifo", 0600));
	CHECK_FAILS(tide_admin_watch(admin, "fifo"), -EINVAL, "not a regular file");
	replace(HEAD "max_threads = 2\ncore_threads = 3\n");
	CHECK_FAILS(tide_admin_watch(admin, PATH), -EINVAL, "line 3: ");
	CHECK_OK(truncate(PATH, 100));
	CHECK_FAILS(tide_admin_watch(admin, PATH), -EINVAL, "UTF-8");
	CHECK_OK(truncate(PATH, MIB + 1));
	CHECK_FAILS(tide_admin_watch(admin, PATH), -EINVAL, "1 MiB");
	CHECK_EQ(stats().max_threads, 1);
	replace(HEAD);
	CHECK_OK(tide_admin_watch(admin, PATH));
	CHECK_FAILS(tide_admin_watch(admin, PATH), -EALREADY, "already");
}

TEST(a_file_that_will_not_start_by_itself_is_applied_and_reported)
{
	watch(HEAD "core_threads = 2\nmax_threads = 5\n");
	admin_listen();
	CHECK_EQ(patch("{\"max_threads\": 20}"), 200);
	CHECK_EQ(metric("tidepool_config_file_starts"), 1);
	replace(HEAD "core_threads = 10\nmax_threads = 5\n");
	CHECK_HAS(await_error(1), "will not start by itself: line 2: pool orders: "
				  "core_threads (10) exceeds max_threads (5)");
	CHECK_EQ(stats().core_threads, 10);
	CHECK_HAS(shown("/pools", "file/warning"), "line 2: ");
	CHECK_TEXT(field("file/error"), "null");
	CHECK_EQ(metric("tidepool_config_file_ok"), 1);
	CHECK_EQ(metric("tidepool_config_file_starts"), 0);

	replace(HEAD "core_threads = 10\nmax_threads = 12\n");
	AWAIT(metric("tidepool_config_file_starts") == 1);
	CHECK_TEXT(shown("/pools", "file/warning"), "null");
	admin_close();
	CHECK_EQ(count_events(TIDE_EVENT_FILE_ERROR, NULL), 1);
}

TEST(the_tuners_keys_may_not_start_by_themselves_either)
{
	watch(HEAD "tune.max_threads = 5\n");
	admin_listen();
	CHECK_EQ(patch("{\"tune.max_threads\": 20}"), 200);
	replace(HEAD "tune.max_threads = 5\ntune.min_threads = 10\n");
	CHECK_HAS(await_error(1), "by itself: line 3: pool orders: tune.min_threads (10) exceeds");
}

static void refuse_core_of_3(void)
{
	watch(HEAD);
	admin_listen();
	replace(HEAD "core_threads = 3\n");
	CHECK_HAS(await_error(1), "was not applied");
	CHECK_EQ(metric("tidepool_config_file_ok"), 0);
}

static void await_core_of_3(void)
{
	AWAIT(stats().core_threads == 3);
	CHECK_EQ(metric("tidepool_config_file_ok"), 1);
	CHECK_TEXT(shown("/pools", "file/error"), "null");
}

TEST(a_refused_file_is_judged_again_after_a_patch)
{
	refuse_core_of_3();
	CHECK_EQ(patch("{\"max_threads\": 3}"), 200);
	await_core_of_3();
}

TEST(a_refused_file_is_judged_again_after_the_program_resizes)
{
	refuse_core_of_3();
	CHECK_OK(tide_pool_resize(pool, 1, 3, 1));
	await_core_of_3();
	CHECK_EQ(metric("tidepool_config_file_starts"), 1);
}

TEST(a_refused_file_is_judged_again_when_the_pool_that_refused_leaves)
{
	struct tide_pool *mail;

	watch(HEAD);
	mail = add_pool("mail");
	replace(HEAD "max_threads = 4\n[pool mail]\ncore_threads = 3\n");
	CHECK_HAS(await_error(1), "line 4: pool mail");
	CHECK_OK(tide_admin_remove(admin, mail));
	AWAIT(stats().max_threads == 4);
	CHECK_EQ(metric("tidepool_config_file_ok"), 1);
}

TEST(a_section_that_a_new_pool_refused_is_judged_again)
{
	struct tide_pool *mail;

	watch("[admin]\nunknown_pools = wait\n[pool mail]\ncore_threads = 3\n");
	mail = add_pool("mail");
	CHECK_HAS(await_error(1), "line 4: pool mail");
	CHECK_OK(tide_pool_resize(mail, 1, 3, 0));
	AWAIT(config_of(mail).core_threads == 3);
	CHECK_EQ(metric("tidepool_config_file_ok"), 1);
}

/* As touch -c -m does. Like truncate(), it counts as a write, and no close follows. */
static void touch(void)
{
	const struct timespec times[] = { { .tv_nsec = UTIME_OMIT }, { .tv_nsec = UTIME_NOW } };

	CHECK_OK(utimensat(AT_FDCWD, PATH, times, 0));
}

TEST(a_change_by_path_is_no_open_writer)
{
	watch(HEAD "max_threads = 2\n");
	write_file(PATH, HEAD "max_threads = 3\n");
	touch();
	AWAIT(stats().max_threads == 3);
	replace(HEAD "max_threads = 4\n");
	touch();
	AWAIT(stats().max_threads == 4);
	CHECK_OK(truncate(PATH, strlen(HEAD)));
	AWAIT(stats().max_threads == 1);
}

TEST(a_touch_does_not_hide_an_open_writer)
{
	int fd;

	watch(HEAD "queue_capacity = 100\n");
	fd = begin_writing(PATH, HEAD "queue_capacity = 20");
	touch();
	CHECK_HAS(await_error(1), "has not closed it");
	CHECK_EQ(stats().queue_capacity, 100);
	close(fd);
}

TEST(the_file_is_watched_with_no_inotify_instance_left)
{
	inotify_is_used_up = true;
	watch(HEAD "max_threads = 2\n");
	write_file(PATH, HEAD "max_threads = 3\n");
	AWAIT(stats().max_threads == 3);
}
