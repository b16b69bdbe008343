/* SPDX-License-Identifier: MIT */
/* Changing a running pool. */
#ifndef TIDE_CONFIGURE_H
#define TIDE_CONFIGURE_H

#include "pool/pool.h"

/* Put pool->settings and pool->abandoning into effect. Needs pool->lock. */
void tide_pool_apply_settings(struct tide_pool *pool);

#endif
