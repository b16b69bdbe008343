/* SPDX-License-Identifier: MIT */
/* Changing a running pool. */
#ifndef TIDE_CONFIGURE_H
#define TIDE_CONFIGURE_H

#include "pool/pool.h"

/* Give each part its share of pool->settings. It starts no worker. */
void tide_pool_apply_settings(struct tide_pool *pool);

/* What TIDE_AUTO stands for now. It reads files, so hold no lock. */
unsigned int tide_pool_usable_cpus(struct tide_pool *pool);

/* Read the quota, and resize the pool if what TIDE_AUTO stands for has changed. Hold no lock. */
void tide_pool_follow_quota(struct tide_pool *pool);

#endif
