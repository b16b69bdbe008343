/* SPDX-License-Identifier: MIT */
/* Durations, reported as a distribution. */
#ifndef BENCH_SAMPLES_H
#define BENCH_SAMPLES_H

#include <stddef.h>
#include <stdint.h>

struct samples {
	int64_t *ns;
	size_t count;
	size_t room;
};

/* The memory is touched, so that adding a sample takes no page fault. */
struct samples samples_create(size_t room);

static inline int samples_wanted(const struct samples *samples)
{
	return samples->count < samples->room;
}

static inline void samples_add(struct samples *samples, int64_t ns)
{
	samples->ns[samples->count++] = ns;
}

/* Reports NAME.p50, .p99, .p99.9, .max and .count and the series NAME, and frees the samples. */
void samples_report(struct samples *samples, const char *name);

#endif
