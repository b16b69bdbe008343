/* SPDX-License-Identifier: MIT */
/*
 * One HTTP POST to a webhook, as a transfer of libcurl's. Only the notifier's thread touches a
 * delivery, and it holds no lock across these calls.
 */
#ifndef TIDE_ADMIN_DELIVERY_H
#define TIDE_ADMIN_DELIVERY_H

#include "events/formats.h"

struct tide_delivery {
	/* The caller fills in these three, and the delivery takes the first two over. */
	struct tide_hook *hook;
	json_t *events;
	int64_t timeout;

	bool over; /* it sets the next three */
	enum tide_verdict verdict;
	int64_t retry_after; /* the pause that the receiver asked for, or 0 */
	char error[TIDE_MESSAGE_SIZE / 4];

	CURL *curl;
	struct curl_slist *headers;
	size_t heard;
	char answer[1024];
};

/*
 * Keep libcurl loaded for good, since a name lookup that was given up still runs in its code. This
 * takes the loader's lock, so call it on a thread of the program's, which a dlclose() cannot await.
 */
void tide_deliveries_pin_libcurl(void);

/* A handle for deliveries to run in, to curl_multi_cleanup(); or NULL. */
CURLM *tide_deliveries_new(void);

/* If it cannot begin, it is over at once. */
void tide_delivery_begin(struct tide_delivery *delivery, CURLM *multi);

/* Move the deliveries of @multi on, and then wait up to @timeout, unless one is over. */
void tide_deliveries_run(CURLM *multi, int64_t timeout);

/* Cut it short, unless it is over, and free all that it holds. */
void tide_delivery_end(struct tide_delivery *delivery, CURLM *multi);

#endif
