/* SPDX-License-Identifier: MIT */
/*
 * A program with an admin, which the page's tests put into exact states. It obeys one command for
 * each line of its input, and answers with the result, or with "error" and the reason. A command
 * is a verb and two operands, with tabs between them. In INI text, '|' stands for a newline.
 */
#include <err.h>
#include <errno.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tidepool/admin.h>
#include <unistd.h>

#define MOST_POOLS 512

struct staged {
	struct tide_pool *pool;
	sem_t released; /* each task waits for one post */
	atomic_bool starts_fail;
	char name[129];
};

static struct tide_admin *admin;
static struct staged pools[MOST_POOLS];
static int pool_count;

static struct staged *named(const char *name)
{
	for (int i = pool_count; i--;) {
		if (strcmp(pools[i].name, name) == 0)
			return &pools[i];
	}
	errx(EXIT_FAILURE, "there is no pool \"%s\"", name);
}

static int start_worker(void *context, void **data)
{
	struct staged *staged = context;

	(void)data;
	return atomic_load(&staged->starts_fail) ? -EMFILE : 0;
}

static int add(const char *name)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	struct staged *staged;
	int err;

	if (pool_count == MOST_POOLS)
		errx(EXIT_FAILURE, "too many pools");
	staged = &pools[pool_count++];
	snprintf(staged->name, sizeof(staged->name), "%s", name);
	sem_init(&staged->released, 0, 0);
	config.name = name;
	config.core_threads = config.max_threads = 1;
	config.queue_capacity = 10;
	config.context = staged;
	config.on_thread_start = start_worker;
	err = tide_pool_create(&staged->pool, &config);
	return err ? err : tide_admin_add(admin, staged->pool);
}

static void hold(void *arg)
{
	struct staged *staged = arg;

	while (sem_wait(&staged->released))
		continue;
}

static void block(void *arg)
{
	tide_blocking_begin();
	hold(arg);
	tide_blocking_end();
}

static void nap(void *arg)
{
	(void)arg;
	usleep(100 * 1000);
}

/* Returns how many were accepted. */
static int submit(struct staged *staged, int count, tide_fn *fn, int64_t delay)
{
	struct tide_task task = TIDE_TASK_INIT;
	int accepted = 0;

	task.fn = fn;
	task.arg = staged;
	task.delay = delay;
	task.label = fn == block ? "blocked" : "<b>held</b>";
	while (count--)
		accepted += tide_submit_task(staged->pool, &task, NULL) == 0;
	return accepted;
}

static int obey_for_pool(const char *verb, struct staged *staged, int count)
{
	if (strcmp(verb, "hold") == 0)
		return submit(staged, count, hold, 0);
	if (strcmp(verb, "block") == 0)
		return submit(staged, count, block, 0);
	if (strcmp(verb, "nap") == 0)
		return submit(staged, count, nap, 0);
	if (strcmp(verb, "park") == 0)
		return submit(staged, count, hold, TIDE_SEC(3600));
	if (strcmp(verb, "remove") == 0)
		return tide_admin_remove(admin, staged->pool);
	if (strcmp(verb, "fail-starts") == 0)
		return atomic_exchange(&staged->starts_fail, true);
	if (strcmp(verb, "release") != 0)
		errx(EXIT_FAILURE, "there is no command \"%s\"", verb);
	while (count--)
		sem_post(&staged->released);
	return 0;
}

static const char *with_newlines(char *text)
{
	for (char *bar = text; (bar = strchr(bar, '|'));)
		*bar = '\n';
	return text;
}

static int listen_on(const char *address, const char *token)
{
	int err = tide_admin_listen(admin, address, *token ? token : NULL);

	return err ? err : tide_admin_port(admin);
}

static int obey(const char *verb, char *first, const char *second)
{
	if (strcmp(verb, "add") == 0)
		return add(first);
	if (strcmp(verb, "apply") == 0)
		return tide_admin_apply(admin, with_newlines(first));
	if (strcmp(verb, "limit") == 0)
		return tide_admin_limit(admin, with_newlines(first));
	if (strcmp(verb, "watch") == 0)
		return tide_admin_watch(admin, first);
	if (strcmp(verb, "persist") == 0)
		return tide_admin_persist(admin, first);
	if (strcmp(verb, "listen") == 0)
		return listen_on(first, second);
	return obey_for_pool(verb, named(first), (int)strtol(second, NULL, 10));
}

int main(void)
{
	char line[4096];

	setvbuf(stdout, NULL, _IOLBF, 0);
	if (tide_admin_create(&admin))
		errx(EXIT_FAILURE, "%s", tide_last_error());
	while (fgets(line, sizeof(line), stdin)) {
		char *rest = line;
		char *verb = strsep(&rest, "\t"), *first = strsep(&rest, "\t");
		int result;

		if (!rest)
			errx(EXIT_FAILURE, "a command needs two operands");
		result = obey(verb, first, strsep(&rest, "\n"));
		if (result < 0)
			printf("error %s\n", tide_last_error());
		else
			printf("%d\n", result);
	}
	return EXIT_SUCCESS;
}
