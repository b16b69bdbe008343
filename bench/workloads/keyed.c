// SPDX-License-Identifier: MIT
/* Tasks a second when those that share a key must run one at a time, in order. */
#include <stdlib.h>
#include <string.h>

#include "harness/clock.h"
#include "harness/shim.h"
#include "workloads/fixture.h"

/* A task's index is its turn among the tasks of its key, and then the key. */
#define KEY_BITS 24
#define MOST_KEYS ((size_t)1 << KEY_BITS)

/* What a key protects. It has a cache line, so that the check ties no key to another. */
struct client {
	alignas(64) uint64_t turn;
};

/* Goes round the keys, and carries on from one batch to the next. */
struct rotation {
	void *keys;
	size_t count;
	size_t key;
	uint64_t turn;
};

static void take_turn(void *clients, uint64_t index)
{
	struct client *client = (struct client *)clients + index % MOST_KEYS;

	if (client->turn++ != index >> KEY_BITS)
		bench_fail("a task ran out of its key's order");
}

static int64_t run_rotation(void *context, uint64_t tasks)
{
	struct rotation *at = context;
	int64_t start = now();
	size_t last = 0;

	while (tasks--) {
		last = at->key;
		keys_submit(at->keys, last, task_token(TASK_CUSTOM, at->turn << KEY_BITS | last));
		if (++at->key == at->count) {
			at->key = 0;
			at->turn++;
		}
	}
	keys_submit(at->keys, last, task_token(TASK_SIGNAL, 0));
	event_wait(&task_signal, "the last task of the batch");
	ledger_settle();
	return now() - start;
}

static void keyed(void)
{
	size_t count = bench_arg("keys", 1);
	struct rotation rotation = { .count = count };
	struct client *clients;
	void *pool;

	if (count > MOST_KEYS)
		bench_fail("keys must be at most %zu", MOST_KEYS);
	pool = fixture_open(bench_arg("workers", 1), UNBOUNDED);
	if (!pool)
		return;
	clients = aligned_alloc(alignof(struct client), count * sizeof(*clients));
	if (!clients)
		bench_fail("out of memory");
	memset(clients, 0, count * sizeof(*clients));
	task_setup.custom = take_turn;
	task_setup.context = clients;

	rotation.keys = keys_create(pool, count);
	batch_measure(run_rotation, &rotation, 256);
	keys_destroy(rotation.keys);
	fixture_close(pool);
	free(clients);
}

BENCH_CASES static void cases(void)
{
	for (int keys = 1; keys <= 1000; keys *= 1000)
		bench_case(keyed, "keyed/keys:%d/workers:4", keys);
}
