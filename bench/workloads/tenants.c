// SPDX-License-Identifier: MIT
/* What tenants do for a service that one of them floods. */
#include <tidepool.h>

#include "harness/clock.h"
#include "harness/random.h"
#include "harness/shim.h"
#include "subjects/subject.h"
#include "workloads/fixture.h"

#define FEWEST_CALLS 3
#define MOST_CALLS 10
#define SHORTEST_CALL MS(5)
#define LONGEST_CALL MS(15)
#define MEAN_WORK ((FEWEST_CALLS + MOST_CALLS) * (SHORTEST_CALL + LONGEST_CALL) / 4)
#define QUEUE_TIMEOUT MS(100)
#define ANSWER_DUE MS(250)
#define QUIET_PER_SECOND 25

/*
 * Requests are judged if they are due in the window, and the load goes on until the last of those is
 * late. Goodput is of the answers that are given in it.
 */
#define WARM_UP MS(300)
#define WINDOW SEC(2)

/* Only the case's thread writes it, but for the atomics. */
struct client {
	uint64_t tenant;
	int64_t gap, next_due;
	uint64_t counted;
	_Atomic uint64_t in_time;
	_Atomic int64_t work_in_time; /* the sleep that timely answers took */
};

struct window {
	int64_t from, to;
};

struct request {
	struct tide_pool *pool;
	struct client *client;
	int64_t due;
	uint64_t seed;
	struct window window;
};

static bool is_in(struct window window, int64_t time)
{
	return time >= window.from && time < window.to;
}

static int64_t draw(uint64_t *random, int64_t least, int64_t most)
{
	return least + (int64_t)(next_random(random) >> 32) % (most - least + 1);
}

static void make_call(void *length)
{
	nap(*(int64_t *)length);
}

static void serve(void *arg)
{
	struct request *request = arg;
	struct tide_task call = TIDE_TASK_INIT;
	int64_t length, work = 0, answered;

	call.fn = make_call;
	call.arg = &length;
	call.arg_size = sizeof(length);
	bench_check(tide_group_create(&call.group), "tide_group_create");
	for (int64_t left = draw(&request->seed, FEWEST_CALLS, MOST_CALLS); left; left--) {
		length = draw(&request->seed, SHORTEST_CALL, LONGEST_CALL);
		work += length;
		bench_check(tide_spawn(request->pool, &call, NULL), "tide_spawn");
	}
	bench_check(tide_group_wait(call.group, TIDE_FOREVER), "tide_group_wait");
	tide_group_release(call.group);
	answered = now();
	if (answered - request->due > ANSWER_DUE)
		return;
	request->client->in_time += is_in(request->window, request->due);
	if (is_in(request->window, answered))
		request->client->work_in_time += work;
}

static void send_request(struct request request)
{
	struct tide_task task = TIDE_TASK_INIT;
	int error;

	task.fn = serve;
	task.arg = &request;
	task.arg_size = sizeof(request);
	task.tenant = request.client->tenant;
	sleep_until(request.due);
	error = tide_submit_task(request.pool, &task, NULL);
	if (error != -EAGAIN)
		bench_check(error, "tide_submit_task");
	request.client->counted += is_in(request.window, request.due);
	request.client->next_due += request.client->gap;
}

static struct tide_pool *open_service(unsigned int workers)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	struct tide_pool *pool;

	config.core_threads = config.max_threads = workers;
	config.queue_timeout = QUEUE_TIMEOUT;
	bench_check(tide_pool_create(&pool, &config), "tide_pool_create");
	bench_check(tide_pool_prestart(pool), "tide_pool_prestart");
	return pool;
}

static void tenant_service(void)
{
	int64_t workers = (int64_t)bench_arg("workers", 1);
	struct tide_pool *pool = open_service((unsigned int)workers);
	int64_t start = now(), from = start + bench_scaled(WARM_UP), window = bench_scaled(WINDOW);
	struct client flood = { .tenant = 1, .gap = MEAN_WORK / workers / 2, .next_due = start };
	struct client quiet = { .tenant = 2, .gap = SEC(1) / QUIET_PER_SECOND, .next_due = from };
	int64_t end = from + window + bench_scaled(ANSWER_DUE);
	uint64_t random = 1;

	while (flood.next_due < end) {
		struct client *client = quiet.next_due <= flood.next_due ? &quiet : &flood;
		int64_t due = client->next_due;

		send_request((struct request){
			pool, client, due, next_random(&random) >> 16, { from, from + window } });
	}
	bench_check(tide_pool_destroy(pool), "tide_pool_destroy");
	bench_report((double)quiet.in_time / (double)quiet.counted, "quiet_ratio");
	bench_report((double)(quiet.work_in_time + flood.work_in_time) / (double)(workers * window),
		     "goodput_ratio");
}

BENCH_CASES static void cases(void)
{
	bench_case(tenant_service, "tenant_service/workers:32");
}
