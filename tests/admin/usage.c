/* SPDX-License-Identifier: MIT */
/* Labels and tenants in the JSON and the metrics, and who may read a dump. */
#include <stdio.h>

#include "client.h"

static int submit_as(const char *label, uint64_t tenant, tide_fn *fn, struct job *job)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = fn;
	task.arg = job;
	task.label = label;
	task.tenant = tenant;
	return tide_submit_task(pool, &task, NULL);
}

static void run_as(const char *label)
{
	CHECK_OK(submit_as(label, 0, run, &quick));
	pool_wait_idle();
}

static double completed_as(const char *escaped)
{
	char series[512];

	snprintf(series, sizeof(series),
		 "tidepool_label_tasks_completed_total{pool=\"orders\",label=\"%s\"}", escaped);
	return metric(series);
}

TEST(a_pool_shows_its_labels_and_tenants)
{
	admin_open(1, 1, 0);
	admin_listen();
	run_as("render");
	CHECK_OK(submit_as("hold", UINT64_MAX, hold, &held));
	CHECK_EQ(submit_as("render", 0, run, &quick), -EAGAIN);

	CHECK_EQ(get("/pools/orders"), 200);
	CHECK_TEXT(field("labels/0/label"), "render");
	CHECK_TEXT(field("labels/0/completed"), "1");
	CHECK_TEXT(field("labels/0/dropped"), "0");
	CHECK_TEXT(field("labels/0/refused"), "1");
	CHECK_TEXT(field("tenants/0/tenant"), "18446744073709551615");
	CHECK_TEXT(field("tenants/0/places"), "1");
	CHECK_TEXT(field("tenants/0/weight"), "1");
	CHECK(metric("tidepool_label_tasks_refused_total{pool=\"orders\",label=\"render\"}") == 1);
	CHECK(metric("tidepool_label_run_seconds_total{pool=\"orders\",label=\"render\"}") ==
	      metric("tidepool_label_longest_run_seconds{pool=\"orders\",label=\"render\"}"));
	CHECK_EQ(get("/metrics"), 200);
	CHECK(!strstr(answer(), "tenant"));
}

TEST(any_label_stays_text_and_makes_no_twin_series)
{
	static char long_ones[2][200];
	char cut[128 + 1] = "";

	admin_open(1, 1, 0);
	run_as("a \"b\"} 1\\");
	CHECK(completed_as("a \\\"b\\\"} 1\\\\") == 1);
	run_as("x\ny");
	run_as("x\xffy");
	CHECK(completed_as("x?y") == 2);
	run_as("caf\xc3\xa9");
	CHECK(completed_as("caf\xc3\xa9") == 1);
	for (size_t i = 0; i < ARRAY_SIZE(long_ones); i++) {
		memset(long_ones[i], 'z', 150 + i);
		run_as(long_ones[i]);
	}
	CHECK(completed_as(memset(cut, 'z', sizeof(cut) - 1)) == 2);
}

TEST(labels_beyond_the_table_are_one_series)
{
	static char labels[TIDE_LABELS_SHOWN + 2][8];

	admin_open(1, 1, 0);
	for (size_t i = 0; i < ARRAY_SIZE(labels); i++) {
		snprintf(labels[i], sizeof(labels[i]), "%zu", i);
		run_as(labels[i]);
	}
	CHECK(completed_as("63") == 1);
	CHECK(completed_as("(other)") == 3);
}

TEST(a_dump_needs_the_token_even_on_loopback)
{
	admin_open(1, 1, 0);
	admin_listen();
	CHECK_OK(submit_as("stuck", 0, hold, &held));
	latch_wait(&held.started, 1);
	CHECK_EQ(send_with("GET /pools/orders/dump", "", ""), 401);
	CHECK(!strstr(answer(), "0x"));
	CHECK_EQ(send_with("GET /pools/nobody/dump", AUTHORIZED, ""), 404);
	CHECK_EQ(send_with("GET /pools/orders/dump", AUTHORIZED, ""), 200);
	CHECK_HAS(answer(), "Content-Type: text/plain");
	CHECK_HAS(answer(), "nosniff");
	CHECK_HAS(answer(), "runs \"stuck\" ");
}

TEST(a_server_with_no_token_gives_no_dump)
{
	admin_open(1, 1, 0);
	CHECK_OK(tide_admin_listen(admin, "127.0.0.1:0", NULL));
	CHECK_EQ(send_with("GET /pools/orders/dump", AUTHORIZED, ""), 403);
	CHECK_HAS(answer(), "no dump");
}
