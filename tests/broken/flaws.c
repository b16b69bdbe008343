/* SPDX-License-Identifier: MIT */
/* Calls to a sound backend, with the flaw that $FLAW names put in between by the linker. */
#include <stdlib.h>
#include <string.h>

#include "backend.h"
#include "harness.h"

/* A flaw shows in one call of this many, as a real one would be rare. */
#define RARITY 5003

typedef bool reap_fn(struct tide_item item, void *context);

#define WRAP(type, name, ...)                                               \
	type sound_##name(__VA_ARGS__) __asm__("__real_tide_store_" #name); \
	type flawed_##name(__VA_ARGS__) __asm__("__wrap_tide_store_" #name)

WRAP(int, push, struct tide_store *store, struct tide_item item);
WRAP(enum tide_pop, pop, struct tide_store *store, struct tide_item *item);
WRAP(bool, is_empty, struct tide_store *store);
WRAP(void, resize, struct tide_store *store, size_t capacity);
WRAP(void, sweep, struct tide_store *store, reap_fn *reap, void *context);

static const char *flaw = "";

__attribute__((constructor)) static void choose_flaw(void)
{
	const char *name = getenv("FLAW");

	if (name)
		flaw = name;
}

static bool has(const char *name)
{
	return strcmp(flaw, name) == 0;
}

static bool strikes(const char *name)
{
	static atomic_uint chances;

	return has(name) && ++chances % RARITY == 0;
}

int flawed_push(struct tide_store *store, struct tide_item item)
{
	if (strikes("push-loses"))
		return 0;
	if (strikes("push-repeats"))
		sound_push(store, item);
	if (strikes("push-tears"))
		item.fn = NULL;
	return sound_push(store, item);
}

/* Holds an item back until this thread has popped the next. */
static enum tide_pop pop_swapping(struct tide_store *store, struct tide_item *item)
{
	static _Thread_local struct tide_item held;
	static _Thread_local bool holding;
	enum tide_pop result;

	if (holding) {
		holding = false;
		*item = held;
		return TIDE_POP_ITEM;
	}
	result = sound_pop(store, item);
	if (result == TIDE_POP_ITEM && strikes("pop-reorders")) {
		held = *item;
		holding = sound_pop(store, item) == TIDE_POP_ITEM;
		if (!holding)
			*item = held;
	}
	return result;
}

enum tide_pop flawed_pop(struct tide_store *store, struct tide_item *item)
{
	return strikes("pop-says-empty") ? TIDE_POP_EMPTY : pop_swapping(store, item);
}

bool flawed_is_empty(struct tide_store *store)
{
	return strikes("is-empty-wrongly") || (!has("is-never-empty") && sound_is_empty(store));
}

void flawed_resize(struct tide_store *store, size_t capacity)
{
	struct tide_item item;

	if (has("resize-loses"))
		sound_pop(store, &item);
	if (!has("resize-keeps-storage"))
		sound_resize(store, capacity);
}

struct reaper {
	reap_fn *reap;
	void *context;
};

static bool flawed_reap(struct tide_item item, void *context)
{
	struct reaper *reaper = context;

	if (strikes("sweep-skips"))
		return false;
	return reaper->reap(item, reaper->context) && !strikes("sweep-keeps");
}

void flawed_sweep(struct tide_store *store, reap_fn *reap, void *context)
{
	sound_sweep(store, flawed_reap, &(struct reaper){ reap, context });
}
