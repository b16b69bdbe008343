/* SPDX-License-Identifier: MIT */
/*
 * Print the FNV-1a hash of every regular file under a directory.
 *
 * Each path is a task, and a directory's task submits its entries. A task must not sleep for room
 * in its own pool, so when the pool is full it visits the entry itself: no file is lost.
 */
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tidepool.h>

#define BUFFER_SIZE 65536
#define FNV_BASIS UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

static struct tide_pool *pool;
static atomic_bool failed;

static void visit(void *path);

static void complain(const char *path, int error)
{
	errno = error;
	warn("%s", path);
	failed = true;
}

static int allocate_buffer(void *context, void **buffer)
{
	(void)context;
	*buffer = malloc(BUFFER_SIZE);
	return *buffer ? 0 : -ENOMEM;
}

static void free_buffer(void *context, void *buffer)
{
	(void)context;
	free(buffer);
}

static void free_path(void *path, enum tide_outcome outcome)
{
	if (outcome != TIDE_COMPLETED)
		complain(path, ECANCELED);
	free(path);
}

static void submit_path(const char *prefix, const char *name)
{
	struct tide_task task = TIDE_TASK_INIT;
	char *path;
	int error;

	if (asprintf(&path, "%s%s%s", prefix, *prefix ? "/" : "", name) < 0) {
		complain(name, ENOMEM);
		return;
	}
	task.fn = visit;
	task.arg = path;
	task.done = free_path;
	error = tide_submit_task(pool, &task, NULL);
	if (error) {
		complain(path, -error);
		free(path); /* a refused task is still ours */
	}
}

static void hash_file(const char *path)
{
	unsigned char *buffer = tide_worker_data();
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	uint64_t hash = FNV_BASIS;
	ssize_t length;

	if (fd < 0) {
		complain(path, errno);
		return;
	}
	while ((length = read(fd, buffer, BUFFER_SIZE)) > 0)
		for (ssize_t i = 0; i < length; i++)
			hash = (hash ^ buffer[i]) * FNV_PRIME;
	if (length < 0)
		complain(path, errno);
	else
		printf("%016" PRIx64 "  %s\n", hash, path);
	close(fd);
}

static void list_directory(const char *path)
{
	struct dirent **entries;
	int count = scandir(path, &entries, NULL, NULL);

	if (count < 0) {
		complain(path, errno);
		return;
	}
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;

		if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
			submit_path(path, name);
		free(entries[i]);
	}
	free(entries);
}

static void visit(void *path)
{
	struct stat status;

	if (lstat(path, &status))
		complain(path, errno);
	else if (S_ISDIR(status.st_mode))
		list_directory(path);
	else if (S_ISREG(status.st_mode))
		hash_file(path);
}

int main(int argc, char **argv)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	if (argc != 2)
		errx(2, "usage: hasher DIRECTORY");

	config.core_threads = 4;
	config.queue_capacity = 8;
	config.overflow = TIDE_CALLER_RUNS;
	config.on_thread_start = allocate_buffer;
	config.on_thread_stop = free_buffer;
	if (tide_pool_create(&pool, &config))
		errx(EXIT_FAILURE, "cannot create the pool");

	/* The pool is empty, so this runs on a worker: every caller that runs a task has a buffer. */
	submit_path("", argv[1]);

	/* Destroying the pool at once would refuse the tasks that tasks have yet to submit. */
	tide_pool_wait_idle(pool, TIDE_FOREVER);
	tide_pool_destroy(pool);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
