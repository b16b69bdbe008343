/* SPDX-License-Identifier: MIT */
#include "config/change.h"

#include <string.h>

#include "config/value.h"

void tide_change_begin(struct tide_change *change, struct tide_member *member,
		       enum tide_source author)
{
	*change = (struct tide_change){
		.member = member,
		.author = author,
		.layers = member->layers,
	};
	memcpy(change->set_by, member->set_by, sizeof(change->set_by));
}

void tide_change_pick(struct tide_change *change, uint64_t keys, enum tide_source top)
{
	tide_for_each_key(id, keys) {
		change->set_by[id] = tide_layers_find(&change->layers, id, top);
		tide_values_give(&change->values, id, change->layers.of[change->set_by[id]].of[id]);
	}
	change->implied &= ~keys;
}

void tide_change_resume(struct tide_change *change, int id)
{
	change->layers.of[TIDE_BY_HTTP].given &= ~TIDE_KEY_BIT(id);
	change->layers.skipped &= ~TIDE_KEY_BIT(id);
	if (change->author == TIDE_BY_PROGRAM)
		change->layers.of[TIDE_BY_PROGRAM].of[id] = false;
	tide_change_pick(change, TIDE_KEY_BIT(id), TIDE_BY_FILE);
	if (change->values.of[id])
		change->set_by[id] = change->author;
	change->values.of[id] = false;
}

struct tide_values tide_change_outcome(const struct tide_change *change)
{
	struct tide_values outcome = change->member->settings;

