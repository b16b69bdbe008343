/* SPDX-License-Identifier: MIT */
#include "config/keys.h"

#include <string.h>

static const struct tide_word no_words[] = { { 0 } };
static const struct tide_word automatic[] = { { "auto", TIDE_AUTO }, { 0 } };
static const struct tide_word unbounded[] = { { "unbounded", (int64_t)TIDE_UNBOUNDED }, { 0 } };
static const struct tide_word forever[] = { { "forever", TIDE_FOREVER }, { 0 } };
static const struct tide_word off[] = { { "off", TIDE_OFF }, { 0 } };
static const struct tide_word no_url[] = { { "off", 0 }, { 0 } };
static const struct tide_word waits[] = {
	{ "forever", TIDE_FOREVER },
	{ "nowait", TIDE_NOWAIT },
	{ 0 },
};
static const struct tide_word spins[] = { { "auto", 0 }, { "nowait", TIDE_NOWAIT }, { 0 } };
static const struct tide_word unknowns[] = {
	{ "error", TIDE_UNKNOWN_IS_ERROR },
	{ "wait", TIDE_UNKNOWN_WAITS },
	{ 0 },
};
static const struct tide_word booleans[] = {
	{ "true", 1 }, { "false", 0 }, { "on", 1 }, { "off", 0 }, { "yes", 1 },
	{ "no", 0 },   { "1", 1 },     { "0", 0 },  { 0 },
};
static const struct tide_word growths[] = {
	{ "queue_first", TIDE_QUEUE_FIRST },
	{ "threads_first", TIDE_THREADS_FIRST },
	{ 0 },
};
static const struct tide_word overflows[] = {
	{ "reject", TIDE_REJECT },
	{ "block", TIDE_BLOCK },
	{ "caller_runs", TIDE_CALLER_RUNS },
	{ "discard", TIDE_DISCARD },
	{ "discard_oldest", TIDE_DISCARD_OLDEST },
	{ "custom", TIDE_CUSTOM },
	{ 0 },
};

#define FIELD(member, bit)                                                                        \
	.name = #member, .field = TIDE_SET_##bit, .offset = offsetof(struct tide_config, member), \
	.width = sizeof(((struct tide_config *)0)->member)
#define KEPT(key, value) .name = (key), .preset = (value)
#define NUMBER(kind, low, high, others) \
	.type = TIDE_TYPE_##kind, .least = (low), .most = (high), .words = (others)
#define WORD(kind, choices) .type = TIDE_TYPE_##kind, .words = (choices)

#define HOUR TIDE_SEC(3600)

/* A decision takes time in proportion to the threads that it considers. */
#define MOST_TUNED 100000

