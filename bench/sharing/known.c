// SPDX-License-Identifier: MIT
/* Cases whose counts are known, built as the library is. The arguments are those of workloads.c. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "counter.h"

#define THREADS 8
#define EACH 10000

#ifdef __SANITIZE_THREAD__
#error "the library would be counted with its code for the sanitizer"
#endif

struct line {
	_Alignas(64) atomic_uint word;
	volatile unsigned int plain;
	atomic_uint other;
};

static struct line lines[THREADS * EACH];
static atomic_uint *first = &lines[0].word;

static void shared(unsigned int thread, unsigned int turn)
{
	(void)thread, (void)turn;
	atomic_fetch_add(first, 1);
}

static void twice(unsigned int thread, unsigned int turn)
{
	shared(thread, turn);
	shared(thread, turn);
}

static void locked(unsigned int thread, unsigned int turn)
{
	for (unsigned int is_held = 0; !atomic_compare_exchange_strong_explicit(
		     first, &is_held, 1, memory_order_acquire, memory_order_relaxed);
	     is_held = 0)
		sched_yield();
	lines[0].plain = thread;
	atomic_fetch_add(&lines[0].other, turn);
	atomic_store(first, 0);
}

static void apart(unsigned int thread, unsigned int turn)
{
	(void)turn;
	atomic_fetch_add(&lines[thread].word, 1);
}

static void robbed(unsigned int thread, unsigned int turn)
{
	apart(turn < THREADS ? turn : thread, turn);
}

static void handed(unsigned int thread, unsigned int turn)
{
	apart(thread / 2 * EACH + turn, turn);
}

static const struct {
	const char *name;
	void (*operate)(unsigned int thread, unsigned int turn);
} cases[] = {
	{ "shared", shared }, { "twice", twice },   { "locked", locked },
	{ "apart", apart },   { "robbed", robbed }, { "handed", handed },
};

static size_t chosen;

static void *run(void *thread)
{
	for (unsigned int turn = 0; turn < EACH; turn++) {
		counter_step();
		cases[chosen].operate((unsigned int)(size_t)thread, turn);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];

	while (argc < 2 || strcmp(argv[1], cases[chosen].name) != 0) {
		if (++chosen == sizeof(cases) / sizeof(cases[0]))
			die("no such case");
	}
	counter_start();
	for (size_t i = 0; i < THREADS; i++) {
		if (pthread_create(&threads[i], NULL, run, (void *)i))
			die("cannot create a thread");
	}
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	counter_stop();
	printf("%d\n", THREADS * EACH);
	counter_print(false);
	return 0;
}
