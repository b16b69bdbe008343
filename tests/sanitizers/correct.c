/* SPDX-License-Identifier: MIT */
/* Plain memory changes hands by each promise of visibility that the headers make, and no other way. */
#include <stdlib.h>

#include "stage.h"
#include "threads.h"

#define SUBMITTERS 3

static struct tide_pool *pool;
static struct tide_queue *queue;

/* Each owner writes it: 1 from the submitter, 2 from the task, and 3 once it has ended. */
static int parcels[BACKLOG];

static void work(void *parcel)
{
	CHECK_EQ((*(int *)parcel)++, 1);
}

static void sign_off(void *parcel, enum tide_outcome outcome)
{
	CHECK_EQ(*(int *)parcel, outcome == TIDE_COMPLETED ? 2 : 1);
	*(int *)parcel = 3;
}

static struct tide_task task_for(int *parcel)
{
	struct tide_task task = TIDE_TASK_INIT;

	*parcel = 1;
	task.fn = work;
	task.arg = parcel;
	task.done = sign_off;
	return task;
}

static void submit_plain(size_t count)
{
	for (size_t i = 0; i < count; i++) {
		parcels[i] = 1;
		CHECK_OK(tide_submit(pool, work, &parcels[i]));
	}
}

static void check_parcels(size_t count, int expected)
{
	for (size_t i = 0; i < count; i++)
		CHECK_EQ(parcels[i], expected);
}

static void occupy(atomic_uint *blocker)
{
	CHECK_OK(tide_submit(pool, stay, blocker));
	await_cue(blocker, 1);
}

TEST(a_wait_for_the_pool_hands_back)
{
	pool = pool_of(3, 16, TIDE_BLOCK);
	for (size_t count = 1; count < 200; count += 7) {
		submit_plain(count);
		CHECK_OK(tide_pool_wait_idle(pool, TIDE_FOREVER));
		check_parcels(count, 2);
	}
	submit_plain(100);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	CHECK_OK(tide_pool_wait_terminated(pool, TIDE_FOREVER));
	check_parcels(100, 2);
	CHECK_OK(tide_pool_destroy(pool));
}

TEST(a_future_or_a_group_hands_back)
{
	struct tide_future *future;
	struct tide_group *group;

	pool = pool_of(3, 16, TIDE_BLOCK);
	CHECK_OK(tide_group_create(&group));
	for (size_t count = 1; count < 50; count++) {
		struct tide_task task = task_for(parcels);

		CHECK_OK(tide_submit_task(pool, &task, &future));
		CHECK_OK(tide_future_wait(future, TIDE_FOREVER, NULL));
		check_parcels(1, 3);
		tide_future_release(future);

		for (size_t i = 0; i < count; i++) {
			task = task_for(&parcels[i]);
			task.group = group;
			CHECK_OK(tide_submit_task(pool, &task, NULL));
		}
		CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
		check_parcels(count, 3);
	}
	tide_group_release(group);
	CHECK_OK(tide_pool_destroy(pool));
}

TEST(a_backlog_grows_the_storage_and_a_shrink_gives_it_back)
{
	static atomic_uint blocker;

	pool = pool_of(1, TIDE_UNBOUNDED, TIDE_REJECT);
	occupy(&blocker);
	submit_plain(BACKLOG);
	CHECK_OK(tide_pool_resize(pool, 3, 3, 1));
	cue(&blocker);
	CHECK_OK(tide_pool_destroy(pool));
	check_parcels(BACKLOG, 2);
}

static struct tide_future *futures[BACKLOG];

static int cancel_most(void *unused)
{
	(void)unused;
	for (size_t i = 0; i < BACKLOG; i++) {
		if (i % 8)
			CHECK_OK(tide_future_cancel(futures[i]));
	}
	return 0;
}

TEST(tasks_outlast_a_sweep_and_futures_their_pool)
{
	static atomic_uint blocker;
	struct call canceller;

	pool = pool_of(1, TIDE_UNBOUNDED, TIDE_REJECT);
	occupy(&blocker);
	for (size_t i = 0; i < BACKLOG; i++) {
		struct tide_task task = task_for(&parcels[i]);

		CHECK_OK(tide_submit_task(pool, &task, &futures[i]));
	}
	call_start(&canceller, cancel_most, NULL);
	CHECK_OK(tide_future_wait(futures[BACKLOG - 1], TIDE_FOREVER, NULL));
	cue(&blocker);
	CHECK_OK(tide_pool_destroy(pool));
	check_parcels(BACKLOG, 3);
	call_join(&canceller);
	for (size_t i = 0; i < BACKLOG; i++)
		tide_future_release(futures[i]);
}

