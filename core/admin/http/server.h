/* SPDX-License-Identifier: MIT */
/* The HTTP server. */
#ifndef TIDE_ADMIN_SERVER_H
#define TIDE_ADMIN_SERVER_H

struct tide_server;

/* Have the server, which may be NULL, work out its deadlines again. */
void tide_server_wake(struct tide_server *server);

/* Close every connection and free the server, which may be NULL. With no lock held. */
void tide_server_stop(struct tide_server *server);

#endif
