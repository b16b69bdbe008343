/* SPDX-License-Identifier: MIT */
#include "config/registry.h"

void tide_registry_init(struct tide_registry *registry, struct tide_events *events,
			struct tide_member_observer observer)
{
	*registry = (struct tide_registry){ 0 };
	tide_member_init(&registry->admin, NULL, NULL, events, observer);
}

void tide_registry_free(struct tide_registry *registry)
{
	tide_document_free(registry->program);
	tide_document_free(registry->stored);
	tide_document_free(registry->limits);
}

struct tide_member *tide_registry_find(struct tide_registry *registry, const char *name)
{
	struct tide_member *member;

	for_each_member(member, registry) {
		if (tide_same_word(member->name, name))
			break;
	}
	return member;
}

/* The link that points to @member; for NULL, the one at the end of the list. */
static struct tide_member **link_to(struct tide_registry *registry,
				    const struct tide_member *member)
{
	struct tide_member **link = &registry->admin.next;

	while (*link && *link != member)
		link = &(*link)->next;
	return link;
}

static const struct tide_limits *limits_under(const struct tide_registry *registry,
					      enum tide_heading heading, const char *name)
{
	const struct tide_section *section = tide_document_find(registry->limits, heading, name);

	return section ? section->limits : NULL;
}

static void find_limits(const struct tide_registry *registry, struct tide_member *member)
{
	member->limits[0] = limits_under(
		registry, member->pool ? TIDE_POOL_SECTION : TIDE_ADMIN_SECTION, member->name);
	member->limits[1] = limits_under(registry, TIDE_DEFAULTS_SECTION, "");
}

void tide_registry_add(struct tide_registry *registry, struct tide_member *member)
{
	*link_to(registry, NULL) = member;
	find_limits(registry, member);
	registry->version++;
}

/* Keep a pool's values from HTTP for when it comes back. */
static void shelve(struct tide_registry *registry, struct tide_member *member)
{
	const struct tide_values *values = &member->layers.of[TIDE_BY_HTTP];
	struct tide_section *section = member->shelf;

	if (!section || !(values->given | member->layers.record.held.given))
		return;
	member->shelf = NULL;
	section->values = *values;
	tide_record_set(&section->record, &member->layers.record);
	tide_document_merge(&registry->stored, section);
}

void tide_registry_remove(struct tide_registry *registry, struct tide_member *member)
{
	*link_to(registry, member) = member->next;
	registry->version += member->version + 1;
	if (registry->persists)
		shelve(registry, member);
	tide_document_free(member->shelf);
	tide_record_set(&member->layers.record, NULL);
}

int tide_locate_refusal(const struct tide_change *change, const struct tide_section *document)
{
	const struct tide_member *member = change->member;
	uint64_t written = tide_document_values(document, member->name).given;
	int id = tide_key_at_fault(change->values.given & written);
	bool removes = change->values.given & ~written & ~change->implied;

	if (member->pool)
		tide_explain("pool %s: %s", member->name, tide_last_error());
	if (id < 0 && removes && change->author == TIDE_BY_FILE && !change->restores)
		tide_explain("%s, once removed keys return to the program's values",
			     tide_last_error());
	return tide_fail_at(-EINVAL, tide_document_line(document, member->name, id));
}

/* Begin a change that ranks in @stored as values that have yet to be tried. */
static void begin_restoring(struct tide_change *change, struct tide_member *member,
			    const struct tide_section *stored)
{
	struct tide_values *http = &change->layers.of[TIDE_BY_HTTP];
	const struct tide_section *section =
		tide_document_find(stored, TIDE_POOL_SECTION, member->name);
	struct tide_record *record = &change->layers.record;
	uint64_t keys;

	tide_member_sync(member);
	tide_change_begin(change, member, TIDE_BY_FILE);
	change->restores = true;
	if (!section)
		return;
	keys = section->values.given & ~http->given;
	change->layers.skipped |= keys;
	tide_values_take(http, &section->values, keys);
	tide_for_each_key(id, keys)
		record->remarks[id] = section->record.remarks[id];
	tide_values_take(&record->covers, &section->record.covers, ~record->covers.given);
	if (!record->held.given)
		record->held = section->record.held;
}

static int make_fitting(struct tide_change *change, uint64_t keys)
{
	int err = tide_change_fit(change, keys);

	return err ? err : tide_changes_make(change, 1);
}

static int try_welcome(struct tide_registry *registry, struct tide_member *member,
		       const struct tide_section *file)
{
	struct tide_values own = tide_document_values(registry->program, member->name);
	struct tide_values written = tide_document_values(file, member->name), beneath;
	struct tide_change change;

	begin_restoring(&change, member, registry->stored);
	tide_values_take(&change.layers.of[TIDE_BY_PROGRAM], &own, own.given);
	change.layers.of[TIDE_BY_FILE] = written;
	/* The file is held to the limits even where a stored value covers it. */
	tide_change_pick(&change, own.given | written.given, TIDE_BY_FILE);
	beneath = tide_change_outcome(&change);
	if (tide_member_excesses(member, &beneath, written.given) ||
	    make_fitting(&change, own.given | written.given))
		return tide_locate_refusal(&change, file);
	return 0;
}

static uint64_t take_waiting(struct tide_section **document, const char *name)
{
	struct tide_section *section = tide_document_take(document, TIDE_POOL_SECTION, name);
	uint64_t keys = section ? section->values.given : 0;

	tide_document_free(section);
	return keys;
}

