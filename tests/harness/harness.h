/* SPDX-License-Identifier: MIT */
/*
 * Named cases, checks and a watchdog. Each case runs in a process of its own, so static variables
 * start fresh in every case, and a crash or a hang fails that case alone.
 */
#ifndef TEST_HARNESS_H
#define TEST_HARNESS_H

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#ifndef __has_feature
#define __has_feature(feature) 0 /* NOLINT: gcc before 14 lacks it */
#endif
/* An emulator counts as one: it is as slow, and its memory too is taken for ours. */
#if defined(EMULATED) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || \
	__has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED true
#else
#define SANITIZED false
#endif

/* The length of a long loop: sanitizers are slow, and need fewer rounds to find what they find. */
#define ROUNDS(n) (SANITIZED ? (n) / 20 : (n))

struct test_case {
	const char *file;
	const char *name;
	void (*run)(void);
	struct test_case *next;
};

void test_register(struct test_case *test);

/* Define the case "topic/name", where the topic is the name of the file. */
#define TEST(name)                                                                     \
	static void test_##name(void);                                                 \
	__attribute__((constructor)) static void register_##name(void)                 \
	{                                                                              \
		static struct test_case test = { __FILE__, #name, test_##name, NULL }; \
		test_register(&test);                                                  \
	}                                                                              \
	static void test_##name(void)

/* From the command line; constant while a case runs. */
extern struct test_options {
	uint64_t seed;
	double seconds;	 /* how long each torture case runs */
	double watchdog; /* seconds without progress that count as a hang */
} test_options;

/* Run a case in this process, under the watchdog. Returns only if it passed. */
void test_run(const struct test_case *test);

/* @teardown runs after the case has passed, and @dump when it fails or hangs. */
void test_set_fixture(void (*teardown)(void), void (*dump)(void));

/* What a failure or a hang prints: where each thread is, and then the fixture's dump, once. */
void test_dump(void);

/* A long case calls this to restart the watchdog. */
void test_progress(void);

/* Print a TAP comment. */
__attribute__((format(printf, 1, 2))) void test_note(const char *format, ...);

__attribute__((format(printf, 3, 4))) _Noreturn void test_fail(const char *file, int line,
							       const char *format, ...);

static inline void test_check(bool holds, const char *text, const char *file, int line)
{
	if (!holds)
		test_fail(file, line, "%s is false", text);
}

static inline void test_check_range(intmax_t value, intmax_t low, intmax_t high, const char *text,
				    const char *file, int line)
{
	if (value < low || value > high)
		test_fail(file, line, "%s is %jd, expected %s%jd", text, value,
			  low == high	? ""
			  : value < low ? "at least "
					: "at most ",
			  value < low ? low : high);
}

static inline void test_check_equal(intmax_t value, intmax_t expected, const char *text,
				    const char *file, int line)
{
	test_check_range(value, expected, expected, text, file, line);
}

/* Checks work on any thread, and end the case when they fail. */
#define CHECK(condition) test_check(condition, #condition, __FILE__, __LINE__)
#define CHECK_EQ(value, expected) \
	test_check_equal((intmax_t)(value), (intmax_t)(expected), #value, __FILE__, __LINE__)
#define CHECK_GE(value, low) \
	test_check_range((intmax_t)(value), (intmax_t)(low), INTMAX_MAX, #value, __FILE__, __LINE__)
#define CHECK_LE(value, high)                                                               \
	test_check_range((intmax_t)(value), INTMAX_MIN, (intmax_t)(high), #value, __FILE__, \
			 __LINE__)
#define CHECK_OK(call) test_check_equal(call, 0, #call, __FILE__, __LINE__)

/* Nanoseconds on the monotonic clock. */
int64_t now(void);
void sleep_for(int64_t nanoseconds);

/* Poll for a state that no latch announces, such as one in the statistics. */
#define AWAIT(condition)                                 \
	for (int64_t await_since = now(); !(condition);) \
	test_pause(await_since, #condition, __FILE__, __LINE__)

void test_pause(int64_t since, const char *text, const char *file, int line);

/* The call fails with -ETIMEDOUT, and no sooner than it should. */
#define CHECK_TIMES_OUT(call, timeout)                  \
	do {                                            \
		int64_t check_since = now();            \
		CHECK_EQ(call, -ETIMEDOUT);             \
		CHECK_GE(now() - check_since, timeout); \
	} while (0)

/* Relaxed, so that a test's bookkeeping hides no race. tally() returns the new count. */
static inline uint64_t tally(_Atomic uint64_t *counter, int64_t amount)
{
	return atomic_fetch_add_explicit(counter, amount, memory_order_relaxed) + (uint64_t)amount;
}

static inline uint64_t peek(_Atomic uint64_t *counter)
{
	return atomic_load_explicit(counter, memory_order_relaxed);
}

/* A number below @bound, from the sequence that the caller seeded *@state with. */
uint64_t random_below(uint64_t *state, uint64_t bound);

#endif
