/* SPDX-License-Identifier: MIT */
/* The HTTP server: its thread, its connections and their deadlines. */
#ifndef TIDE_ADMIN_SERVER_H
#define TIDE_ADMIN_SERVER_H

#include "http/routes.h"

struct tide_server;

/* Listen and start serving. Hold no lock: the name in @address can take long to resolve. */
int tide_server_start(struct tide_server **server, const char *address, const char *token,
		      const struct tide_route_context *routes, int64_t request_timeout);

/* Close every connection and free @server, which may be NULL. Hold no lock: a route may want it. */
void tide_server_stop(struct tide_server *server);

/* These two never wait, so the lock may be held. A new timeout covers open connections too. */
void tide_server_set_timeout(struct tide_server *server, int64_t request_timeout);
int tide_server_port(const struct tide_server *server);

#endif
