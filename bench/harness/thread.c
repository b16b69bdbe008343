// SPDX-License-Identifier: MIT
#include "harness/thread.h"

#include "harness/clock.h"
#include "harness/shim.h"

pthread_t thread_start(void *(*main)(void *), void *arg)
{
	pthread_t thread;

	bench_check(pthread_create(&thread, NULL, main, arg), "pthread_create");
	return thread;
}

void thread_join(pthread_t thread)
{
	bench_check(pthread_join(thread, NULL), "pthread_join");
}

void event_init(struct event *event)
{
	sem_init(&event->posts, 0, 0);
	atomic_init(&event->time, 0);
}

void event_post(struct event *event)
{
	atomic_store_explicit(&event->time, now(), memory_order_relaxed);
	sem_post(&event->posts);
}

int64_t event_wait(struct event *event, const char *what)
{
	struct timespec deadline = to_timespec(now() + WATCHDOG);

	while (sem_clockwait(&event->posts, CLOCK_MONOTONIC, &deadline))
		if (errno != EINTR)
			bench_fail("gave up waiting for %s", what);
	return atomic_load_explicit(&event->time, memory_order_relaxed);
}

void event_clear(struct event *event)
{
	while (!sem_trywait(&event->posts))
		;
}
