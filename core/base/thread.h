/* SPDX-License-Identifier: MIT */
/* Starting, naming and joining threads without disturbing the program that embeds us. */
#ifndef TIDE_THREAD_H
#define TIDE_THREAD_H

#include <pthread.h>
#include <signal.h>

/*
 * Start a joinable thread with asynchronous signals blocked, on which calls have @stack_size to
 * use (0: the system's default). Returns 0, or the negative errno of pthread_create().
 */
int tide_thread_create(pthread_t *thread, void *(*body)(void *arg), void *arg, size_t stack_size);

/* Unlike pthread_join(), no cancellation point. */
void tide_thread_join(pthread_t thread);

/* Call this thread "name-role", shortening the name to fit. */
void tide_thread_set_name(const char *name, const char *role);

/* How late the kernel may wake this thread, in nanoseconds. Negative if that cannot be read. */
int tide_thread_timer_slack(void);
void tide_thread_set_timer_slack(int slack);

/* All but those of faults, which skip the program's crash handler if they are blocked. */
void tide_asynchronous_signals(sigset_t *set);

#endif
