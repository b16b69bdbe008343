/* SPDX-License-Identifier: MIT */
/* Making a pool, for the one that tide_pool_create() does not make. */
#ifndef TIDE_LIFETIME_H
#define TIDE_LIFETIME_H

#include "pool/pool.h"

/* @pool is zeroed, but for what sets the default pool apart. It starts no thread. */
int tide_pool_init(struct tide_pool *pool, const struct tide_config *config);

#endif
