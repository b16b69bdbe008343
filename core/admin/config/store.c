/* SPDX-License-Identifier: MIT */
#include "config/store.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config/document.h"

#define PREAMBLE "# Settings that were changed over HTTP. The program rewrites this file.\n"

void tide_store_init(struct tide_store *store, struct tide_admin_lock *lock,
		     struct tide_registry *registry)
{
	*store = (struct tide_store){ .lock = lock, .registry = registry };
	pthread_mutex_init(&store->writing, NULL);
}

void tide_store_free(struct tide_store *store)
{
	pthread_mutex_destroy(&store->writing);
	tide_claim_drop(&store->claim, store->path);
	free(store->path);
	free(store->on_disk);
}

static int write_sections(FILE *out, struct tide_registry *registry,
			  const struct tide_change *change)
{
	const struct tide_section *section;
	struct tide_member *member;
	size_t count = 0;
	int err = 0;

	for_each_member(member, registry) {
		bool changes = change && change->member == member;
		const struct tide_layers *layers = changes ? &change->layers : &member->layers;
		const struct tide_values *values = &layers->of[TIDE_BY_HTTP];

		if (!err && (values->given | layers->record.held.given)) {
			err = tide_section_write(out, member->name, values, &layers->record);
			count++;
		}
	}
	tide_for_each_section(section, registry->stored) {
		if (!err && (section->values.given | section->record.held.given) &&
		    !tide_registry_find(registry, section->name)) {
			err = tide_section_write(out, section->name, &section->values,
						 &section->record);
			count++;
		}
	}
	if (!err && (count > TIDE_SECTIONS_MAX || ftell(out) > (long)TIDE_FILE_MAX))
		return tide_fail(-EFBIG, "the store holds at most %d pools and 1 MiB",
				 TIDE_SECTIONS_MAX);
	return err;
}

/* The text for the values in force, or for those after @change. Needs the lock. */
static int compose(struct tide_store *store, const struct tide_change *change, char **text)
{
	size_t length;
	FILE *out = open_memstream(text, &length);
	int err;

	if (!out)
		return tide_no_memory();
	fputs(PREAMBLE, out);
	err = write_sections(out, store->registry, change);
	return tide_memstream_close(out, text) ? -ENOMEM : err;
}

static bool is_on_disk(const struct tide_store *store, const char *text)
{
	return store->on_disk && strcmp(store->on_disk, text) == 0;
}

/* Takes @text over. */
static int write_file(struct tide_store *store, char *text)
{
	int err = tide_claim_take(&store->claim, store->path);

	if (!err)
		err = tide_file_replace(store->path, text);
	free(store->on_disk);
	/* A failure may have come before the rename or after it. */
	store->on_disk = err ? NULL : text;
	if (err)
		free(text);
	return err;
}

/* Note the outcome of a write. A failure is an event, unless the last was the same. */
static void note_outcome(struct tide_store *store, int err)
{
	char error[TIDE_MESSAGE_SIZE];
	struct tide_report report = {
		.kind = TIDE_EVENT_STORE_ERROR,
		.subject = store->path,
		.message = error,
	};

	snprintf(error, sizeof(error), "%s", err ? tide_last_error() : "");
	pthread_mutex_lock(&store->lock->mutex);
	if (err && strcmp(store->error, error) != 0) {
		report.details = json_pack("{so}", "error", tide_json_line(error));
		tide_events_post(store->registry->admin.events, &report);
	}
	memcpy(store->error, error, sizeof(error));
	pthread_mutex_unlock(&store->lock->mutex);
	if (err)
		tide_explain("%s", error);
}

/* Needs W. */
static int save(struct tide_store *store)
{
	char *text = NULL;
	int err;

	if (!store->path)
		return 0;
	pthread_mutex_lock(&store->lock->mutex);
	err = compose(store, NULL, &text);
	pthread_mutex_unlock(&store->lock->mutex);
	if (err || is_on_disk(store, text))
		free(text);
	else
		err = write_file(store, text);
	if (!store->refuses)
		note_outcome(store, err);
	return err;
}

int tide_store_save(struct tide_store *store)
{
	int err;

	pthread_mutex_lock(&store->writing);
	err = save(store);
	pthread_mutex_unlock(&store->writing);
	return err;
}

/* Needs W. With no store, or once the text is @written, *@text stays NULL and the change is made. */
static int make_if_saved(struct tide_store *store, tide_plan_fn *plan, void *context, bool written,
			 char **text, bool *unsaved)
{
	struct tide_change change;
	int err;

	pthread_mutex_lock(&store->lock->mutex);
	err = plan(context, &change);
	if (!err && store->path) {
		err = compose(store, &change, text);
		*unsaved = err;
	}
	if (err || (*text && written && is_on_disk(store, *text))) {
		free(*text);
		*text = NULL;
	}
	if (!err && !*text)
		err = tide_changes_make(&change, 1);
	pthread_mutex_unlock(&store->lock->mutex);
	return err;
}

