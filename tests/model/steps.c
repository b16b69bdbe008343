/* SPDX-License-Identifier: MIT */
#include <tidepool.h>

#include "steps.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__ })

static const struct {
	const char *name;
	unsigned int weight;
	unsigned int bounds[STEP_ARGS];
	const char *const *values; /* of the first argument */
} kinds[STEP_KINDS] = {
	[STEP_SUBMIT] = { "submit a task",
			  40,
			  { TASK_KINDS },
			  NAMES("with a future", "with TIDE_NOWAIT", "that expires", "bare") },
	[STEP_FINISH] = { "finish running task", 16, { 4 }, NULL },
	[STEP_CANCEL_QUEUED] = { "cancel queued task", 4, { 4 }, NULL },
	[STEP_CANCEL_ANY] = { "cancel task", 3, { 16 }, NULL },
	[STEP_RESIZE] = { "resize to", 14, { 4, 6, CAPACITY_UNBOUNDED + 1 }, NULL },
	[STEP_OVERFLOW] = { "set overflow to",
			    8,
			    { TIDE_CUSTOM + 1 },
			    NAMES("TIDE_REJECT", "TIDE_BLOCK", "TIDE_CALLER_RUNS", "TIDE_DISCARD",
				  "TIDE_DISCARD_OLDEST", "TIDE_CUSTOM") },
	[STEP_GROWTH] = { "set growth to",
			  4,
			  { 2 },
			  NAMES("TIDE_QUEUE_FIRST", "TIDE_THREADS_FIRST") },
	[STEP_KEEP_ALIVE] = { "set keep_alive to", 3, { 2 }, NAMES("0", "TIDE_FOREVER") },
	[STEP_CORE_TIMEOUT] = { "set core_timeout to", 2, { 2 }, NAMES("false", "true") },
	[STEP_PRESTART] = { "prestart", 2, { 0 }, NULL },
	[STEP_TRIM] = { "trim", 4, { 0 }, NULL },
	[STEP_SHUTDOWN] = { "shut down with", 6, { 2 }, NAMES("TIDE_DRAIN", "TIDE_ABANDON") },
};

/* Little happens after a shutdown, so only the last steps may be one. */
#define FIRST_SHUTDOWN (STEPS_MAX - 12)

/* Each sequence leans its own way, as an even mix seldom fills or empties a pool. */
static void draw_weights(unsigned int weights[STEP_KINDS], uint64_t *random)
{
	for (int kind = 0; kind < STEP_KINDS; kind++)
		weights[kind] = kinds[kind].weight * (1 + (unsigned int)random_below(random, 3));
}

static enum step_kind draw_kind(const unsigned int *weights, unsigned int count, uint64_t *random)
{
	unsigned int chosen = 0, total = 0;

	for (unsigned int kind = 0; kind < count; kind++) {
		total += weights[kind];
		if (random_below(random, total) < weights[kind])
			chosen = kind;
	}
	return (enum step_kind)chosen;
}

void sequence_generate(struct sequence *sequence, uint64_t *random)
{
	unsigned int weights[STEP_KINDS];

	draw_weights(weights, random);
	*sequence = (struct sequence){ .length = STEPS_MAX };
	for (unsigned int i = 0; i < STEPS_MAX; i++) {
		struct step *step = &sequence->steps[i];
		const unsigned int *bounds;

		step->kind =
			draw_kind(weights, i < FIRST_SHUTDOWN ? STEP_SHUTDOWN : STEP_KINDS, random);
		bounds = kinds[step->kind].bounds;
		for (int arg = 0; arg < STEP_ARGS && bounds[arg]; arg++)
			step->args[arg] = (unsigned int)random_below(random, bounds[arg]);
	}
}

size_t step_capacity(const struct step *step)
{
	return step->args[2] == CAPACITY_UNBOUNDED ? TIDE_UNBOUNDED : step->args[2];
}

static void step_print(unsigned int number, const struct step *step)
{
	const char *name = kinds[step->kind].name;
	const unsigned int *args = step->args;

	if (step->kind == STEP_RESIZE)
		test_note("%2u. %s core %u, max %u, capacity %zu", number, name, args[0], args[1],
			  step_capacity(step));
	else if (kinds[step->kind].values)
		test_note("%2u. %s %s", number, name, kinds[step->kind].values[args[0]]);
	else if (kinds[step->kind].bounds[0])
		test_note("%2u. %s %u", number, name, args[0]);
	else
		test_note("%2u. %s", number, name);
}

void sequence_print(const struct sequence *sequence)
{
	test_note("in a pool of core 1, max 1 and capacity 1, with keep_alive TIDE_FOREVER:");
	for (unsigned int i = 0; i < sequence->length; i++)
		step_print(i + 1, &sequence->steps[i]);
}
