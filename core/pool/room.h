/* SPDX-License-Identifier: MIT */
/* A submit's wait for room. */
#ifndef TIDE_ROOM_H
#define TIDE_ROOM_H

#include "pool/pool.h"

/* Returns 0 with the places, -ETIMEDOUT, -ESHUTDOWN, or -E2BIG if the pool has too few in all. */
int tide_wait_for_room(struct tide_pool *pool, const struct tide_need *need, int64_t timeout);

#endif
