/* SPDX-License-Identifier: MIT */
/* From an address in words to a listening socket. */
#ifndef TIDE_ADMIN_LISTENER_H
#define TIDE_ADMIN_LISTENER_H

#include "http/guard.h"

/* Returns the socket or a negative errno. Nothing is bound unless the token suits the address. */
int tide_listener_open(const char *address, const char *token, struct tide_guard *guard, int *port);

#endif
