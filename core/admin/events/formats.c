/* SPDX-License-Identifier: MIT */
/*
 * A receiver may repeat the URL or a header in its answer, so an error never quotes one. It gives
 * the status or the code, and our own words for those that are known.
 */
#include "events/formats.h"

#include <gnutls/crypto.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define HOST_SIZE 256
#define SIGNATURE_SIZE 45 /* SHA-256 in base64, and a NUL */
#define STAMP_SIZE 64

/* Alertmanager drops an alert after this, so that it outlives three lost reminders. */
#define ALERT_SECONDS (4 * TIDE_REMINDER_BEATS)

struct escape {
	const char *from, *to;
};

struct code {
	json_int_t number;
	enum tide_verdict verdict;
	const char *meaning;
};

static const char *text_of(const json_t *event, const char *field)
{
	return json_string_value(json_object_get(event, field));
}

static const char *host_name(char name[HOST_SIZE])
{
	if (gethostname(name, HOST_SIZE) || !tide_is_utf8(name))
		return "unknown";
	return name;
}

static int64_t unix_milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return (TIDE_SEC(now.tv_sec) + now.tv_nsec) / TIDE_MS(1);
}

static void put_escaped(FILE *out, const char *text, const struct escape *escapes)
{
	while (*text) {
		const struct escape *escape = escapes;

		while (escape->from && !tide_after(text, escape->from))
			escape++;
		if (escape->from) {
			fputs(escape->to, out);
			text += strlen(escape->from);
		} else {
			fputc(*text++, out);
		}
	}
}

/* Each line has the word "tidepool", for a chat robot that lets only a keyword through. */
static json_t *chat_text(const struct tide_parcel *parcel, const struct escape *escapes)
{
	char host[HOST_SIZE], *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);
	json_t *string;

	if (!out)
		return NULL;
	for (size_t i = 0; i < json_array_size(parcel->events); i++) {
		const json_t *event = json_array_get(parcel->events, i);

		fprintf(out, "%stidepool %s on ", i ? "\n" : "", text_of(event, "kind"));
		put_escaped(out, host_name(host), escapes);
		fputs(": ", out);
		put_escaped(out, text_of(event, "message"), escapes);
	}
	string = tide_memstream_close(out, &text) ? NULL : json_string(text);
	free(text);
	return string;
}

/* HMAC-SHA256, in base64. */
static bool sign(char signature[SIGNATURE_SIZE], const char *key, const char *message)
{
	unsigned char digest[32];
	gnutls_datum_t encoded;

	if (gnutls_hmac_fast(GNUTLS_MAC_SHA256, key, strlen(key), message, strlen(message),
			     digest) ||
	    gnutls_base64_encode2(&(gnutls_datum_t){ digest, sizeof(digest) }, &encoded))
		return false;
	snprintf(signature, SIGNATURE_SIZE, "%.*s", (int)encoded.size, (char *)encoded.data);
	gnutls_free(encoded.data);
	return true;
}

static enum tide_verdict judge_status(const struct tide_answer *answer)
{
	long status = answer->status;

	if (status / 100 == 2)
		return TIDE_DELIVERED;
	tide_explain("answered HTTP %ld", status);
	return status >= 500 || status == 408 || status == 429 ? TIDE_TRY_AGAIN : TIDE_REFUSED;
}

/*
 * Each service has more codes for a rate limit than it lists for robots, and Feishu's 9499 stands
 * for a bad request too. The words tell.
 */
static bool speaks_of_a_rate(const char *body)
{
	static const char *const phrases[] = {
		"too many request", "too many message", "too fast", "rate limit", "frequency limit",
	};

	for (size_t i = 0; i < ARRAY_SIZE(phrases); i++) {
		if (strcasestr(body, phrases[i]))
			return true;
	}
	return false;
}

/* For a service that reports a failure as a number in its JSON, mostly under the status 200. */
static enum tide_verdict judge_code(const struct tide_answer *answer, const char *field,
				    const struct code *codes)
{
	static const struct code too_fast = { 0, TIDE_TOO_FAST, "too many messages" };
	json_t *json = tide_json_read(answer->body, strlen(answer->body));
	bool has_code = json_is_integer(json_object_get(json, field));
	json_int_t number = json_integer_value(json_object_get(json, field));
	enum tide_verdict verdict = judge_status(answer);

	json_decref(json);
	if (!has_code && verdict == TIDE_DELIVERED)
		return tide_fail(TIDE_TRY_AGAIN, "answered with no %s", field);
	if (!number || verdict == TIDE_TRY_AGAIN)
		return verdict;
	while (codes->number && codes->number != number)
		codes++;
	if (!codes->number && speaks_of_a_rate(answer->body))
		codes = &too_fast;
	return tide_fail(codes->verdict, "answered %s %" JSON_INTEGER_FORMAT "%s%s", field, number,
			 codes->meaning ? ": " : "", codes->meaning ? codes->meaning : "");
}