static void sign_off_and_free(void *parcel, enum tide_outcome outcome)
{
	sign_off(parcel, outcome);
	free(parcel);
}

static int submit_and_forget(void *unused)
{
	(void)unused;
	for (int i = 0; i < 500; i++) {
		struct tide_task task = task_for(malloc(sizeof(int)));

		task.done = sign_off_and_free;
		task.queue_timeout = i % 4 ? 0 : 1;
		CHECK_OK(tide_submit_task(pool, &task, NULL));
	}
	return 0;
}

/* Memcheck objects if a check depends on a field that was never written. */
static void read_statistics(void)
{
	struct tide_timing timing = TIDE_TIMING_INIT;
	struct tide_stats stats = TIDE_STATS_INIT;

	CHECK_OK(tide_pool_stats(pool, &stats));
	CHECK_LE(stats.completed + stats.discarded + stats.expired, stats.accepted);
	CHECK_OK(tide_pool_timing(pool, &timing));
	CHECK_GE(timing.oldest_queued, 0);
}

TEST(any_thread_may_end_a_task_while_the_settings_change)
{
	static const enum tide_overflow policies[] = { TIDE_BLOCK, TIDE_CALLER_RUNS, TIDE_DISCARD,
						       TIDE_DISCARD_OLDEST };
	struct tide_config config = TIDE_CONFIG_INIT;
	struct call submitters[SUBMITTERS];

	config.keep_alive = 0;
	for (size_t i = 0; i < ARRAY_SIZE(policies); i++) {
		pool = pool_of(2, 4, policies[i]);
		calls_start(submitters, SUBMITTERS, submit_and_forget, NULL);
		for (unsigned int change = 0; change < 12; change++) {
			config.timing = change % 2;
			CHECK_OK(tide_pool_configure(pool, &config,
						     TIDE_SET_TIMING | TIDE_SET_KEEP_ALIVE));
			CHECK_OK(tide_pool_resize(pool, change % 3, 3, change));
			read_statistics();
		}
		calls_join(submitters, SUBMITTERS, 0);
		CHECK_OK(tide_pool_shutdown(pool, TIDE_ABANDON));
		CHECK_OK(tide_pool_destroy(pool));
	}
}

static atomic_uint arrivals;

/* The first two pieces of each call wait for each other, so that one of them is a helper's. */
static void meet(void)
{
	cue(&arrivals);
	await_cue(&arrivals, 2);
}

static void work_on_range(void *unused, size_t begin, size_t end)
{
	(void)unused;
	meet();
	while (begin < end)
		work(&parcels[begin++]);
}

struct span {
	size_t begin, end;
};

static void work_by_halves(void *arg)
{
	struct span *span = arg;
	size_t middle = span->begin + (span->end - span->begin) / 2;

	if (span->end - span->begin <= 16)
		CHECK_OK(tide_parallel_for(pool, span->begin, span->end, 4, work_on_range, NULL));
	else
		CHECK_OK(tide_parallel_invoke(pool, work_by_halves,
					      &(struct span){ span->begin, middle }, work_by_halves,
					      &(struct span){ middle, span->end }));
}

TEST(a_loop_or_a_fork_hands_over_and_back)
{
	const size_t count = 500;

	pool = pool_of(3, 0, TIDE_REJECT);
	for (size_t round = 0; round < 30; round++) {
		atomic_store_explicit(&arrivals, 0, memory_order_relaxed);
		for (size_t i = 0; i < count; i++)
			parcels[i] = 1;
		if (round % 2)
			work_by_halves(&(struct span){ 0, count });
		else
			CHECK_OK(tide_parallel_for(pool, 0, count, round % 3, work_on_range, NULL));
		check_parcels(count, 2);
	}
	CHECK_OK(tide_pool_destroy(pool));
}

static int take_all(void *unused)
{
	void *parcel;
	int err;

	(void)unused;
	while (!(err = tide_queue_take(queue, &parcel, TIDE_FOREVER)))
		work(parcel);
	return err;
}

