/* SPDX-License-Identifier: MIT */
/*
 * Counts each thread's writes to each cache line, in code that gcc built with -fsanitize=thread.
 *
 * It also counts visits. A visit is a run of writes for which a line would come to a core once: an
 * atomic read-modify-write with the stores that follow it, or all writes under one hold of a lock.
 * A thread's own writes decide where its visits begin, so it does not matter which threads happen
 * to run at the same time. For that reason too, a compare-and-swap that fails is not counted.
 */
#ifndef SHARING_COUNTER_H
#define SHARING_COUNTER_H

#include <stdbool.h>

/* Nothing is counted before this, which leaves room for a warm-up. */
void counter_start(void);
void counter_stop(void);

/* The calling thread is between two operations, so its visits are over. */
void counter_step(void);

/*
 * Once the other threads are joined, print "thread line site writes visits" in rows. The site is 0
 * in a line's total, and otherwise the address of the code at which those visits began.
 */
void counter_print(bool with_sites);

_Noreturn void die(const char *why);

#endif
