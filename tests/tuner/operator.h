/* SPDX-License-Identifier: MIT */
/* The fixture's pool under an admin, seen as its operator sees it. Texts stay until the next call. */
#ifndef TEST_OPERATOR_H
#define TEST_OPERATOR_H

#include <tidepool/admin.h>

#include "fixture.h"

#define SECTION "[pool tide]\n"

extern struct tide_admin *admin;

/* Open the pool, and add it to an admin that listens and checks every 10 ms. */
void admin_open(unsigned int core_threads, unsigned int max_threads, size_t queue_capacity);

#define apply(keys) tide_admin_apply(admin, SECTION keys)

/* PATCH the pool, or GET it if @body is NULL. Checks the status, and returns the reply. */
const char *request(const char *body, long status);

/* The value at @path, such as "tuner/mode", as compact JSON. */
const char *field(const char *json, const char *path);

bool has_metric(const char *line);

/* Events that have reached the callback, counted by kind and, unless NULL, by subject. */
unsigned int heard(enum tide_event_kind kind, const char *subject);

bool heard_say(const char *words);

/* The JSON of the first such event, once there is one. */
const char *await_event(enum tide_event_kind kind, const char *subject);

/* Let the admin check the pool some more times. A task must be running. */
void await_checks(void);

#define CHECK_TEXT(text, expected) check_text(text, expected, __FILE__, __LINE__)
#define CHECK_THREADS(core, max)                      \
	do {                                          \
		CHECK_EQ(stats().core_threads, core); \
		CHECK_EQ(stats().max_threads, max);   \
	} while (0)

void check_text(const char *text, const char *expected, const char *file, int line);

#endif
