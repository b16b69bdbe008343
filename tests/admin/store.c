/* SPDX-License-Identifier: MIT */
/* Changes that outlast the admin. killed.py kills a real program while it makes them. */
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stored.h"
#include "system.h"

TEST(a_change_is_written_before_the_answer_and_comes_back)
{
	watch(HEAD "max_threads = 2\n");
	serve_stored();
	CHECK_EQ(access(STORE, F_OK), -1);
	CHECK_EQ(patch("{\"max_threads\": 8, \"keep_alive\": \"1.5s\"}"), 200);
	CHECK_HAS(values_in(STORE), HEAD "max_threads = 8\nkeep_alive = 1500ms\n");
	CHECK_EQ(send_with("PATCH /pools/orders?dry_run=1", AUTHORIZED, "{\"paused\": 1}"), 200);
	CHECK_EQ(patch("{\"keep_alive\": null}"), 200);
	restart();
	CHECK_EQ(stats().max_threads, 8);
	CHECK_TEXT(OF_ORDERS("sources/max_threads"), "http");
	CHECK_TEXT(field("http/keep_alive"), "(absent)");
	CHECK_TEXT(field("settings/paused"), "false");
	CHECK_EQ(patch("{\"max_threads\": null}"), 200);
	restart();
	CHECK_EQ(stats().max_threads, 2);
}

static int start_step(unsigned int step)
{
	switch (step) {
	case 0:
		return tide_admin_add(admin, pool);
	case 1:
		return tide_admin_watch(admin, PATH);
	case 2:
		return tide_admin_persist(admin, STORE);
	case 3:
		return tide_admin_limit(admin, "[defaults]\nhigh_reserve = 0..5");
	default:
		return tide_admin_apply(admin, HEAD "queue_capacity = 11\nkeep_alive = 1s\n"
						    "block_timeout = 1s\nqueue_timeout = 1s");
	}
}

/* The stored core fits only under the file's maximum, and the stored reserve not at all. */
TEST(the_ranks_are_the_same_in_every_order_of_the_calls)
{
	enter_folder();
	write_file(STORE, HEAD "core_threads = 6\nqueue_capacity = 44\nhigh_reserve = 9\n");
	replace(HEAD "max_threads = 7\nqueue_capacity = 33\nkeep_alive = 3s\n"
		     "[defaults]\nqueue_capacity = 22\nkeep_alive = 2s\nblock_timeout = 2s\n");
	for (unsigned int order = 0; order < 5 * 4 * 3 * 2; order += SANITIZED ? 7 : 1) {
		unsigned int steps[] = { 0, 1, 2, 3, 4 }, rest = order;
		struct tide_config got;

		restart_bare();
		for (unsigned int left = 5; left; rest /= left--) {
			CHECK_OK(start_step(steps[rest % left]));
			steps[rest % left] = steps[left - 1];
		}
		got = config_of(pool);
		CHECK_EQ(got.core_threads, 6);
		CHECK_EQ(got.queue_capacity, 44);
		CHECK_EQ(got.keep_alive, TIDE_SEC(3));
		CHECK_EQ(got.block_timeout, TIDE_SEC(2));
		CHECK_EQ(got.queue_timeout, TIDE_SEC(1));
		CHECK_EQ(got.high_reserve, 0);
	}
	CHECK_HAS(values_in(STORE), "high_reserve = 9");
}

TEST(a_later_edit_of_the_file_deletes_the_stored_value)
{
	watch("[admin]\nunknown_pools = wait\n" HEAD "max_threads = 2\n");
	write_file(STORE, "[pool mail]\nmax_threads = 4\npaused = true\n");
	serve_stored();
	CHECK_EQ(patch("{\"max_threads\": 8, \"queue_capacity\": 9, \"keep_alive\": \"9s\"}"), 200);
	replace("[admin]\nunknown_pools = wait\n" HEAD "max_threads = 3\n"
		"[defaults]\nkeep_alive = 3s\n[pool mail]\nmax_threads = 2\n");
	AWAIT(!strstr(values_in(STORE), "max_threads"));
	CHECK_HAS(values_in(STORE), HEAD "queue_capacity = 9\n\n[pool mail]\npaused = true\n");
	CHECK_TEXT(await_event(TIDE_EVENT_STORE_ERROR, "max_threads", 1)->message,
		   "orders: max_threads = 8, set over HTTP, is deleted: "
		   "the config file has a new value for it");
	CHECK_TEXT(await_event(TIDE_EVENT_STORE_ERROR, "max_threads", 2)->pool, "mail");
	restart();
	CHECK_EQ(stats().max_threads, 3);
	CHECK_EQ(stats().queue_capacity, 9);
}

