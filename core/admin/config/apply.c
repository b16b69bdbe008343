/* SPDX-License-Identifier: MIT */
#include "config/apply.h"

#include <stdlib.h>

#include "config/hooks.h"

/* Fill in a change that has begun. */
typedef int plan_fn(struct tide_registry *registry, struct tide_change *change,
		    const struct tide_section *document);

static bool lets_pools_wait(const struct tide_section *document, const struct tide_values *beneath)
{
	struct tide_values admin = tide_document_values(document, "");

	tide_values_take(&admin, beneath, ~admin.given);
	return admin.of[TIDE_KEY_UNKNOWN_POOLS] == TIDE_UNKNOWN_WAITS;
}

/* A pool that has been removed may come back, so its section stays acceptable. */
static int check_names(struct tide_registry *registry, struct tide_section *document,
		       const struct tide_section *earlier, bool may_wait)
{
	const struct tide_section *unknown = NULL;
	struct tide_section *section;

	tide_for_each_section(section, document) {
		const struct tide_section *twin;

		if (section->heading != TIDE_POOL_SECTION)
			continue;
		twin = tide_document_find(earlier, TIDE_POOL_SECTION, section->name);
		if (tide_registry_find(registry, section->name) || (twin && twin->had_pool))
			section->had_pool = true;
		if (!section->had_pool && !may_wait && !unknown)
			unknown = section;
	}
	if (!unknown)
		return 0;
	return tide_fail(-EINVAL, "line %u: there is no pool \"%s\"", unknown->line, unknown->name);
}

static int change_all(struct tide_registry *registry, const struct tide_section *document,
		      enum tide_source author, plan_fn *plan)
{
	struct tide_change *changes;
	struct tide_member *member;
	size_t count = 1; /* the admin itself */
	int err = 0;

	for (member = registry->admin.next; member; member = member->next)
		count++;
	changes = calloc(count, sizeof(*changes));
	if (!changes)
		return tide_no_memory();
	count = 0;
	for (member = &registry->admin; member && !err; member = member->next) {
		struct tide_change *change = &changes[count++];

		tide_member_sync(member);
		tide_change_begin(change, member, author);
		err = plan(registry, change, document);
		change->refused = err;
	}
	if (!err)
		err = tide_changes_make(changes, count);
	for (size_t i = 0; i < count; i++) {
		if (changes[i].refused)
			tide_locate_refusal(&changes[i], document);
	}
	free(changes);
	return err;
}

static uint64_t keys_under_name(const struct tide_section *document, const char *name)
{
	const struct tide_section *section = tide_document_find(document, TIDE_POOL_SECTION, name);

	return section ? section->values.given : 0;
}

static int plan_program(struct tide_registry *registry, struct tide_change *change,
			const struct tide_section *document)
{
	const struct tide_member *member = change->member;
	struct tide_values values = tide_document_values(document, member->name);

	/* [defaults] ranks below the pool's own section, also one of an earlier text. */
	values.given &= ~member->named | keys_under_name(document, member->name);
	tide_values_take(&change->layers.of[TIDE_BY_PROGRAM], &values, values.given);
	if (registry->persists && values.given)
		return tide_change_fit(change, values.given);
	tide_change_pick(change, values.given, TIDE_BY_PROGRAM);
	return 0;
}

int tide_apply_program(struct tide_registry *registry, struct tide_section **document)
{
	bool may_wait = lets_pools_wait(*document, &registry->admin.settings);
	int err = check_names(registry, *document, NULL, may_wait);

	if (!err)
		err = change_all(registry, *document, TIDE_BY_PROGRAM, plan_program);
	if (err)
		return err;
	for (struct tide_member *member = registry->admin.next; member; member = member->next) {
		member->named |= keys_under_name(*document, member->name);
		tide_document_free(tide_document_take(document, TIDE_POOL_SECTION, member->name));
	}
	tide_document_merge(&registry->program, *document);
	*document = NULL;
	registry->version++;
	return tide_hooks_update(registry, TIDE_BY_PROGRAM);
}

static uint64_t differences(const struct tide_values *one, const struct tide_values *other)
{
	return tide_values_changed(one, other) | (other->given & ~one->given);
}

static uint64_t default_keys(const struct tide_section *document)
{
	const struct tide_section *section =
		tide_document_find(document, TIDE_DEFAULTS_SECTION, "");

	return section ? section->values.given : 0;
}

/* The keys that @one gives a pool on a line that @other lacks. */
static uint64_t further_lines(const struct tide_section *one, const struct tide_section *other,
			      const char *name)
{
	uint64_t own = keys_under_name(one, name);

	return (own & ~keys_under_name(other, name)) |
	       (default_keys(one) & ~default_keys(other) & ~own);
}

/*
 * The keys of a pool in which an edit of the file wins over HTTP. With no store every edit does, as
 * the latest change. A stored value gives way only to a new value, since a slip in a heading removes
 * lines and its mending adds them. Those that go are noted in @record.
 */
