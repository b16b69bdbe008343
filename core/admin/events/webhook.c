/* SPDX-License-Identifier: MIT */
#include "events/webhook.h"

#include <curl/curl.h>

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

int tide_webhook_post(const struct tide_webhook *webhook, const char *json)
{
	struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
	CURLM *multi = curl_multi_init();
	CURL *curl = curl_easy_init();
	CURLcode result = CURLE_OUT_OF_MEMORY;
	long status = 0;

	if (headers && multi && curl) {
		curl_easy_setopt(curl, CURLOPT_URL, webhook->url);
		curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
		curl_easy_setopt(curl, CURLOPT_POSTFIELDS, json);
		curl_easy_setopt(curl, CURLOPT_USERAGENT, "tidepool-admin");
		curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)(webhook->timeout / TIDE_MS(1)));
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
