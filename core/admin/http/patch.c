/* SPDX-License-Identifier: MIT */
#include "http/patch.h"

#include <netdb.h>
#include <stdlib.h>
#include <string.h>

#include "config/value.h"
#include "http/views.h"

#define NOTE_MAX 200
#define PAUSE_KEYS (TIDE_KEY_BIT(TIDE_KEY_PAUSED) | TIDE_KEY_BIT(TIDE_KEY_TUNE_PAUSED))

/* The keys that every release has shown, and so all that an older client may know of. */
#define FIRST_KEYS                                                                       \
	((TIDE_KEY_BIT(TIDE_POOL_KEYS) - 1) &                                            \
	 ~(TIDE_KEY_BIT(TIDE_KEY_HIGH_RESERVE) | TIDE_KEY_BIT(TIDE_KEY_PAUSED) |         \
	   TIDE_KEY_BIT(TIDE_KEY_EXPIRE_ON_TIME) | TIDE_KEY_BIT(TIDE_KEY_SPIN) |         \
	   TIDE_KEY_BIT(TIDE_KEY_ALARM_SLOW_TASKS) | TIDE_KEY_BIT(TIDE_KEY_ALARM_HOLD) | \
	   TIDE_KEY_BIT(TIDE_KEY_ALARM_THREAD_FAILURES)))

struct patch {
	struct tide_call call;
	bool dry_run;
	json_t *remark;
	struct tide_record record; /* L: holds the remarks that the latest plan has made */
	struct tide_values values;
	uint64_t nulls;
	uint64_t wrong;	     /* keys that are among the errors */
	json_t *errors;	     /* an array of {field, error} */
	unsigned int status; /* of a refusal that concerns no key, or else MHD_HTTP_OK */
};

static json_t *client_json(struct MHD_Connection *connection)
{
	const struct sockaddr *address =
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
			->client_addr;
	socklen_t size = address->sa_family == AF_INET ? sizeof(struct sockaddr_in)
						       : sizeof(struct sockaddr_in6);
	char host[NI_MAXHOST];

	return json_string(getnameinfo(address, size, host, sizeof(host), NULL, 0, NI_NUMERICHOST)
				   ? "unknown"
				   : host);
}

static int read_query(struct patch *patch)
{
	const struct tide_request *request = patch->call.request;
	const char *forwarded = MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND,
							    "X-Forwarded-For");
	char text[NOTE_MAX + 1] = "";

	if (tide_request_flag(request, "dry_run", &patch->dry_run) ||
	    tide_request_argument(request, "note", text, sizeof(text)) < 0)
		return -EINVAL;
	if (!tide_is_utf8(text))
		return tide_fail(-EINVAL, "note must be UTF-8");
	patch->remark = json_pack("{so so so*}", "time", tide_json_now(), "client",
				  client_json(request->connection), "note",
				  *text ? json_string(text) : NULL);
	/* Each proxy adds to the end, which is therefore the part that the client cannot make up. */
	if (forwarded && strlen(forwarded) > NOTE_MAX)
		forwarded += strlen(forwarded) - NOTE_MAX;
	if (forwarded)
		tide_json_put(&patch->remark, "forwarded_for", tide_json_line(forwarded));
	return 0;
}

/* Add tide_last_error(). @field is the key as the client wrote it, or NULL. */
static void add_error(struct patch *patch, const char *field)
{
	tide_json_push(&patch->errors,
		       json_pack("{so so*}", "error", tide_json_line(tide_last_error()), "field",
				 field ? tide_json_line(field) : NULL));
}

/* Every value goes through the parser of the file, so that the two can never disagree. */
static int read_value(struct patch *patch, int id, const json_t *value)
{
	char *text;
	int err;

	if ((patch->values.given | patch->nulls) & TIDE_KEY_BIT(id))
		return tide_fail(-EINVAL, "%s is repeated", tide_keys[id].name);
	if (json_is_null(value)) {
		patch->nulls |= TIDE_KEY_BIT(id);
		return 0;
	}
	text = json_is_string(value) ? strdup(json_string_value(value)) : tide_json_write(value);
	if (!text)
		return tide_no_memory();
	err = tide_value_parse(&patch->values, id, tide_strip(text));
	free(text);
	return err;
}