	tide_values_take(&outcome, &change->values, change->values.given);
	return outcome;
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

/* The keys that the limits hold: those whose values are not the program's. */
static uint64_t held_keys(const struct tide_change *change, const struct tide_values *outcome)
{
	const struct tide_member *member = change->member;
	uint64_t keys = change->author == TIDE_BY_PROGRAM ? 0 : change->tuned;

	if (change->author == TIDE_BY_TUNER)
		return 0;
	tide_for_each_key(id, change->values.given & ~change->implied) {
		if (change->set_by[id] != TIDE_BY_PROGRAM)
			keys |= TIDE_KEY_BIT(id);
	}
	/* Setting one thread count moves the other, if that is auto. */
	tide_for_each_key(id, keys & TIDE_THREAD_KEYS ? TIDE_THREAD_KEYS : 0) {
		if (outcome->of[id] == TIDE_AUTO && tide_member_limit(member, id) &&
		    tide_member_count(member, outcome, id) !=
			    tide_member_count(member, &member->settings, id))
			keys |= TIDE_KEY_BIT(id);
	}
	return keys;
}

static int check_limits(const struct tide_change *change)
{
	struct tide_values outcome = tide_change_outcome(change);

	if (tide_member_excesses(change->member, &outcome, held_keys(change, &outcome)))
		return -EINVAL;
	if (!change->pauses_tuner || change->author == TIDE_BY_PROGRAM)
		return 0;
	outcome.of[TIDE_KEY_TUNE_PAUSED] = true;
	if (!tide_member_excesses(change->member, &outcome, TIDE_KEY_BIT(TIDE_KEY_TUNE_PAUSED)))
		return 0;
	return tide_fail(-EINVAL, "setting core_threads or max_threads pauses the tuner: then %s",
			 tide_last_error());
}

int tide_change_check(struct tide_change *change)
{
	const struct tide_member_observer *observer = &change->member->observer;
	int err = 0;

	/* Forget what an earlier check has added. */
	change->values.given &= ~change->implied;
	change->tuned &= change->values.given;
	change->implied = 0;
	if (observer->vet)
		err = observer->vet(observer->context, change);
	if (!err)
		err = check_limits(change);
	return err ? err : configure_pool(change->member, &change->values, true);
}

/* Pick @keys afresh, and those that go in or out of force if @skipped replaces @was_skipped. */
static int try_skipping(struct tide_change *change, uint64_t keys, uint64_t was_skipped,
			uint64_t skipped)
{
	change->layers.skipped = skipped;
	change->values.given = change->implied = 0;
	memcpy(change->set_by, change->member->set_by, sizeof(change->set_by));
	tide_change_pick(change, keys | (was_skipped ^ skipped), TIDE_BY_HTTP);
	return tide_change_check(change);
}

int tide_change_fit(struct tide_change *change, uint64_t keys)
{
	uint64_t stored = change->layers.of[TIDE_BY_HTTP].given;
	uint64_t was_skipped = change->layers.skipped, skipped = 0;
	int err;

	change->by_rank = true;
	while ((err = try_skipping(change, keys, was_skipped, skipped))) {
		/* One that is being tried again is the first suspect, and then one in force. */
		int id = tide_key_at_fault(was_skipped & ~skipped);

		if (id < 0)
			id = tide_key_at_fault(stored & ~skipped);
		if (id < 0)
			return err;
		skipped |= TIDE_KEY_BIT(id);
	}
	if (!skipped)
		return 0;
	/* One may have been blamed for its conflict with another, which then had to go as well. */
	tide_for_each_key(id, stored) {
		uint64_t fewer = skipped & ~TIDE_KEY_BIT(id);

		if (fewer != skipped && !try_skipping(change, keys, was_skipped, fewer))
			skipped = fewer;
	}
	return try_skipping(change, keys, was_skipped, skipped);
}

void tide_member_explain_skip(struct tide_member *member, int id)
{
	struct tide_change change;

	tide_change_begin(&change, member, TIDE_BY_HTTP);
	change.restores = true;
	change.layers.skipped = 0;
	tide_change_pick(&change, TIDE_KEY_BIT(id), TIDE_BY_HTTP);
	if (!tide_change_check(&change))
		tide_explain("it did not fit the settings at the start");
}

/* @fate befell a value from HTTP, for the reason in tide_last_error(). */
static void report_stored(struct tide_events *events, const char *pool, int id, int64_t value,
			  const char *fate)
{
	char message[TIDE_MESSAGE_SIZE], text[TIDE_NUMBER_SIZE];
	const char *key = tide_keys[id].name;
	struct tide_report report = {
		.kind = TIDE_EVENT_STORE_ERROR,
		.pool = pool,
		.subject = key,
		.message = message,
	};

	snprintf(message, sizeof(message), "%s = %s, set over HTTP, is %s: %.400s", key,
		 tide_value_format(text, id, value), fate, tide_last_error());
	report.details =
		json_pack("{ss so}", "key", key, "error", tide_json_line(tide_last_error()));
	tide_events_post(events, &report);
}

void tide_report_replaced(struct tide_events *events, const char *pool,
			  const struct tide_values *stored, uint64_t keys)
{
	tide_for_each_key(id, stored->given & keys) {
		tide_explain("the config file has a new value for it");
		report_stored(events, pool, id, stored->of[id], "deleted");
	}
}

/* Such as "(http), an undo, from ::1: the peak is over". */
static void describe_author(char *text, size_t size, const char *source, const json_t *details)
{
	const char *client = json_string_value(json_object_get(details, "client"));
	const char *note = json_string_value(json_object_get(details, "note"));

	snprintf(text, size, "(%s)%s%s%s%s%s", source,
		 json_object_get(details, "undo") ? ", an undo" : "", client ? ", from " : "",
		 client ? client : "", note ? ": " : "", note ? note : "");
}

static void report_change(const struct tide_change *change, int id, int64_t old,
			  enum tide_source by, const json_t *remark)
{
	char message[TIDE_MESSAGE_SIZE], old_text[TIDE_NUMBER_SIZE], new_text[TIDE_NUMBER_SIZE];
	const struct tide_member *member = change->member;
	const char *source = tide_source_name(by);
	int64_t new = change->values.of[id];
	const char *key = tide_keys[id].name;
	struct tide_report report = {
		.kind = TIDE_EVENT_CHANGE,
		.pool = member->name,
		.subject = key,
		.message = message,
		.details = json_pack("{ss so so ss}", "key", key, "old", tide_value_json(id, old),
				     "new", tide_value_json(id, new), "source", source),
	};
	size_t length = (size_t)snprintf(message, sizeof(message), "%s changed from %s to %s ", key,
					 tide_value_format(old_text, id, old),
					 tide_value_format(new_text, id, new));

