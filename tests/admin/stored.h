/* SPDX-License-Identifier: MIT */
/* An admin with a store, and its restart. */
#ifndef TEST_STORED_H
#define TEST_STORED_H

#include "folder.h"

#define STORE "changes.ini"

void serve_stored(void);

/* A new admin, and "orders" with the settings that it was made with; but not yet added. */
void restart_bare(void);

/* The same, and then add the pool, watch PATH and serve from STORE. */
void restart(void);

/* The text of a store without its comments, valid until the next call. */
const char *values_in(const char *path);

#endif
