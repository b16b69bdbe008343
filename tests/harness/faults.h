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
	_Atomic uint64_t last_good_call;
};

extern struct fault memory_fault, thread_fault;

/* Let @successes more calls through, and fail all that follow. */
void fault_arm(struct fault *fault, uint64_t successes);
void fault_disarm(struct fault *fault);

/* For the tests' own threads. */
int real_pthread_create(pthread_t *thread, const pthread_attr_t *attr, void *(*fn)(void *arg),
			void *arg) __asm__("__real_pthread_create");

#endif
