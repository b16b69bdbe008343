// SPDX-License-Identifier: MIT
#include <omp.h>
#include <stdlib.h>

#include "harness/shim.h"
#include "subjects/team.h"

const struct subject subject = {
	"peer", "", "OpenMP's parallel for: static, dynamic, dynamic in chunks, or guided; tasks"
};
const unsigned int team_schedules = 4;

struct team {
	int threads;
};

void *team_create(unsigned int threads)
{
	struct team *self = bench_alloc(1, sizeof(*self));

	self->threads = threads ? (int)threads : omp_get_max_threads();
	return self;
}

void team_destroy(void *team)
{
	free(team);
}

#define PRAGMA(text) _Pragma(#text)
#define LOOP(...)                                                                 \
	PRAGMA(omp parallel for num_threads(self->threads) schedule(__VA_ARGS__)) \
	for (size_t i = 0; i < count; i++)                                        \
	fn(arg, i, i + 1)

/* An inner loop stays on its thread, as it does where only the outer one has a pragma. */
void team_for(void *team, unsigned int schedule, size_t count, range_fn *fn, void *arg)
{
	const struct team *self = team;

	// NOLINTBEGIN(bugprone-branch-clone): the check does not see that the pragmas differ.
	if (omp_get_level()) {
		fn(arg, 0, count);
	} else if (schedule == 0) {
		LOOP(static);
	} else if (schedule == 1) {
		LOOP(dynamic);
	} else if (schedule == 2) {
		LOOP(dynamic, team_chunk(count, self->threads, 16));
	} else {
		LOOP(guided);
	}
	// NOLINTEND(bugprone-branch-clone)
}

/* The clause says only what is the default, but clang 14 crashes without it. */
static void fork_both(job_fn *job, void *left, void *right)
{
#pragma omp task firstprivate(job, left)
	job(left);
	job(right);
#pragma omp taskwait
}

void team_invoke(void *team, job_fn *job, void *left, void *right)
{
	if (omp_get_level()) {
		fork_both(job, left, right);
		return;
	}
#pragma omp parallel num_threads(((struct team *)team)->threads)
#pragma omp single
	fork_both(job, left, right);
}

static uint64_t fibonacci(unsigned int n)
{
	uint64_t left = 0, right;

	if (n < 2)
		return n;
#pragma omp task shared(left)
	left = fibonacci(n - 1);
	right = fibonacci(n - 2);
#pragma omp taskwait
	return left + right;
}

uint64_t team_fibonacci(void *team, unsigned int n)
{
	uint64_t result = 0;

#pragma omp parallel num_threads(((struct team *)team)->threads)
#pragma omp single
	result = fibonacci(n);
	return result;
}

/* In chunks, as a call for each term would cost more than the term: 1 for each thread, 4, 16 or 64. */
double team_sum(void *team, unsigned int schedule, size_t count, sum_fn *fn, void *arg)
{
	int threads = ((struct team *)team)->threads;
	size_t chunks = (size_t)threads << 2 * schedule;
	double sum = 0;

	// NOLINTBEGIN(bugprone-branch-clone): the check does not see that the pragmas differ.
	if (schedule == 0) {
#pragma omp parallel for num_threads(threads) schedule(static) reduction(+ : sum)
		for (size_t i = 0; i < chunks; i++)
			sum += fn(arg, count * i / chunks, count * (i + 1) / chunks);
	} else {
#pragma omp parallel for num_threads(threads) schedule(dynamic) reduction(+ : sum)
		for (size_t i = 0; i < chunks; i++)
			sum += fn(arg, count * i / chunks, count * (i + 1) / chunks);
	}
	// NOLINTEND(bugprone-branch-clone)
	return sum;
}
