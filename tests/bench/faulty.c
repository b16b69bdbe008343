// SPDX-License-Identifier: MIT
/* A pool that mishandles one task as $FAULT says, to show that the benchmark notices. */
#include <stdlib.h>
#include <string.h>

#include "harness/task.h"

#define VICTIM 100

const struct subject subject = { "peer", "", "runs each task inside its submit" };
const struct pool_abilities pool_can = { 0 };

static bool fault_is(const char *name)
{
	const char *fault = getenv("FAULT");

	return fault && !strcmp(fault, name);
}

void *pool_create(const struct pool_settings *settings)
{
	static char pool;

	/* The fixture holds each worker in a task and then releases it, which must not block. */
	for (unsigned int i = 0; i < settings->workers; i++)
		event_post(&task_release);
	return &pool;
}

/* For one submitter at a time. */
void pool_submit(void *pool, void *token)
{
	static unsigned long submits;
	static void *previous;

	(void)pool;
	if (++submits == VICTIM && fault_is("repeat"))
		task_run(previous);
	task_run(submits == VICTIM && fault_is("swap") ? previous : token);
	previous = token;
}

void pool_destroy(void *pool)
{
	(void)pool;
}

void *keys_create(void *pool, size_t count)
{
	(void)count;
	return pool;
}

/* Lets the task after the victim overtake it, which the ledger alone cannot see. */
void keys_submit(void *keys, size_t key, void *token)
{
	static unsigned long submits;
	static void *overtaken;

	(void)keys;
	(void)key;
	if (++submits == VICTIM && fault_is("overtake")) {
		overtaken = token;
		return;
	}
	task_run(token);
	if (overtaken)
		task_run(overtaken);
	overtaken = NULL;
}

void keys_destroy(void *keys)
{
	(void)keys;
}
