/* SPDX-License-Identifier: MIT */
#include "http/routes.h"

#include <stdlib.h>
#include <string.h>

#include "common/usage.h"
#include "config/value.h"
#include "http/dump.h"
#include "http/overview.h"
#include "http/patch.h"
#include "http/views.h"
#include "monitor/metrics.h"
#include "page/page.h"

struct tide_route {
	const char *method;
	const char *path; /* a '*' stands for a pool's name; NULL: those of the page's files */
	struct tide_reply (*answer)(const struct tide_call *call);
	bool locked; /* the answer needs the admin's lock */
	bool secret; /* the answer shows addresses, which would help an attack on the program */
};

static struct tide_reply get_pools(const struct tide_call *call)
{
	struct tide_monitored_pool *each;
	json_t *json = tide_status_json(call), *pools = json_array();

	for (each = tide_monitor_first(call->context->monitor); each; each = each->next)
		tide_json_push(&pools, tide_pool_json(each));
	tide_json_put(&json, "pools", pools);
	return tide_reply_json(MHD_HTTP_OK, json);
}

static struct tide_reply get_overview(const struct tide_call *call)
{
	const char *pool = tide_request_raw_argument(call->request, "pool");
	char *only = pool ? strdup(pool) : NULL;
	json_t *json = pool && !only ? NULL : tide_status_json(call);
	int err;

	if (only)
		MHD_http_unescape(only);
	err = tide_overview_add(&json, call->context->monitor, only,
				tide_request_raw_argument(call->request, "trends"));
	free(only);
	if (!err)
		return tide_reply_json(MHD_HTTP_OK, json);
	json_decref(json);
	return tide_reply_error(MHD_HTTP_BAD_REQUEST);
}

static struct tide_reply get_history(const struct tide_call *call)
{
	return tide_reply_json(
		MHD_HTTP_OK, tide_history_json(&call->monitored->history,
					       tide_request_raw_argument(call->request, "after")));
}

static struct tide_reply get_pool(const struct tide_call *call)
{
	struct tide_pool *pool = call->monitored->member.pool;
	json_t *json = tide_pool_json(call->monitored);

	tide_json_put(&json, "workers", tide_workers_json(pool));
	tide_json_put(&json, "labels", tide_labels_json(pool));
	tide_json_put(&json, "tenants", tide_tenants_json(pool));
	return tide_reply_json(MHD_HTTP_OK, json);
}

static struct tide_reply trim_pool(const struct tide_call *call)
{
	bool dry_run = false;

	if (tide_request_flag(call->request, "dry_run", &dry_run))
		return tide_reply_error(MHD_HTTP_BAD_REQUEST);
	if (!dry_run)
		tide_pool_trim(call->monitored->member.pool);
	return tide_reply_json(MHD_HTTP_OK, tide_pool_json(call->monitored));
}

static struct tide_reply get_alarms(const struct tide_call *call)
{
	struct tide_monitored_pool *each;
	json_t *alarms = json_array();

	for (each = tide_monitor_first(call->context->monitor); each; each = each->next)
		tide_alarms_list(&each->alarms, &alarms);
	return tide_reply_json(MHD_HTTP_OK, json_pack("{so}", "alarms", alarms));
}

static struct tide_reply get_events(const struct tide_call *call)
{
	const struct tide_request *request = call->request;
	struct tide_journal_query query = { .limit = UINT64_MAX };
	char name[TIDE_NAME_MAX + 1];
	int named = tide_request_argument(request, "pool", name, sizeof(name));

	if (named < 0 || tide_request_number(request, "after", &query.after) ||
	    tide_request_number(request, "limit", &query.limit))
		return tide_reply_error(MHD_HTTP_BAD_REQUEST);
	if (call->monitored || named)
		query.pool = call->monitored ? request->pool : name;
	return (struct tide_reply){ MHD_HTTP_OK, "application/json",
				    tide_journal_write(&call->context->events->journal, &query) };
}

static struct tide_reply get_settings(const struct tide_call *call)
{
	json_t *keys = json_array();

