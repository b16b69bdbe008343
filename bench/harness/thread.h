/* SPDX-License-Identifier: MIT */
/* Starting and waiting for threads. */
#ifndef BENCH_THREAD_H
#define BENCH_THREAD_H

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>

pthread_t thread_start(void *(*main)(void *), void *arg);
void thread_join(pthread_t thread);

/* A semaphore that remembers when it was last posted. */
struct event {
	sem_t posts;
	_Atomic int64_t time; /* published by the post */
};

void event_init(struct event *event);
void event_post(struct event *event);
/* Takes one post and returns the time of the latest, or fails the run for want of @what. */
int64_t event_wait(struct event *event, const char *what);
void event_clear(struct event *event);

#endif