TEST(a_queue_hands_over)
{
	struct call takers[2];

	CHECK_OK(tide_queue_create(&queue, TIDE_UNBOUNDED));
	calls_start(takers, ARRAY_SIZE(takers), take_all, NULL);
	for (size_t i = 0; i < BACKLOG; i++) {
		if (i == BACKLOG - 500)
			CHECK_OK(tide_queue_resize(queue, 2));
		parcels[i] = 1;
		CHECK_OK(tide_queue_put(queue, &parcels[i], TIDE_FOREVER));
	}
	tide_queue_close(queue);
	calls_join(takers, ARRAY_SIZE(takers), -ESHUTDOWN);
	tide_queue_destroy(queue);
	check_parcels(BACKLOG, 2);
}

/* A thread's creation orders memory too, so the cases below start their workers beforehand. */
static void open_warm(unsigned int threads)
{
	pool = pool_of(threads, 1000, TIDE_BLOCK);
	CHECK_OK(tide_pool_prestart(pool));
}

static void submit(struct tide_task task)
{
	CHECK_OK(tide_submit_task(pool, &task, NULL));
}

static void wait_idle(void)
{
	CHECK_OK(tide_pool_wait_idle(pool, TIDE_FOREVER));
}

#define FEW 24
#define TURNS 10

TEST(a_batch_a_priority_a_delay_or_timing_hands_over)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	struct tide_task batch[FEW];

	open_warm(3);
	for (int turn = 0; turn < 16; turn++) {
		config.timing = turn & 1;
		CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_TIMING));
		for (int i = 0; i < FEW; i++) {
			batch[i] = task_for(&parcels[i]);
			batch[i].done = turn & 2 ? sign_off : NULL;
			batch[i].priority = TIDE_PRIORITY_LOW + i % 3;
			batch[i].delay = turn & 4 ? i * 10000 : 0;
			if (!(turn & 8))
				submit(batch[i]);
		}
		if (turn & 8)
			CHECK_OK(tide_submit_all(pool, batch, FEW));
		wait_idle();
		check_parcels(FEW, turn & 2 ? 3 : 2);
	}
	CHECK_OK(tide_pool_destroy(pool));
}

static void add_one(void *sum)
{
	++*(int *)sum;
}

static void add_one_and_cue(void *sum)
{
	add_one(sum);
	cue(&arrivals);
}

static struct tide_task task_of(tide_fn *fn, void *arg)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = fn;
	task.arg = arg;
	return task;
}

static void stay_and_add_one(void *blocker)
{
	stay(blocker);
	add_one(parcels);
}

static void add_one_as_done(void *unused, enum tide_outcome outcome)
{
	(void)unused;
	CHECK_EQ(outcome, TIDE_COMPLETED);
	add_one(parcels);
}

/* An urgent task takes the worker that ran the first, so that the other one gets the second. */
TEST(a_key_hands_on_along_its_line)
{
	static atomic_uint first, other, urgent;
	struct tide_task task = task_of(stay_and_add_one, &first);

	open_warm(2);
	occupy(&other);
	task.key = 1;
	task.done = add_one_as_done;
	submit(task);
	await_cue(&first, 1);
	task.fn = add_one_and_cue;
	task.arg = parcels;
	submit(task);
	task = task_of(stay, &urgent);
	task.priority = TIDE_PRIORITY_HIGH;
	submit(task);

	cue(&first);
	await_cue(&urgent, 1);
	cue(&other);
	await_cue(&arrivals, 1);
	cue(&urgent);
	CHECK_OK(tide_pool_destroy(pool));
	check_parcels(1, 4);
}

/* The worker that ran the first is then held, so that the other one gets the second. */
TEST(a_key_hands_on_though_it_was_unused_in_between)
{
	struct tide_task task = task_of(add_one_and_cue, parcels);
	static atomic_uint first, second;

	open_warm(2);
	task.key = 1;
	occupy(&first);
	submit(task);
	await_cue(&arrivals, 1);
	occupy(&second);
	cue(&first);
	submit(task);
	await_cue(&arrivals, 2);
	cue(&second);
	CHECK_OK(tide_pool_destroy(pool));
	check_parcels(1, 2);
}

static void check_few(void *unused)
{
	(void)unused;
	check_parcels(FEW, 3);
	CHECK_EQ(parcels[FEW]++, 1);
}

