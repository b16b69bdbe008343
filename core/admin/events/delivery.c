/* SPDX-License-Identifier: MIT */
#include "events/delivery.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#define LONGEST_RETRY_AFTER 3600 /* seconds */

static void conclude(struct tide_delivery *delivery, enum tide_verdict verdict)
{
	delivery->over = true;
	delivery->verdict = verdict;
	if (verdict != TIDE_DELIVERED)
		snprintf(delivery->error, sizeof(delivery->error), "%s", tide_last_error());
}

static size_t hear(char *data, size_t size, size_t count, void *arg)
{
	struct tide_delivery *delivery = arg;
	size_t room = sizeof(delivery->answer) - 1 - delivery->heard;
	size_t kept = size * count < room ? size * count : room;

	memcpy(delivery->answer + delivery->heard, data, kept);
	delivery->heard += kept;
	return size * count;
}

static bool add_header(struct tide_delivery *delivery, const char *name, const char *value)
{
	struct curl_slist *longer;
	char *line;

	if (asprintf(&line, "%s: %s", name, value) < 0)
		return false;
	longer = curl_slist_append(delivery->headers, line);
	free(line);
	if (longer)
		delivery->headers = longer;
	return longer;
}

static bool add_headers(struct tide_delivery *delivery)
{
	bool typed = false;
	const char *name;
	json_t *value;

	json_object_foreach(delivery->hook->headers, name, value) {
		typed = typed || tide_same_word(name, "Content-Type");
		if (!add_header(delivery, name, json_string_value(value)))
			return false;
	}
	return typed || add_header(delivery, "Content-Type", "application/json");
}

/* Older versions of libcurl would leave the connection to any child of the program's. */
static curl_socket_t open_socket(void *unused, curlsocktype purpose, struct curl_sockaddr *address)
{
	(void)unused;
	(void)purpose;
	return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

static bool set_options(struct tide_delivery *delivery, const char *url, const char *body)
{
	CURL *curl = delivery->curl;

	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, delivery->headers);
	curl_easy_setopt(curl, CURLOPT_USERAGENT, "tidepool-admin");
	curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)(delivery->timeout / TIDE_MS(1)));
	curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, open_socket);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, hear);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, delivery);
	curl_easy_setopt(curl, CURLOPT_PRIVATE, delivery);
	/* Two hooks that shared a connection could hold each other up. */
	curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, 1L);
	curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L);
#if LIBCURL_VERSION_NUM >= 0x075700
	/* Otherwise a timeout waits for the resolver's thread, however long the name server takes. */
	curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
#endif
	return !curl_easy_setopt(curl, CURLOPT_URL, url) &&
	       !curl_easy_setopt(curl, CURLOPT_COPYPOSTFIELDS, body);
}

/* The body is made anew for each try, since a signature holds the time. */
static int prepare(struct tide_delivery *delivery, const char *url, const char *key)
{
	struct tide_parcel parcel = { delivery->hook, delivery->events, key, curl_url() };
	char *address = NULL, *text;
	json_t *body = NULL;
	bool ready;

	if (parcel.url && !curl_url_set(parcel.url, CURLUPART_URL, url, 0))
		body = tide_formats[delivery->hook->format].compose(&parcel);
	text = tide_json_write(body);
	delivery->curl = curl_easy_init();
	ready = text && delivery->curl && !curl_url_get(parcel.url, CURLUPART_URL, &address, 0) &&
		add_headers(delivery) && set_options(delivery, address, text);
	curl_free(address);
	free(text);
	json_decref(body);
	curl_url_cleanup(parcel.url);
	return ready ? 0 : tide_no_memory();
}

void tide_delivery_begin(struct tide_delivery *delivery, CURLM *multi)
{
	char *url, *key;
	int err = tide_hook_reveal(delivery->hook, &url, &key);

	if (!err)
		err = delivery->events ? prepare(delivery, url, key) : tide_no_memory();
	if (!err && curl_multi_add_handle(multi, delivery->curl))
		err = tide_no_memory();
	if (err)
		conclude(delivery, tide_fail(TIDE_TRY_AGAIN, "failed: %s", tide_last_error()));
	free(url);
	free(key);
}

/* libcurl's longer message is not used, since it may quote the URL. */
static void judge(CURL *curl, CURLcode result)
{
	struct tide_delivery *delivery;
	struct tide_answer answer;
	curl_off_t seconds = 0;
	char *owner;

	curl_easy_getinfo(curl, CURLINFO_PRIVATE, &owner);
	delivery = (void *)owner;
	if (result != CURLE_OK) {
		conclude(delivery,
			 tide_fail(TIDE_TRY_AGAIN, "failed: %s", curl_easy_strerror(result)));
		return;
	}
	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &answer.status);
	curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
	if (seconds > 0)
		delivery->retry_after =
			TIDE_SEC(seconds < LONGEST_RETRY_AFTER ? seconds : LONGEST_RETRY_AFTER);
	answer.body = delivery->answer;
	conclude(delivery, tide_formats[delivery->hook->format].judge(&answer));
}

void tide_deliveries_pin_libcurl(void)
{
	Dl_info libcurl;
	void *handle;

	/* The address of a function could be that of a stub in the program, but a text is its own. */
	if (dladdr(curl_easy_strerror(CURLE_OK), &libcurl) &&
	    (handle = dlopen(libcurl.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)))
		dlclose(handle);
}

CURLM *tide_deliveries_new(void)
{
	CURLM *multi = curl_multi_init();

#if LIBCURL_VERSION_NUM >= 0x081400
	/* From 8.20 on the resolver's threads are the multi handle's, whose cleanup would join them. */
	if (multi)
		curl_multi_setopt(multi, CURLMOPT_QUICK_EXIT, 1L);
#endif
	return multi;
}

void tide_deliveries_run(CURLM *multi, int64_t timeout)
{
	int running, others;
	CURLMsg *done;

	curl_multi_perform(multi, &running);
	while ((done = curl_multi_info_read(multi, &others))) {
		judge(done->easy_handle, done->data.result);
		timeout = 0;
	}
	if (timeout > TIDE_SEC(LONGEST_RETRY_AFTER))
		timeout = TIDE_SEC(LONGEST_RETRY_AFTER);
	if (timeout > 0)
		curl_multi_poll(multi, NULL, 0, (int)((timeout + TIDE_MS(1) - 1) / TIDE_MS(1)),
				NULL);
}

void tide_delivery_end(struct tide_delivery *delivery, CURLM *multi)
{
	if (delivery->curl)
		curl_multi_remove_handle(multi, delivery->curl);
	curl_easy_cleanup(delivery->curl);
	curl_slist_free_all(delivery->headers);
	json_decref(delivery->events);
	tide_hook_put(delivery->hook);
}
