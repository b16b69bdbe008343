/* SPDX-License-Identifier: MIT */
#include "config/registry.h"

#include <stdlib.h>

#define for_each_member(member, registry) \
	for ((member) = &(registry)->admin; (member); (member) = (member)->next)

void tide_registry_init(struct tide_registry *registry, struct tide_events *events,
			struct tide_member_observer observer)
{
	tide_member_init(&registry->admin, NULL, NULL, events, observer);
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

void tide_registry_add(struct tide_registry *registry, struct tide_member *member)
{
	*link_to(registry, NULL) = member;
}

void tide_registry_remove(struct tide_registry *registry, struct tide_member *member)
{
	*link_to(registry, member) = member->next;
}

const struct tide_values *tide_registry_admin_settings(const struct tide_registry *registry)
{
	return &registry->admin.settings;
}

static bool has_member(struct tide_registry *registry, const char *name)
{
	struct tide_member *member;

	for_each_member(member, registry) {
		if (tide_same_word(member->name, name))
			return true;
	}
	return false;
}

static const struct tide_values *values_for(const struct tide_section *document,
					    const struct tide_member *member)
{
	static const struct tide_values none;
	const struct tide_section *section = tide_document_find(document, member->name);

	return section ? &section->values : &none;
}

bool tide_registry_would_unset(struct tide_registry *registry, const struct tide_section *document)
{
	struct tide_member *member;

	for_each_member(member, registry) {
		if (member->from_file.given & ~values_for(document, member)->given)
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
	tide_values_take(&change->values, wanted, tide_values_changed(wanted, &member->from_file));
	tide_values_take(&change->values, &member->from_program,
			 member->from_file.given & ~wanted->given);
}

/* Add the pool, and the line at fault, to tide_last_error(). */
static void locate_refusal(const struct tide_change *change, const struct tide_section *document)
{
	const struct tide_section *section = tide_document_find(document, change->member->name);
	int id = section ? tide_key_at_fault(change->values.given & section->values.given) : -1;

	tide_explain("pool %s: %s%s", change->member->name, tide_last_error(),
		     id < 0 ? ", once removed keys return to the program's values" : "");
	if (section)
		tide_fail_at(-EINVAL, id < 0 ? section->line : section->line_of[id]);
}

int tide_registry_apply(struct tide_registry *registry, const struct tide_section *document,
			const struct tide_section *earlier, enum tide_source source)
{
	struct tide_change *changes;
	struct tide_member *member;
	size_t count = 1; /* the admin itself */
	int err;

	for (const struct tide_section *section = document; section; section = section->next) {
		if (!has_member(registry, section->name) &&
		    !tide_document_find(earlier, section->name))
			return tide_fail(-EINVAL, "line %u: there is no pool \"%s\"", section->line,
					 section->name);
	}
	for (member = registry->admin.next; member; member = member->next)
		count++;
	changes = calloc(count, sizeof(*changes));
	if (!changes)
		return tide_no_memory();
	count = 0;
	for_each_member(member, registry) {
		tide_member_sync(member);
		changes[count].member = member;
		plan(&changes[count++], values_for(document, member), source);
	}

	err = tide_changes_make(changes, count, source);
	for (size_t i = 0; i < count; i++) {
		if (changes[i].refused)
			locate_refusal(&changes[i], document);
		if (!err && source == TIDE_BY_FILE)
			changes[i].member->from_file = *values_for(document, changes[i].member);
	}
	free(changes);
	return err;
}

int tide_registry_apply_section(struct tide_member *member, const struct tide_section *document)
{
	struct tide_change change = { .member = member, .values = *values_for(document, member) };
	int err = tide_changes_make(&change, 1, TIDE_BY_FILE);

	if (err)
		locate_refusal(&change, document);
	else
		member->from_file = *values_for(document, member);
	return err;
}