TEST(a_value_that_no_longer_fits_is_reported_and_skipped)
{
	watch(HEAD "core_threads = 4\nmax_threads = 6\n");
	write_file(STORE, HEAD "max_threads = 3\noverflow = custom\nqueue_capacity = 9\n");
	serve_stored();
	CHECK_EQ(stats().max_threads, 6);
	CHECK_EQ(stats().queue_capacity, 9);
	CHECK_TEXT(await_event(TIDE_EVENT_STORE_ERROR, "max_threads", 1)->message,
		   "orders: max_threads = 3, set over HTTP, is skipped: "
		   "core_threads (4) exceeds max_threads (3)");
	await_event(TIDE_EVENT_STORE_ERROR, "overflow", 1);
	CHECK_HAS(OF_ORDERS("http/overflow/skipped"), "on_overflow is NULL");
	CHECK_TEXT(field("sources/max_threads"), "file");
	CHECK_EQ(patch("{\"overflow\": null}"), 200);
	CHECK(!strstr(values_in(STORE), "overflow"));
}

TEST(a_skipped_value_does_not_take_a_later_change_with_it)
{
	watch(HEAD "core_threads = 4\nmax_threads = 6\n");
	write_file(STORE, HEAD "max_threads = 3\n");
	serve_stored();
	CHECK_EQ(patch("{\"core_threads\": 5}"), 200);
	restart();
	CHECK_EQ(stats().core_threads, 5);
}

TEST(a_pool_that_leaves_keeps_its_values_whatever_its_name)
{
	static const char name[] = " a]#\"\n[pool orders]\n%41 \u00e9 ";
	struct tide_pool *odd;

	watch(HEAD);
	serve_stored();
	odd = add_pool(name);
	CHECK_EQ(send_with("PATCH /pools/%20a%5D%23%22%0A%5Bpool%20orders%5D%0A%2541%20%C3%A9%20",
			   AUTHORIZED, "{\"max_threads\": 4}"),
		 200);
	CHECK_OK(tide_admin_remove(admin, odd));
	CHECK_EQ(patch("{\"queue_capacity\": 3}"), 200);
	restart();
	CHECK_TEXT(shown("/pools", "waiting/0/pool"), " a]#\"?[pool orders]?%41 \u00e9 ");
	CHECK_EQ(stats().max_threads, 1);
	CHECK_EQ(config_of(add_pool(name)).max_threads, 4);
}

TEST(threads_that_were_set_under_a_tuner_come_back_with_its_pause)
{
	watch(HEAD "tune.target_wait = 1s\ntune.min_threads = 8\n");
	serve_stored();
	AWAIT(stats().max_threads == 8);
	CHECK_EQ(patch("{\"core_threads\": 3}"), 200);
	restart();
	CHECK_TEXT(OF_ORDERS("tuner/mode"), "paused");
	CHECK_EQ(stats().core_threads, 3);

	CHECK_EQ(patch("{\"tune.paused\": null}"), 200);
	restart();
	CHECK_TEXT(OF_ORDERS("tuner/mode"), "steering");
	CHECK_TEXT(field("tuner/manual/core_threads"), "3");
}

static void check_refused_for_room(void)
{
	CHECK_EQ(patch("{\"max_threads\": 9}"), 507);
	CHECK_HAS(field("error"), "nothing was changed: cannot write ");
	CHECK_EQ(stats().max_threads, 8);
	CHECK_HAS(values_in(STORE), "max_threads = 8\n");
	CHECK_EQ(metric("tidepool_store_ok"), 0);
}

