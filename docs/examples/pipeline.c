/* SPDX-License-Identifier: MIT */
/*
 * Two stages joined by a queue: one reads lines, and the other writes them in capitals. A slow
 * writer holds the reader back, after the queue has grown as far as it may.
 */
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include <tidepool.h>

#define CAPACITY_MIN 4
#define CAPACITY_MAX 256

static void pass_on(struct tide_queue *queue, char *line)
{
	int error;

	while ((error = tide_queue_put(queue, line, TIDE_NOWAIT)) == -EAGAIN &&
	       tide_queue_capacity(queue) < CAPACITY_MAX)
		tide_queue_resize(queue, 2 * tide_queue_capacity(queue));
	if (error && tide_queue_put(queue, line, TIDE_FOREVER))
		errx(EXIT_FAILURE, "cannot queue a line");
}

static void read_lines(void *queue)
{
	char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, stdin) >= 0) {
		pass_on(queue, line);
		line = NULL; /* it is the writer's now */
	}
	free(line);
	tide_queue_close(queue);
}

static void write_lines(void *queue)
{
	void *line;

	/* A closed queue gives up what it holds before it fails. */
	while (tide_queue_take(queue, &line, TIDE_FOREVER) == 0) {
		for (const unsigned char *letter = line; *letter; letter++)
			putchar(toupper(*letter));
		free(line);
	}
}

int main(void)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	struct tide_queue *queue;
	struct tide_pool *pool;

	config.core_threads = 2; /* the stages wait for each other, so each needs a worker */
	if (tide_queue_create(&queue, CAPACITY_MIN) || tide_pool_create(&pool, &config) ||
	    tide_submit(pool, read_lines, queue) || tide_submit(pool, write_lines, queue))
		errx(EXIT_FAILURE, "cannot start the pipeline");

	tide_pool_destroy(pool);
	tide_queue_destroy(queue);
	return ferror(stdin) || fflush(stdout) || ferror(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