	if (remark)
		json_object_update_missing(report.details, (json_t *)remark);
	if (change->undone & TIDE_KEY_BIT(id))
		tide_json_put(&report.details, "undo", json_true());
	describe_author(message + length, sizeof(message) - length, source, report.details);
	tide_events_post(member->events, &report);
}

static uint64_t keys_from_http(const struct tide_layers *layers)
{
	return layers->of[TIDE_BY_HTTP].given & ~layers->skipped;
}

/* A stored value that comes back into force has the event that it had when it was set. */
static void report_changes(const struct tide_change *change, uint64_t changed)
{
	const struct tide_member *member = change->member;
	uint64_t back = keys_from_http(&change->layers) & ~keys_from_http(&member->layers);

	tide_for_each_key(id, change->values.given) {
		const json_t *remark = change->layers.record.remarks[id];
		bool differs = changed & TIDE_KEY_BIT(id);
		int64_t old = member->settings.of[id];

		if (change->by_rank && (back & TIDE_KEY_BIT(id))) {
			if (tide_remark_old(remark, id, &old) || differs)
				report_change(change, id, old, TIDE_BY_HTTP, remark);
		} else if (differs) {
			report_change(change, id, old,
				      change->restores ? change->set_by[id] : change->author,
				      change->remark);
		}
	}
}

/* Bring the member up to date with a change that its pool has already taken. */
static void record(const struct tide_change *change)
{
	struct tide_member *member = change->member;
	uint64_t changed = tide_values_changed(&change->values, &member->settings);
	uint64_t newly_skipped = change->layers.skipped & ~member->layers.skipped;

	report_changes(change, changed);
	tide_report_replaced(member->events, member->name, &member->layers.of[TIDE_BY_HTTP],
			     change->replaced);
	tide_values_take(&member->settings, &change->values, changed);
	tide_record_set(&member->layers.record, &change->layers.record);
	member->layers = change->layers;
	memcpy(member->set_by, change->set_by, sizeof(member->set_by));
	member->tuned = (member->tuned & ~change->values.given) | change->tuned;
	member->version += change->values.given != 0;
	member->observer.applied(member->observer.context, change, changed);
	tide_for_each_key(id, newly_skipped) {
		tide_member_explain_skip(member, id);
		report_stored(member->events, member->name, id,
			      member->layers.of[TIDE_BY_HTTP].of[id], "skipped");
	}
}

void tide_member_sync(struct tide_member *member)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	struct tide_values values = { 0 };
	struct tide_change change;
	uint64_t changed;

	if (!member->pool || tide_pool_get_config(member->pool, &config))
		return;
	tide_values_from_config(&values, &config);
	changed = tide_values_changed(&values, &member->settings);
	if (!changed)
		return;
	tide_change_begin(&change, member, TIDE_BY_PROGRAM);
	tide_values_take(&change.layers.of[TIDE_BY_PROGRAM], &values, changed);
	tide_change_pick(&change, changed, TIDE_BY_PROGRAM);
	change.layers.record.held.given &= ~changed;
	record(&change);
}

static void take_back(const struct tide_change *change)
{
	struct tide_values old = change->member->settings;

	old.given = change->values.given;
	configure_pool(change->member, &old, false);
}

/* The check could only estimate what auto gives on the pool's own CPUs. Now the pool can tell. */
static int check_counts(const struct tide_change *change)
{
	struct tide_values outcome = tide_change_outcome(change);
	struct tide_stats stats = TIDE_STATS_INIT;
	uint64_t keys = held_keys(change, &outcome) & TIDE_THREAD_KEYS;

	if (!keys || outcome.of[TIDE_KEY_CORE_THREADS] != TIDE_AUTO)
		return 0;
	tide_for_each_key(id, keys) {
		const struct tide_limit *limit = tide_member_limit(change->member, id);

		if (!limit || limit->fixed || tide_limit_allows(limit, id, outcome.of[id], 0))
			keys &= ~TIDE_KEY_BIT(id);
	}
	tide_pool_stats(change->member->pool, &stats);
	outcome.of[TIDE_KEY_CORE_THREADS] = stats.core_threads;
	outcome.of[TIDE_KEY_MAX_THREADS] = stats.max_threads;
	return tide_member_excesses(change->member, &outcome, keys) ? -EINVAL : 0;
}

static int configure_all(struct tide_change *changes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		/* After a good check, this fails only if the program changed the pool meanwhile. */
		int err = configure_pool(changes[i].member, &changes[i].values, false);

		if (!err && (err = check_counts(&changes[i])))
			take_back(&changes[i]);
		if (!err)
			continue;
		changes[i].refused = true;
		while (i--)
			take_back(&changes[i]);
		return err;
	}
	return 0;
}

int tide_changes_make(struct tide_change *changes, size_t count)
{
	int err = 0;

	for (size_t i = 0; !err && i < count; i++) {
		err = tide_change_check(&changes[i]);
		changes[i].refused = err;
	}
	if (!err)
		err = configure_all(changes, count);
	for (size_t i = 0; !err && i < count; i++)
		record(&changes[i]);
	return err;
}

int tide_member_steer(struct tide_member *member, const struct tide_values *values, uint64_t tuned)
{
	int err = configure_pool(member, values, false);

	if (err)
		return err;
	tide_values_take(&member->settings, values, values->given);
	member->tuned = (member->tuned & ~values->given) | tuned;
	return 0;
}
