/* SPDX-License-Identifier: MIT */
/* Threads that are good guests in someone else's process. */
#ifndef TIDE_THREAD_H
#define TIDE_THREAD_H

#include <pthread.h>

/* Start a joinable thread with asynchronous signals blocked. Returns 0 or -ENOMEM. */
int tide_thread_create(void *(*body)(void *arg), void *arg, size_t stack_size);

/* Unlike pthread_join(), no cancellation point. */
void tide_thread_join(pthread_t thread);

/* Call this thread "name-number", shortening the name to fit. */
void tide_thread_set_name(const char *name, unsigned int number);

#endif