static uint64_t take_edits(const struct tide_registry *registry,
			   const struct tide_section *document, const char *name,
			   struct tide_record *record)
{
	struct tide_values now = tide_document_values(document, name);
	struct tide_values before = tide_document_values(registry->file, name);
	uint64_t added = further_lines(document, registry->file, name);
	uint64_t removed = further_lines(registry->file, document, name) & ~added;
	uint64_t returned = added & ~tide_values_changed(&now, &record->covers);
	uint64_t edited = tide_values_changed(&now, &before) & ~removed & ~returned;

	if (!registry->persists)
		return differences(&now, &before);
	/* Reading it for the first time is no edit, to a value that has outlasted a restart. */
	if (!registry->has_file)
		return 0;
	tide_values_take(&record->covers, &before, removed);
	record->held.given &= ~edited;
	return edited;
}

/* The file is held to the limits even where a stored value covers it. */
static int check_beneath(struct tide_change *change, uint64_t keys)
{
	struct tide_change trial = *change;
	struct tide_values beneath;

	tide_change_pick(&trial, keys, TIDE_BY_FILE);
	beneath = tide_change_outcome(&trial);
	if (!tide_member_excesses(change->member, &beneath,
				  keys & change->layers.of[TIDE_BY_FILE].given))
		return 0;
	change->values = trial.values; /* by which the line at fault is found */
	return -EINVAL;
}

static int plan_file(struct tide_registry *registry, struct tide_change *change,
		     const struct tide_section *document)
{
	struct tide_layers *layers = &change->layers;
	const char *name = change->member->name;
	struct tide_values written = tide_document_values(document, name);
	uint64_t edited = take_edits(registry, document, name, &layers->record);
	uint64_t replaced = edited & layers->of[TIDE_BY_HTTP].given;
	uint64_t keys = differences(&written, &layers->of[TIDE_BY_FILE]) | replaced;
	bool came_or_went =
		!keys_under_name(document, name) != !keys_under_name(registry->file, name);

	layers->of[TIDE_BY_FILE] = written;
	layers->of[TIDE_BY_HTTP].given &= ~edited;
	layers->skipped &= ~edited;
	change->replaced = registry->persists ? replaced : 0;
	if (check_beneath(change, keys))
		return -EINVAL;
	/* A section that is lost or found again leaves the pool as a start with that text would. */
	change->restores = registry->persists && (!registry->has_file || (came_or_went && !edited));
	if (change->restores)
		return tide_change_fit(change, keys);
	tide_change_pick(change, keys & (~layers->of[TIDE_BY_HTTP].given | layers->skipped),
			 TIDE_BY_FILE);
	return 0;
}

/* The same edits, for the pools that are not here. */
static void drop_edited(struct tide_registry *registry, const struct tide_section *document)
{
	for (struct tide_section *section = registry->stored, *next; section; section = next) {
		uint64_t edited = take_edits(registry, document, section->name, &section->record);

		next = section->next;
		tide_report_replaced(registry->admin.events, section->name, &section->values,
				     edited);
		section->values.given &= ~edited;
		if (!(section->values.given | section->record.held.given))
			tide_document_free(tide_document_take(&registry->stored, TIDE_POOL_SECTION,
							      section->name));
	}
}

int tide_apply_file(struct tide_registry *registry, struct tide_section *document)
{
	const struct tide_values *beneath = &registry->admin.layers.of[TIDE_BY_PROGRAM];
	int err =
		check_names(registry, document, registry->file, lets_pools_wait(document, beneath));

	if (!err)
		err = tide_hooks_check(registry, document);
	if (!err)
		err = change_all(registry, document, TIDE_BY_FILE, plan_file);
	if (err)
		return err;
	drop_edited(registry, document);
	registry->file = document;
	registry->has_file = true;
	return 0;
}

bool tide_file_would_unset(struct tide_registry *registry, const struct tide_section *document)
{
	const struct tide_section *section;

	tide_for_each_section(section, registry->file) {
		const struct tide_section *twin =
			tide_document_find(document, section->heading, section->name);

		for (int id = 0; id < TIDE_KEYS; id++) {
			if (section->line_of[id] && (!twin || !twin->line_of[id]))
				return true;
		}
	}
	return false;
}

int tide_file_check_alone(struct tide_registry *registry)
{
	struct tide_member *member;
	struct tide_change change;

	for_each_member(member, registry) {
		if (!member->pool || !member->layers.of[TIDE_BY_FILE].given)
			continue;
		tide_change_begin(&change, member, TIDE_BY_FILE);
		change.restores = true;
		tide_change_pick(&change, TIDE_KEY_BIT(TIDE_POOL_KEYS) - 1, TIDE_BY_FILE);
		if (tide_change_check(&change))
			return tide_locate_refusal(&change, registry->file);
	}
	return 0;
}

bool tide_file_loses_sections(struct tide_registry *registry, const struct tide_section *document)
{
	const struct tide_section *section;
	bool loses = false;

	tide_for_each_section(section, registry->file) {
		if (!section->had_pool || !section->values.given ||
		    tide_document_find(document, TIDE_POOL_SECTION, section->name))
			continue;
		tide_explain("%s [pool %s]", loses ? tide_last_error() : "it no longer has",
			     section->name);
		loses = true;
	}
	return loses;
}
