/* SPDX-License-Identifier: MIT */
/* The watched file. Each case works in a folder of its own. */
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client.h"

#define PATH "pools.ini"
#define HEAD "[pool orders]\n"

static char folder[] = P_tmpdir "/tidepool-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *where)
{
	(void)status;
	(void)type;
	(void)where;
	return remove(path);
}

static void remove_folder(void)
{
	nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static void enter_folder(void)
{
	CHECK(mkdtemp(folder));
	CHECK_OK(atexit(remove_folder));
	CHECK_OK(chdir(folder));
	admin_open(1, 1, 1);
}

static void append(int fd, const char *text)
{
	CHECK_EQ(write(fd, text, strlen(text)), strlen(text));
}

static int begin_writing(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);

	CHECK_GE(fd, 0);
	append(fd, text);
	return fd;
}

static void write_file(const char *path, const char *text)
{
	CHECK_OK(close(begin_writing(path, text)));
}

static void replace(const char *text)
{
	write_file("new", text);
	CHECK_OK(rename("new", PATH));
}

static void watch(const char *text)
{
	enter_folder();
	replace(text);
	CHECK_OK(tide_admin_watch(admin, PATH));
}

static const char *await_error(unsigned int nth)
{
	return await_event(TIDE_EVENT_FILE_ERROR, NULL, nth)->message;
}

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
