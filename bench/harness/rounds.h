/* SPDX-License-Identifier: MIT */
/* Work whose result is known beforehand, done again and again. */
#ifndef BENCH_ROUNDS_H
#define BENCH_ROUNDS_H

#include <stddef.h>
#include <stdint.h>

struct rounds {
	uint64_t (*run)(void *context, size_t size); /* one round */
	void *context;
	size_t size;
	uint64_t expected;    /* any other result fails the run */
	unsigned int callers; /* threads that each run rounds of their own, this one included */
};

/* After a warm-up, and over all the callers. */
double rounds_per_second(const struct rounds *rounds);

#endif
