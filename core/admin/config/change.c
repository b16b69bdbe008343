/* SPDX-License-Identifier: MIT */
#include "config/change.h"

#include <stdlib.h>
#include <string.h>

#include "config/value.h"
#include "http/server.h"

static const char *const sources[] = {
	[TIDE_BY_PROGRAM] = "program",
	[TIDE_BY_FILE] = "file",
	[TIDE_BY_HTTP] = "http",
	[TIDE_BY_TUNER] = "tuner",
};

static void report(struct tide_admin *admin, const struct tide_member *member,
		   const struct tide_values *values, int id, enum tide_source source)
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
	tide_events_post(admin, &report);
}

/* Every change passes here, once the pool has it. */
static void record(struct tide_admin *admin, struct tide_member *member,
		   const struct tide_values *values, enum tide_source source)
{
	uint64_t news = tide_values_news(values, &member->settings);

	for (int id = 0; id < TIDE_KEYS; id++) {
		if (news & TIDE_KEY_BIT(id))
			report(admin, member, values, id, source);
	}
	tide_values_take(&member->settings, values, news);
	if (source == TIDE_BY_PROGRAM)
		tide_values_take(&member->own, values, values->given & ~values->implied);
	if (news & TIDE_KEY_BIT(TIDE_KEY_INTERVAL))
		tide_loop_wake(&admin->checker);
	if (news & TIDE_KEY_BIT(TIDE_KEY_REQUEST_TIMEOUT))
		tide_server_wake(admin->server);
	if (source != TIDE_BY_TUNER)
		tide_tuner_follow(admin, member, values, news);
}

void tide_member_sync(struct tide_admin *admin, struct tide_member *member)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	struct tide_values values = { 0 };

	if (!member->pool || tide_pool_get_config(member->pool, &config))
		return;
	tide_values_from_config(&values, &config);
	values.given = tide_values_news(&values, &member->settings);
	record(admin, member, &values, TIDE_BY_PROGRAM);
}

static int offer(const struct tide_member *member, const struct tide_values *values, bool dry_run)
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
	offer(change->member, &old, false);
}

static int offer_all(struct tide_change *changes, size_t count, bool dry_run)
{
	for (size_t i = 0; i < count; i++) {
		int err = dry_run ? tide_tuner_vet(changes[i].member, &changes[i].values) : 0;

		if (!err)
			err = offer(changes[i].member, &changes[i].values, dry_run);
		if (!err)
			continue;
		changes[i].refused = true;
		/* The program changed this pool after the dry run. */
		while (!dry_run && i--)
			undo(&changes[i]);
		return err;
	}
	return 0;
}

int tide_changes_make(struct tide_admin *admin, struct tide_change *changes, size_t count,
		      enum tide_source source)
{
	int err = offer_all(changes, count, true);

	if (!err)
		err = offer_all(changes, count, false);
	for (size_t i = 0; !err && i < count; i++)
		record(admin, changes[i].member, &changes[i].values, source);
	return err;
}

int tide_key_at_fault(uint64_t keys)
{
	const char *first = NULL;
	int found = -1;

	for (int id = 0; id < TIDE_KEYS; id++) {
		const char *mention = strstr(tide_last_error(), tide_keys[id].name);

		if ((keys & TIDE_KEY_BIT(id)) && mention && (!first || mention < first)) {
			first = mention;
			found = id;
		}
	}
	return found;
}

static const struct tide_values *values_for(const struct tide_section *document,
					    const struct tide_member *member)
{
	static const struct tide_values none;
	const struct tide_section *section = tide_document_find(document, member->name);

	return section ? &section->values : &none;
}

bool tide_document_removes(struct tide_admin *admin, const struct tide_section *document)
{
	for (struct tide_member *member = &admin->self; member; member = member->next) {
		if (member->filed.given & ~values_for(document, member)->given)
			return true;
	}
	return false;
}

static void plan(struct tide_change *change, const struct tide_values *wanted,
		 enum tide_source source)
{
	const struct tide_member *member = change->member;

	if (source != TIDE_BY_FILE) {
		change->values = *wanted;
		return;
	}
	tide_values_take(&change->values, wanted, tide_values_news(wanted, &member->filed));
	tide_values_take(&change->values, &member->own, member->filed.given & ~wanted->given);
}

static void place_refusal(const struct tide_change *change, const struct tide_section *document)
{
	const struct tide_section *section = tide_document_find(document, change->member->name);
	int id = section ? tide_key_at_fault(change->values.given & section->values.given) : -1;

	tide_explain("pool %s: %s%s", change->member->name, tide_last_error(),
		     id < 0 ? ", once removed keys return to the program's values" : "");
	if (section)
		tide_fail_at(-EINVAL, id < 0 ? section->line : section->line_of[id]);
}

int tide_document_apply(struct tide_admin *admin, const struct tide_section *document,
			const struct tide_section *earlier, enum tide_source source)
{
	struct tide_change *changes;
	struct tide_member *member;
	size_t count = 1;
	int err;

	for (const struct tide_section *section = document; section; section = section->next) {
		if (!tide_member_find(admin, section->name) &&
		    !tide_document_find(earlier, section->name))
			return tide_fail(-EINVAL, "line %u: there is no pool \"%s\"", section->line,
					 section->name);
	}
	for_each_member(member, admin)
		count++;
	changes = calloc(count, sizeof(*changes));
	if (!changes)
		return tide_no_memory();
	count = 0;
	for (member = &admin->self; member; member = member->next) {
		tide_member_sync(admin, member);
		changes[count].member = member;
		plan(&changes[count++], values_for(document, member), source);
	}

	err = tide_changes_make(admin, changes, count, source);
	for (size_t i = 0; i < count; i++) {
		if (changes[i].refused)
			place_refusal(&changes[i], document);
		if (!err && source == TIDE_BY_FILE)
			changes[i].member->filed = *values_for(document, changes[i].member);
	}
	free(changes);
	return err;
}

int tide_document_welcome(struct tide_admin *admin, const struct tide_section *document,
			  struct tide_member *member)
{
	struct tide_change change = { .member = member, .values = *values_for(document, member) };
	int err = tide_changes_make(admin, &change, 1, TIDE_BY_FILE);

	if (err)
		place_refusal(&change, document);
	else
		member->filed = *values_for(document, member);
	return err;
}

int tide_admin_apply(struct tide_admin *admin, const char *ini_text)
{
	struct tide_section *document;
	int err;

	if (!ini_text)
		return tide_fail(-EINVAL, "ini_text is NULL");
	err = tide_document_parse(&document, ini_text, strnlen(ini_text, TIDE_DOCUMENT_MAX + 1));
	if (!err)
		err = tide_admin_enter(admin);
	if (!err) {
		err = tide_document_apply(admin, document, NULL, TIDE_BY_PROGRAM);
		pthread_mutex_unlock(&admin->lock);
	}
	tide_document_free(document);
	return err;
}
