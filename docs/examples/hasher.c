/* SPDX-License-Identifier: MIT */
/*
 * Print the FNV-1a hash of every regular file under a directory.
 *
 * Each path is a task, and a directory's task spawns its entries. A spawn is never refused for lack
 * of room, and the pool keeps its own copy of the path.
 */
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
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

static void spawn_entry(const char *directory, const char *name)
{
	struct tide_task task = TIDE_TASK_INIT;
	char path[PATH_MAX];
	int length = snprintf(path, sizeof(path), "%s/%s", directory, name), error;

	if (length < 0 || length >= PATH_MAX) {
		complain(name, ENAMETOOLONG);
		return;
	}
	task.fn = visit;
	task.arg = path;
	task.arg_size = length + 1;
	error = tide_spawn(pool, &task, NULL);
	if (error)
		complain(path, -error);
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
			spawn_entry(path, name);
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
	config.on_thread_start = allocate_buffer;
	config.on_thread_stop = free_buffer;
	if (tide_pool_create(&pool, &config))
		errx(EXIT_FAILURE, "cannot create the pool");

	if (tide_submit(pool, visit, argv[1]))
		errx(EXIT_FAILURE, "cannot start: %s", tide_last_error());

	/* This runs all that the tasks spawn, too. */
	tide_pool_destroy(pool);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
