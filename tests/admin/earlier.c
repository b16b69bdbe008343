/* SPDX-License-Identifier: MIT */
/* The files that earlier versions wrote or took must still open whole. */
#include <stdio.h>

#include "stored.h"

/* The keys of the first version, none at its default. */
#define FIRST_LINES                                                          \
	"core_threads = 2\nmax_threads = 6\nqueue_capacity = unbounded\n"    \
	"keep_alive = 1500ms\ncore_timeout = true\ngrowth = threads_first\n" \
	"overflow = block\nblock_timeout = nowait\nqueue_timeout = 30s\n"    \
	"stack_size = 4194304\ntiming = false\n"
#define FIRST_ALARMS                                                             \
	"alarm.queue_usage = 85.5%\nalarm.activity = 90%\nalarm.overflows = 3\n" \
	"alarm.run_time = 5s\nalarm.queue_age = 2s\n"
#define FIRST_TIMES "alarm.for = 10s\nalarm.quiet = 300s\n"

/* As every store was written before there were remarks. A resume was kept then. */
#define STORED_LINES                                                                        \
	FIRST_LINES "high_reserve = 2\npaused = false\nexpire_on_time = true\nspin = "      \
		    "20us\n" FIRST_ALARMS                                                   \
		    "alarm.slow_tasks = 1s\nalarm.thread_failures = 1\n" FIRST_TIMES        \
		    "tune.target_wait = 20ms\ntune.min_threads = 2\ntune.max_threads = 9\n" \
		    "tune.advise_only = true\ntune.paused = true\n"
#define OLD_STORE                                                                          \
	"# Settings that were changed over HTTP. The program rewrites this file.\n\n" HEAD \
		STORED_LINES "\n[pool-encoded a%0Ab]\nmax_threads = 3\n"

static void check_in_force(const char *lines, const char *source)
{
	char key[64], value[64], path[128];

	CHECK_EQ(get("/pools/orders"), 200);
	for (; *lines; lines = strchr(lines, '\n') + 1) {
		CHECK_EQ(sscanf(lines, "%63s = %63s", key, value), 2);
		snprintf(path, sizeof(path), "settings/%s", key);
		CHECK_TEXT(field(path), value);
		snprintf(path, sizeof(path), "sources/%s", key);
		CHECK_TEXT(field(path), source);
	}
}

TEST(a_store_with_no_remarks_opens_whole_and_stays_so)
{
	enter_folder();
	write_file(STORE, OLD_STORE);
	serve_stored();
	check_in_force(STORED_LINES, "http");
	CHECK_EQ(config_of(add_pool("a\nb")).max_threads, 3);
	CHECK_EQ(patch("{}"), 200);
	CHECK_TEXT(read_file(STORE), OLD_STORE);
}

TEST(a_config_file_of_the_first_version_opens_whole)
{
	watch("[admin]\ninterval = 2s\nrequest_timeout = 1h\nwebhook = http://127.0.0.1:1/a;b # "
	      "c\n"
	      "webhook_timeout = 4s\n\n" HEAD FIRST_LINES FIRST_ALARMS FIRST_TIMES);
	admin_listen();
	check_in_force(FIRST_LINES FIRST_ALARMS FIRST_TIMES, "file");
	CHECK_TEXT(shown("/pools", "admin"),
		   "{\"interval\":\"2s\",\"request_timeout\":\"3600s\",\"webhook\":\"(hidden)\","
		   "\"webhook_timeout\":\"4s\",\"unknown_pools\":\"error\"}");
}
