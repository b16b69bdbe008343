/* SPDX-License-Identifier: MIT */
/* The tasks that subjects run. A token is a kind and an index, so a task needs no memory. */
#ifndef BENCH_TASK_H
#define BENCH_TASK_H

#include "harness/ledger.h"
#include "subjects/subject.h"

enum task_kind {
	TASK_EMPTY = 1,
	TASK_SPIN,   /* keeps its CPU for task_setup.length */
	TASK_SIGNAL, /* posts task_signal */
	TASK_HOLD,   /* posts task_held, and sleeps until task_release is posted */
	TASK_CUSTOM  /* calls task_setup.custom */
};

#define TASK_KIND_BITS 3

/* Written only while no task is pending. */
struct task_setup {
	alignas(128) int64_t length;
	void (*custom)(void *context, uint64_t index);
	void *context;
};

extern struct task_setup task_setup;
extern struct event task_signal, task_held, task_release;

/* Makes a token and enters it in the ledger, so it must be run. */
static inline void *task_token(enum task_kind kind, uint64_t index)
{
	void *token = (void *)(uintptr_t)(index << TASK_KIND_BITS | kind);

	tally_add(&ledger_account()->sent, (uintptr_t)token);
	return token;
}

/* Sets up the kind of task that takes @ns. */
enum task_kind task_lasting(size_t ns);

#endif
