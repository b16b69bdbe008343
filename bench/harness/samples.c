// SPDX-License-Identifier: MIT
#include "harness/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/shim.h"

struct samples samples_create(size_t room)
{
	struct samples samples = { .ns = bench_alloc(room, sizeof(int64_t)), .room = room };

	memset(samples.ns, 0xff, room * sizeof(int64_t));
	return samples;
}

static int compare(const void *left, const void *right)
{
	int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return (a > b) - (a < b);
}

/* By nearest rank. */
static double percentile(const struct samples *sorted, double percent)
{
	size_t rank = (size_t)ceil(percent * (double)sorted->count / 100);

	return (double)sorted->ns[rank ? rank - 1 : 0];
}

void samples_report(struct samples *samples, const char *name)
{
	static const double curve[] = { 0,  1,	5,  10, 20, 30,	  40,	50,    60, 70,
					80, 90, 95, 98, 99, 99.5, 99.9, 99.99, 100 };

	qsort(samples->ns, samples->count, sizeof(int64_t), compare);
	bench_report(percentile(samples, 50), "%s.p50", name);
	bench_report(percentile(samples, 99), "%s.p99", name);
	bench_report(percentile(samples, 99.9), "%s.p99.9", name);
	bench_report(percentile(samples, 100), "%s.max", name);
	bench_report((double)samples->count, "%s.count", name);
	for (size_t i = 0; i < ARRAY_SIZE(curve); i++)
		bench_report_point(name, curve[i], percentile(samples, curve[i]));
	free(samples->ns);
}
