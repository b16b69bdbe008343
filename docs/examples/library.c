/* SPDX-License-Identifier: MIT */
/* A small library that shares its host's threads, and a main() that uses it. */
#include <stdio.h>
#include <stdlib.h>
#include <tidepool.h>

static void add_squares(void *samples, void *sum, size_t begin, size_t end)
{
	double total = *(double *)sum;

	for (size_t i = begin; i < end; i++)
		total += ((double *)samples)[i] * ((double *)samples)[i];
	*(double *)sum = total;
}

static void add_sums(void *samples, void *left, const void *right)
{
	(void)samples;
	*(double *)left += *(const double *)right;
}

/* @pool may be NULL. */
static int energy(struct tide_pool *pool, double *samples, size_t count, double *sum)
{
	*sum = 0;
	return tide_parallel_reduce(pool ? pool : tide_default_pool(), 0, count, 0, sum,
				    sizeof(*sum), add_squares, add_sums, samples);
}

#define WINDOW 101

struct filter {
	const double *in;
	double *out;
	double (*scratch)[WINDOW];
};

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static void take_medians(void *arg, unsigned int slot, size_t begin, size_t end)
{
	const struct filter *filter = arg;
	double *window = filter->scratch[slot];

	for (size_t i = begin; i < end; i++) {
		for (size_t k = 0; k < WINDOW; k++)
			window[k] = filter->in[i + k];
		qsort(window, WINDOW, sizeof(*window), compare);
		filter->out[i] = window[WINDOW / 2];
	}
}

/* @in has WINDOW - 1 samples more than @count. */
static int smooth(const double *in, double *out, size_t count)
{
	struct tide_pool *pool = tide_default_pool();
	unsigned int slots = tide_parallel_width(pool);
	struct filter filter = { in, out, calloc(slots, sizeof(*filter.scratch)) };
	int err = -1;

	if (filter.scratch)
		err = tide_parallel_for_slots(pool, slots, 0, count, 0, take_medians, &filter);
	free(filter.scratch);
	return err;
}

int main(void)
{
	enum {
		COUNT = 1000
	};
	static double in[COUNT + WINDOW - 1], out[COUNT];
	double sum;

	for (int i = 0; i < COUNT + WINDOW - 1; i++)
		in[i] = i % WINDOW;
	if (smooth(in, out, COUNT) || energy(NULL, out, COUNT, &sum))
		return EXIT_FAILURE;
	printf("%.0f\n", sum);
	return EXIT_SUCCESS;
}
