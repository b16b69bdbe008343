/* SPDX-License-Identifier: MIT */
/*
 * How tenants share the workers' time. The pool's clock stands still but for what the tasks add to
 * it, so on one worker each takes exactly as long as it says, whatever else the machine is doing.
 */
#include <sys/prctl.h>
#include <time.h>

#include "gettime.h"
#include "rows.h"

/* The pool's name. Only its threads are lied to, so the watchdog keeps the true time. */
#define DECEIVED "staged"

#define TICK TIDE_MS(1)
#define TENANTS 4

static _Atomic int64_t staged_time; /* 0 in the cases that use the true clock */

int fake_gettime(clockid_t clock, struct timespec *time)
{
	int64_t lie = atomic_load_explicit(&staged_time, memory_order_relaxed);
	char name[16] = "";

	if (lie)
		prctl(PR_GET_NAME, name);
	if (clock != CLOCK_MONOTONIC || strncmp(name, DECEIVED, strlen(DECEIVED)) != 0)
		return real_gettime(clock, time);
	*time = (struct timespec){ (time_t)(lie / TIDE_SEC(1)), (long)(lie % TIDE_SEC(1)) };
	return 0;
}

struct spell {
	int tenant;
	int ticks;
	int children; /* spawns of one tick, which name no tenant */
	bool waits;   /* for those */
	int number;   /* among its tenant's submits, from 1; 0 for a spawn */
};

/* The one worker's while the pool runs, and the case's otherwise. */
static int ticks_used[TENANTS], ticks_left_to_count, last_number[TENANTS], submitted[TENANTS];

static void use_time(void *arg);

static struct tide_task task_of(struct spell *spell)
{
	return BARE(.fn = use_time, .arg = spell, .arg_size = sizeof(*spell));
}

static void spawn_children(const struct spell *parent)
{
	struct spell spell = { .tenant = parent->tenant, .ticks = 1 };
	struct tide_task child = task_of(&spell);

	child.group = new_group();
	for (int i = 0; i < parent->children; i++)
		spawn_task(child);
	if (parent->waits)
		CHECK_OK(tide_group_wait(child.group, TIDE_FOREVER));
	tide_group_release(child.group);
}

static void use_time(void *arg)
{
	const struct spell *spell = arg;

	if (spell->number)
		CHECK_EQ(spell->number, ++last_number[spell->tenant]);
	for (int i = 0; i < spell->ticks && ticks_left_to_count; i++, ticks_left_to_count--)
		ticks_used[spell->tenant]++;
	staged_time += spell->ticks * TICK;
	if (spell->children)
		spawn_children(spell);
}

static void open_staged(void)
{
	staged_time = now();
	config.name = DECEIVED;
	config.spin = TIDE_NOWAIT;
	config.paused = true;
	pool_open(1, 1, TIDE_UNBOUNDED);
}

static void offer(int count, uint32_t weight, struct spell spell)
{
	struct tide_task task = task_of(&spell);

	task.tenant = (uint64_t)spell.tenant;
	task.weight = weight;
	while (count--) {
		spell.number = ++submitted[spell.tenant];
		SUBMIT(task);
	}
}

/* Run all that was offered, and note who had the first so many ticks. */
static void run_and_count(int ticks)
{
	memset(ticks_used, 0, sizeof(ticks_used));
	ticks_left_to_count = ticks;
	SET(PAUSED, paused, false);
	pool_wait_idle();
	SET(PAUSED, paused, true);
	CHECK_EQ(ticks_left_to_count, 0);
}

#define CHECK_SHARE(tenant, ticks, slack)                 \
	(CHECK_GE(ticks_used[tenant], (ticks) - (slack)), \
	 CHECK_LE(ticks_used[tenant], (ticks) + (slack)))

TEST(time_is_equal_whatever_the_length_and_number_of_tasks)
{
	open_staged();
	offer(100, 0, (struct spell){ .tenant = 1, .ticks = 10 });
	offer(2000, 0, (struct spell){ .tenant = 2, .ticks = 1 });
	offer(200, 0, (struct spell){ .tenant = 3, .ticks = 3 });
	run_and_count(900);
	for (int tenant = 1; tenant <= 3; tenant++)
		CHECK_SHARE(tenant, 300, 10);
}

TEST(time_goes_by_weight)
{
	open_staged();
	offer(500, 0, (struct spell){ .tenant = 1, .ticks = 2 });
	offer(500, 2, (struct spell){ .tenant = 2, .ticks = 1 });
	/* A task that gives no weight leaves it as it is. */
	offer(1, 5, (struct spell){ .tenant = 3, .ticks = 4 });
	offer(200, 0, (struct spell){ .tenant = 3, .ticks = 4 });
	CHECK_EQ(tenant_row(3).weight, 5);
	run_and_count(800);
	CHECK_SHARE(1, 100, 8);
	CHECK_SHARE(2, 200, 8);
	CHECK_SHARE(3, 500, 8);
}