static int write_and_leave(void *group)
{
	parcels[FEW] = 1;
	CHECK_OK(tide_group_leave(group));
	cue(&arrivals);
	return 0;
}

TEST(a_group_hands_on_to_what_comes_after_it_even_in_another_pool)
{
	struct tide_pool *other = pool_of(1, 1, TIDE_REJECT);
	struct tide_task last = task_of(check_few, NULL);
	struct call leaver;

	open_warm(3);
	CHECK_OK(tide_pool_prestart(other));
	CHECK_OK(tide_group_create(&last.after));
	for (int turn = 0; turn < TURNS; turn++) {
		struct tide_future *future;

		CHECK_OK(tide_group_enter(last.after));
		for (int i = 0; i < FEW; i++) {
			struct tide_task task = task_for(&parcels[i]);

			task.group = last.after;
			submit(task);
		}
		if (turn % 2)
			CHECK_OK(tide_submit_task(turn % 4 == 1 ? pool : other, &last, &future));
		call_start(&leaver, write_and_leave, last.after);
		/* In these turns the group is empty by the submit, which nothing else orders. */
		if (turn % 2 == 0) {
			await_cue(&arrivals, turn + 1);
			CHECK_OK(tide_submit_task(other, &last, &future));
		}
		CHECK_OK(tide_future_wait(future, TIDE_FOREVER, NULL));
		tide_future_release(future);
		CHECK_EQ(parcels[FEW], 2);
		CHECK_OK(call_join(&leaver));
	}
	tide_group_release(last.after);
	CHECK_OK(tide_pool_destroy(other));
	CHECK_OK(tide_pool_destroy(pool));
}

TEST(a_wait_that_finds_it_over_hands_back_too)
{
	struct tide_group *group;

	open_warm(2);
	CHECK_OK(tide_group_create(&group));
	for (int turn = 0; turn < 3 * TURNS; turn++) {
		struct tide_task task = task_for(parcels);
		struct tide_future *future;

		task.group = group;
		CHECK_OK(tide_submit_task(pool, &task, &future));
		if (turn % 3 == 0)
			AWAIT(tide_future_wait(future, TIDE_NOWAIT, NULL) == 0);
		else if (turn % 3 == 1)
			AWAIT(tide_group_wait(group, TIDE_NOWAIT) == 0);
		else
			AWAIT(tide_pool_wait_idle(pool, TIDE_NOWAIT) == 0);
		check_parcels(1, 3);
		tide_future_release(future);
	}
	tide_group_release(group);
	CHECK_OK(tide_pool_destroy(pool));
}

static void work_in_subtasks(void *arg)
{
	struct span *span = arg;
	size_t middle = span->begin + (span->end - span->begin) / 2;
	struct span halves[] = { { span->begin, middle }, { middle, span->end } };
	struct tide_task left = task_of(work_in_subtasks, &halves[0]);
	struct tide_task right = task_of(work_in_subtasks, &halves[1]);
	struct tide_future *future;

	if (middle == span->begin) {
		work(&parcels[middle]);
		return;
	}
	CHECK_OK(tide_group_create(&left.group));
	submit(left);
	CHECK_OK(tide_submit_task(pool, &right, &future));
	CHECK_OK(tide_future_wait(future, TIDE_FOREVER, NULL));
	CHECK_OK(tide_group_wait(left.group, TIDE_FOREVER));
	for (size_t i = span->begin; i < span->end; i++)
		CHECK_EQ(parcels[i], 2);
	tide_future_release(future);
	tide_group_release(left.group);
}

TEST(a_subtask_hands_back_whoever_runs_it)
{
	open_warm(3);
	for (size_t i = 0; i < 200; i++)
		parcels[i] = 1;
	work_in_subtasks(&(struct span){ 0, 200 });
	CHECK_OK(tide_pool_destroy(pool));
}

/* It does not poll the descriptor, which the sanitizer would take for an order. */
static int dispatch_few(void *inbox)
{
	int called = 0;

	AWAIT((called += tide_inbox_dispatch(inbox, FEW)) == FEW);
	return 0;
}

