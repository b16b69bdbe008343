/* SPDX-License-Identifier: MIT */
/* An admin's life, and the coming and going of its pools. */
#include <dirent.h>
#include <stdio.h>

#include "client.h"

TEST(timing_is_on_while_a_pool_is_added)
{
	admin_open(1, 1, 1);
	CHECK(config_of(pool).timing);
	CHECK_OK(tide_admin_remove(admin, pool));
	CHECK(!config_of(pool).timing);
	CHECK_FAILS(tide_admin_remove(admin, pool), -ENOENT, "not been added");
}

TEST(timing_that_the_program_turned_on_stays_on)
{
	config.timing = true;
	admin_open(1, 1, 1);
	admin_close();
	CHECK(config_of(pool).timing);
}

static void check_unfit(const char *name, int err, const char *reason)
{
	struct tide_pool *other = make_pool(name);

	CHECK_FAILS(tide_admin_add(admin, other), err, reason);
	CHECK(!config_of(other).timing);
	CHECK_OK(tide_pool_destroy(other));
}

TEST(unfit_names_are_refused)
{
	char name[130] = { 0 };

	admin_open(1, 1, 1);
	check_unfit("Orders", -EEXIST, "orders");
	check_unfit("", -EINVAL, "1 to 128");
	check_unfit("..", -EINVAL, "URL");
	check_unfit("caf\xe9", -EINVAL, "UTF-8");
	check_unfit(memset(name, 'n', 129), -EINVAL, "1 to 128");
	add_pool(name + 1);
}

TEST(null_arguments_are_refused)
{
	char *text;

	admin_open(1, 1, 1);
	CHECK_FAILS(tide_admin_create(NULL), -EINVAL, "admin");
	CHECK_FAILS(tide_admin_add(admin, NULL), -EINVAL, "pool");
	CHECK_FAILS(tide_admin_add(NULL, pool), -EINVAL, "admin");
	CHECK_FAILS(tide_admin_remove(admin, NULL), -EINVAL, "pool");
	CHECK_FAILS(tide_admin_apply(admin, NULL), -EINVAL, "ini_text");
	CHECK_FAILS(tide_admin_apply(NULL, ""), -EINVAL, "admin");
	CHECK_FAILS(tide_admin_watch(admin, NULL), -EINVAL, "ini_path");
	CHECK_FAILS(tide_admin_listen(admin, NULL, NULL), -EINVAL, "address");
	CHECK_FAILS(tide_admin_on_event(NULL, NULL, NULL), -EINVAL, "admin");
	CHECK_FAILS(tide_admin_metrics(admin, NULL), -EINVAL, "text");
	CHECK_FAILS(tide_admin_metrics(NULL, &text), -EINVAL, "admin");
	tide_admin_destroy(NULL);
}

static void use_in_child(void)
{
	CHECK_FAILS(tide_admin_apply(admin, ""), -ECHILD, "fork");
	CHECK_FAILS(tide_admin_remove(admin, pool), -ECHILD, "fork");
	CHECK_FAILS(tide_admin_port(admin), -ECHILD, "fork");
	tide_admin_destroy(admin);
}

TEST(a_forked_child_is_refused)
{
	admin_open(1, 1, 1);
	admin_listen();
	await_quiet(); /* a sanitizer's allocator may be locked in a thread that is starting */
	run_in_child(use_in_child);
	CHECK_EQ(get("/pools"), 200);
}

static unsigned int descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	unsigned int count = 0;

	CHECK(folder);
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

TEST(destroy_leaves_no_thread_or_descriptor)
{
	unsigned int before = descriptors();
	int idle;

	admin_open(1, 1, 1);
	admin_listen();
	idle = dial();
	CHECK_EQ(patch("{\"max_threads\": 2}"), 200);
	CHECK_GE(take_census("tide-").threads, 1);
	admin_close();
	CHECK_EQ(hang_up(idle), 0);
	AWAIT(take_census("tide-").threads == 0); /* a joined thread lingers in /proc */
	CHECK_EQ(descriptors(), before);
	CHECK_EQ(count_events(TIDE_EVENT_CHANGE, "max_threads"), 1);
}

static struct job listener;

