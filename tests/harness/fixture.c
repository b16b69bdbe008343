/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <unistd.h>

#include "fixture.h"

struct tide_config config = TIDE_CONFIG_INIT;
struct tide_pool *pool;
struct job held, quick;

static atomic_uint turns;

static void job_start(struct job *job, bool wait_for_permit)
{
	unsigned int ticket;

	job->turn = ++turns;
	job->ran_on = gettid();
	ticket = latch_add(&job->started, 1);
	if (wait_for_permit)
		latch_wait(&job->permits, ticket);
	job->told_to_stop = tide_should_stop();
	latch_add(&job->finished, 1);
}

void run(void *job)
{
	job_start(job, false);
}

void hold(void *job)
{
	job_start(job, true);
}

void report(void *arg, enum tide_outcome outcome)
{
	struct job *job = arg;

	CHECK_LE(outcome, OUTCOMES - 1);
	job->reported_on = gettid();
	job->reported[outcome]++;
}

static void report_drop(void *context, tide_fn *fn, void *arg, enum tide_outcome why)
{
	(void)context;
	CHECK(fn == run || fn == hold);
	CHECK(why != TIDE_COMPLETED);
	report(arg, why);
}

void release(struct job *job, unsigned int tasks)
{
	latch_add(&job->permits, tasks);
}

void release_all(struct job *job)
{
	release(job, 1u << 24);
}

unsigned int runs(struct job *job)
{
	return job->started.count;
}

unsigned int reports(struct job *job)
{
	unsigned int sum = 0;

	for (int outcome = 0; outcome < OUTCOMES; outcome++)
		sum += job->reported[outcome];
	return sum;
}

struct tide_task task_for(struct job *job)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = run;
	task.arg = job;
	task.done = report;
	return task;
}

struct tide_stats stats(void)
{
	struct tide_stats stats = TIDE_STATS_INIT;

	CHECK_OK(tide_pool_stats(pool, &stats));
	return stats;
}

static void pool_dump(void)
{
	struct tide_stats s;

	if (!pool)
		return;
	s = stats();
	test_note("%s pool: state %u, core %u, max %u, capacity %zu", tide_backend(), s.state,
		  s.core_threads, s.max_threads, s.queue_capacity);
	test_note("threads %u, active %u, queued %zu, blocked %u, failed starts %" PRIu64,
		  s.threads, s.active, s.queued, s.blocked_submitters, s.thread_failures);
	test_note("accepted %" PRIu64 ", completed %" PRIu64 ", discarded %" PRIu64
		  ", cancelled %" PRIu64 ", expired %" PRIu64 ", abandoned %" PRIu64,
		  s.accepted, s.completed, s.discarded, s.cancelled, s.expired, s.abandoned);
}

void pool_open(unsigned int core_threads, unsigned int max_threads, size_t queue_capacity)
{
	config.core_threads = core_threads;
	config.max_threads = max_threads;
	config.queue_capacity = queue_capacity;
	if (!config.on_drop)
		config.on_drop = report_drop;
	CHECK_OK(tide_pool_create(&pool, &config));
	test_set_fixture(pool_close, pool_dump);
}

void pool_open_full(unsigned int threads, size_t queue_capacity)
{
	pool_open(threads, threads, queue_capacity);
	occupy(threads);
	submit_many(hold, &held, queue_capacity);
}

void pool_destroy(void)
{
	test_set_fixture(NULL, NULL);
	CHECK_OK(tide_pool_destroy(pool));
}

void pool_close(void)
{
	struct tide_stats s;

	release_all(&held);
	CHECK_OK(tide_pool_shutdown(pool, TIDE_DRAIN));
	CHECK_OK(wait_terminated(NULL));
	s = stats();
	CHECK_EQ(s.state, TIDE_TERMINATED);
	CHECK_EQ(s.completed + s.discarded + s.cancelled + s.expired + s.abandoned, s.accepted);
	CHECK_EQ(s.threads, 0);
	CHECK_EQ(s.active + s.queued, 0);
	CHECK_EQ(s.threads_retired, s.threads_started);
	pool_destroy();
}

void pool_wait_idle(void)
{
	CHECK_OK(wait_idle(NULL));
}

void submit_many(tide_fn *fn, void *arg, size_t count)
{
	for (size_t i = 0; i < count; i++)
		CHECK_OK(tide_submit(pool, fn, arg));
}

void occupy(unsigned int count)
{
	unsigned int target = runs(&held) + count;

	submit_many(hold, &held, count);
	latch_wait(&held.started, target);
}

void run_in_pool(tide_fn *fn, void *arg)
{
	uint64_t completed = stats().completed;

	CHECK_OK(tide_submit(pool, fn, arg));
	pool_wait_idle();
	CHECK_GE(stats().completed, completed + 1);
}

int submit_run(void *job)
{
	return tide_submit(pool, run, job);
}

int submit_hold(void *job)
{
	return tide_submit(pool, hold, job);
}

int wait_idle(void *unused)
{
	(void)unused;
	return tide_pool_wait_idle(pool, TIDE_FOREVER);
}

int wait_terminated(void *unused)
{
	(void)unused;
	return tide_pool_wait_terminated(pool, TIDE_FOREVER);
}

void block_submitters(struct call *calls, unsigned int count, struct job *job)
{
	unsigned int target = stats().blocked_submitters + count;

	calls_start(calls, count, submit_hold, job);
	AWAIT(stats().blocked_submitters == target);
}
