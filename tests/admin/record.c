/* SPDX-License-Identifier: MIT */
/* What lasts beside the stored values: who set them and why, a pause, and a paused tuner's size. */
#include <stdio.h>
#include <unistd.h>

#include "stored.h"

#define WAIT "[admin]\nunknown_pools = wait\n"
#define NEWEST(path) shown("/pools/orders/events?limit=1", "events/0/" path)

/* It takes the pool from 4 threads to 8. */
#define TUNED "core_threads = 4\nmax_threads = 4\ntune.target_wait = 1s\ntune.min_threads = 8\n"

static void check_noted(const char *time)
{
	CHECK_TEXT(NEWEST("time"), time);
	CHECK_TEXT(field("events/0/note"), "sale # \"caf\u00e9\"\n[pool x]");
	CHECK_TEXT(field("events/0/forwarded_for"), "192.0.2.7");
	CHECK_HAS(field("events/0/message"),
		  "max_threads changed from 5 to 8 (http), from 127.0.0.1");
}

TEST(a_change_keeps_its_note_its_client_and_its_time)
{
	char time[64];

	watch(HEAD);
	serve_stored();
	CHECK_EQ(patch("{\"max_threads\": 5}"), 200);
	CHECK_EQ(send_with("PATCH /pools/orders?note=sale+%23+%22caf%C3%A9%22%0A%5Bpool+x%5D",
			   AUTHORIZED "X-Forwarded-For: 192.0.2.7\r\n", "{\"max_threads\": 8}"),
		 200);
	snprintf(time, sizeof(time), "%s", NEWEST("time"));
	restart();
	check_noted(time);

	/* It outlasts a repeat, and the absence of its pool. Nor does the value beneath hide it. */
	CHECK_EQ(patch("{\"max_threads\": 8}"), 200);
	CHECK_OK(tide_admin_remove(admin, pool));
	add_pool("mail");
	CHECK_EQ(send_with("PATCH /pools/mail", AUTHORIZED, "{\"max_threads\": 2}"), 200);
	replace(HEAD "max_threads = 8\n");
	restart();
	check_noted(time);
}

TEST(any_other_comment_in_the_store_is_just_a_comment)
{
	enter_folder();
	write_file(STORE, HEAD "max_threads = 2 # why not\n"
			       "keep_alive = 1s # {\"time\": 1, \"note\": \"kept\"} ; and more\n"
			       "queue_capacity = 3 # {\"time\": 1e300}\n"
			       "high_reserve = 4 # {\"time\": 1, \"kind\": \"alarm\"}\n");
	serve_stored();
	CHECK_EQ(stats().max_threads, 2);
	CHECK_TEXT(NEWEST("kind"), "change");
	CHECK_EQ(get("/events"), 200);
	CHECK(!strstr(answer(), "e300"));
	CHECK_HAS(answer(), "to 1s (http): kept");
	CHECK_FAILS(tide_admin_apply(admin, HEAD "held.max_threads = 2"), -EINVAL, "unknown key");
}

#define DEFAULTS WAIT "[defaults]\nqueue_capacity = 2\n"
#define LINES "max_threads = 2\nqueue_capacity = 3\nhigh_reserve = 1\n"

static void mistype_the_heading(void)
{
	watch(DEFAULTS HEAD LINES);
	serve_stored();
	CHECK_EQ(patch("{\"max_threads\": 8, \"queue_capacity\": 9}"), 200);
	replace(DEFAULTS "[pool odrers]\n" LINES);
	CHECK_HAS(await_error(1), "is applied, with a warning: it no longer has [pool orders]");
	CHECK_TEXT(shown("/pools", "file/warning"), "it no longer has [pool orders]");
	CHECK_TEXT(field("file/starts"), "true");
	CHECK_EQ(config_of(pool).high_reserve, 0);
}

static void mend_the_heading(void)
{
	replace(DEFAULTS HEAD LINES);
	AWAIT(config_of(pool).high_reserve == 1);
	CHECK_TEXT(shown("/pools", "file/warning"), "null");
	for (int starts = 0; starts < 2; starts++) {
		CHECK_EQ(stats().max_threads, 8);
		CHECK_EQ(stats().queue_capacity, 9);
		restart();
	}
}

TEST(a_mistyped_heading_is_a_warning_and_deletes_nothing)
{
	mistype_the_heading();
	mend_the_heading();
}

TEST(nor_does_its_mending_after_a_restart)
{
	mistype_the_heading();
	restart();
	mend_the_heading();
}

