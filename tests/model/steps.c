/* SPDX-License-Identifier: MIT */
#include "steps.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__ })
#define TRAITS ARRAY_SIZE(priorities), ARRAY_SIZE(keys), TIES

static const enum tide_priority priorities[] = { TIDE_PRIORITY_NORMAL, TIDE_PRIORITY_HIGH,
						 TIDE_PRIORITY_LOW };

static const struct {
	unsigned int key, limit;
} keys[] = { { 0, 0 }, { 1, 1 }, { 1, 2 }, { 2, 1 } };

static const struct {
	const char *name;
	unsigned int weight;
	unsigned int bounds[STEP_ARGS];
	const char *const *values; /* of the first argument */
} kinds[STEP_KINDS] = {
	[STEP_SUBMIT] = { "submit a task",
			  40,
			  { TASK_BARE + 1 },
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
	[STEP_SCHEDULE] = { "submit a task",
			    50,
			    { TASK_BARE, TRAITS },
			    NAMES("with a future", "with TIDE_NOWAIT", "that expires") },
	[STEP_BATCH] = { "submit a batch of", 8, { BATCH_MAX, TRAITS }, NAMES("1", "2", "3") },
	[STEP_SUBMIT_INSIDE] = { "submit from running task", 6, { 4, TRAITS }, NULL },
	[STEP_RESERVE] = { "set high_reserve to", 3, { 3 }, NULL },
	[STEP_PAUSE] = { "set paused to", 6, { 3 }, NAMES("false", "true", "false") },
	[STEP_ENTER] = { "enter the stage", 4, { 0 }, NULL },
	[STEP_LEAVE] = { "leave the stage", 6, { 0 }, NULL },
	[STEP_CANCEL_STAGE] = { "cancel the stage", 3, { 0 }, NULL },
	[STEP_WORK_QUEUE] = { "queue item", 8, { ITEMS }, NULL },
	[STEP_WORK_ARM] = { "arm item", 3, { ITEMS }, NULL },
	[STEP_WORK_FLUSH] = { "flush item", 3, { ITEMS }, NULL },
	[STEP_WORK_CANCEL] = { "cancel item", 3, { ITEMS }, NULL },
	[STEP_WORK_FINISH] = { "finish item", 14, { ITEMS }, NULL },
	[STEP_QUIESCE] = { "shut down with TIDE_QUIESCE", 12, { 0 }, NULL },
};

/* Little happens after a shutdown, so only the last steps may be one. */
#define FIRST_SHUTDOWN (STEPS_MAX - 12)

/* Each sequence leans its own way, as an even mix seldom fills or empties a pool. */
static void draw_weights(unsigned int weights[STEP_KINDS], bool plain, uint64_t *random)
{
	for (int kind = 0; kind <= STEP_SHUTDOWN; kind++)
		weights[kind] = kinds[kind].weight * (1 + (unsigned int)random_below(random, 3));
	if (plain)
		return;
	weights[STEP_SUBMIT] /= 4;
	weights[STEP_FINISH] *= 2;
	for (int kind = STEP_SHUTDOWN + 1; kind < STEP_KINDS; kind++)
		weights[kind] = kinds[kind].weight * (unsigned int)random_below(random, 3);
}

static enum step_kind draw_kind(const unsigned int *weights, bool may_shut_down, uint64_t *random)
{
	unsigned int chosen = 0, total = 0;

	for (unsigned int kind = 0; kind < STEP_KINDS; kind++) {
		if (!weights[kind] ||
		    (!may_shut_down && (kind == STEP_SHUTDOWN || kind == STEP_QUIESCE)))
			continue;
		total += weights[kind];
		if (random_below(random, total) < weights[kind])
			chosen = kind;
	}
	return (enum step_kind)chosen;
}

void sequence_generate(struct sequence *sequence, bool plain, uint64_t *random)
{
	unsigned int weights[STEP_KINDS] = { 0 };

	draw_weights(weights, plain, random);
	*sequence = (struct sequence){ .length = STEPS_MAX };
	for (unsigned int i = 0; i < STEPS_MAX; i++) {
		struct step *step = &sequence->steps[i];
		const unsigned int *bounds;

		step->kind = draw_kind(weights, i >= FIRST_SHUTDOWN, random);
		bounds = kinds[step->kind].bounds;
		for (int arg = 0; arg < STEP_ARGS && bounds[arg]; arg++)
			step->args[arg] = (unsigned int)random_below(random, bounds[arg]);
		/* Tasks that are tied down would soon fill the pool. */
		if (step->args[3] && random_below(random, 2))
			step->args[3] = TIE_NONE;
	}
}

size_t step_capacity(const struct step *step)
{
	return step->args[2] == CAPACITY_UNBOUNDED ? TIDE_UNBOUNDED : step->args[2];
}

unsigned int step_task_count(const struct step *step)
{
	if (step->kind == STEP_BATCH)
		return step->args[0] + 1;
	return step->kind == STEP_SUBMIT || step->kind == STEP_SCHEDULE ||
	       step->kind == STEP_SUBMIT_INSIDE;
}

struct traits step_traits(const struct step *step, unsigned int index)
{
	const unsigned int *args = step->args;
	struct traits traits = { (enum task_kind)args[0], priorities[args[1]], keys[args[2]].key,
				 keys[args[2]].limit, (enum tie)args[3] };

	if (step->kind == STEP_BATCH)
		traits.kind = TASK_BATCHED;
	if (step->kind == STEP_SUBMIT_INSIDE)
		traits.kind = TASK_NOWAIT;
	if (index == BATCH_MAX - 1)
		traits.priority = TIDE_PRIORITY_NORMAL; /* so that some batches are mixed */
	return traits;
}

enum tide_priority item_priority(unsigned int item)
{
	return priorities[item];
}

static void submit_print(unsigned int number, const struct step *step)
{
	const char *const *ties = NAMES("", ", in the stage", ", after the stage", ", delayed");
	const char *const *values = kinds[step->kind].values;
	struct traits traits = step_traits(step, 0);

	test_note("%2u. %s %s: priority %d, key %u with limit %u%s", number, kinds[step->kind].name,
		  (values ? values : NAMES("0", "1", "2", "3"))[step->args[0]], traits.priority,
		  traits.key, traits.key_limit, ties[traits.tie]);
}

static void step_print(unsigned int number, const struct step *step)
{
	const char *name = kinds[step->kind].name;
	const unsigned int *args = step->args;

	if (step->kind > STEP_SHUTDOWN && step_task_count(step))
		submit_print(number, step);
	else if (step->kind == STEP_RESIZE)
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