TEST(a_full_disk_refuses_the_change_and_keeps_the_file)
{
	struct rlimit usual;

	enter_folder();
	serve_stored();
	CHECK_EQ(patch("{\"max_threads\": 8}"), 200);
	disk_error = ENOSPC;
	check_refused_for_room();
	CHECK_HAS(await_event(TIDE_EVENT_STORE_ERROR, NULL, 1)->message, "No space left");
	CHECK_HAS(shown("/pools", "store/error"), "No space left");
	disk_error = 0;

	/* This time the write stops halfway. */
	signal(SIGXFSZ, SIG_IGN);
	CHECK_OK(getrlimit(RLIMIT_FSIZE, &usual));
	CHECK_OK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 80, usual.rlim_max }));
	check_refused_for_room();
	CHECK_OK(setrlimit(RLIMIT_FSIZE, &usual));
	CHECK_EQ(access(STORE ".new", F_OK), -1);

	CHECK_EQ(patch("{\"max_threads\": 9}"), 200);
	CHECK_EQ(metric("tidepool_store_ok"), 1);
}

TEST(a_deletion_that_found_the_disk_full_is_written_later)
{
	watch(HEAD);
	serve_stored();
	CHECK_EQ(patch("{\"max_threads\": 8}"), 200);
	disk_error = ENOSPC;
	replace(HEAD "max_threads = 3\n");
	AWAIT(metric("tidepool_store_ok") == 0);
	CHECK_EQ(stats().max_threads, 3);
	disk_error = 0;
	AWAIT(!strstr(values_in(STORE), "max_threads"));
	AWAIT(metric("tidepool_store_ok") == 1);
}

TEST(room_for_the_old_text_is_no_sign_that_a_change_can_be_written)
{
	struct rlimit usual;

	watch(HEAD);
	serve_stored();
	CHECK_EQ(patch("{\"max_threads\": 8}"), 200);
	signal(SIGXFSZ, SIG_IGN);
	CHECK_OK(getrlimit(RLIMIT_FSIZE, &usual));
	CHECK_OK(setrlimit(RLIMIT_FSIZE,
			   &(struct rlimit){ strlen(read_file(STORE)), usual.rlim_max }));
	CHECK_EQ(patch("{\"queue_capacity\": 9}"), 507);
	CHECK_OK(setrlimit(RLIMIT_FSIZE, &usual));
	/* The file's thread saves the store after each of these. */
	for (unsigned int reserve = 1; reserve <= 2; reserve++) {
		replace(reserve == 1 ? HEAD "high_reserve = 1\n" : HEAD "high_reserve = 2\n");
		AWAIT(config_of(pool).high_reserve == reserve);
	}
	CHECK_EQ(metric("tidepool_store_ok"), 0);
	CHECK_EQ(patch("{}"), 200);
	CHECK_EQ(metric("tidepool_store_ok"), 1);
}

TEST(a_store_that_was_deleted_is_written_again)
{
	enter_folder();
	serve_stored();
	CHECK_EQ(patch("{\"max_threads\": 8}"), 200);
	CHECK_OK(unlink(STORE));
	CHECK_EQ(patch("{\"max_threads\": 8}"), 200);
	CHECK_HAS(values_in(STORE), HEAD "max_threads = 8\n");
}

TEST(a_store_has_one_admin_at_a_time)
{
	struct tide_admin *second;

	enter_folder();
	serve_stored();
	CHECK_OK(tide_admin_create(&second));
	CHECK_OK(symlink(STORE, "alias"));
	CHECK_FAILS(tide_admin_persist(second, "alias"), -EBUSY, STORE " is in use by another");
	CHECK_EQ(patch("{\"max_threads\": 8}"), 200);

	/* With the lock's file deleted the second gets in, and then the first must stay out. */
	CHECK_OK(unlink(STORE ".lock"));
	CHECK_OK(tide_admin_persist(second, STORE));
	CHECK_EQ(patch("{\"max_threads\": 9}"), 500);
	CHECK_HAS(field("error"), "is in use by another");
	tide_admin_destroy(second);
	CHECK_EQ(patch("{\"max_threads\": 9}"), 200);
}

