/* SPDX-License-Identifier: MIT */
/*
 * A program built with shorter, older structs. It declares them itself, and is never brought up to
 * date. Each ends at an inaccessible page, so reading or writing beyond its size is fatal.
 */
#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct tide_pool;
struct tide_future;

/* Before there were hooks. */
struct tide_config {
	size_t size;
	const char *name;
	unsigned int core_threads, max_threads;
	size_t queue_capacity, stack_size;
	int64_t keep_alive, block_timeout, queue_timeout;
	uint32_t growth, overflow;
	bool core_timeout;
	uint8_t reserved[sizeof(void *) - 1];
};

/* Before there were callbacks, groups and timeouts. */
struct tide_task {
	size_t size;
	void (*fn)(void *arg);
	void *arg;
};

/* When there was one counter. */
struct tide_stats {
	size_t size, queue_capacity, queued, queue_remaining;
	uint32_t state;
	unsigned int core_threads, max_threads, threads, peak_threads, active, blocked_submitters;
	uint32_t reserved;
	uint64_t accepted;
};

#define TIDE_SET_MAX_THREADS 2

int tide_pool_create(struct tide_pool **pool, const struct tide_config *config);
int tide_pool_configure(struct tide_pool *pool, const struct tide_config *config, uint64_t fields);
int tide_pool_get_config(struct tide_pool *pool, struct tide_config *config);
int tide_pool_stats(struct tide_pool *pool, struct tide_stats *stats);
int tide_pool_destroy(struct tide_pool *pool);
int tide_submit_task(struct tide_pool *pool, const struct tide_task *task,
		     struct tide_future **future);
const char *tide_backend(void);

static void expect(bool holds, const char *what)
{
	if (!holds)
		errx(EXIT_FAILURE, "%s went wrong", what);
}

static void *sized_before_guard(size_t size)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	char *pages = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	size_t *sized;

	expect(pages != MAP_FAILED && !mprotect(pages, page, PROT_READ | PROT_WRITE), "mapping");
	sized = (size_t *)(pages + page - size);
	*sized = size;
	return sized;
}

static void greet(void *name)
{
	printf("hello, %s\n", (const char *)name);
}

int main(void)
{
	struct tide_config *config = sized_before_guard(sizeof(*config));
	struct tide_config *current = sized_before_guard(sizeof(*current));
	struct tide_stats *stats = sized_before_guard(sizeof(*stats));
	struct tide_task *task = sized_before_guard(sizeof(*task));
	struct tide_pool *pool;

	config->name = "older";
	config->core_threads = 1;
	config->max_threads = 2;
	config->queue_capacity = 7;
	config->queue_timeout = INT64_MAX;
	expect(!tide_pool_create(&pool, config), "create");

	task->fn = greet;
	task->arg = "world";
	expect(!tide_submit_task(pool, task, NULL), "submit");

	config->max_threads = 5;
	expect(!tide_pool_configure(pool, config, TIDE_SET_MAX_THREADS), "configure");
	expect(!tide_pool_get_config(pool, current) && current->size == sizeof(*current) &&
		       current->max_threads == 5 && current->queue_capacity == 7,
	       "reading the settings");
	expect(!tide_pool_stats(pool, stats) && stats->size == sizeof(*stats) &&
		       stats->max_threads == 5 && stats->accepted == 1,
	       "reading the statistics");

	printf("backend: %s\n", tide_backend());
	return tide_pool_destroy(pool);
}
