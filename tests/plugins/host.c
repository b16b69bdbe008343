/* SPDX-License-Identifier: MIT */
/* host shared|static PLUGIN PLUGIN: a program that knows nothing of tidepool, with two that do. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plugin.h"

#define CHECK(condition) check(condition, #condition)

static void check(bool holds, const char *text)
{
	if (holds)
		return;
	fprintf(stderr, "%s is false\n", text);
	_exit(EXIT_FAILURE);
}

static void *load(const char *path)
{
	void *handle = dlopen(path, RTLD_NOW);

	check(handle, handle ? "" : dlerror());
	return handle;
}

static const struct plugin *calls_of(void *handle)
{
	return dlsym(handle, "plugin");
}

static void check_unloaded(const char *path, bool is_expected)
{
#ifdef __GLIBC__
	CHECK(!dlopen(path, RTLD_NOW | RTLD_NOLOAD) == is_expected);
#else
	/* musl never unloads anything. */
	(void)path;
	(void)is_expected;
#endif
}

static void await_success(pid_t child)
{
	int status;

	CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* It ends by exit(), in which a plugin's destructor runs a task beside one that never returns. */
static void live(bool is_shared, char **paths, int first_out)
{
	void *handles[] = { load(paths[0]), load(paths[1]) };
	pthread_t worker = calls_of(handles[0])->run_task();
	pid_t child;

	CHECK(!!pthread_equal(worker, calls_of(handles[1])->run_task()) == is_shared);
	CHECK(dlclose(handles[first_out]) == 0);
	calls_of(handles[!first_out])->run_task();
	CHECK(dlclose(handles[!first_out]) == 0);
	check_unloaded(paths[0], is_shared);
	check_unloaded(paths[1], is_shared);

	handles[0] = load(paths[0]);
	CHECK(pthread_equal(worker, calls_of(handles[0])->run_task()));
	child = fork();
	calls_of(handles[0])->leave_task_running();
	if (child)
		await_success(child);
	exit(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
	CHECK(argc >= 4 && setenv("TIDEPOOL_THREADS", "1", 1) == 0);
	for (int first_out = 0; first_out < 2; first_out++) {
		pid_t child = fork();

		if (!child)
			live(!strcmp(argv[1], "shared"), argv + 2, first_out);
		await_success(child);
	}
	return EXIT_SUCCESS;
}
