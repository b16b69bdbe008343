/* SPDX-License-Identifier: MIT */
#include "config/member.h"

#include <string.h>

#include "config/value.h"

static const char *const sources[] = {
	[TIDE_BY_PROGRAM] = "program",
	[TIDE_BY_FILE] = "file",
	[TIDE_BY_HTTP] = "http",
	[TIDE_BY_TUNER] = "tuner",
};

void tide_member_init(struct tide_member *member, struct tide_pool *pool,
		      const struct tide_config *config, struct tide_events *events,
		      struct tide_member_observer observer)
{
	*member = (struct tide_member){ .pool = pool, .events = events, .observer = observer };
	tide_values_preset(&member->settings);
	if (pool) {
		snprintf(member->name, sizeof(member->name), "%s", config->name);
		tide_values_from_config(&member->settings, config);
	}
	member->from_program = member->settings;
}

static void report(const struct tide_member *member, const struct tide_values *values, int id,
		   enum tide_source source)
{
	char message[TIDE_MESSAGE_SIZE], old[TIDE_NUMBER_SIZE], new[TIDE_NUMBER_SIZE];
	const char *key = tide_keys[id].name;
	struct tide_report report = {
		.kind = TIDE_EVENT_CHANGE,
		.pool = member->name,
		.subject = key,
		.message = message,
		.details = json_pack("{ss so so ss}", "key", key, "old",
				     tide_value_json(&member->settings, id), "new",
				     tide_value_json(values, id), "source", sources[source]),
	};

	snprintf(message, sizeof(message), "%s changed from %s to %s (%s)", key,
		 tide_value_show(old, &member->settings, id), tide_value_show(new, values, id),
		 sources[source]);
	tide_events_post(member->events, &report);
}

/* Bring the member up to date with @values, which its pool has already taken. */
static void record(struct tide_member *member, const struct tide_values *values,
		   enum tide_source source)
{
	uint64_t changed = tide_values_changed(values, &member->settings);

	for (int id = 0; id < TIDE_KEYS; id++) {
		if (changed & TIDE_KEY_BIT(id))
			report(member, values, id, source);
	}
	tide_values_take(&member->settings, values, changed);
	if (source == TIDE_BY_PROGRAM)
		tide_values_take(&member->from_program, values, values->given & ~values->implied);
	member->observer.applied(member->observer.context, values, changed, source);
}

void tide_member_sync(struct tide_member *member)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	struct tide_values values = { 0 };

	if (!member->pool || tide_pool_get_config(member->pool, &config))
		return;
	tide_values_from_config(&values, &config);
	values.given = tide_values_changed(&values, &member->settings);
	record(member, &values, TIDE_BY_PROGRAM);
}

void tide_member_sample(const struct tide_member *member, struct tide_sample *sample)
{
	tide_sample_take(sample, member->pool,
			 (enum tide_growth)member->settings.of[TIDE_KEY_GROWTH]);
}

static int configure_pool(const struct tide_member *member, const struct tide_values *values,
			  bool dry_run)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	uint64_t fields = tide_values_to_config(values, &config);

	if (!fields)
		return 0;
	return dry_run ? tide_pool_check_config(member->pool, &config, fields)
		       : tide_pool_configure(member->pool, &config, fields);
}

static void undo(const struct tide_change *change)
{
	struct tide_values old = change->member->settings;

	old.given = change->values.given;
	configure_pool(change->member, &old, false);
}

static int vet(struct tide_change *change)
{
	const struct tide_member_observer *observer = &change->member->observer;

	return observer->vet ? observer->vet(observer->context, &change->values) : 0;
}

static int configure_all(struct tide_change *changes, size_t count, bool dry_run)
{
	for (size_t i = 0; i < count; i++) {
		int err = dry_run ? vet(&changes[i]) : 0;

		if (!err)
			err = configure_pool(changes[i].member, &changes[i].values, dry_run);
		if (!err)
			continue;
		changes[i].refused = true;
		/* After a good dry run, this means that the program changed the pool meanwhile. */
		while (!dry_run && i--)
			undo(&changes[i]);
		return err;
	}
	return 0;
}

int tide_changes_make(struct tide_change *changes, size_t count, enum tide_source source)
{
	int err = configure_all(changes, count, true);

	if (!err)
		err = configure_all(changes, count, false);
	for (size_t i = 0; !err && i < count; i++)
		record(changes[i].member, &changes[i].values, source);
	return err;
}

int tide_member_set_silently(struct tide_member *member, const struct tide_values *values)
{
	int err = configure_pool(member, values, false);

	if (!err)
		tide_values_take(&member->settings, values, values->given);
	return err;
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