static int read_body(struct patch *patch)
{
	const struct tide_request *request = patch->call.request;
	json_t *body = tide_json_read(request->body ? request->body : "", request->length), *value;
	const char *key;

	if (!json_is_object(body)) {
		tide_explain("the body must be a JSON object of settings%s%s", body ? "" : ": ",
			     body ? "" : tide_last_error());
		json_decref(body);
		return -EINVAL;
	}
	json_object_foreach(body, key, value) {
		int id = tide_key_find(key, true);

		if (id >= 0 && !read_value(patch, id, value))
			continue;
		add_error(patch, key);
		if (id >= 0)
			patch->wrong |= TIDE_KEY_BIT(id);
	}
	json_decref(body);
	return 0;
}

/* Naming a key makes it the operator's, but a client that sends back all it read means its edits. */
static uint64_t meant_keys(const struct patch *patch, const struct tide_member *member)
{
	if ((patch->values.given & FIRST_KEYS) != FIRST_KEYS)
		return patch->values.given;
	return tide_values_changed(&patch->values, &member->settings);
}

/* Of the keys that are not wrong. */
static void fill_in(struct tide_change *change, const struct patch *patch)
{
	struct tide_member *member = &patch->call.monitored->member;
	struct tide_values *http = &change->layers.of[TIDE_BY_HTTP];
	uint64_t keys = meant_keys(patch, member) & ~patch->wrong;

	tide_change_begin(change, member, TIDE_BY_HTTP);
	change->remark = patch->remark;
	change->undone = patch->nulls & http->given & ~patch->wrong;
	tide_values_take(http, &patch->values, keys);
	http->given &= ~change->undone;
	change->layers.skipped &= ~(keys | change->undone);
	/* An undo leaves alone what the program has set since. */
	tide_for_each_key(id, change->undone & ~member->layers.skipped) {
		if (member->set_by[id] == TIDE_BY_HTTP || (member->tuned & TIDE_KEY_BIT(id)))
			keys |= TIDE_KEY_BIT(id);
	}
	tide_change_pick(change, keys, TIDE_BY_HTTP);
	tide_for_each_key(id, keys & PAUSE_KEYS & patch->values.given) {
		if (!patch->values.of[id])
			tide_change_resume(change, id);
	}
}

static int64_t ranking_value(const struct tide_layers *layers, int id)
{
	return layers->of[tide_layers_find(layers, id, TIDE_BY_HTTP)].of[id];
}

/* Keep with the change what it leans on, so that it comes out the same after a restart. */
static void keep_companions(struct tide_change *change)
{
	struct tide_layers *layers = &change->layers;
	struct tide_values outcome = tide_change_outcome(change);
	uint64_t asked = change->values.given & ~change->implied, keys = 0;

	if ((asked & TIDE_THREAD_KEYS) &&
	    tide_core_exceeds(ranking_value(layers, TIDE_KEY_CORE_THREADS),
			      ranking_value(layers, TIDE_KEY_MAX_THREADS)))
		keys = TIDE_THREAD_KEYS & ~asked;
	if (change->pauses_tuner) {
		outcome.of[TIDE_KEY_TUNE_PAUSED] = true;
		keys |= TIDE_KEY_BIT(TIDE_KEY_TUNE_PAUSED);
	}
	tide_values_take(&layers->of[TIDE_BY_HTTP], &outcome, keys);
	layers->skipped &= ~keys;
	tide_for_each_key(id, keys)
		change->set_by[id] = TIDE_BY_HTTP;
}

/* Record who set each value that is new, and when and why. A repeat leaves the first one's remark. */
static void keep_remarks(struct tide_change *change, struct patch *patch)
{
	const struct tide_member *member = change->member;
	const struct tide_values *http = &change->layers.of[TIDE_BY_HTTP],
				 *earlier = &member->layers.of[TIDE_BY_HTTP];
	uint64_t moved = tide_values_changed(&change->values, &member->settings);
	struct tide_record *record = &change->layers.record;
	char text[TIDE_NUMBER_SIZE];

	if (change->pauses_tuner)
		moved |= TIDE_KEY_BIT(TIDE_KEY_TUNE_PAUSED);
	tide_record_set(&patch->record, NULL);
	tide_for_each_key(id, tide_values_changed(http, earlier) | (moved & http->given)) {
		json_t *remark = json_deep_copy(patch->remark);

		if (moved & TIDE_KEY_BIT(id))
			tide_json_put(
				&remark, "old",
				json_string(tide_value_format(text, id, member->settings.of[id])));
		record->remarks[id] = patch->record.remarks[id] = remark;
	}
	tide_values_take(&record->covers, &change->layers.of[TIDE_BY_FILE],
			 http->given & ~earlier->given);
}