/* clang-format off */
const struct tide_key tide_keys[TIDE_KEYS] = {
	[TIDE_KEY_CORE_THREADS] = {
		FIELD(core_threads, CORE_THREADS), NUMBER(COUNT, 0, TIDE_AUTO - 1, automatic),
		.help = "Workers that stay when idle" },
	[TIDE_KEY_MAX_THREADS] = {
		FIELD(max_threads, MAX_THREADS), NUMBER(COUNT, 1, TIDE_AUTO - 1, automatic),
		.help = "The most workers" },
	[TIDE_KEY_QUEUE_CAPACITY] = {
		FIELD(queue_capacity, QUEUE_CAPACITY), NUMBER(COUNT, 0, PTRDIFF_MAX, unbounded),
		.help = "Tasks that may wait; 0 hands off directly" },
	[TIDE_KEY_KEEP_ALIVE] = {
		FIELD(keep_alive, KEEP_ALIVE), NUMBER(DURATION, 0, TIDE_FOREVER, forever),
		.help = "How long a worker beyond the core may be idle" },
	[TIDE_KEY_CORE_TIMEOUT] = {
		FIELD(core_timeout, CORE_TIMEOUT), WORD(BOOLEAN, booleans),
		.help = "Let idle core workers retire too" },
	[TIDE_KEY_GROWTH] = {
		FIELD(growth, GROWTH), WORD(CHOICE, growths),
		.help = "Whether the queue fills before the pool grows beyond the core" },
	[TIDE_KEY_OVERFLOW] = {
		FIELD(overflow, OVERFLOW), WORD(CHOICE, overflows),
		.help = "What a submit to a full pool does" },
	[TIDE_KEY_BLOCK_TIMEOUT] = {
		FIELD(block_timeout, BLOCK_TIMEOUT), NUMBER(DURATION, 0, TIDE_FOREVER, waits),
		.help = "How long a blocked submit waits for room" },
	[TIDE_KEY_QUEUE_TIMEOUT] = {
		FIELD(queue_timeout, QUEUE_TIMEOUT), NUMBER(DURATION, 1, TIDE_FOREVER, forever),
		.help = "A task that has waited longer expires" },
	[TIDE_KEY_STACK_SIZE] = {
		FIELD(stack_size, STACK_SIZE), NUMBER(SIZE, 0, PTRDIFF_MAX, no_words),
		.help = "The stack of new workers; 0 is the system's" },
	[TIDE_KEY_TIMING] = {
		FIELD(timing, TIMING), WORD(BOOLEAN, booleans),
		.help = "Measure waits and runs, as the tuner and the alarms on times need" },
	[TIDE_KEY_HIGH_RESERVE] = {
		FIELD(high_reserve, HIGH_RESERVE), NUMBER(COUNT, 0, PTRDIFF_MAX, no_words),
		.help = "Further places that only tasks of high priority may take" },
	[TIDE_KEY_PAUSED] = {
		FIELD(paused, PAUSED), WORD(BOOLEAN, booleans),
		.help = "Start no task; new ones are queued while there is room" },
	[TIDE_KEY_EXPIRE_ON_TIME] = {
		FIELD(expire_on_time, EXPIRE_ON_TIME), WORD(BOOLEAN, booleans),
		.help = "Expire a task at its deadline, and not when a worker reaches it" },
	[TIDE_KEY_SPIN] = {
		FIELD(spin, SPIN), NUMBER(DURATION, 1, TIDE_FOREVER, spins),
		.help = "How long an idle worker or a waiter polls before it sleeps" },
	[TIDE_KEY_ALARM_QUEUE_USAGE] = {
		KEPT("alarm.queue_usage", 8000), NUMBER(PERCENT, 1, TIDE_WHOLE, off),
		.help = "Fire when the queue is this full" },
	[TIDE_KEY_ALARM_ACTIVITY] = {
		KEPT("alarm.activity", TIDE_OFF), NUMBER(PERCENT, 1, TIDE_WHOLE, off),
		.help = "Fire when this share of the possible workers is busy" },
	[TIDE_KEY_ALARM_OVERFLOWS] = {
		KEPT("alarm.overflows", TIDE_OFF), NUMBER(COUNT, 1, INT64_MAX, off),
		.help = "Fire when this many submits find no room between two checks" },
	[TIDE_KEY_ALARM_RUN_TIME] = {
		KEPT("alarm.run_time", TIDE_OFF), NUMBER(DURATION, 1, TIDE_FOREVER, off),
		.help = "Fire when a task has been running for this long" },
	[TIDE_KEY_ALARM_QUEUE_AGE] = {
		KEPT("alarm.queue_age", TIDE_OFF), NUMBER(DURATION, 1, TIDE_FOREVER, off),
		.help = "Fire when a task has been queued for this long" },
	[TIDE_KEY_ALARM_SLOW_TASKS] = {
		KEPT("alarm.slow_tasks", TIDE_OFF), NUMBER(DURATION, 1, TIDE_FOREVER, off),
		.help = "Fire when a task that ran for this long ends" },
	[TIDE_KEY_ALARM_THREAD_FAILURES] = {
		KEPT("alarm.thread_failures", TIDE_OFF), NUMBER(COUNT, 1, INT64_MAX, off),
		.help = "Fire when this many starts of a worker fail between two checks" },
	[TIDE_KEY_ALARM_FOR] = {
		KEPT("alarm.for", 0), NUMBER(DURATION, 0, TIDE_FOREVER, no_words),
		.help = "How long a condition must last before its alarm fires" },
	/* Prometheus samples once a minute, and Alertmanager drops what ends within 30 s. */
	[TIDE_KEY_ALARM_HOLD] = {
		KEPT("alarm.hold", TIDE_SEC(90)), NUMBER(DURATION, 0, TIDE_FOREVER, no_words),
		.help = "How long overflows, slow tasks or failed starts keep their alarm firing" },
	[TIDE_KEY_ALARM_QUIET] = {
		KEPT("alarm.quiet", TIDE_SEC(60)), NUMBER(DURATION, 0, TIDE_FOREVER, no_words),
		.help = "The least time between two reports of one alarm" },
	[TIDE_KEY_TUNE_TARGET_WAIT] = {
		KEPT("tune.target_wait", TIDE_OFF), NUMBER(DURATION, 1, HOUR, off),
		.help = "Size the pool so that 95% of tasks wait less than this" },
	[TIDE_KEY_TUNE_MIN_THREADS] = {
		KEPT("tune.min_threads", 1), NUMBER(COUNT, 1, MOST_TUNED, no_words),
		.help = "The fewest core threads that the tuner sets" },
	[TIDE_KEY_TUNE_MAX_THREADS] = {
		KEPT("tune.max_threads", 200), NUMBER(COUNT, 1, MOST_TUNED, no_words),
		.help = "The most core threads that the tuner sets" },
	[TIDE_KEY_TUNE_ADVISE_ONLY] = {
		KEPT("tune.advise_only", false), WORD(BOOLEAN, booleans),
		.help = "Show what the tuner would do, and change nothing" },
	[TIDE_KEY_TUNE_PAUSED] = {
		KEPT("tune.paused", false), WORD(BOOLEAN, booleans),
		.help = "Keep the threads as they are; your own change to them sets this" },

	[TIDE_KEY_INTERVAL] = {
		KEPT("interval", TIDE_SEC(1)), NUMBER(DURATION, TIDE_MS(10), HOUR, no_words) },
	[TIDE_KEY_REQUEST_TIMEOUT] = {
		KEPT("request_timeout", TIDE_SEC(5)), NUMBER(DURATION, TIDE_MS(10), HOUR, no_words) },
	[TIDE_KEY_WEBHOOK] = {
		KEPT("webhook", 0), WORD(URL, no_url) },
	[TIDE_KEY_WEBHOOK_TIMEOUT] = {
		KEPT("webhook_timeout", TIDE_SEC(5)), NUMBER(DURATION, TIDE_MS(10), HOUR, no_words) },
	[TIDE_KEY_UNKNOWN_POOLS] = {
		KEPT("unknown_pools", TIDE_UNKNOWN_IS_ERROR), WORD(CHOICE, unknowns) },
};
/* clang-format on */

