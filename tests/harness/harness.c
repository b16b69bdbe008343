/* SPDX-License-Identifier: MIT */
/* The life of one case: its watchdog, its fixture and its failure. */
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "faults.h"
#include "harness.h"
#include "process.h"
#include "threads.h"

#define SECOND INT64_C(1000000000)
#define POLL_INTERVAL (SECOND / 10000)
#define DUMP_SECONDS 5

static void (*fixture_teardown)(void); /* the case's own thread only */
static void (*_Atomic fixture_dump)(void);
static _Atomic int64_t last_progress;
static struct latch finished;

int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

void sleep_for(int64_t nanoseconds)
{
	struct timespec left = { nanoseconds / SECOND, nanoseconds % SECOND };

	while (nanosleep(&left, &left) && errno == EINTR)
		;
}

/* SplitMix64, for which any state is a good seed. */
uint64_t random_below(uint64_t *state, uint64_t bound)
{
	uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);

	bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
	return (bits ^ bits >> 31) % bound;
}

void test_note(const char *format, ...)
{
	char text[512];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	printf("# %s\n", text);
}

void test_dump(void)
{
	void (*dump)(void) = atomic_exchange(&fixture_dump, NULL);

	if (!dump)
		return;
	note_threads();
	dump();
}

void test_fail(const char *file, int line, const char *format, ...)
{
	char text[400];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	test_note("%s:%d: %s", basename(file), line, text);

	alarm(DUMP_SECONDS); /* the dump may need the very lock that is stuck */
	test_dump();
	_exit(EXIT_FAILURE);
}

static double seconds_since(int64_t time)
{
	return (double)(now() - time) / SECOND;
}

/* Gives up before the watchdog does, since it can say what it was waiting for. */
void test_pause(int64_t since, const char *text, const char *file, int line)
{
	if (seconds_since(since) > test_options.watchdog / 2)
		test_fail(file, line, "%s never came true", text);
	sleep_for(POLL_INTERVAL);
}

void test_set_fixture(void (*teardown)(void), void (*dump)(void))
{
	fixture_teardown = teardown;
	fixture_dump = dump;
}

void test_progress(void)
{
	last_progress = now();
}

static int watch(void *unused)
{
	(void)unused;
	while (!latch_wait_a_second(&finished, 1))
		if (seconds_since(last_progress) > test_options.watchdog)
			test_fail(__FILE__, __LINE__, "no progress in %g s", test_options.watchdog);
	return 0;
}

/* What a case sends to the whole process is for the threads that it knows of. */
static void start_watchdog(struct call *watchdog)
{
	sigset_t of_cases, before;

	sigemptyset(&of_cases);
	sigaddset(&of_cases, SIGUSR1);
	pthread_sigmask(SIG_BLOCK, &of_cases, &before);
	call_start(watchdog, watch, NULL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void test_run(const struct test_case *test)
{
	struct call watchdog;

	test_progress();
	start_watchdog(&watchdog);
	test->run();
	if (fixture_teardown)
		fixture_teardown();
	fault_disarm(&memory_fault); /* gcov allocates at exit */
	latch_add(&finished, 1);
	call_join(&watchdog);
}
