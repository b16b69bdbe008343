/* SPDX-License-Identifier: MIT */
/* Watching a tidepool as an operator's monitoring would. */
#ifndef BENCH_WATCHER_H
#define BENCH_WATCHER_H

#include <tidepool.h>

/* Turns timing on. One pool is watched at a time. */
void watcher_attach(struct tide_pool *pool);
void watcher_scrape(struct tide_pool *pool);
void watcher_detach(struct tide_pool *pool);

#endif