/*
 * Every change is written, even one that the file should have already: it may have been deleted.
 * The lock is free while the disk works, so the change is planned again afterwards. If the settings
 * have moved meanwhile, so that its text is another, that is written in turn.
 */
int tide_store_change(struct tide_store *store, tide_plan_fn *plan, void *context, bool *unsaved)
{
	char reason[TIDE_MESSAGE_SIZE], *text = NULL;
	bool wrote = false;
	int err;

	*unsaved = false;
	pthread_mutex_lock(&store->writing);
	while (!(err = make_if_saved(store, plan, context, wrote, &text, unsaved)) && text) {
		wrote = true;
		err = write_file(store, text);
		text = NULL;
		*unsaved = err;
		if (err)
			break;
	}
	snprintf(reason, sizeof(reason), "%s", tide_last_error());
	if (wrote || *unsaved) {
		store->refuses = *unsaved;
		note_outcome(store, *unsaved ? err : 0);
	}
	/* The file may have a change that was not made. */
	if (err && wrote)
		save(store);
	tide_explain("%s", reason);
	pthread_mutex_unlock(&store->writing);
	return err;
}

/* A symlink is followed now, or the first rename would replace it. */
static int find_file(char **found, const char *path)
{
	char *folder;
	int err;

	*found = realpath(path, NULL);
	err = *found ? 0 : tide_path_resolve(found, path, NULL);
	if (!err)
		err = tide_path_follow(found);
	if (!err)
		err = tide_path_resolve(&folder, ".", *found);
	if (err)
		return err;
	if (faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS))
		err = tide_fail_errno("write", *found);
	free(folder);
	return err;
}

/* A full disk must not stop a start. Each write claims the file again, and fails if it cannot. */
static int claim_file(struct tide_store *store, const char *path)
{
	int err = tide_claim_take(&store->claim, path);

	return err == -ENOSPC || err == -EDQUOT ? 0 : err;
}

static int read_file(const char *path, struct tide_section **document)
{
	struct tide_contents contents = tide_file_read(path, path);
	const struct tide_section *section;
	int err = contents.err;

	*document = NULL;
	if (!err)
		err = tide_document_parse(document, contents.text, contents.length,
					  TIDE_STORE_TEXT);
	free(contents.text);
	tide_for_each_section(section, *document) {
		if (!err && section->heading != TIDE_POOL_SECTION)
			err = tide_fail(-EINVAL, "line %u: a store has only [pool NAME] sections",
					section->line);
	}
	if (err && !contents.err)
		tide_explain("%s: %s", path, tide_last_error());
	return err == -ENOENT ? 0 : err;
}

/* Needs W. Takes both over. */
static void adopt(struct tide_store *store, char *path, struct tide_section *document)
{
	struct tide_registry *registry = store->registry;
	bool has_unsaved;

	pthread_mutex_lock(&store->lock->mutex);
	has_unsaved = tide_registry_count_stored(registry);
	store->path = path;
	tide_registry_restore(registry, document);
	/* A start writes nothing, unless it has to: the disk may be full. */
	if (has_unsaved || compose(store, NULL, &store->on_disk)) {
		free(store->on_disk);
		store->on_disk = NULL;
	}
	pthread_mutex_unlock(&store->lock->mutex);
	save(store);
}

int tide_store_open(struct tide_store *store, const char *path)
{
	struct tide_section *document = NULL;
	char *found = NULL;
	int err;

	pthread_mutex_lock(&store->writing);
	err = store->path ? tide_fail(-EALREADY, "the admin already stores in %s", store->path)
			  : find_file(&found, path);
	if (!err)
		err = claim_file(store, found);
	if (!err && (err = read_file(found, &document)))
		tide_claim_drop(&store->claim, found);
	if (err) {
		tide_document_free(document);
		free(found);
	} else {
		adopt(store, found, document);
	}
	pthread_mutex_unlock(&store->writing);
	return err;
}

const char *tide_store_path(const struct tide_store *store)
{
	return store->path;
}

bool tide_store_is_failing(const struct tide_store *store)
{
	return store->error[0];
}

json_t *tide_store_json(const struct tide_store *store)
{
	if (!store->path)
		return json_null();
	return json_pack("{so so}", "path", tide_json_line(store->path), "error",
			 tide_json_line_or_null(store->error));
}
