/* SPDX-License-Identifier: MIT */
/* A tenant's submit overflows if it holds more than eight times the places that are free. */
#include "rows.h"

#define FLOODER 1
#define NEWCOMER 2

/* Of 90 places one is held by no tenant, so at 80 the flooder holds more than 8 times the 9 left. */
#define PLACES 90
#define FLOOD 80

static struct job oldest, flood, extra;

static void open_flooded(void)
{
	open_with_busy_worker(PLACES - 1);
	SUBMIT(TASK(&oldest, .tenant = FLOODER));
	submit_times(FLOOD - 1, TASK(&flood, .tenant = FLOODER));
	CHECK_EQ(stats().overflowed, 0);
}

static int flood_once_more(void *unused)
{
	(void)unused;
	return try_submit(TASK(&extra, .tenant = FLOODER));
}

static void check_newcomer_fits(void)
{
	uint64_t overflowed = stats().overflowed;

	SUBMIT(TASK(&quick, .tenant = NEWCOMER));
	CHECK_EQ(stats().overflowed, overflowed);
	CHECK_EQ(tenant_row(NEWCOMER).places, 1);
	CHECK_EQ(tenant_row(FLOODER).places, FLOOD);
}

static size_t fill_as(uint64_t tenant)
{
	size_t accepted = 0;

	while (try_submit(TASK(&quick, .tenant = tenant)) == 0)
		accepted++;
	return accepted;
}

TEST(the_rule_is_exact_at_every_size)
{
	open_with_busy_worker(0);
	for (size_t capacity = 0; capacity < 40; capacity++) {
		struct tide_group *group = new_group();
		size_t free_places = capacity;

		SET(QUEUE_CAPACITY, queue_capacity, capacity);
		for (uint64_t tenant = 1; tenant <= 3; tenant++) {
			struct tide_task task = TASK(&quick, .tenant = tenant, .group = group);
			size_t own = 0;

			for (; free_places && own <= 8 * free_places; own++, free_places--)
				SUBMIT(task);
			CHECK_EQ(try_submit(task), -EAGAIN);
			CHECK_EQ(tenant_row(tenant).places, own);
		}
		CHECK_OK(tide_group_cancel(group));
		tide_group_release(group);
	}
}

TEST(tasks_with_no_tenant_take_every_place_that_is_left)
{
	open_flooded();
	CHECK_EQ(flood_once_more(NULL), -EAGAIN);
	check_newcomer_fits();
	CHECK_EQ(fill_as(0), PLACES - FLOOD - 2);
}

TEST(an_unbounded_queue_has_room_for_a_flood)
{
	open_with_busy_worker(TIDE_UNBOUNDED);
	submit_times(2000, TASK(&flood, .tenant = FLOODER));
	CHECK_EQ(tenant_row(FLOODER).places, 2000);
}

TEST(a_spawn_needs_no_place_and_a_parked_task_holds_one)
{
	open_with_busy_worker(PLACES - 1);
	submit_times(FLOOD, TASK(&flood, .tenant = FLOODER, .delay = AGES));
	CHECK_EQ(flood_once_more(NULL), -EAGAIN);
	spawn_task(TASK(&extra, .tenant = FLOODER));
	check_newcomer_fits();
}

TEST(a_high_task_counts_the_reserve_as_free)
{
	config.high_reserve = 1;
	open_flooded();
	CHECK_EQ(flood_once_more(NULL), -EAGAIN);
	SUBMIT(TASK(&extra, .tenant = FLOODER, .priority = HIGH));
	CHECK_EQ(try_submit(TASK(&extra, .tenant = FLOODER, .priority = HIGH)), -EAGAIN);
}

TEST(caller_runs_the_flooders_task)
{
	config.overflow = TIDE_CALLER_RUNS;
	open_flooded();
	CHECK_OK(flood_once_more(NULL));
	CHECK_EQ(extra.ran_on, gettid());
	check_newcomer_fits();
}

TEST(discard_drops_the_flooders_task)
{
	config.overflow = TIDE_DISCARD;
	open_flooded();
	CHECK_OK(flood_once_more(NULL));
	CHECK_EQ(extra.reported[TIDE_DISCARDED], 1);
	check_newcomer_fits();
}

static int name_the_tenant(void *context, const struct tide_task *task)
{
	(void)context;
	return 100 + (int)task->tenant;
}

TEST(the_hook_gets_the_flooders_task)
{
	config.overflow = TIDE_CUSTOM;
	config.on_overflow = name_the_tenant;
	open_flooded();
	CHECK_EQ(flood_once_more(NULL), 100 + FLOODER);
	check_newcomer_fits();
}

TEST(a_blocked_flooder_lets_others_by_and_goes_on_when_it_holds_less)
{
	struct tide_future *own, *others;
	struct call call;

	config.overflow = TIDE_BLOCK;
	open_with_busy_worker(PLACES - 1);
	own = future_of(TASK(&oldest, .tenant = FLOODER));
	submit_times(FLOOD - 1, TASK(&flood, .tenant = FLOODER));
	CHECK_TIMES_OUT(try_submit(TASK(&extra, .tenant = FLOODER, .submit_timeout = BRIEF)),
			BRIEF);
	call_start_blocked(&call, flood_once_more, NULL);
	others = future_of(TASK(&quick, .tenant = NEWCOMER));
	withdraw(others);
	await_quiet();
	CHECK(!call.returned);
	withdraw(own);
	CHECK_OK(call_join(&call));
	CHECK_EQ(tenant_row(FLOODER).places, FLOOD);
}

