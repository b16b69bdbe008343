/* SPDX-License-Identifier: MIT */
/* This process as the kernel sees it. */
#ifndef TEST_PROCESS_H
#define TEST_PROCESS_H

#include <sys/syscall.h>

#include "harness.h"

/* Spelt out, since musl comes without the kernel's headers. */
#ifndef SYS_futex
#define SYS_futex SYS_futex_time64
#endif
#define WAIT_PRIVATE 128
#define WAKE_PRIVATE 129

#define KIB (INT64_C(1) << 10)
#define MIB (INT64_C(1) << 20)

struct census {
	unsigned int threads;
	unsigned int awake;
	uint64_t switches;
};

/* Of the threads, other than the caller, whose names start with @prefix. */
struct census take_census(const char *prefix);

/* Print whether each other thread sleeps, and the last racy point that it came to. */
void note_threads(void);

/* Wait until every other thread sleeps: what has not happened by then is waiting for something. */
void await_quiet(void);

/* Anonymous memory in use, in bytes. */
int64_t resident(void);

/* A sanitizer's own memory drowns the library's, so the plain build alone checks this. */
#define CHECK_RESIDENT_LE(bytes) (SANITIZED ? (void)0 : CHECK_LE(resident(), bytes))

/* Run @fn in a forked child, and check that it returns or exits with 0. */
void run_in_child(void (*fn)(void));

#endif