static json_t *compose_json(const struct tide_parcel *parcel)
{
	return json_incref(json_array_get(parcel->events, 0));
}

static json_t *compose_slack(const struct tide_parcel *parcel)
{
	static const struct escape escapes[] = {
		{ "&", "&amp;" },
		{ "<", "&lt;" },
		{ ">", "&gt;" },
		{ 0 },
	};

	return json_pack("{so sb sb}", "text", chat_text(parcel, escapes), "mrkdwn", false,
			 "unfurl_links", false);
}

static enum tide_verdict judge_slack(const struct tide_answer *answer)
{
	static const char *const errors[] = {
		"action_prohibited", "channel_is_archived",
		"channel_not_found", "invalid_payload",
		"invalid_token",     "no_active_hooks",
		"no_service",	     "no_team",
		"no_text",	     "posting_to_general_channel_denied",
		"team_disabled",
	};
	enum tide_verdict verdict = judge_status(answer);

	for (size_t i = 0; i < ARRAY_SIZE(errors); i++) {
		if (strcmp(answer->body, errors[i]) == 0)
			return tide_fail(TIDE_REFUSED, "answered HTTP %ld: %s", answer->status,
					 errors[i]);
	}
	return verdict;
}

static bool add_argument(CURLU *url, const char *name, const char *value)
{
	char pair[2 * STAMP_SIZE];

	snprintf(pair, sizeof(pair), "%s=%s", name, value);
	return !curl_url_set(url, CURLUPART_QUERY, pair, CURLU_APPENDQUERY | CURLU_URLENCODE);
}

/* DingTalk signs "MILLISECONDS\nSECRET" with the secret, and takes both in the query. */
static json_t *compose_dingtalk(const struct tide_parcel *parcel)
{
	char stamp[STAMP_SIZE], message[STAMP_SIZE + TIDE_VALUE_MAX + 1], signature[SIGNATURE_SIZE];
	static const struct escape none[] = { { 0 } };

	if (parcel->key) {
		snprintf(stamp, sizeof(stamp), "%" PRId64, unix_milliseconds());
		snprintf(message, sizeof(message), "%s\n%s", stamp, parcel->key);
		if (!sign(signature, parcel->key, message) ||
		    !add_argument(parcel->url, "timestamp", stamp) ||
		    !add_argument(parcel->url, "sign", signature))
			return NULL;
	}
	return json_pack("{ss s{so}}", "msgtype", "text", "text", "content",
			 chat_text(parcel, none));
}

static enum tide_verdict judge_dingtalk(const struct tide_answer *answer)
{
	static const struct code codes[] = {
		{ -1, TIDE_TRY_AGAIN, "the service is busy" },
		{ 130101, TIDE_TOO_FAST, "too many messages" },
		{ 410100, TIDE_TOO_FAST, "too many messages" },
		{ 660026, TIDE_TOO_FAST, "too many messages" },
		{ 400013, TIDE_REFUSED, "the group has been dissolved" },
		{ 400101, TIDE_REFUSED, "the access token is unknown" },
		{ 400102, TIDE_REFUSED, "the robot is disabled" },
		{ 400106, TIDE_REFUSED, "the robot is not in the group" },
		{ 310000, TIDE_REFUSED,
		  "check the secret, the clock, the keywords and the IP list" },
		{ 0, TIDE_REFUSED, NULL },
	};

	return judge_code(answer, "errcode", codes);
}

/* Feishu signs nothing with the key "SECONDS\nSECRET", and takes both in the body. */
static json_t *compose_feishu(const struct tide_parcel *parcel)
{
	/* Its text knows <at> and [links](...), and no way to escape them. */
	static const struct escape escapes[] = { { "<", "\uff1c" }, { "](", "] (" }, { 0 } };
	char stamp[STAMP_SIZE], key[STAMP_SIZE + TIDE_VALUE_MAX + 1], signature[SIGNATURE_SIZE];
	json_t *body = json_pack("{ss s{so}}", "msg_type", "text", "content", "text",
				 chat_text(parcel, escapes));

	if (!parcel->key)
		return body;
	snprintf(stamp, sizeof(stamp), "%" PRId64, unix_milliseconds() / 1000);
	snprintf(key, sizeof(key), "%s\n%s", stamp, parcel->key);
	tide_json_put(&body, "timestamp", json_string(stamp));
	tide_json_put(&body, "sign", sign(signature, key, "") ? json_string(signature) : NULL);
	return body;
}

