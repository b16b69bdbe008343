/* SPDX-License-Identifier: MIT */
#include "config/member.h"

#include <inttypes.h>

#include "config/value.h"

const char *tide_source_name(enum tide_source source)
{
	static const char *const names[] = {
		[TIDE_BY_PROGRAM] = "program",
		[TIDE_BY_FILE] = "file",
		[TIDE_BY_HTTP] = "http",
		[TIDE_BY_TUNER] = "tuner",
	};

	return names[source];
}

enum tide_source tide_layers_find(const struct tide_layers *layers, int id, enum tide_source top)
{
	if (top >= TIDE_BY_HTTP &&
	    (layers->of[TIDE_BY_HTTP].given & ~layers->skipped & TIDE_KEY_BIT(id)))
		return TIDE_BY_HTTP;
	if (top >= TIDE_BY_FILE && tide_values_have(&layers->of[TIDE_BY_FILE], id))
		return TIDE_BY_FILE;
	return TIDE_BY_PROGRAM;
}

/* Only the default pool has any. */
static unsigned int auto_room_of(struct tide_pool *pool, const struct tide_config *config)
{
	struct tide_stats stats = TIDE_STATS_INIT;

	if (config->max_threads != TIDE_AUTO || tide_pool_stats(pool, &stats))
		return 0;
	return stats.max_threads - (stats.core_threads ? stats.core_threads : 1);
}

void tide_member_init(struct tide_member *member, struct tide_pool *pool,
		      const struct tide_config *config, struct tide_events *events,
		      struct tide_member_observer observer)
{
	*member = (struct tide_member){ .pool = pool, .events = events, .observer = observer };
	tide_values_preset(&member->settings);
	if (pool) {
		snprintf(member->name, sizeof(member->name), "%s", config->name);
		tide_values_from_config(&member->settings, config);
		member->auto_room = auto_room_of(pool, config);
	}
	member->layers.of[TIDE_BY_PROGRAM] = member->settings;
}

enum tide_source tide_member_source(const struct tide_member *member, int id)
{
	return member->tuned & TIDE_KEY_BIT(id) ? TIDE_BY_TUNER : member->set_by[id];
}

const struct tide_limit *tide_member_limit(const struct tide_member *member, int id)
{
	for (size_t i = 0; i < ARRAY_SIZE(member->limits); i++) {
		const struct tide_limits *limits = member->limits[i];

		if (limits && (limits->given & TIDE_KEY_BIT(id)))
			return limits->of[id].fixed || limits->of[id].count ? &limits->of[id]
									    : NULL;
	}
	return NULL;
}

/*
 * A pool tells only the counts that are in force. Where those do not show how many CPUs it has,
 * ask one that is made for the purpose, and never gets a task or a thread.
 */
static int64_t usable_cpus(const struct tide_member *member)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	struct tide_stats stats = TIDE_STATS_INIT;
	const int64_t *now = member->settings.of;
	struct tide_pool *probe;

	tide_pool_stats(member->pool, &stats);
	if (now[TIDE_KEY_CORE_THREADS] == TIDE_AUTO &&
	    stats.core_threads < now[TIDE_KEY_MAX_THREADS])
		return stats.core_threads;
	if (tide_pool_create(&probe, &config))
		return TIDE_AUTO - 1;
	tide_pool_stats(probe, &stats);
	tide_pool_destroy(probe);
	return stats.core_threads;
}

int64_t tide_member_count(const struct tide_member *member, const struct tide_values *settings,
			  int id)
{
	int64_t core = settings->of[TIDE_KEY_CORE_THREADS],
		max = settings->of[TIDE_KEY_MAX_THREADS];

	if (settings->of[id] != TIDE_AUTO)
		return settings->of[id];
	if (core == TIDE_AUTO) {
		core = usable_cpus(member);
		core = core < max ? core : max;
	}
	return id == TIDE_KEY_CORE_THREADS ? core : (core ? core : 1) + member->auto_room;
}

static bool is_allowed(const struct tide_member *member, const struct tide_values *settings, int id)
{
	const struct tide_values *own = &member->layers.of[TIDE_BY_PROGRAM];
	const struct tide_limit *limit = tide_member_limit(member, id);

	if (!limit || !(TIDE_KEY_BIT(id) & TIDE_THREAD_KEYS))
		return tide_limit_allows(limit, id, settings->of[id], own->of[id]);
	if (!limit->fixed && tide_limit_allows(limit, id, settings->of[id], 0))
		return true;
	return tide_limit_allows(limit, id, tide_member_count(member, settings, id),
				 limit->fixed ? tide_member_count(member, own, id) : 0);
}

static void explain_excess(const struct tide_member *member, const struct tide_values *settings,
			   int id)
{
	char value[TIDE_NUMBER_SIZE], text[TIDE_LIMIT_TEXT_SIZE];
	const struct tide_limit *limit = tide_member_limit(member, id);
	int other = id == TIDE_KEY_CORE_THREADS ? TIDE_KEY_MAX_THREADS : TIDE_KEY_CORE_THREADS;
	int64_t count = (TIDE_KEY_BIT(id) & TIDE_THREAD_KEYS) && settings->of[id] == TIDE_AUTO
				? tide_member_count(member, settings, id)
				: -1;

	tide_explain("%s is %s", tide_keys[id].name,
		     tide_value_format(value, id, settings->of[id]));
	if (count >= 0)
		tide_explain("%s, which with this %s gives %" PRId64, tide_last_error(),
			     tide_keys[other].name, count);
	if (limit->fixed)
		tide_explain(
			"%s, but the program's limit has it fixed at %s", tide_last_error(),
			tide_value_format(value, id, member->layers.of[TIDE_BY_PROGRAM].of[id]));
	else
		tide_explain("%s, but the program's limit is %s", tide_last_error(),
			     tide_limit_format(text, limit, id));
}

uint64_t tide_member_excesses(const struct tide_member *member, const struct tide_values *settings,
			      uint64_t keys)
{
	uint64_t excesses = 0;

	tide_for_each_key(id, keys) {
		if (!is_allowed(member, settings, id))
			excesses |= TIDE_KEY_BIT(id);
	}
	if (excesses)
		explain_excess(member, settings, tide_next_key(excesses, 0));
	return excesses;
}

void tide_member_sample(const struct tide_member *member, struct tide_sample *sample)
{
	tide_sample_take(sample, member->pool,
			 (enum tide_growth)member->settings.of[TIDE_KEY_GROWTH]);
}
