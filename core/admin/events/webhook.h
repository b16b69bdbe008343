/* SPDX-License-Identifier: MIT */
/* One HTTP POST of an event. */
#ifndef TIDE_ADMIN_WEBHOOK_H
#define TIDE_ADMIN_WEBHOOK_H

#include "common/text.h"

struct tide_webhook {
	char url[TIDE_URL_SIZE]; /* "" for none */
	int64_t timeout;
};

/*
 * Send @json and wait for the answer, so hold no lock. It gives up early on tide_should_stop().
 * Returns 0, or -EIO with the reason in tide_last_error().
 */
int tide_webhook_post(const struct tide_webhook *webhook, const char *json);

#endif