static enum tide_verdict judge_feishu(const struct tide_answer *answer)
{
	static const struct code codes[] = {
		{ 11232, TIDE_TRY_AGAIN, "too many messages" },
		{ 11233, TIDE_TRY_AGAIN, "too many messages" },
		{ 99991400, TIDE_TRY_AGAIN, "too many messages" },
		{ 19021, TIDE_REFUSED, "check the secret and the clock" },
		{ 19022, TIDE_REFUSED, "this IP address is not allowed" },
		{ 19024, TIDE_REFUSED, "the message has none of the robot's keywords" },
		{ 0, TIDE_REFUSED, NULL },
	};

	return judge_code(answer, "code", codes);
}

static json_t *rfc3339(double unix_seconds)
{
	time_t whole = (time_t)unix_seconds;
	char date[STAMP_SIZE];
	struct tm parts;

	if (!gmtime_r(&whole, &parts) || !strftime(date, sizeof(date), "%Y-%m-%dT%H:%M:%S", &parts))
		return NULL;
	return json_sprintf("%s.%06dZ", date, (int)((unix_seconds - (double)whole) * 1e6));
}

/* Labels tell one alert from another, so an alarm and its recovery have the same. */
static json_t *alert_labels(const struct tide_hook *hook, const json_t *event)
{
	const char *alarm = text_of(event, "alarm");
	char host[HOST_SIZE];
	json_t *labels = json_pack("{ss ss ss ss* ss*}", "alertname",
				   alarm ? "TidepoolAlarm" : "TidepoolEvent", "severity",
				   alarm ? "warning" : "info", "instance", host_name(host), "pool",
				   text_of(event, "pool"), "alarm", alarm);
	const char *name;
	json_t *value;

	if (!alarm) {
		tide_json_put(&labels, "kind", json_string(text_of(event, "kind")));
		tide_json_put(&labels, "id",
			      json_sprintf("%" JSON_INTEGER_FORMAT,
					   json_integer_value(json_object_get(event, "id"))));
	}
	json_object_foreach(hook->labels, name, value)
		tide_json_put(&labels, name, json_copy(value));
	return labels;
}

static json_t *alert(const struct tide_hook *hook, const json_t *event)
{
	const json_t *time = json_object_get(event, "time"),
		     *since = json_object_get(event, "since");
	bool over = strcmp(text_of(event, "kind"), tide_kind_name(TIDE_EVENT_RECOVERY)) == 0;
	double start = json_number_value(since ? since : time);
	double end =
		over ? json_number_value(time) : (double)unix_milliseconds() / 1000 + ALERT_SECONDS;

	/* It refuses an end before the start, which a clock that is set back could give. */
	return json_pack("{so s{ss} so so}", "labels", alert_labels(hook, event), "annotations",
			 "summary", text_of(event, "message"), "startsAt", rfc3339(start), "endsAt",
			 rfc3339(end > start ? end : start));
}

static json_t *compose_alertmanager(const struct tide_parcel *parcel)
{
	json_t *alerts = NULL;
	char *path = NULL;

	if (!curl_url_get(parcel->url, CURLUPART_PATH, &path, 0) &&
	    (strcmp(path, "/") != 0 ||
	     !curl_url_set(parcel->url, CURLUPART_PATH, "/api/v2/alerts", 0)))
		alerts = json_array();
	curl_free(path);
	for (size_t i = 0; i < json_array_size(parcel->events); i++)
		tide_json_push(&alerts, alert(parcel->hook, json_array_get(parcel->events, i)));
	return alerts;
}

/* clang-format off */
const struct tide_format tide_formats[TIDE_FORMATS] = {
	[TIDE_FORMAT_JSON] = { "json", compose_json, .judge = judge_status },
	[TIDE_FORMAT_SLACK] = { "slack", compose_slack, judge_slack,
		.quotas = { { 1, TIDE_SEC(1) } }, .joins = true },
	[TIDE_FORMAT_DINGTALK] = { "dingtalk", compose_dingtalk, judge_dingtalk,
		.quotas = { { 20, TIDE_SEC(60) } }, .signs = true, .joins = true },
	[TIDE_FORMAT_FEISHU] = { "feishu", compose_feishu, judge_feishu,
		.quotas = { { 5, TIDE_SEC(1) }, { TIDE_QUOTA_MAX, TIDE_SEC(60) } },
		.signs = true, .joins = true },
	[TIDE_FORMAT_ALERTMANAGER] = { "alertmanager", compose_alertmanager, judge_status,
		.reminds = true },
};
/* clang-format on */
