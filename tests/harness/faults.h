/* SPDX-License-Identifier: MIT */
/* Count and fail the library's allocations, mappings and thread creations, by the linker's --wrap. */
#ifndef TEST_FAULTS_H
#define TEST_FAULTS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

/* Accessed with relaxed atomics, so as to hide no race from ThreadSanitizer. */
struct fault {
	_Atomic uint64_t calls;
	_Atomic uint64_t strikes; /* the calls that were failed */
	_Atomic uint64_t last_good_call, last_bad_call;
	_Atomic uint64_t one_in;
};

/* Allocations and mappings; pthread_create(); madvise(). */
extern struct fault memory_fault, thread_fault, advice_fault;

/* Let @successes more calls through, and fail all that follow. */
void fault_arm(struct fault *fault, uint64_t successes);

/* Let @successes more calls through, and fail just the next. */
void fault_arm_once(struct fault *fault, uint64_t successes);

/* Fail one call in @chances. */
void fault_arm_at_random(struct fault *fault, uint64_t chances);

void fault_disarm(struct fault *fault);

/* How many calls the calling thread has made that any of these could have failed. */
uint64_t fallible_calls(void);

struct call;

/* Start a call, and wait until it is stalled in pthread_create(). A fault strikes only after that. */
void call_start_creating(struct call *call, int (*fn)(void *arg), void *arg);
void creation_resume(void);

/* Taken and not yet given back. Only differences mean anything, as a test may allocate too. */
struct holdings {
	int64_t blocks;
	int64_t mapped_bytes;
	int64_t threads; /* until they are joined */
};

struct holdings holdings(void);
void check_nothing_leaked(struct holdings before);

/* For the tests' own threads. */
int real_pthread_create(pthread_t *thread, const pthread_attr_t *attr, void *(*fn)(void *arg),
			void *arg) __asm__("__real_pthread_create");
int real_pthread_join(pthread_t thread, void **result) __asm__("__real_pthread_join");

#endif
