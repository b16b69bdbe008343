/* SPDX-License-Identifier: MIT */
/* What the cases with a real pool share. */
#ifndef TEST_TUNED_H
#define TEST_TUNED_H

#include "client.h"

#define HEAD "[pool orders]\n"

#define CHECK_THREADS(core, max)                      \
	do {                                          \
		CHECK_EQ(stats().core_threads, core); \
		CHECK_EQ(stats().max_threads, max);   \
	} while (0)

static inline void open_served(unsigned int core_threads, unsigned int max_threads,
			       size_t queue_capacity)
{
	admin_open(core_threads, max_threads, queue_capacity);
	admin_listen();
}

/* A value in the pool's JSON. */
static inline const char *served(const char *path)
{
	CHECK_EQ(get("/pools/orders"), 200);
	return field(path);
}

#endif
