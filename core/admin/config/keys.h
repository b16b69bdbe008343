/* SPDX-License-Identifier: MIT */
/* The one table of settings, which drives the file, the JSON routes and the change records. */
#ifndef TIDE_ADMIN_KEYS_H
#define TIDE_ADMIN_KEYS_H

#include "common/text.h"

/* The value of a threshold that is not in use. */
#define TIDE_OFF INT64_C(-1)

enum tide_key_id {
	TIDE_KEY_CORE_THREADS,
	TIDE_KEY_MAX_THREADS,
	TIDE_KEY_QUEUE_CAPACITY,
	TIDE_KEY_KEEP_ALIVE,
	TIDE_KEY_CORE_TIMEOUT,
	TIDE_KEY_GROWTH,
	TIDE_KEY_OVERFLOW,
	TIDE_KEY_BLOCK_TIMEOUT,
	TIDE_KEY_QUEUE_TIMEOUT,
	TIDE_KEY_STACK_SIZE,
	TIDE_KEY_TIMING,
	TIDE_KEY_HIGH_RESERVE,
	TIDE_KEY_PAUSED,
	TIDE_KEY_EXPIRE_ON_TIME,
	TIDE_KEY_SPIN,
	TIDE_KEY_ALARM_QUEUE_USAGE,
	TIDE_KEY_ALARM_ACTIVITY,
	TIDE_KEY_ALARM_OVERFLOWS,
	TIDE_KEY_ALARM_RUN_TIME,
	TIDE_KEY_ALARM_QUEUE_AGE,
	TIDE_KEY_ALARM_SLOW_TASKS,
	TIDE_KEY_ALARM_THREAD_FAILURES,
	TIDE_KEY_ALARM_FOR,
	TIDE_KEY_ALARM_HOLD,
	TIDE_KEY_ALARM_QUIET,
	TIDE_KEY_TUNE_TARGET_WAIT,
	TIDE_KEY_TUNE_MIN_THREADS,
	TIDE_KEY_TUNE_MAX_THREADS,
	TIDE_KEY_TUNE_ADVISE_ONLY,
	TIDE_KEY_TUNE_PAUSED,
	/* A pool's keys end here, and those of [admin] begin. */
	TIDE_KEY_INTERVAL,
	TIDE_KEY_REQUEST_TIMEOUT,
	TIDE_KEY_WEBHOOK,
	TIDE_KEY_WEBHOOK_TIMEOUT,
	TIDE_KEY_UNKNOWN_POOLS,
	TIDE_KEYS
};
_Static_assert(TIDE_KEYS <= 64, "a set of keys is one word");

#define TIDE_POOL_KEYS TIDE_KEY_INTERVAL
#define TIDE_KEY_BIT(id) (UINT64_C(1) << (id))
#define TIDE_THREAD_KEYS (TIDE_KEY_BIT(TIDE_KEY_CORE_THREADS) | TIDE_KEY_BIT(TIDE_KEY_MAX_THREADS))

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares @id */
#define tide_for_each_key(id, keys) \
	for (int id = tide_next_key(keys, 0); id < TIDE_KEYS; id = tide_next_key(keys, id + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

/* The first of @keys from @id on, or TIDE_KEYS. */
static inline int tide_next_key(uint64_t keys, int id)
{
	while (id < TIDE_KEYS && !(keys & TIDE_KEY_BIT(id)))
		id++;
	return id;
}

/* The values of unknown_pools. */
enum {
	TIDE_UNKNOWN_IS_ERROR,
	TIDE_UNKNOWN_WAITS
};

enum tide_type {
	TIDE_TYPE_COUNT,
	TIDE_TYPE_SIZE,
	TIDE_TYPE_DURATION,
	TIDE_TYPE_PERCENT,
	TIDE_TYPE_BOOLEAN,
	TIDE_TYPE_CHOICE,
	TIDE_TYPE_URL
};

struct tide_word {
	const char *text;
	int64_t value;
};

struct tide_key {
	const char *name;
	const char *help;
	enum tide_type type;
	const struct tide_word *words; /* accepted besides numbers; ends with a NULL text */
	int64_t least, most;	       /* the bounds of a number */
	int64_t preset;		       /* the default, where struct tide_config has none */
	uint64_t field;		       /* its TIDE_SET_ bit, or 0 if the admin keeps the value */
	size_t offset, width;	       /* in struct tide_config */
};

extern const struct tide_key tide_keys[TIDE_KEYS];

/* Values for some of the keys. */
struct tide_values {
	uint64_t given;	       /* TIDE_KEY_BIT() of each */
	int64_t of[TIDE_KEYS]; /* for a URL, a digest by which to compare it; 0 is off */
};

/* The key's id, or -EINVAL. */
int tide_key_find(const char *name, bool of_pool);

static inline bool tide_values_have(const struct tide_values *values, int id)
{
	return values->given & TIDE_KEY_BIT(id);
}

static inline void tide_values_give(struct tide_values *values, int id, int64_t value)
{
	values->given |= TIDE_KEY_BIT(id);
	values->of[id] = value;
}

/* Whether these thread counts, either of which may be TIDE_AUTO, cannot go together. */
static inline bool tide_core_exceeds(int64_t core, int64_t max)
{
	return core != TIDE_AUTO && core > max;
}

/* After a refusal: the key among @keys that tide_last_error() names first, or -1. */
int tide_key_at_fault(uint64_t keys);

/* Give every key its preset. */
void tide_values_preset(struct tide_values *values);

/* Copy those of @keys that @from has. */
void tide_values_take(struct tide_values *to, const struct tide_values *from, uint64_t keys);

/* The keys of @values that @base lacks, or has with another value. */
uint64_t tide_values_changed(const struct tide_values *values, const struct tide_values *base);

void tide_values_from_config(struct tide_values *values, const struct tide_config *config);

/* Returns the TIDE_SET_ bits of what was written. */
uint64_t tide_values_to_config(const struct tide_values *values, struct tide_config *config);

#endif