TEST(an_inbox_hands_on_to_the_thread_that_dispatches)
{
	struct tide_inbox *inbox;
	struct call dispatcher;

	open_warm(3);
	CHECK_OK(tide_inbox_create(&inbox));
	for (int turn = 0; turn < TURNS; turn++) {
		call_start(&dispatcher, dispatch_few, inbox);
		for (int i = 0; i < FEW; i++) {
			struct tide_task task = task_for(&parcels[i]);

			task.inbox = inbox;
			task.queue_timeout = i % 4 ? 0 : 1;
			submit(task);
		}
		call_join(&dispatcher);
		check_parcels(FEW, 3);
	}
	CHECK_OK(tide_inbox_destroy(inbox));
	CHECK_OK(tide_pool_destroy(pool));
}

static struct tide_work *item;

static void create_item(tide_fn *fn, void *arg)
{
	struct tide_task task = task_of(fn, arg);

	CHECK_OK(tide_work_create(&item, pool, &task));
}

static void work_and_cue(void *parcel)
{
	work(parcel);
	cue(&arrivals);
}

TEST(a_work_item_hands_over_and_a_flush_or_a_cancel_hands_back)
{
	open_warm(3);
	create_item(work_and_cue, parcels);
	for (unsigned int turn = 0; turn < 6 * TURNS; turn++) {
		parcels[0] = 1;
		CHECK_OK(turn % 2 ? tide_work_queue(item) : tide_work_schedule(item, 1000, 0));
		if (turn % 3)
			await_cue(&arrivals, turn + 1);
		CHECK_OK((turn % 3 == 2 ? tide_work_cancel : tide_work_flush)(item, TIDE_FOREVER));
		check_parcels(1, 2);
	}
	tide_work_release(item);
	CHECK_OK(tide_pool_destroy(pool));
}

static int write_and_queue_again(void *parcel)
{
	*(int *)parcel = 1;
	CHECK_EQ(tide_work_queue(item), -EALREADY);
	cue(&arrivals);
	return 0;
}

TEST(a_queue_that_finds_it_pending_hands_over_too)
{
	static atomic_uint blocker;
	struct call second;

	open_warm(1);
	create_item(work, parcels);
	occupy(&blocker);
	CHECK_OK(tide_work_queue(item));
	call_start(&second, write_and_queue_again, parcels);
	await_cue(&arrivals, 1);
	cue(&blocker);
	CHECK_OK(tide_work_flush(item, TIDE_FOREVER));
	check_parcels(1, 2);
	call_join(&second);
	tide_work_release(item);
	CHECK_OK(tide_pool_destroy(pool));
}

/* Each run is on the worker that did not have the last. */
TEST(one_run_of_an_item_hands_on_to_the_next)
{
	static atomic_uint blockers[TURNS + 1];

	open_warm(2);
	create_item(add_one_and_cue, parcels);
	occupy(&blockers[0]);
	for (unsigned int turn = 1; turn <= TURNS; turn++) {
		CHECK_OK(tide_work_queue(item));
		await_cue(&arrivals, turn);
		occupy(&blockers[turn]);
		cue(&blockers[turn - 1]);
	}
	cue(&blockers[TURNS]);
	CHECK_OK(tide_pool_destroy(pool));
	check_parcels(1, TURNS);
	tide_work_release(item);
}

static void sign_off_dropped(void *context, tide_fn *fn, void *parcel, enum tide_outcome why)
{
	(void)context;
	(void)fn;
	sign_off(parcel, why);
}

static struct tide_group *doomed;

static int drop_few(void *outcome)
{
	await_cue(&arrivals, 1);
	if (*(enum tide_outcome *)outcome == TIDE_CANCELLED)
		return tide_group_cancel(doomed);
	if (*(enum tide_outcome *)outcome == TIDE_ABANDONED)
		return tide_pool_shutdown(pool, TIDE_ABANDON);
	for (int i = 0; *(enum tide_outcome *)outcome == TIDE_DISCARDED && i < FEW; i++)
		submit(task_for(&parcels[FEW + i]));
	return 0;
}