static int patch_core(void *unused)
{
	(void)unused;
	return patch("{\"core_threads\": 4}");
}

static void begin_slow_patch(struct call *call)
{
	enter_folder();
	serve_stored();
	set("max_threads = 4");
	disk_is_slow = true;
	call_start(call, patch_core, NULL);
	latch_wait(&disk.started, 1);
	disk_is_slow = false;
}

TEST(a_slow_disk_holds_no_lock_and_a_change_that_is_overtaken_is_not_kept)
{
	struct call call;

	begin_slow_patch(&call);
	CHECK_EQ(stats().core_threads, 1);
	set("max_threads = 2");
	release(&disk, 1);
	CHECK_EQ(call_join(&call), 400);
	CHECK(!strstr(values_in(STORE), "core_threads"));
}

TEST(a_pool_may_leave_while_its_change_is_written)
{
	struct call call;

	begin_slow_patch(&call);
	CHECK_OK(tide_admin_remove(admin, pool));
	release(&disk, 1);
	CHECK_EQ(call_join(&call), 404);
	CHECK(!strstr(values_in(STORE), "core_threads"));
}

TEST(changes_from_before_the_call_are_stored_through_a_symlink)
{
	struct stat status;

	enter_folder();
	admin_listen();
	write_file("real",
		   "\xef\xbb\xbf[Pool Orders]\r\n  max_threads: 2 ; a\r\nQueue_Capacity='7'");
	CHECK_OK(chmod("real", 0640) || symlink("real", STORE));
	CHECK_EQ(patch("{\"max_threads\": 8}"), 200);
	CHECK_OK(tide_admin_persist(admin, STORE));
	CHECK_HAS(values_in("real"), HEAD "max_threads = 8\nqueue_capacity = 7\n");
	CHECK_OK(stat("real", &status));
	CHECK_EQ(status.st_mode & 0777, 0640);
}

TEST(a_symlink_is_followed_to_a_file_that_does_not_exist_yet)
{
	struct stat status;

	enter_folder();
	CHECK_OK(symlink("absent/real", "astray") || symlink("circle", "circle"));
	CHECK_FAILS(tide_admin_persist(admin, "astray"), -ENOENT, "cannot write");
	CHECK_FAILS(tide_admin_persist(admin, "circle"), -ELOOP, "circle");
	CHECK_OK(mkdir("volume", 0700) || symlink("volume/link", STORE) ||
		 symlink("real", "volume/link"));
	serve_stored();
	CHECK_EQ(patch("{\"max_threads\": 8}"), 200);
	CHECK_OK(lstat(STORE, &status));
	CHECK(S_ISLNK(status.st_mode));
	CHECK_HAS(values_in("volume/real"), HEAD "max_threads = 8\n");
}

TEST(a_failed_call_says_why_and_leaves_the_file)
{
	watch(HEAD);
	CHECK_FAILS(tide_admin_persist(admin, NULL), -EINVAL, "NULL");
	CHECK_FAILS(tide_admin_persist(NULL, STORE), -EINVAL, "NULL");
	CHECK_FAILS(tide_admin_persist(admin, "absent/" STORE), -ENOENT, "cannot write");
	CHECK_FAILS(tide_admin_persist(admin, "."), -EINVAL, "not a regular file");
	CHECK_FAILS(tide_admin_persist(admin, "./" PATH), -EINVAL, "cannot be both");
	write_file(STORE, HEAD "max_threads = 2\ncolour = 1\n");
	CHECK_FAILS(tide_admin_persist(admin, STORE), -EINVAL, STORE ": line 3: unknown key");
	CHECK_HAS(values_in(STORE), "colour");
	write_file(STORE, HEAD "max_threads = 2\n[admin]\n");
	CHECK_FAILS(tide_admin_persist(admin, STORE), -EINVAL, "line 3: a store has only");
	CHECK_EQ(stats().max_threads, 1);
	CHECK_OK(unlink(STORE));
	CHECK_OK(tide_admin_persist(admin, STORE));
	CHECK_HAS(tide_last_error(), "line 3: a store has only");
	CHECK_FAILS(tide_admin_persist(admin, STORE), -EALREADY, "already");
}