int tide_key_find(const char *name, bool of_pool)
{
	for (int id = 0; id < TIDE_KEYS; id++) {
		if (!tide_same_word(name, tide_keys[id].name))
			continue;
		if (of_pool == (id < TIDE_POOL_KEYS))
			return id;
		return tide_fail(-EINVAL, "%s belongs under %s in the config file",
				 tide_keys[id].name, of_pool ? "[admin]" : "[pool NAME]");
	}
	return tide_fail(-EINVAL, "unknown key \"%.*s\"", TIDE_EXCERPT(name));
}

/* "tune.paused" is no mention of "paused". */
static const char *find_mention(const char *text, const char *name)
{
	const char *mention = strstr(text, name);

	while (mention && mention > text && mention[-1] == '.')
		mention = strstr(mention + 1, name);
	return mention;
}

int tide_key_at_fault(uint64_t keys)
{
	const char *first = NULL;
	int found = -1;

	for (int id = 0; id < TIDE_KEYS; id++) {
		const char *mention = find_mention(tide_last_error(), tide_keys[id].name);

		if ((keys & TIDE_KEY_BIT(id)) && mention && (!first || mention < first)) {
			first = mention;
			found = id;
		}
	}
	return found;
}

void tide_values_preset(struct tide_values *values)
{
	*values = (struct tide_values){ 0 };
	for (int id = 0; id < TIDE_KEYS; id++) {
		values->given |= TIDE_KEY_BIT(id);
		values->of[id] = tide_keys[id].preset;
	}
}

void tide_values_take(struct tide_values *to, const struct tide_values *from, uint64_t keys)
{
	keys &= from->given;
	to->given |= keys;
	for (int id = 0; id < TIDE_KEYS; id++) {
		if (keys & TIDE_KEY_BIT(id))
			to->of[id] = from->of[id];
	}
}

uint64_t tide_values_changed(const struct tide_values *values, const struct tide_values *base)
{
	uint64_t changed = ~base->given;

	for (int id = 0; id < TIDE_KEYS; id++) {
		if (values->of[id] != base->of[id])
			changed |= TIDE_KEY_BIT(id);
	}
	return changed & values->given;
}

/* A field of struct tide_config, of any width that it has. */
union field {
	bool flag;
	uint32_t narrow;
	int64_t wide;
};

void tide_values_from_config(struct tide_values *values, const struct tide_config *config)
{
	for (int id = 0; id < TIDE_KEYS; id++) {
		const struct tide_key *key = &tide_keys[id];
		union field field = { .wide = 0 };

		if (!key->field)
			continue;
		memcpy(&field, (const char *)config + key->offset, key->width);
		values->given |= TIDE_KEY_BIT(id);
		if (key->width == sizeof(field.flag))
			values->of[id] = field.flag;
		else if (key->width == sizeof(field.narrow))
			values->of[id] = field.narrow;
		else
			values->of[id] = field.wide;
	}
}

uint64_t tide_values_to_config(const struct tide_values *values, struct tide_config *config)
{
	uint64_t fields = 0;

	for (int id = 0; id < TIDE_KEYS; id++) {
		const struct tide_key *key = &tide_keys[id];
		union field field = { .wide = values->of[id] };

		if (!key->field || !tide_values_have(values, id))
			continue;
		if (key->width == sizeof(field.flag))
			field.flag = values->of[id];
		else if (key->width == sizeof(field.narrow))
			field.narrow = (uint32_t)values->of[id];
		memcpy((char *)config + key->offset, &field, key->width);
		fields |= key->field;
	}
	return fields;
}
