/* SPDX-License-Identifier: MIT */
/* An argument that the pool copies. */
#include <stdalign.h>
#include <stdlib.h>

#include "spawner.h"

typedef int verb_fn(struct tide_pool *pool, const struct tide_task *task,
		    struct tide_future **future);

static verb_fn *const verbs[] = { tide_submit_task, tide_spawn };

static size_t size;

static void fill(unsigned char *bytes, unsigned char first)
{
	for (size_t i = 0; i < size; i++)
		bytes[i] = (unsigned char)(first + i % 251);
}

static void check_filled(const unsigned char *bytes, unsigned char first)
{
	CHECK_EQ((uintptr_t)bytes % alignof(max_align_t), 0);
	for (size_t i = 0; i < size; i++)
		CHECK_EQ(bytes[i], (unsigned char)(first + i % 251));
}

static void refill(void *bytes)
{
	check_filled(bytes, 1);
	fill(bytes, 2);
}

static void check_size(verb_fn *verb)
{
	unsigned char *block = malloc(size + 1), *own = block + 1; /* not aligned */
	struct tide_task task = BARE(.fn = refill, .arg = own, .arg_size = size);
	struct tide_future *future;

	CHECK(block);
	fill(own, 1);
	occupy(1);
	CHECK_OK(verb(pool, &task, &future));
	CHECK_OK(verb(pool, &task, NULL));
	fill(own, 9);
	free(block);
	release(&held, 1);
	pool_wait_idle();
	check_filled(tide_future_arg(future), 2);
	tide_future_release(future);
}

TEST(any_size_is_copied_at_once_and_aligned)
{
	struct holdings before = holdings();

	pool_open(1, 1, 2);
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		for (size = 1; size < 2 * MIB; size += size < 160 ? 1 : 3 * size)
			check_size(verbs[i]);
	pool_close();
	check_nothing_leaked(before);
}

/* Each that gets it adds a digit. */
struct trail {
	unsigned int digits;
	void *copy;
};

static void mark(void *arg, unsigned int digit)
{
	struct trail *trail = arg;

	CHECK(!trail->copy || trail->copy == trail);
	trail->copy = trail;
	trail->digits = 10 * trail->digits + digit;
}

static void mark_hook(void *context, tide_fn *fn, void *arg)
{
	(void)context;
	(void)fn;
	mark(arg, 1);
}

static void mark_run(void *arg)
{
	mark(arg, 2);
}

static void mark_done(void *arg, enum tide_outcome outcome)
{
	mark(arg, outcome == TIDE_COMPLETED ? 3 : 4);
}

static void mark_drop(void *context, tide_fn *fn, void *arg, enum tide_outcome why)
{
	(void)context;
	(void)fn;
	(void)why;
	mark(arg, 5);
}

/* Never written. */
static struct trail blank;

#define MARKED(...) BARE(.fn = mark_run, .arg = &blank, .arg_size = sizeof(blank), __VA_ARGS__)

static unsigned int take_digits(struct tide_future *future)
{
	struct trail *trail = tide_future_arg(future);
	unsigned int digits;

	CHECK_OK(tide_future_wait(future, TIDE_FOREVER, NULL));
	CHECK(trail->copy == trail && !blank.copy);
	digits = trail->digits;
	tide_future_release(future);
	return digits;
}

TEST(the_hooks_the_task_and_done_get_one_copy)
{
	config.before_task = config.after_task = mark_hook;
	pool_open(1, 1, 1);
	CHECK_EQ(take_digits(future_of(MARKED(.done = mark_done))), 1213);
	CHECK_EQ(take_digits(spawned(MARKED(.done = mark_done))), 1213);
	CHECK_EQ(take_digits(spawned(MARKED(.key = 1, .delay = 1000))), 121);
}

TEST(the_callbacks_of_a_drop_get_it)
{
	struct tide_future *futures[2];

	config.on_drop = mark_drop;
	pool_open(1, 1, 1);
	futures[0] = future_of(MARKED(.delay = AGES));
	futures[1] = spawned(MARKED(.delay = AGES, .done = mark_done));
	pool_close();
	CHECK_EQ(take_digits(futures[0]), 5);
	CHECK_EQ(take_digits(futures[1]), 4);
}

static int check_own_task(void *context, const struct tide_task *task)
{
	(void)context;
	CHECK(task->arg == &blank);
	CHECK_EQ(task->arg_size, sizeof(blank));
	return -EXDEV;
}

