/* SPDX-License-Identifier: MIT */
/* Posting an event to the webhook. */
#ifndef TIDE_ADMIN_WEBHOOK_H
#define TIDE_ADMIN_WEBHOOK_H

struct tide_admin;

/* One allocation with @json and the webhook's settings of the moment, or NULL. Needs the lock. */
struct tide_letter *tide_letter_write(struct tide_admin *admin, const char *json);

/* A task for the webhook's thread. It frees the letter. */
void tide_letter_send(void *letter);

#endif