	(void)call;
	for (int id = 0; id < TIDE_POOL_KEYS; id++)
		tide_json_push(&keys, tide_key_json(id));
	return tide_reply_json(MHD_HTTP_OK, json_pack("{so}", "settings", keys));
}

static struct tide_reply get_metrics(const struct tide_call *call)
{
	struct tide_reply reply = { MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8", NULL };
	const struct tide_route_context *context = call->context;

	tide_metrics_write(context->lock, context->monitor, context->reloader, context->store,
			   context->events, &reply.body);
	return reply;
}

static struct tide_reply get_page_file(const struct tide_call *call)
{
	const struct tide_page_file *file = call->request->file;

	return (struct tide_reply){ MHD_HTTP_OK, file->type, strdup(file->text) };
}

static const struct tide_route routes[] = {
	{ "GET", NULL, .answer = get_page_file },
	{ "GET", "/metrics", .answer = get_metrics },
	{ "GET", "/settings", .answer = get_settings },
	{ "GET", "/alarms", get_alarms, .locked = true },
	{ "GET", "/events", get_events, .locked = true },
	{ "GET", "/overview", get_overview, .locked = true },
	{ "GET", "/pools", get_pools, .locked = true },
	{ "GET", "/pools/*", get_pool, .locked = true },
	{ "GET", "/pools/*/history", get_history, .locked = true },
	{ "GET", "/pools/*/events", get_events, .locked = true },
	{ "GET", "/pools/*/dump", tide_dump_answer, .locked = true, .secret = true },
	{ "PATCH", "/pools/*", .answer = tide_patch_answer },
	{ "POST", "/pools/*/trim", trim_pool, .locked = true },
};

/* The path is split before it is decoded, so a name may hold a slash. */
static bool matches(const char *pattern, const char *path, char name[TIDE_NAME_MAX + 1])
{
	size_t head = strcspn(pattern, "*"), length;

	if (!pattern[head])
		return strcmp(pattern, path) == 0;
	if (strncmp(pattern, path, head) != 0)
		return false;
	length = strcspn(path + head, "/");
	return strcmp(pattern + head + 1, path + head + length) == 0 && length &&
	       tide_url_decode(name, TIDE_NAME_MAX + 1, path + head, length);
}

unsigned int tide_route_find(struct tide_request *request, const char *method, const char *path)
{
	if (strcmp(method, "HEAD") == 0)
		method = "GET";
	request->file = tide_page_find(path);
	for (const struct tide_route *route = routes; route < routes + ARRAY_SIZE(routes);
	     route++) {
		size_t used = strlen(request->allow);

		if (route->path ? !matches(route->path, path, request->pool) : !request->file)
			continue;
		if (strcmp(method, route->method) == 0) {
			request->route = route;
			return MHD_HTTP_OK;
		}
		snprintf(request->allow + used, sizeof(request->allow) - used, "%s%s",
			 used ? ", " : "", route->method);
	}
	if (*request->allow)
		return tide_fail(MHD_HTTP_METHOD_NOT_ALLOWED, "this path takes %s", request->allow);
	return tide_fail(MHD_HTTP_NOT_FOUND, "there is no such path");
}

bool tide_route_is_public(const struct tide_route *route)
{
	return !route->path;
}

static bool changes_something(const struct tide_route *route)
{
	return strcmp(route->method, "GET") != 0;
}

bool tide_route_needs_token(const struct tide_route *route)
{
	return route->secret || changes_something(route);
}

struct tide_reply tide_route_answer(const struct tide_route_context *context,
				    const struct tide_request *request)
{
	const struct tide_route *route = request->route;
	struct tide_call call = { context, request, NULL };
	struct tide_reply reply;
	unsigned int status;

	if (!route->locked)
		return route->answer(&call);
	pthread_mutex_lock(&context->lock->mutex);
	status = tide_call_enter(&call, changes_something(route));
	reply = status == MHD_HTTP_OK ? route->answer(&call) : tide_reply_error(status);
	pthread_mutex_unlock(&context->lock->mutex);
	return reply;
}
