/* SPDX-License-Identifier: MIT */
/* Load, use and unload a plugin a thousand times, and fail if anything is left behind. */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define ROUNDS 1000L

/* Half of the least that one leaked block, or one leaked page, in each round would add. */
#define HEAP_SLACK (ROUNDS * 2 * (long)sizeof(size_t))
#define PAGE_SLACK (ROUNDS / 2)

struct footprint {
	long heap;
	long pages; /* mapped, so a thread that was not joined counts too */
	int next_descriptor;
};

static struct footprint measure(void)
{
	int statm = open("/proc/self/statm", O_RDONLY);
	char text[128] = "";

	if (statm < 0 || read(statm, text, sizeof(text) - 1) <= 0)
		err(EXIT_FAILURE, "/proc/self/statm");
	close(statm);
	return (struct footprint){ (long)mallinfo2().uordblks, strtol(text, NULL, 10), statm };
}

static void use_once(const char *path, char *backend, size_t size)
{
	void *plugin = dlopen(path, RTLD_NOW);
	const char *(*run)(void);
	const char *name;

	if (!plugin)
		errx(EXIT_FAILURE, "%s", dlerror());
	*(void **)&run = dlsym(plugin, "plugin_run");
	name = run ? run() : NULL;
	if (!name)
		errx(EXIT_FAILURE, "the plugin failed");
	snprintf(backend, size, "%s", name);
	if (dlclose(plugin) || dlopen(path, RTLD_NOW | RTLD_NOLOAD) ||
	    dlopen("libtidepool.so.0", RTLD_NOW | RTLD_NOLOAD))
		errx(EXIT_FAILURE, "the plugin or the library stayed loaded");
}

int main(int argc, char **argv)
{
	struct footprint before, after;
	char backend[64];

	if (argc != 2)
		errx(2, "usage: host PLUGIN");
	mallopt(M_ARENA_MAX, 1); /* each further arena would map 64 MiB */
	for (int round = 0; round < 20; round++)
		use_once(argv[1], backend, sizeof(backend));
	before = measure();
	for (int round = 0; round < ROUNDS; round++)
		use_once(argv[1], backend, sizeof(backend));
	after = measure();

	printf("backend: %s\n", backend);
	printf("growth: %ld bytes of heap, %ld pages, %d descriptors\n", after.heap - before.heap,
	       after.pages - before.pages, after.next_descriptor - before.next_descriptor);
	return after.heap - before.heap > HEAP_SLACK || after.pages - before.pages > PAGE_SLACK ||
	       after.next_descriptor != before.next_descriptor;
}
