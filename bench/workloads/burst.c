// SPDX-License-Identifier: MIT
/* Whether a tidepool whose requests wait for subtasks gets over a burst of them. */
#include <stdlib.h>
#include <tidepool.h>

#include "harness/clock.h"
#include "harness/random.h"
#include "harness/shim.h"
#include "workloads/fixture.h"

#define CHILDREN 7
#define SHORTEST MS(5)
#define LONGEST MS(15)
#define LOAD_PERCENT 55
#define REQUESTS_BEFORE 50
#define PATIENCE SEC(3)

/* The latency is back once so many requests in a row take under twice what they did. */
#define CALM_RUN 25

struct request {
	int64_t due;
	_Atomic int64_t latency; /* 0 until it has ended */
};

struct service {
	struct tide_pool *pool;
	struct request *requests;
	size_t sent;
};

/* A token is a request's number or, from here up, this plus a child's length. */
#define FIRST_CHILD (UINT64_C(1) << 24)

static void serve(struct service *service, uint64_t number)
{
	struct request *request = &service->requests[number];
	struct tide_task child = TIDE_TASK_INIT;
	uint64_t random = number << 32;

	child.fn = task_run;
	bench_check(tide_group_create(&child.group), "tide_group_create");
	for (int i = 0; i < CHILDREN; i++) {
		uint64_t length = SHORTEST + (next_random(&random) >> 32) % (LONGEST - SHORTEST);

		child.arg = task_token(TASK_CUSTOM, FIRST_CHILD + length);
		bench_check(tide_submit_task(service->pool, &child, NULL), "tide_submit_task");
	}
	bench_check(tide_group_wait(child.group, TIDE_FOREVER), "tide_group_wait");
	tide_group_release(child.group);
	request->latency = now() - request->due;
}

static void serve_or_sleep(void *service, uint64_t index)
{
	if (index < FIRST_CHILD)
		serve(service, index);
	else
		nap((int64_t)(index - FIRST_CHILD));
}

static void send_at(struct service *service, int64_t due)
{
	sleep_until(due);
	service->requests[service->sent].due = due;
	fixture_send(service->pool, TASK_CUSTOM, service->sent++, 1);
}

static int compare(const void *left, const void *right)
{
	int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return (a > b) - (a < b);
}

static int64_t measure_usual_latency(struct service *service, int64_t gap)
{
	size_t count = bench_sized(REQUESTS_BEFORE);
	int64_t latencies[REQUESTS_BEFORE], start = now();

	for (size_t i = 0; i < count; i++)
		send_at(service, start + (int64_t)i * gap);
	ledger_settle();
	for (size_t i = 0; i < count; i++)
		latencies[i] = service->requests[i].latency;
	qsort(latencies, count, sizeof(*latencies), compare);
	return latencies[count / 2];
}

/* Keeps the load up until the latency is under @bound again, and returns when that began. */
static int64_t await_calm(struct service *service, int64_t start, int64_t gap, int64_t bound)
{
	size_t first_calm = service->sent, next = first_calm;

	for (int64_t due = start + gap; due < start + PATIENCE; due += gap) {
		send_at(service, due);
		for (; next < service->sent && service->requests[next].latency; next++)
			if (service->requests[next].latency >= bound)
				first_calm = next + 1;
		if (next - first_calm >= CALM_RUN)
			return service->requests[first_calm].due;
	}
	return start + PATIENCE;
}

static void burst(void)
{
	size_t workers = bench_arg("workers", 1), extra = bench_sized(bench_arg("requests", 1));
	int64_t gap = CHILDREN * (SHORTEST + LONGEST) / 2 * 100 / LOAD_PERCENT / (int64_t)workers;
	size_t room = REQUESTS_BEFORE + extra + (size_t)(PATIENCE / gap);
	struct service service = { .pool = fixture_open(workers, UNBOUNDED),
				   .requests = bench_alloc(room, sizeof(struct request)) };
	int64_t usual, start, worst = 0;

	task_setup.custom = serve_or_sleep;
	task_setup.context = &service;
	usual = measure_usual_latency(&service, gap);
	start = now();
	while (extra--)
		send_at(&service, start);
	bench_report((double)(await_calm(&service, start, gap, 2 * usual) - start), "recovery_ns");
	fixture_close(service.pool);
	for (size_t i = 0; i < service.sent; i++)
		if (service.requests[i].latency > worst)
			worst = service.requests[i].latency;
	bench_report((double)usual, "before_ns");
	bench_report((double)worst, "worst_ns");
	free(service.requests);
}

BENCH_CASES static void cases(void)
{
	bench_case(burst, "burst/requests:60/workers:32");
}
