/* SPDX-License-Identifier: MIT */
/* Who may read and who may change. */
#ifndef TIDE_ADMIN_GUARD_H
#define TIDE_ADMIN_GUARD_H

#include <microhttpd.h>
#include <stdbool.h>

#define TIDE_TOKEN_MAX 256

struct tide_guard {
	char token[TIDE_TOKEN_MAX + 1]; /* "" for a read-only server */
	bool loopback;
};

int tide_guard_init(struct tide_guard *guard, const struct sockaddr *address, const char *token);

/*
 * MHD_HTTP_OK, or the status of a refusal whose reason is in tide_last_error(). @host is the one in
 * the request's target, or NULL to go by the header.
 */
unsigned int tide_guard_judge(const struct tide_guard *guard, struct MHD_Connection *connection,
			      const char *host, bool needs_token);

#endif