TEST(a_drop_hands_over_to_the_thread_that_drops_and_back)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	config.core_threads = config.max_threads = 1;
	config.queue_capacity = FEW;
	config.overflow = TIDE_DISCARD_OLDEST;
	config.expire_on_time = true;
	config.on_drop = sign_off_dropped;
	CHECK_OK(tide_group_create(&doomed));
	for (enum tide_outcome why = TIDE_DISCARDED; why <= TIDE_ABANDONED; why++) {
		atomic_uint blocker = 0;
		struct call dropper;

		atomic_store_explicit(&arrivals, 0, memory_order_relaxed);
		CHECK_OK(tide_pool_create(&pool, &config));
		occupy(&blocker);
		call_start(&dropper, drop_few, &why);
		for (int i = 0; i < FEW; i++) {
			struct tide_task task = task_for(&parcels[i]);

			task.done = i % 2 ? sign_off : NULL;
			task.group = doomed;
			task.queue_timeout = why == TIDE_EXPIRED;
			submit(task);
			/* So that the library's own threads are older than the later parcels. */
			if (why == TIDE_EXPIRED && i == 0)
				CHECK_OK(tide_group_wait(doomed, TIDE_FOREVER));
		}
		cue(&arrivals);
		CHECK_OK(tide_group_wait(doomed, TIDE_FOREVER));
		check_parcels(FEW, 3);
		CHECK_OK(call_join(&dropper));
		cue(&blocker);
		CHECK_OK(tide_pool_destroy(pool));
	}
	tide_group_release(doomed);
}

/* The stop hook gets the parcel from the task, and the task has it back once it has cleared that. */
static void await_stop(void *parcel)
{
	*(int *)parcel = 1;
	CHECK_OK(tide_on_stop(work_and_cue, parcel));
	cue(&arrivals);
	await_cue(&arrivals, 2);
	CHECK_OK(tide_on_stop(NULL, NULL));
	CHECK_EQ((*(int *)parcel)++, 2);
}

TEST(a_stop_hook_is_handed_over_and_back)
{
	struct tide_task task = task_of(await_stop, parcels);
	struct tide_future *future;

	open_warm(2);
	create_item(await_stop, parcels);
	CHECK_OK(tide_group_create(&task.group));
	for (int how = 0; how < 4; how++) {
		atomic_store_explicit(&arrivals, 0, memory_order_relaxed);
		CHECK_OK(how ? tide_submit_task(pool, &task, &future) : tide_work_queue(item));
		await_cue(&arrivals, 1);
		if (how == 0)
			CHECK_OK(tide_work_cancel(item, TIDE_FOREVER));
		else if (how == 1)
			CHECK_EQ(tide_future_cancel(future), -EBUSY);
		else if (how == 2)
			CHECK_OK(tide_group_cancel(task.group));
		else
			CHECK_OK(tide_pool_shutdown(pool, TIDE_ABANDON));
		wait_idle();
		check_parcels(1, 3);
		if (how)
			tide_future_release(future);
	}
	tide_group_release(task.group);
	tide_work_release(item);
	CHECK_OK(tide_pool_destroy(pool));
}

static void set_paused(bool paused)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	config.paused = paused;
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_PAUSED));
}

/* The tasks are submitted before the write, so that only the resumption orders them after it. */
TEST(a_pause_hands_back_and_its_end_hands_over)
{
	open_warm(3);
	create_item(work_and_cue, &parcels[FEW]);
	set_paused(true);
	for (unsigned int turn = 1; turn <= TURNS; turn++) {
		for (int i = 0; i < FEW; i++)
			CHECK_OK(tide_submit(pool, work_and_cue, &parcels[i]));
		CHECK_OK(tide_work_queue(item));
		for (int i = 0; i <= FEW; i++)
			parcels[i] = 1;
		set_paused(false);
		await_cue(&arrivals, turn * (FEW + 1));
		set_paused(true);
		CHECK_OK(tide_pool_wait_paused(pool, TIDE_FOREVER));
		check_parcels(FEW + 1, 2);
	}
	tide_work_release(item);
	CHECK_OK(tide_pool_destroy(pool));
}

static struct tide_stats stats(void)
{
	struct tide_stats stats = TIDE_STATS_INIT;

	CHECK_OK(tide_pool_stats(pool, &stats));
	return stats;
}

/* With max_threads 1, one worker at a time is between its hooks, and has the connection. */
static int connection;

static int connect_worker(void *context, void **worker_data)
{
	CHECK_EQ((*(int *)context)++ % 2, 0);
	*worker_data = context;
	return 0;
}

static void disconnect_worker(void *context, void *worker_data)
{
	CHECK(worker_data == context);
	CHECK_EQ((*(int *)context)++ % 2, 1);
	cue(&arrivals);
}

static void use_connection(void *context, tide_fn *fn, void *parcel)
{
	(void)fn;
	CHECK_EQ(*(int *)context % 2, 1);
	add_one(parcel);
}