TEST(a_line_that_comes_back_with_a_new_value_wins)
{
	mistype_the_heading();
	replace(DEFAULTS HEAD "max_threads = 4\nqueue_capacity = 3\n");
	CHECK_HAS(await_event(TIDE_EVENT_STORE_ERROR, NULL, 1)->message,
		  "max_threads = 8, set over");
	CHECK_EQ(stats().max_threads, 4);
	CHECK_EQ(stats().queue_capacity, 9);
}

TEST(a_resume_pins_nothing)
{
	watch(HEAD);
	serve_stored();
	CHECK_EQ(patch("{\"paused\": true, \"tune.paused\": true}"), 200);
	CHECK_EQ(patch("{\"paused\": false, \"tune.paused\": false}"), 200);
	CHECK_TEXT(field("http"), "{}");
	admin_close();
	replace(HEAD "paused = true\ntune.paused = true\n");
	for (int starts = 0; starts < 2; starts++) {
		restart();
		CHECK_TEXT(OF_ORDERS("settings/tune.paused"), "true");
		CHECK(config_of(pool).paused);
		CHECK_EQ(patch("{\"paused\": false, \"tune.paused\": false}"), 200);
		CHECK(!config_of(pool).paused);
	}
}

static void tune_to_8(void)
{
	watch(WAIT HEAD TUNED);
	serve_stored();
	AWAIT(stats().core_threads == 8);
}

static void check_paused_at(unsigned int threads)
{
	CHECK_TEXT(OF_ORDERS("tuner/mode"), "paused");
	CHECK_TEXT(field("tuner/manual/core_threads"), "4");
	CHECK_EQ(stats().core_threads, threads);
	CHECK_EQ(stats().max_threads, threads);
}

TEST(a_tuners_size_lasts_as_long_as_its_pause)
{
	tune_to_8();
	CHECK_EQ(patch("{\"tune.paused\": true}"), 200);
	restart();
	check_paused_at(8);
	CHECK_TEXT(field("sources/core_threads"), "tuner");

	restart_bare();
	serve_stored();
	CHECK_OK(tide_admin_add(admin, pool));
	CHECK_OK(tide_admin_watch(admin, PATH));
	check_paused_at(8);
	CHECK_EQ(patch("{\"tune.paused\": false}"), 200);
	CHECK(!strstr(read_file(STORE), "threads"));
}

TEST(so_it_does_when_the_file_has_the_pause)
{
	tune_to_8();
	replace(WAIT HEAD TUNED "tune.paused = true\n");
	AWAIT(!access(STORE, F_OK));
	restart();
	check_paused_at(8);
}

TEST(that_size_gives_way_to_a_limit_and_to_whoever_sets_the_threads)
{
	tune_to_8();
	CHECK_EQ(patch("{\"tune.paused\": true}"), 200);
	restart();
	CHECK_OK(tide_admin_limit(admin, HEAD "max_threads = 1..6"));
	check_paused_at(4);
	restart();
	CHECK_EQ(patch("{\"core_threads\": 2}"), 200);
	restart();
	CHECK_EQ(stats().core_threads, 2);
	CHECK_EQ(stats().max_threads, 8);
	CHECK_OK(tide_pool_resize(pool, 2, 3, 1));
	CHECK_TEXT(OF_ORDERS("settings/max_threads"), "3");
}

TEST(the_pause_and_the_size_outlast_a_mistyped_heading)
{
	tune_to_8();
	CHECK_EQ(patch("{\"tune.paused\": true}"), 200);
	replace(WAIT "[pool odrers]\n" TUNED);
	await_error(1);
	replace(WAIT HEAD TUNED);
	AWAIT(strcmp(OF_ORDERS("tuner"), "null") != 0);
	check_paused_at(8);
}

TEST(turning_the_tuner_off_takes_its_pause_out_of_the_store)
{
	enter_folder();
	serve_stored();
	set(TUNED);
	for (int by_program = 0; by_program < 2; by_program++) {
		CHECK_EQ(patch("{\"tune.target_wait\": null}"), 200);
		AWAIT(stats().core_threads == 8);
		CHECK_EQ(patch("{\"tune.paused\": true}"), 200);
		if (by_program)
			set("tune.target_wait = off");
		else
			CHECK_EQ(patch("{\"tune.target_wait\": \"off\"}"), 200);
		CHECK(!strstr(read_file(STORE), "paused") && !strstr(read_file(STORE), "held"));
	}
}
