/* SPDX-License-Identifier: MIT */
#include "parallel.h"

enum way way;
_Atomic uint64_t subtasks_made_up_for;

void nothing(void *unused)
{
	(void)unused;
}

struct pair {
	tide_fn *fn;
	void *args[2];
};

static void call_range(void *arg, size_t begin, size_t end)
{
	struct pair *pair = arg;

	while (begin < end)
		pair->fn(pair->args[begin++]);
}

static void call_pair(enum way how, struct pair pair)
{
	if (how == BY_LOOPS)
		CHECK_OK(tide_parallel_for(pool, 0, 2, 1, call_range, &pair));
	else
		CHECK_OK(tide_parallel_invoke(pool, pair.fn, pair.args[0], pair.fn, pair.args[1]));
}

void twice(tide_fn *fn, void *arg)
{
	call_pair(way, (struct pair){ fn, { arg, arg } });
}

int hold_twice(void *job)
{
	twice(hold, job);
	return 0;
}

struct meeting {
	const struct halves *halves;
	pthread_t caller;
	struct latch arrived;
	bool has_caller;
};

static void meet(void *arg)
{
	struct meeting *meeting = arg;
	const struct halves *halves = meeting->halves;
	bool is_caller = pthread_equal(pthread_self(), meeting->caller);

	if (is_caller)
		meeting->has_caller = true;
	latch_add(&meeting->arrived, 1);
	latch_wait(&meeting->arrived, 2);
	if (is_caller)
		halves->on_caller(halves->caller_arg);
	else if (meeting->has_caller)
		halves->on_helper(halves->helper_arg);
}

/* Two helpers may take both pieces of a loop before its caller takes one. Those then do nothing. */
void split(void *halves)
{
	struct meeting meeting;

	do {
		meeting = (struct meeting){ .halves = halves, .caller = pthread_self() };
		twice(meet, &meeting);
	} while (!meeting.has_caller);
}

int call_split(void *halves)
{
	split(halves);
	return 0;
}

void run_piece(void *job, size_t begin, size_t end)
{
	CHECK(begin < end);
	run(job);
}

void hold_piece(void *job, size_t begin, size_t end)
{
	CHECK(begin < end);
	hold(job);
}

static struct subtask queued_item_of(struct tide_task task)
{
	struct tide_work *work;

	task.done = NULL;
	CHECK_OK(tide_work_create(&work, pool, &task));
	CHECK_OK(tide_work_queue(work));
	return (struct subtask){ .work = work };
}

struct subtask subtask_of(struct tide_task task)
{
	if (way == BY_FLUSH)
		return queued_item_of(task);
	if (way != BY_GROUPS)
		return (struct subtask){ .future = future_of(task) };
	CHECK_OK(tide_group_create(&task.group));
	CHECK_OK(tide_submit_task(pool, &task, NULL));
	return (struct subtask){ .group = task.group };
}

int subtask_wait(struct subtask *subtask, int64_t timeout)
{
	if (subtask->work)
		return tide_work_flush(subtask->work, timeout);
	if (subtask->group)
		return tide_group_wait(subtask->group, timeout);
	return tide_future_wait(subtask->future, timeout, NULL);
}

void join(void *subtask)
{
	struct subtask *own = subtask;

	CHECK_OK(subtask_wait(own, TIDE_FOREVER));
	tide_future_release(own->future);
	tide_group_release(own->group);
	tide_work_release(own->work);
}

void submit_and_join(void *task)
{
	struct subtask subtask = subtask_of(*(struct tide_task *)task);

	join(&subtask);
}

/* In plain memory, which only the library orders. */
struct term {
	unsigned int n, runs;
	uint64_t value;
};

static void compute(void *arg);

void ignore_outcome(void *unused, enum tide_outcome outcome)
{
	(void)unused;
	(void)outcome;
}

static void compute_in_subtasks(enum way how, struct term parts[2])
{
	struct tide_future *futures[2] = { NULL, NULL };
	struct tide_group *group = NULL;

	if ((how == BY_GROUPS || how == BY_STAGES) && tide_group_create(&group))
		return;
	for (int i = 0; i < 2; i++) {
		struct tide_task task = TIDE_TASK_INIT;
		int error;

		task.fn = compute;
		task.arg = &parts[i];
		task.done = ignore_outcome;
		task.key = how == BY_KEYS ? (uintptr_t)parts : 0;
		*(how == BY_STAGES && i ? &task.after : &task.group) = group;
		error = tide_submit_task(pool, &task, how == BY_GROUPS ? NULL : &futures[i]);
		CHECK(!error || error == -EAGAIN || error == -ESHUTDOWN || error == -ENOMEM);
	}
	if (how == BY_GROUPS)
		CHECK_OK(tide_group_wait(group, TIDE_FOREVER));
	for (int i = 1; i >= 0; i--)
		if (futures[i])
			take_outcome(futures[i]);
	tide_group_release(group);
}

static void compute_parts(enum way how, struct term parts[2])
{
	if (how == BY_FORKS || how == BY_LOOPS) {
		call_pair(how, (struct pair){ compute, { &parts[0], &parts[1] } });
		return;
	}
	compute_in_subtasks(how, parts);
	for (int i = 0; i < 2; i++) {
		if (parts[i].runs)
			continue;
		tally(&subtasks_made_up_for, 1);
		compute(&parts[i]);
	}
}

static void compute(void *arg)
{
	struct term *term = arg, parts[2] = { { .n = term->n - 1 }, { .n = term->n - 2 } };

	term->runs++;
	term->value = term->n;
	if (term->n < 2)
		return;
	compute_parts(way == BY_TURNS ? (enum way)(term->n % BY_TURNS) : way, parts);
	CHECK(parts[0].runs == 1 && parts[1].runs == 1);
	term->value = parts[0].value + parts[1].value;
}

void check_fibonacci(void *n)
{
	struct term term = { .n = *(unsigned int *)n };
	uint64_t expected = 0, next = 1;

	for (unsigned int i = 0; i < term.n; i++) {
		next += expected;
		expected = next - expected;
	}
	compute(&term);
	CHECK_EQ(term.value, expected);
}

void await_blocked(unsigned int workers)
{
	AWAIT(stats().blocked_workers == workers);
	await_quiet();
	CHECK_EQ(stats().blocked_workers, workers);
}

unsigned int usable_cpus(void)
{
	unsigned int cpus;

	pool_open(TIDE_AUTO, TIDE_AUTO, 0);
	cpus = stats().core_threads;
	pool_destroy();
	return cpus;
}
