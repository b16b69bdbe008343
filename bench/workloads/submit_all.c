// SPDX-License-Identifier: MIT
/* What tide_submit_all() saves the submitter, against a tide_submit() for each task. */
#include <stdlib.h>
#include <tidepool.h>

#include "harness/clock.h"
#include "harness/shim.h"
#include "workloads/fixture.h"

struct submitter {
	struct tide_pool *pool;
	struct tide_task *tasks;
	size_t at_once;
	uint64_t total; /* a multiple of at_once */
};

static void send_singly(const struct submitter *self)
{
	for (uint64_t i = 0; i < self->total; i++) {
		int error = tide_submit(self->pool, task_run, task_token(TASK_EMPTY, i));

		if (error)
			bench_check(error, "tide_submit");
	}
}

static void send_together(const struct submitter *self)
{
	for (uint64_t first = 0; first < self->total; first += self->at_once) {
		for (size_t i = 0; i < self->at_once; i++)
			self->tasks[i].arg = task_token(TASK_EMPTY, first + i);
		bench_check(tide_submit_all(self->pool, self->tasks, self->at_once),
			    "tide_submit_all");
	}
}

/* CPU time, which has the system calls that wake workers, but not the workers' turns on this CPU. */
static double cost_of(void (*send)(const struct submitter *), const struct submitter *self)
{
	int64_t cpu = -clock_read(CLOCK_THREAD_CPUTIME_ID);

	send(self);
	cpu += clock_read(CLOCK_THREAD_CPUTIME_ID);
	ledger_settle();
	return (double)cpu / (double)self->total;
}

static void submit_all(void)
{
	struct submitter self = { .at_once = bench_arg("at_once", 1) };
	double single, together;

	self.total = (bench_scaled(400000) / self.at_once + 1) * self.at_once;
	self.pool = fixture_open(bench_arg("workers", 1), UNBOUNDED);
	self.tasks = bench_alloc(self.at_once, sizeof(*self.tasks));
	for (size_t i = 0; i < self.at_once; i++) {
		self.tasks[i] = (struct tide_task)TIDE_TASK_INIT;
		self.tasks[i].fn = task_run;
	}

	/* After a warm-up of each, in an order in which a drift weighs on both alike. */
	cost_of(send_singly, &self);
	cost_of(send_together, &self);
	single = cost_of(send_singly, &self);
	together = cost_of(send_together, &self);
	together += cost_of(send_together, &self);
	single += cost_of(send_singly, &self);

	fixture_close(self.pool);
	free(self.tasks);
	bench_report(single / 2, "single_ns");
	bench_report(together / 2, "together_ns");
	bench_report(together / single, "spent_ratio");
}

BENCH_CASES static void cases(void)
{
	bench_case(submit_all, "submit_all/at_once:64/workers:4");
}