TEST(an_overflow_gets_the_copy_but_its_hook_the_callers_own)
{
	config.on_overflow = check_own_task;
	pool_open_full(1, 0);
	SET(OVERFLOW, overflow, TIDE_CALLER_RUNS);
	CHECK_EQ(take_digits(future_of(MARKED(.done = mark_done))), 23);
	SUBMIT(MARKED(.done = NULL));
	SET(OVERFLOW, overflow, TIDE_DISCARD);
	CHECK_EQ(take_digits(future_of(MARKED(.done = mark_done))), 4);
	SUBMIT(MARKED(.done = mark_done));
	SET(OVERFLOW, overflow, TIDE_CUSTOM);
	CHECK_EQ(try_submit(MARKED(.done = NULL)), -EXDEV);
	CHECK(!blank.copy);
}

static _Atomic uint64_t sum;

static void add_up(void *number)
{
	tally(&sum, *(int *)number);
}

static void add_up_as_done(void *number, enum tide_outcome outcome)
{
	CHECK_EQ(outcome, TIDE_COMPLETED);
	add_up(number);
}

TEST(a_batch_copies_each)
{
	int numbers[] = { 1, 20, 300 };
	struct tide_task tasks[3];

	open_with_busy_worker(3);
	for (int i = 0; i < 3; i++)
		tasks[i] = BARE(.fn = add_up, .arg = &numbers[i], .arg_size = sizeof(int));
	CHECK_OK(tide_submit_all(pool, tasks, 3));
	memset(numbers, 0, sizeof(numbers));
	finish_all();
	CHECK_EQ(sum, 321);
}

TEST(it_lasts_until_an_inbox_has_called_done)
{
	int number = 7;
	struct tide_task task = BARE(.fn = nothing, .arg = &number, .arg_size = sizeof(number),
				     .done = add_up_as_done, .inbox = new_inbox());

	pool_open(1, 1, 1);
	SUBMIT(task);
	number = 50;
	SPAWN(task);
	number = 0;
	pool_close();
	CHECK_EQ(tide_inbox_dispatch(task.inbox, SIZE_MAX), 2);
	CHECK_EQ(sum + number, 57);
	CHECK_OK(tide_inbox_destroy(task.inbox));
}

TEST(with_no_copy_a_future_gives_the_tasks_own)
{
	struct tide_future *futures[2];

	pool_open(1, 1, 1);
	futures[0] = future_of(task_for(&quick));
	futures[1] = spawned(task_for(&quick));
	pool_close();
	for (int i = 0; i < 2; i++) {
		CHECK(tide_future_arg(futures[i]) == &quick);
		tide_future_release(futures[i]);
	}
	CHECK(!tide_future_arg(NULL));
}

TEST(what_cannot_be_copied_is_refused)
{
	struct tide_task task = BARE(.fn = nothing, .arg_size = 1);
	struct tide_work *work;

	pool_open(1, 1, 1);
	CHECK_INVALID(try_submit(task), "arg");
	CHECK_INVALID(try_spawn(task), "arg");
	CHECK_INVALID(tide_submit_all(pool, &task, 1), "arg");
	task.arg = &quick;
	CHECK_EQ(tide_work_create(&work, pool, &task), -EINVAL);

	/* Its sum with any header wraps. */
	task.arg_size = SIZE_MAX;
	CHECK_INVALID(try_submit(task), "arg_size");
	CHECK_INVALID(try_spawn(task), "arg_size");
	CHECK_EQ(stats().accepted, 0);
}

static void move_number(void *to, void *from)
{
	CHECK(to);
	*(int *)to = *(int *)from;
	*(int *)from = 0;
}

TEST(arg_move_makes_the_copy_once_there_is_room)
{
	int number = 7;
	struct tide_task task = BARE(.fn = add_up, .arg = &number, .arg_move = move_number);

	pool_open_full(1, 0);
	CHECK_INVALID(try_spawn(task), "arg_move");
	task.arg_size = sizeof(number);
	CHECK_EQ(try_submit(task), -EAGAIN);
	CHECK_EQ(number, 7);
	SPAWN(task);
	CHECK_EQ(number, 0);
	finish_all();
	CHECK_EQ(sum, 7);
}

TEST(small_ones_allocate_nothing)
{
	static char bytes[96];
	uint64_t allocations = 0;

	pool_open(1, 1, 50);
	for (int round = 0; round < 300; round++) {
		if (round == 200)
			allocations = memory_fault.calls;
		occupy(1);
		for (int i = 0; i < 50; i++)
			SUBMIT(BARE(.fn = nothing, .arg = bytes, .arg_size = sizeof(bytes)));
		release(&held, 1);
		pool_wait_idle();
	}
	CHECK_EQ(memory_fault.calls - allocations, 0);
}