static void hear_slowly(void *context, const struct tide_event *event)
{
	if (event->kind == TIDE_EVENT_CHANGE)
		hold(context);
}

static int destroy(void *doomed)
{
	tide_admin_destroy(doomed);
	return 0;
}

TEST(no_change_goes_unreported_while_destroy_waits_for_the_callback)
{
	struct call destroyer;

	admin_open(1, 1, 1);
	admin_listen();
	CHECK_OK(tide_admin_on_event(admin, hear_slowly, &listener));
	CHECK_EQ(patch("{\"queue_capacity\": 2}"), 200);
	call_start(&destroyer, destroy, admin);
	AWAIT(patch("{}") == 503);
	CHECK_EQ(patch("{\"queue_capacity\": 3}"), 503);
	release_all(&listener);
	CHECK_OK(call_join(&destroyer));
	admin = NULL;
	CHECK_EQ(stats().queue_capacity, 2);
	CHECK_EQ(runs(&listener), 1);
}

static int try_all(struct tide_admin **made)
{
	char *text = NULL;
	int err = tide_admin_create(made);

	if (!err)
		err = tide_admin_add(*made, pool);
	if (!err)
		err = tide_admin_listen(*made, "127.0.0.1:0", NULL);
	if (!err)
		err = tide_admin_metrics(*made, &text);
	if (!err)
		err = tide_admin_apply(*made, "[pool tide]\nqueue_capacity = 7");
	free(text);
	return err;
}

static void fail_each_call(struct fault *fault)
{
	unsigned int successes = 0;

	pool_open(1, 1, 1);
	for (int err = -1; err; successes++) {
		struct tide_admin *made;

		fault_arm(fault, successes);
		err = try_all(&made);
		fault_disarm(fault);
		tide_admin_destroy(made);
		CHECK(!err || err == -ENOMEM);
		CHECK_EQ(stats().queue_capacity, err ? 1 : 7);
	}
	CHECK_GE(successes, 3);
}

TEST(any_allocation_may_fail)
{
	fail_each_call(&memory_fault);
}

TEST(any_thread_may_fail_to_start)
{
	fail_each_call(&thread_fault);
}

static atomic_bool churn_over;
static atomic_uint found, missed;

static int pester(void *seed)
{
	static const char *const requests[][2] = {
		{ "GET /pools/guest", "" },
		{ "PATCH /pools/guest", "{\"max_threads\": 3, \"alarm.activity\": \"1%\"}" },
		{ "POST /pools/guest/trim", "" },
		{ "GET /pools", "" },
		{ "GET /metrics", "" },
		{ "GET /alarms", "" },
	};

	while (!churn_over) {
		size_t pick = random_below(seed, ARRAY_SIZE(requests));
		int status = send_with(requests[pick][0], AUTHORIZED, requests[pick][1]);
		bool named = strstr(requests[pick][0], "guest");

		CHECK(status == 200 || (status == 404 && named));
		found += named && status == 200;
		missed += status == 404;
	}
	return 0;
}

/* The counts prove that requests met the pool both there and gone. */
TEST(pools_come_and_go_during_requests)
{
	int64_t end = now() + TIDE_SEC(test_options.seconds) / 4;
	uint64_t seeds[] = { test_options.seed, ~test_options.seed };
	struct call clients[ARRAY_SIZE(seeds)];

	admin_open(1, 1, 1);
	admin_listen();
	for (size_t i = 0; i < ARRAY_SIZE(seeds); i++)
		call_start(&clients[i], pester, &seeds[i]);
	while (now() < end || found < 20 || missed < 20) {
		struct tide_pool *guest = make_pool("guest");

		CHECK_OK(tide_admin_add(admin, guest));
		CHECK_OK(tide_submit(guest, run, &quick));
		CHECK_OK(tide_pool_wait_idle(guest, TIDE_FOREVER));
		CHECK_EQ(get("/pools/guest"), 200);
		CHECK_OK(tide_admin_remove(admin, guest));
		CHECK_OK(tide_pool_destroy(guest));
		CHECK_EQ(get("/pools/guest"), 404);
		test_progress();
	}
	churn_over = true;
	calls_join(clients, ARRAY_SIZE(clients), 0);
	test_note("%u requests found the pool, and %u did not", found, missed);
}