TEST(a_blocked_flooder_does_not_hold_up_a_blocked_newcomer)
{
	struct tide_task newcomer = TASK(&quick, .tenant = NEWCOMER);
	struct call flooder_call, newcomer_call;
	struct tide_future *last;

	open_flooded();
	last = future_of(task_for(&quick));
	fill_as(0);
	SET(OVERFLOW, overflow, TIDE_BLOCK);
	call_start_blocked(&flooder_call, flood_once_more, NULL);
	call_start_blocked(&newcomer_call, submit_task, &newcomer);
	withdraw(last);
	CHECK_OK(call_join(&newcomer_call));
	CHECK(!flooder_call.returned);
	release_all(&held);
	CHECK_OK(call_join(&flooder_call));
}

TEST(more_room_lets_a_blocked_flooder_go_on)
{
	struct call call;

	config.overflow = TIDE_BLOCK;
	open_flooded();
	call_start_blocked(&call, flood_once_more, NULL);
	SET(QUEUE_CAPACITY, queue_capacity, PLACES);
	CHECK_OK(call_join(&call));
}

TEST(discard_oldest_has_a_flooder_evict_its_own)
{
	config.overflow = TIDE_DISCARD_OLDEST;
	open_flooded();
	CHECK_OK(flood_once_more(NULL));
	CHECK_EQ(oldest.reported[TIDE_DISCARDED], 1);
	CHECK_EQ(stats().discarded, 1);
	check_newcomer_fits();
}

TEST(discard_oldest_evicts_from_the_tenant_that_holds_the_most)
{
	static struct job first_of_all;

	open_with_busy_worker(10);
	SUBMIT(TASK(&first_of_all, .tenant = 3));
	SUBMIT(task_for(&first_of_all));
	SUBMIT(TASK(&oldest, .tenant = FLOODER));
	submit_times(5, TASK(&flood, .tenant = FLOODER));
	submit_times(2, TASK(&quick, .tenant = NEWCOMER));
	SET(OVERFLOW, overflow, TIDE_DISCARD_OLDEST);
	SUBMIT(TASK(&quick, .tenant = NEWCOMER));
	CHECK_EQ(oldest.reported[TIDE_DISCARDED], 1);
	SUBMIT(task_for(&quick));
	CHECK_EQ(flood.reported[TIDE_DISCARDED], 1);
	CHECK_EQ(stats().discarded, 2);
	CHECK_EQ(tenant_row(FLOODER).places, 4);
	CHECK_EQ(tenant_row(NEWCOMER).places, 3);
}

TEST(discard_oldest_evicts_from_the_tasks_with_no_tenant_if_they_hold_the_most)
{
	open_with_busy_worker(6);
	SUBMIT(TASK(&quick, .tenant = NEWCOMER));
	SUBMIT(task_for(&oldest));
	fill_as(0);
	SET(OVERFLOW, overflow, TIDE_DISCARD_OLDEST);
	SUBMIT(TASK(&quick, .tenant = NEWCOMER));
	CHECK_EQ(oldest.reported[TIDE_DISCARDED], 1);
	CHECK_EQ(tenant_row(NEWCOMER).places, 2);
}

/* Or a flooder whose tasks are all parked would push out the others' and take their places. */
TEST(discard_oldest_never_has_a_flooder_evict_from_those_who_hold_less)
{
	config.overflow = TIDE_DISCARD_OLDEST;
	open_with_busy_worker(PLACES - 1);
	submit_times(FLOOD, TASK(&flood, .tenant = FLOODER, .delay = AGES));
	SUBMIT(task_for(&quick));
	CHECK_OK(flood_once_more(NULL));
	CHECK_EQ(reports(&quick), 0);
	CHECK_EQ(extra.reported[TIDE_DISCARDED], 1);
}

TEST(a_batch_is_judged_by_its_first_tenant_and_charged_to_each)
{
	struct tide_task batch[] = { TASK(&extra, .tenant = FLOODER),
				     TASK(&quick, .tenant = NEWCOMER), task_for(&quick),
				     TASK(&extra, .tenant = FLOODER) };

	open_flooded();
	CHECK_EQ(tide_submit_all(pool, batch, 2), -EAGAIN);
	CHECK_EQ(tenant_row(NEWCOMER).places, 0);
	CHECK_OK(tide_submit_all(pool, batch + 1, 3));
	CHECK_EQ(tenant_row(NEWCOMER).places, 1);
	CHECK_EQ(tenant_row(FLOODER).places, FLOOD + 1);
}

static int flood_with_a_batch(void *unused)
{
	struct tide_task batch[] = { TASK(&extra, .tenant = FLOODER),
				     TASK(&extra, .tenant = FLOODER) };

	(void)unused;
	return tide_submit_all(pool, batch, ARRAY_SIZE(batch));
}

TEST(a_flooders_batch_waits_its_turn)
{
	struct call call;

	config.overflow = TIDE_BLOCK;
	open_flooded();
	call_start_blocked(&call, flood_with_a_batch, NULL);
	check_newcomer_fits();
	release_all(&held);
	CHECK_OK(call_join(&call));
	pool_wait_idle();
	CHECK_EQ(runs(&extra), 2);
}

TEST(those_that_hold_the_most_are_listed_in_order)
{
	struct tide_tenant_info rows[TIDE_TENANTS_SHOWN] = { TIDE_TENANT_INFO_INIT };
	size_t count = ARRAY_SIZE(rows);

	open_with_busy_worker(TIDE_UNBOUNDED);
	for (uint64_t tenant = 1; tenant <= 20; tenant++)
		submit_times(tenant, TASK(&quick, .tenant = tenant));
	CHECK_OK(tide_pool_tenants(pool, rows, &count));
	CHECK_EQ(count, TIDE_TENANTS_SHOWN / 2);
	for (size_t i = 0; i < count; i++)
		CHECK(rows[i].tenant == 20 - i && rows[i].places == 20 - i && rows[i].weight == 1);
}
