/* SPDX-License-Identifier: MIT */
#ifndef BENCH_STORAGE_H
#define BENCH_STORAGE_H

#include <stddef.h>

/* A pool whose one worker is held, or NULL if the subject cannot queue so many tasks. */
void *storage_open_stuck(size_t tasks);

#endif
