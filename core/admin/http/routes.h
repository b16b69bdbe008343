/* SPDX-License-Identifier: MIT */
/* What each URL answers. */
#ifndef TIDE_ADMIN_ROUTES_H
#define TIDE_ADMIN_ROUTES_H

#include "http/request.h"

/* Fill in the route. Returns MHD_HTTP_OK, or a status with its reason in tide_last_error(). */
unsigned int tide_route_find(struct tide_request *request, const char *method, const char *path);

/* The page's own files hold no data, and a browser cannot send a token for them. */
bool tide_route_is_public(const struct tide_route *route);
bool tide_route_needs_token(const struct tide_route *route);

/* Takes the lock itself, if the route needs it. */
struct tide_reply tide_route_answer(const struct tide_route_context *context,
				    const struct tide_request *request);

#endif