TEST(hooks_hand_on_from_worker_to_worker_and_back)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	config.core_threads = 0;
	config.max_threads = 1;
	config.keep_alive = 0;
	config.context = &connection;
	config.on_thread_start = connect_worker;
	config.on_thread_stop = disconnect_worker;
	config.before_task = config.after_task = use_connection;
	CHECK_OK(tide_pool_create(&pool, &config));
	for (unsigned int turn = 1; turn <= TURNS; turn++) {
		parcels[0] = 0;
		CHECK_OK(tide_submit(pool, add_one, parcels));
		wait_idle();
		check_parcels(1, 3);
		await_cue(&arrivals, turn);
	}
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	CHECK_OK(tide_pool_wait_terminated(pool, TIDE_FOREVER));
	CHECK_EQ(connection, 2 * stats().threads_started);
	CHECK_OK(tide_pool_destroy(pool));
}

static int work_on_start(void *context, void **worker_data)
{
	*worker_data = context;
	add_one(&parcels[atomic_fetch_add_explicit(&arrivals, 1, memory_order_relaxed)]);
	return 0;
}

TEST(a_prestart_hands_back_what_the_start_hooks_did)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	config.core_threads = 3;
	config.on_thread_start = work_on_start;
	CHECK_OK(tide_pool_create(&pool, &config));
	CHECK_OK(tide_pool_prestart(pool));
	check_parcels(3, 1);
	CHECK_OK(tide_pool_destroy(pool));
}

/* The copy holds the parcel's address, and takes the result back. */
struct errand {
	int *parcel;
	int result;
};

static void run_errand(void *arg)
{
	struct errand *errand = arg;

	work(errand->parcel);
	errand->result = 7;
	cue(&arrivals);
}

/* Whoever calls this runs none of them, since it stays until they have all run. */
static void spawn_errands(void *unused)
{
	unsigned int before = atomic_load_explicit(&arrivals, memory_order_relaxed);
	struct tide_task task = TIDE_TASK_INIT;

	(void)unused;
	task.fn = run_errand;
	task.arg_size = sizeof(struct errand);
	for (int i = 0; i < FEW; i++) {
		struct errand errand = { &parcels[i], 0 };

		parcels[i] = 1;
		task.arg = &errand;
		CHECK_OK(tide_spawn(pool, &task, &futures[i]));
	}
	await_cue(&arrivals, before + FEW);
	for (int i = 0; i < FEW; i++) {
		CHECK_OK(tide_future_wait(futures[i], TIDE_FOREVER, NULL));
		CHECK_EQ(((struct errand *)tide_future_arg(futures[i]))->result, 7);
		CHECK_EQ(parcels[i], 2);
		tide_future_release(futures[i]);
	}
}

TEST(a_spawn_hands_its_copy_to_a_thief_and_back)
{
	pool = pool_of(3, 1, TIDE_REJECT);
	for (int turn = 0; turn < TURNS; turn++) {
		spawn_errands(NULL);
		CHECK_OK(tide_submit(pool, spawn_errands, NULL));
		wait_idle();
	}
	CHECK_OK(tide_pool_destroy(pool));
}

/* A node of a binary tree that is laid out in the parcels. */
static void spawn_children(void *parcel)
{
	size_t first = 2 * ((int *)parcel - parcels) + 1;
	struct tide_group *group;

	work(parcel);
	if (first >= 255)
		return;
	CHECK_OK(tide_group_create(&group));
	for (size_t i = first; i < first + 2; i++) {
		struct tide_task task = task_for(&parcels[i]);

		task.fn = spawn_children;
		task.group = group;
		CHECK_OK(tide_spawn(pool, &task, NULL));
	}
	CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
	tide_group_release(group);
	CHECK_EQ(parcels[first] + parcels[first + 1], 6);
}

TEST(a_tree_of_spawns_hands_back_while_the_pool_shrinks)
{
	pool = pool_of(3, 0, TIDE_REJECT);
	for (int turn = 0; turn < TURNS; turn++) {
		struct tide_task task = task_for(parcels);
		unsigned int threads = turn % 2 ? 3 : 1;

		task.fn = spawn_children;
		CHECK_OK(tide_spawn(pool, &task, NULL));
		CHECK_OK(tide_pool_resize(pool, threads, threads, 0));
		wait_idle();
		check_parcels(255, 3);
	}
	CHECK_OK(tide_pool_destroy(pool));
}