/* Check again without each key that is refused, so that one answer can name them all. */
static int plan(void *context, struct tide_change *change)
{
	struct patch *patch = context;

	patch->status = tide_call_enter(&patch->call, true);
	if (patch->status != MHD_HTTP_OK)
		return -EINVAL;
	tide_member_sync(&patch->call.monitored->member);
	for (fill_in(change, patch); tide_change_check(change); fill_in(change, patch)) {
		int id = tide_key_at_fault(change->values.given & ~change->implied);

		/* A conflict with the old value of a wrong key is no fault of its own. */
		if (tide_key_at_fault(patch->wrong) < 0)
			add_error(patch, id < 0 ? NULL : tide_keys[id].name);
		if (id < 0)
			break;
		patch->wrong |= TIDE_KEY_BIT(id);
	}
	if (!patch->errors || json_array_size(patch->errors))
		return -EINVAL;
	keep_companions(change);
	keep_remarks(change, patch);
	return 0;
}

static struct tide_reply refuse(struct patch *patch)
{
	json_t *json;

	if (patch->status != MHD_HTTP_OK)
		return tide_reply_error(patch->status);
	if (!json_array_size(patch->errors))
		add_error(patch, NULL);
	json = json_copy(json_array_get(patch->errors, 0));
	tide_json_put(&json, "errors", json_incref(patch->errors));
	return tide_reply_json(MHD_HTTP_BAD_REQUEST, json);
}

static json_t *changes_json(const struct tide_change *change)
{
	const struct tide_values *settings = &change->member->settings;
	json_t *list = json_array();

	tide_for_each_key(id, tide_values_changed(&change->values, settings)) {
		tide_json_push(&list, json_pack("{ss so so}", "key", tide_keys[id].name, "old",
						tide_value_json(id, settings->of[id]), "new",
						tide_value_json(id, change->values.of[id])));
	}
	return list;
}

static struct tide_reply rehearse(struct patch *patch)
{
	pthread_mutex_t *mutex = &patch->call.context->lock->mutex;
	struct tide_change change;
	json_t *json = NULL;
	int err;

	pthread_mutex_lock(mutex);
	err = plan(patch, &change);
	if (!err) {
		json = tide_pool_json(patch->call.monitored);
		tide_json_put(&json, "dry_run", json_true());
		tide_json_put(&json, "changes", changes_json(&change));
		tide_json_put(&json, "pauses_tuner", json_boolean(change.pauses_tuner));
	}
	pthread_mutex_unlock(mutex);
	return err ? refuse(patch) : tide_reply_json(MHD_HTTP_OK, json);
}

static struct tide_reply perform(struct patch *patch)
{
	const struct tide_route_context *context = patch->call.context;
	bool unsaved;
	int err = tide_store_change(context->store, plan, patch, &unsaved);
	json_t *json;

	if (unsaved) {
		tide_explain("nothing was changed: %s", tide_last_error());
		return tide_reply_error(err == -ENOSPC || err == -EDQUOT || err == -EFBIG
						? MHD_HTTP_INSUFFICIENT_STORAGE
						: MHD_HTTP_INTERNAL_SERVER_ERROR);
	}
	if (err)
		return refuse(patch);
	/* The change stands, even if the pool has just been removed. */
	pthread_mutex_lock(&context->lock->mutex);
	if (tide_call_enter(&patch->call, false) == MHD_HTTP_OK)
		json = tide_pool_json(patch->call.monitored);
	else
		json = json_pack("{so}", "name", tide_json_line(patch->call.request->pool));
	pthread_mutex_unlock(&context->lock->mutex);
	return tide_reply_json(MHD_HTTP_OK, json);
}

struct tide_reply tide_patch_answer(const struct tide_call *call)
{
	struct patch patch = { .call = *call, .errors = json_array() };
	struct tide_reply reply;

	pthread_mutex_lock(&call->context->lock->mutex);
	patch.status = tide_call_enter(&patch.call, true);
	pthread_mutex_unlock(&call->context->lock->mutex);
	if (patch.status != MHD_HTTP_OK)
		reply = tide_reply_error(patch.status);
	else if (read_query(&patch) || read_body(&patch))
		reply = tide_reply_error(MHD_HTTP_BAD_REQUEST);
	else
		reply = patch.dry_run ? rehearse(&patch) : perform(&patch);
	pthread_mutex_lock(&call->context->lock->mutex);
	tide_record_set(&patch.record, NULL);
	pthread_mutex_unlock(&call->context->lock->mutex);
	json_decref(patch.errors);
	json_decref(patch.remark);
	return reply;
}