int tide_registry_welcome(struct tide_registry *registry, struct tide_member *member,
			  bool *file_refused)
{
	struct tide_section *section =
		tide_document_find(registry->file, TIDE_POOL_SECTION, member->name);
	char reason[TIDE_MESSAGE_SIZE];

	*file_refused = false;
	member->shelf = tide_section_new(TIDE_POOL_SECTION, member->name);
	if (!member->shelf)
		return tide_no_memory();
	if (try_welcome(registry, member, registry->file)) {
		snprintf(reason, sizeof(reason), "%s", tide_last_error());
		if (try_welcome(registry, member, NULL))
			return tide_fail(-EINVAL, "%s, under what tide_admin_apply() has set",
					 tide_last_error());
		tide_explain("%s", reason);
		*file_refused = true;
	}
	member->named = take_waiting(&registry->program, member->name);
	take_waiting(&registry->stored, member->name);
	if (section)
		section->had_pool = true;
	return 0;
}

/* Those of a layer's values that are outside the limits. */
static uint64_t excesses_of(const struct tide_member *member, enum tide_source source)
{
	const struct tide_values *layer = &member->layers.of[source];
	struct tide_values settings = member->settings;
	uint64_t keys = layer->given & (source == TIDE_BY_HTTP ? ~member->layers.skipped : ~0ull);
	uint64_t excesses;

	tide_values_take(&settings, layer, keys);
	excesses = tide_member_excesses(member, &settings, keys);
	/* Either count may have taken the other beyond its limit, by way of auto. */
	tide_for_each_key(id, keys & TIDE_THREAD_KEYS ? TIDE_THREAD_KEYS & ~keys : 0) {
		if (settings.of[id] == TIDE_AUTO &&
		    tide_member_excesses(member, &settings, TIDE_KEY_BIT(id)))
			excesses |= keys & TIDE_THREAD_KEYS;
	}
	return excesses;
}

static int withdraw(struct tide_member *member, uint64_t of_file, uint64_t of_http)
{
	struct tide_change change;

	begin_restoring(&change, member, NULL);
	change.layers.of[TIDE_BY_FILE].given &= ~of_file;
	return make_fitting(&change, of_file | of_http);
}

void tide_registry_limit(struct tide_registry *registry, struct tide_section *limits)
{
	struct tide_member *member;

	tide_document_merge(&registry->limits, limits);
	registry->version++;
	for_each_member(member, registry) {
		uint64_t of_file, of_http;

		find_limits(registry, member);
		tide_member_sync(member);
		of_file = excesses_of(member, TIDE_BY_FILE);
		of_http = excesses_of(member, TIDE_BY_HTTP);
		/* The rest of the file's values may not do without those. */
		if (withdraw(member, of_file, of_http))
			withdraw(member, member->layers.of[TIDE_BY_FILE].given, of_http);
	}
}

/* The keys that a lower layer has set since a higher one did. */
static uint64_t out_of_rank(const struct tide_member *member)
{
	uint64_t keys = 0;

	for (int id = 0; id < TIDE_KEYS; id++) {
		if (member->set_by[id] != tide_layers_find(&member->layers, id, TIDE_BY_HTTP))
			keys |= TIDE_KEY_BIT(id);
	}
	return keys;
}

void tide_registry_restore(struct tide_registry *registry, struct tide_section *stored)
{
	struct tide_member *member;
	struct tide_change change;

	registry->persists = true;
	registry->stored = stored;
	for_each_member(member, registry) {
		begin_restoring(&change, member, registry->stored);
		if (make_fitting(&change, out_of_rank(member))) {
			begin_restoring(&change, member, registry->stored);
			if (make_fitting(&change, 0))
				continue;
		}
		take_waiting(&registry->stored, member->name);
	}
}

const struct tide_values *tide_registry_admin_settings(const struct tide_registry *registry)
{
	return &registry->admin.settings;
}

int64_t tide_registry_beat(const struct tide_registry *registry)
{
	int64_t interval = registry->admin.settings.of[TIDE_KEY_INTERVAL];

	return interval < TIDE_SEC(1) ? interval : TIDE_SEC(1);
}

uint64_t tide_registry_version(struct tide_registry *registry)
{
	uint64_t version = registry->version;
	struct tide_member *member;

	for_each_member(member, registry)
		version += member->version;
	return version;
}

size_t tide_registry_count_stored(struct tide_registry *registry)
{
	struct tide_member *member;
	size_t count = 0;

	for_each_member(member, registry) {
		count += (size_t)__builtin_popcountll(member->layers.of[TIDE_BY_HTTP].given);
		count += (size_t)__builtin_popcountll(member->layers.record.held.given);
	}
	return count;
}

static void list_waiting(json_t **list, struct tide_registry *registry,
			 const struct tide_section *document, const char *from)
{
	const struct tide_section *section;

	tide_for_each_section(section, document) {
		if (section->heading == TIDE_POOL_SECTION &&
		    !tide_registry_find(registry, section->name))
			tide_json_push(list,
				       json_pack("{so ss}", "pool", tide_json_line(section->name),
						 "from", from));
	}
}

json_t *tide_registry_waiting_json(struct tide_registry *registry)
{
	json_t *list = json_array();

	list_waiting(&list, registry, registry->file, tide_source_name(TIDE_BY_FILE));
	list_waiting(&list, registry, registry->program, tide_source_name(TIDE_BY_PROGRAM));
	list_waiting(&list, registry, registry->stored, tide_source_name(TIDE_BY_HTTP));
	list_waiting(&list, registry, registry->limits, "limits");
	return list;
}
