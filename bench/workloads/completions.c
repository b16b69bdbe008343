// SPDX-License-Identifier: MIT
/* Tasks a second that go from an event loop to the pool, and whose completions come back to it. */
#include "harness/clock.h"
#include "harness/shim.h"
#include "workloads/fixture.h"

/* Only the loop's thread has one, so a completion on any other is noticed. */
static _Thread_local struct {
	void *loop;
	uint64_t unsent;
	struct tally sent, done;
} own;

static void send_next(void)
{
	void *token = task_token(TASK_EMPTY, --own.unsent);

	tally_add(&own.sent, (uintptr_t)token);
	loop_submit(own.loop, token);
}

void task_done(void *token)
{
	if (!own.loop)
		bench_fail("a completion came on another thread than the loop's");
	tally_add(&own.done, (uintptr_t)token);
	if (own.unsent)
		send_next();
}

static int64_t run_loop(void *in_flight, uint64_t tasks)
{
	int64_t start = now(), took;

	own.unsent = tasks;
	for (size_t i = 0; i < *(size_t *)in_flight && own.unsent; i++)
		send_next();
	while (own.done.count < own.sent.count)
		loop_turn(own.loop);
	took = now() - start;

	if (own.done.count != own.sent.count || own.done.sum != own.sent.sum)
		bench_fail("a completion came more than once");
	if (ledger_pending() > 0)
		bench_fail("a completion came before its task had run");
	return took;
}

static void completions(void)
{
	size_t in_flight = bench_arg("in_flight", 1);
	void *pool = fixture_open(bench_arg("workers", 1), UNBOUNDED);

	if (!pool)
		return;
	own.loop = loop_create(pool, in_flight);
	batch_measure(run_loop, &in_flight, in_flight);
	loop_destroy(own.loop);
	own.loop = NULL;
	fixture_close(pool);
}

BENCH_CASES static void cases(void)
{
	bench_case(completions, "completions/in_flight:1000/workers:4");
}
