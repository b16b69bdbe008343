/* SPDX-License-Identifier: MIT */
/* A worker's life: start, take tasks, wait for more, and leave. */
#ifndef TIDE_LIFE_H
#define TIDE_LIFE_H

/* The thread of the struct tide_worker that @arg points to. */
void *tide_worker_main(void *arg);

#endif
