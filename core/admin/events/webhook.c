/* SPDX-License-Identifier: MIT */
#include "events/webhook.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

#include "state.h"

struct tide_letter {
	struct tide_admin *admin;
	char url[TIDE_URL_SIZE];
	long timeout_ms;
	char json[];
};

struct tide_letter *tide_letter_write(struct tide_admin *admin, const char *json)
{
	const struct tide_values *settings = &admin->self.settings;
	size_t size = strlen(json) + 1;
	struct tide_letter *letter = malloc(sizeof(*letter) + size);

	if (!letter)
		return NULL;
	letter->admin = admin;
	letter->timeout_ms = (long)(settings->of[TIDE_KEY_WEBHOOK_TIMEOUT] / TIDE_MS(1));
	memcpy(letter->url, settings->url, sizeof(letter->url));
	memcpy(letter->json, json, size);
	return letter;
}

/* Without this, libcurl writes the answer to the program's standard output. */
static size_t ignore_answer(char *data, size_t size, size_t count, void *unused)
{
	(void)data;
	(void)unused;
	return size * count;
}

/* Unlike curl_easy_perform(), this notices promptly that the admin is being destroyed. */
static CURLcode perform(CURLM *multi, CURL *curl)
{
	CURLcode result = CURLE_ABORTED_BY_CALLBACK;
	int running, others;
	CURLMsg *done;

	if (curl_multi_add_handle(multi, curl))
		return CURLE_OUT_OF_MEMORY;
	while (!curl_multi_perform(multi, &running) && running && !tide_should_stop())
		curl_multi_poll(multi, NULL, 0, 100, NULL);
	done = curl_multi_info_read(multi, &others);
	if (done)
		result = done->data.result;
	curl_multi_remove_handle(multi, curl);
	return result;
}

static int post(const struct tide_letter *letter)
{
	struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
	CURLM *multi = curl_multi_init();
	CURL *curl = curl_easy_init();
	CURLcode result = CURLE_OUT_OF_MEMORY;
	long status = 0;

	if (headers && multi && curl) {
		curl_easy_setopt(curl, CURLOPT_URL, letter->url);
		curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
		curl_easy_setopt(curl, CURLOPT_POSTFIELDS, &letter->json[0]);
		curl_easy_setopt(curl, CURLOPT_USERAGENT, "tidepool-admin");
		curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, letter->timeout_ms);
		curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
		curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, ignore_answer);
		result = perform(multi, curl);
		curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
	}
	curl_easy_cleanup(curl);
	curl_multi_cleanup(multi);
	curl_slist_free_all(headers);
	if (result != CURLE_OK)
		return tide_fail(-EIO, "the webhook failed: %s", curl_easy_strerror(result));
	return status / 100 == 2 ? 0 : tide_fail(-EIO, "the webhook answered HTTP %ld", status);
}

static void report_failure(struct tide_admin *admin)
{
	char error[TIDE_MESSAGE_SIZE];

	snprintf(error, sizeof(error), "%s", tide_last_error());
	pthread_mutex_lock(&admin->lock);
	tide_events_post(admin, &(struct tide_report){
					.kind = TIDE_EVENT_WEBHOOK_ERROR,
					.subject = "webhook",
					.message = error,
					.details = json_pack("{ss}", "error", error),
				});
	pthread_mutex_unlock(&admin->lock);
}

void tide_letter_send(void *letter)
{
	struct tide_admin *admin = ((struct tide_letter *)letter)->admin;
	bool failed = post(letter) != 0;

	if (failed)
		atomic_fetch_add(&admin->events.webhook.lost, 1);
	if (failed && !admin->events.webhook_failing)
		report_failure(admin);
	admin->events.webhook_failing = failed;
	free(letter);
}
