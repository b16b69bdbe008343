/* SPDX-License-Identifier: MIT */
/* The admin under test, and a record of its events. */
#ifndef TEST_WATCHED_H
#define TEST_WATCHED_H

#include <stdlib.h>
#include <string.h>
#include <tidepool/admin.h>

#include "fixture.h"

extern struct tide_admin *admin;

/* Open the fixture's pool as "orders", under an admin that checks every 10 ms. */
void admin_open(unsigned int core_threads, unsigned int max_threads, size_t queue_capacity);

/* Destroy the admin, which delivers all of its events. The end of the case does this too. */
void admin_close(void);

/* Add another pool, with one thread and no queue. It lasts until the end of the case. */
struct tide_pool *add_pool(const char *name);

/* The same pool, but neither added nor looked after. */
struct tide_pool *make_pool(const char *name);

/* Apply lines of settings to "orders". */
void set(const char *lines);

struct tide_config config_of(struct tide_pool *of);

/* The value of one series, such as tidepool_threads{pool="orders"}, which must exist. */
double metric(const char *series);

/* A copy of an event. */
struct heard {
	enum tide_event_kind kind;
	char pool[160], subject[256], message[768], json[2048];
	struct tide_stats stats;
	int64_t longest_running, oldest_queued;
};

/* Of the events so far that have this kind and this subject, or any subject if it is NULL. */
unsigned int count_events(enum tide_event_kind kind, const char *subject);

/* Wait for the @nth such event, counting from 1. */
const struct heard *await_event(enum tide_event_kind kind, const char *subject, unsigned int nth);

/* Wait until the alarms have been checked this often, and all earlier events have arrived. */
void await_checks(unsigned int count);

void check_text(const char *text, const char *expected, bool whole, const char *file, int line);

#define CHECK_TEXT(text, expected) check_text(text, expected, true, __FILE__, __LINE__)
#define CHECK_HAS(text, part) check_text(text, part, false, __FILE__, __LINE__)

#define CHECK_FAILS(call, err, reason)                \
	do {                                          \
		CHECK_EQ(call, err);                  \
		CHECK_HAS(tide_last_error(), reason); \
	} while (0)

#endif
