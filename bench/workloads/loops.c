// SPDX-License-Identifier: MIT
/* Parallel loops: back to back, short of CPUs, once in a while, and what they leave running. */
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/cpus.h"
#include "harness/idleness.h"
#include "harness/shim.h"
#include "harness/thread.h"
#include "workloads/items.h"

/* Each schedule is tried this often, in turns, so that one disturbance does not rule it out. */
#define TRIALS 3
#define CHECKED_SINGLY 8

/* Loops for a span of time, from one thread. */
struct series {
	struct item_loop *loop;
	int64_t span;
	int64_t period; /* from the start of one loop to that of the next; 0: back to back */
	clockid_t clock;
	pthread_barrier_t *ready; /* where the callers meet, if there are several */
	pthread_t thread;
	/* The results, by @clock. */
	uint64_t loops;
	int64_t start, end;
};

static void run_series(void *arg)
{
	struct series *series = arg;
	uint64_t loops = 0;
	int64_t due, deadline;

	/* This one wakes the team, and lets go of whatever the last schedule left polling. */
	items_run(series->loop);
	if (series->ready)
		pthread_barrier_wait(series->ready);
	series->start = clock_read(series->clock);
	due = now();
	deadline = due + series->span;
	do {
		items_run(series->loop);
		loops++;
		if (series->period)
			sleep_until(due += series->period);
	} while (now() < deadline);
	series->end = clock_read(series->clock);
	series->loops = loops;
}

static void *call_from_outside(void *series)
{
	run_series(series);
	return NULL;
}

/* Leaves in @all the loops of every caller, from the first start until the last end. */
static void run_side_by_side(struct series *all, unsigned int callers)
{
	struct series *each = bench_alloc(callers, sizeof(*each));
	pthread_barrier_t ready;

	pthread_barrier_init(&ready, NULL, callers);
	for (unsigned int i = 0; i < callers; i++) {
		each[i] = *all;
		each[i].ready = &ready;
		each[i].thread = thread_start(call_from_outside, &each[i]);
	}
	for (unsigned int i = 0; i < callers; i++) {
		thread_join(each[i].thread);
		all->loops += each[i].loops;
		if (!i || each[i].start < all->start)
			all->start = each[i].start;
		if (each[i].end > all->end)
			all->end = each[i].end;
	}
	pthread_barrier_destroy(&ready);
	free(each);
}

/* The mean, so that a rare stall counts in full. */
static double cost_of_a_loop(struct series series, unsigned int callers)
{
	if (callers == 1)
		team_enter(series.loop->team, run_series, &series);
	else
		run_side_by_side(&series, callers);
	items_check(series.loop, series.loops + callers);
	return (double)(series.end - series.start) / (double)series.loops;
}

static void choose_schedule(struct series trial, unsigned int callers)
{
	double costs[MOST_SCHEDULES][TRIALS], least = 0;
	unsigned int best = 0;

	for (int turn = 0; turn < TRIALS; turn++) {
		for (unsigned int i = 0; i < team_schedules; i++) {
			trial.loop->schedule = i;
			costs[i][turn] = cost_of_a_loop(trial, callers);
		}
	}
	for (unsigned int i = 0; i < team_schedules; i++) {
		double *c = costs[i];
		double median = fmax(fmin(c[0], c[1]), fmin(fmax(c[0], c[1]), c[2]));

		if (!i || median < least) {
			least = median;
			best = i;
		}
	}
	trial.loop->schedule = best;
}

/* A check between the timed loops would be timed too, so these stand in for them. */
static void check_singly(void *loop)
{
	for (int i = 0; i < CHECKED_SINGLY; i++) {
		items_run(loop);
		items_check(loop, 1);
	}
}

static void measure(struct series series, unsigned int threads, const char *name)
{
	struct item_loop loop = items_from_arguments();
	unsigned int callers = bench_arg_or("callers", 1);
	struct series trial;

	if (!callers)
		bench_fail("callers must be at least 1");
	loop.team = team_create(threads);
	series.loop = &loop;
	trial = series;
	trial.span = series.span / 4;
	/* The warm-up, in which a team's threads start and the kernel spreads them out. */
	cost_of_a_loop(trial, callers);
	trial.span = series.span / 16;
	if (team_schedules > 1)
		choose_schedule(trial, callers);
	bench_report(cost_of_a_loop(series, callers), "%s", name);
	bench_report(loop.schedule, "schedule");
	team_enter(loop.team, check_singly, &loop);
	team_destroy(loop.team);
}

static void back_to_back(void)
{
	measure((struct series){ .span = bench_scaled(MS(50)), .clock = CLOCK_MONOTONIC }, 0,
		"call_ns");
}

static pid_t start_busy_process(void)
{
	pid_t parent = getpid(), child = fork();

	if (child < 0)
		bench_check(errno, "fork");
	if (child)
		return child;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	while (getppid() == parent)
		spin(MS(10));
	_exit(EXIT_SUCCESS);
}

/* Longer, since what goes wrong here costs a time slice at a time. */
static void loop_crowded(void)
{
	bool busy = bench_choice("pool", (const char *const[]){ "doubled", "beside_busy", NULL });
	pid_t child = busy ? start_busy_process() : 0;

	measure((struct series){ .span = bench_scaled(MS(80)), .clock = CLOCK_MONOTONIC },
		busy ? 0 : 2 * cpu_count(), "call_ns");
	if (busy) {
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
	}
}

/* The CPU time of the whole process, so that of the items and of the caller's sleep too. */
static void loop_sparse(void)
{
	measure((struct series){ .span = bench_scaled(MS(200)),
				 .period = SEC(1) / (int64_t)bench_arg("per_s", 1),
				 .clock = CLOCK_PROCESS_CPUTIME_ID },
		0, "cpu_ns");
}

static void loop_idle(void)
{
	struct item_loop loop = items_from_arguments();

	loop.team = team_create(0);
	cost_of_a_loop((struct series){ &loop, bench_scaled(MS(10)), .clock = CLOCK_MONOTONIC }, 1);
	idleness_measure();
	team_destroy(loop.team);
}

BENCH_CASES static void cases(void)
{
	static const char *const loops[] = { "items:16", "items:256", "items:256/of:uneven",
					     "outer:16/items:64", "items:256/callers:4" };

	for (size_t i = 0; i < ARRAY_SIZE(loops); i++)
		bench_case(back_to_back, "loop/%s", loops[i]);
	bench_case(loop_crowded, "loop_crowded/pool:doubled/items:16");
	bench_case(loop_crowded, "loop_crowded/pool:beside_busy/items:16");
	bench_case(loop_sparse, "loop_sparse/items:16/per_s:1000");
	bench_case(loop_idle, "loop_idle/items:16");
}