TEST(spawns_are_charged_to_the_tenant_of_their_parent)
{
	open_staged();
	offer(20, 0, (struct spell){ .tenant = 1, .ticks = 1, .children = 50 });
	offer(100, 0, (struct spell){ .tenant = 2, .ticks = 1, .children = 9, .waits = true });
	offer(1000, 0, (struct spell){ .tenant = 3, .ticks = 1 });
	run_and_count(900);
	for (int tenant = 1; tenant <= 3; tenant++)
		CHECK_SHARE(tenant, 300, 10);
}

TEST(tasks_with_no_tenant_count_as_one)
{
	open_staged();
	offer(100, 0, (struct spell){ .tenant = 0, .ticks = 5, .children = 5 });
	offer(1000, 0, (struct spell){ .tenant = 1, .ticks = 1 });
	offer(1000, 2, (struct spell){ .tenant = 2, .ticks = 1 });
	run_and_count(800);
	CHECK_SHARE(0, 200, 10);
	CHECK_SHARE(1, 200, 10);
	CHECK_SHARE(2, 400, 10);
}

static void check_idleness_earns_nothing(int idler)
{
	struct tide_group *never = entered_group();
	struct tide_future *keepers[TENANTS];

	open_staged();
	/* These keep the tenants from being forgotten, which would wipe the slate anyway. */
	for (int tenant = 1; tenant < TENANTS; tenant++)
		keepers[tenant] =
			future_of(TASK(&quick, .tenant = (uint64_t)tenant, .after = never));
	offer(500, 0, (struct spell){ .tenant = 1, .ticks = 1 });
	ticks_left_to_count = 500;
	SET(PAUSED, paused, false);
	AWAIT(stats().completed == 500);
	SET(PAUSED, paused, true);
	CHECK_OK(tide_pool_wait_paused(pool, TIDE_FOREVER));
	CHECK_EQ(ticks_used[1], 500);

	offer(300, 0, (struct spell){ .tenant = idler, .ticks = 1 });
	offer(300, 0, (struct spell){ .tenant = 1, .ticks = 1 });
	for (int tenant = 1; tenant < TENANTS; tenant++)
		withdraw(keepers[tenant]);
	run_and_count(200);
	CHECK_SHARE(1, 100, 3);
	leave_and_release(never);
}

TEST(idleness_earns_a_tenant_no_credit)
{
	check_idleness_earns_nothing(2);
}

TEST(idleness_earns_the_tasks_with_no_tenant_no_credit)
{
	check_idleness_earns_nothing(0);
}

TEST(a_tenant_is_listed_by_its_time_after_its_last_task)
{
	open_staged();
	for (int tenant = 1; tenant <= 2; tenant++)
		offer(100 * tenant, 7, (struct spell){ .tenant = tenant, .ticks = 1 });
	run_and_count(300);
	await_quiet();
	/* The reader's clock is the true one, by which the times may have been halved. */
	CHECK_GE(tenant_row(1).recent_time, 1);
	CHECK_LE(tenant_row(1).recent_time, 100 * TICK);
	CHECK_LE(tenant_row(2).recent_time, 200 * TICK);
	CHECK(tenant_row(1).places == 0 && tenant_row(1).weight == 0);
}

TEST(a_priority_comes_before_a_share)
{
	static struct job urgent, usual;

	open_with_busy_worker(16);
	SUBMIT(TASK(&usual, .tenant = 1, .weight = 1000));
	submit_times(5, TASK(&urgent, .tenant = 2, .priority = HIGH));
	finish_all();
	CHECK(urgent.turn < usual.turn);
}

static void spawn_three_and_hold(void *unused)
{
	(void)unused;
	for (int i = 0; i < 3; i++)
		spawn_task(HELD(&held, .weight = 0));
	hold(&held);
}

TEST(a_lone_tenant_gets_every_worker)
{
	pool_open(4, 4, 4);
	submit_times(4, HELD(&held, .tenant = 1));
	latch_wait(&held.started, 4);
	release(&held, 4);
	pool_wait_idle();
	SUBMIT(BARE(.fn = spawn_three_and_hold, .tenant = 1));
	latch_wait(&held.started, 8);
	CHECK_EQ(stats().active, 4);
}

TEST(a_freed_worker_goes_to_the_tenant_that_has_none)
{
	static struct job flood, quiet;

	pool_open(4, 4, 100);
	submit_times(50, HELD(&flood, .tenant = 1));
	latch_wait(&flood.started, 4);
	SUBMIT(HELD(&quiet, .tenant = 2));
	release(&flood, 1);
	latch_wait(&flood.finished, 1);
	await_quiet();
	CHECK_EQ(quiet.started.count, 1);
	CHECK_EQ(flood.started.count, 4);
	release_all(&flood);
	release_all(&quiet);
}
