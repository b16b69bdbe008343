// SPDX-License-Identifier: MIT
/* Each library's own parallel sort, on keys of four shapes. */
#include <stdlib.h>

#include "harness/clock.h"
#include "harness/random.h"
#include "harness/shim.h"
#include "subjects/team.h"

enum shape {
	RANDOM,
	SORTED,
	REVERSED,
	EQUAL
};

struct sorts {
	void *team;
	uint32_t *keys;
	size_t count;
	enum shape shape;
	int64_t span;
	double call_ns;
};

static uint32_t key_at(const struct sorts *self, size_t i, uint64_t *random)
{
	if (self->shape == RANDOM)
		return next_random(random) >> 32;
	return self->shape == EQUAL ? 1 : self->shape == SORTED ? i : self->count - i;
}

static int64_t time_sort(const struct sorts *self)
{
	uint64_t random = 0, squares = 0;
	uint32_t *keys = self->keys;
	int64_t start, took;

	for (size_t i = 0; i < self->count; i++) {
		keys[i] = key_at(self, i, &random);
		squares += (uint64_t)keys[i] * keys[i];
	}
	start = now();
	team_sort(self->team, keys, self->count);
	took = now() - start;
	for (size_t i = 0; i < self->count; i++) {
		if (i && keys[i - 1] > keys[i])
			bench_fail("the keys are not sorted");
		squares -= (uint64_t)keys[i] * keys[i];
	}
	if (squares)
		bench_fail("the sort changed a key");
	return took;
}

static void repeat_sort(void *arg)
{
	struct sorts *self = arg;
	int64_t deadline = now() + self->span, took = 0, calls = 0;

	do {
		took += time_sort(self);
		calls++;
	} while (now() < deadline);
	self->call_ns = (double)took / (double)calls;
}

static void fork_library_sort(void)
{
	struct sorts sorts = {
		.count = bench_sized(bench_arg("items", 1)),
		.shape = bench_choice("of", (const char *const[]){ "random", "sorted", "reversed",
								   "equal", NULL }),
	};

	sorts.keys = bench_alloc(sorts.count, sizeof(*sorts.keys));
	sorts.team = team_create(0);
	team_enter(sorts.team, repeat_sort, &sorts); /* once, as a warm-up */
	sorts.span = bench_scaled(MS(40));
	team_enter(sorts.team, repeat_sort, &sorts);
	bench_report(sorts.call_ns, "call_ns");
	team_destroy(sorts.team);
	free(sorts.keys);
}

BENCH_CASES static void cases(void)
{
	static const char *const shapes[] = { "random", "sorted", "reversed", "equal" };

	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++)
		bench_case(fork_library_sort, "fork_library_sort/of:%s/items:1000000", shapes[i]);
}
