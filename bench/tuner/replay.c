/* SPDX-License-Identifier: MIT */
/*
 * Play a list of tasks to a real pool, and print what became of them. Times are in nanoseconds
 * from the start. Tasks are submitted when they are due, however far the pool has fallen behind.
 *
 *   replay                                      print the usable CPUs
 *   replay INI LENGTH sleep|compute SLOTS       read lines of "DUE WORK"; 0 slots are no limit
 */
#include <err.h>
#include <inttypes.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tidepool/admin.h>

#include "../harness/clock.h"

#define COUNT_THREADS_EVERY MS(20)

/* For the last tasks to start in time, before the rest is abandoned. */
#define GRACE MS(100)

#define NEVER (-1)

struct task {
	int64_t due, work;
	int64_t submitted;	/* NEVER if it was refused */
	int64_t started, ended; /* the worker's, until the pool is destroyed */
};

/* Set before the first submit. */
static int64_t start;
static bool computes, has_slots;
static sem_t slots;

static void check(int error, const char *call)
{
	if (error)
		errx(1, "%s: %s: %s", call, strerror(-error), tide_last_error());
}

/* Returns what follows the number. */
static const char *read_number(const char *text, int64_t *number)
{
	char *rest;

	errno = 0;
	*number = strtoll(text, &rest, 10);
	if (errno || rest == text || *number < 0)
		errx(2, "expected a whole number, not \"%s\"", text);
	return rest;
}

static struct task *read_tasks(size_t *count)
{
	struct task *tasks = NULL;
	size_t room = 0;
	char line[64];

	for (*count = 0; fgets(line, sizeof(line), stdin); ++*count) {
		struct task task = { .submitted = NEVER, .started = NEVER, .ended = NEVER };

		if (*count == room) {
			room = 2 * room + 1024;
			tasks = reallocarray(tasks, room, sizeof(*tasks));
			if (!tasks)
				err(1, "cannot hold %zu tasks", room);
		}
		read_number(read_number(line, &task.due), &task.work);
		tasks[*count] = task;
	}
	return tasks;
}

/* By the thread's own clock, so that sharing a CPU makes the task take longer. */
static void compute(int64_t work)
{
	int64_t until = clock_read(CLOCK_THREAD_CPUTIME_ID) + work;

	while (clock_read(CLOCK_THREAD_CPUTIME_ID) < until)
		;
}

static void run(void *arg)
{
	struct task *task = arg;

	task->started = now() - start;
	while (has_slots && sem_wait(&slots))
		;
	if (computes)
		compute(task->work);
	else
		nap(task->work);
	if (has_slots)
		sem_post(&slots);
	task->ended = now() - start;
}

static void print_event(void *context, const struct tide_event *event)
{
	(void)context;
	printf("event %" PRId64 " %s\n", now() - start, event->json);
}

static struct tide_stats stats_of(struct tide_pool *pool)
{
	struct tide_stats stats = TIDE_STATS_INIT;

	check(tide_pool_stats(pool, &stats), "tide_pool_stats");
	return stats;
}

static void submit(struct tide_pool *pool, struct task *task)
{
	int64_t time = now() - start;
	int error = tide_submit(pool, run, task);

	if (error == -EAGAIN)
		return;
	check(error, "tide_submit");
	task->submitted = time;
}

static void play(struct tide_pool *pool, struct task *tasks, size_t count, int64_t length)
{
	size_t next = 0;

	for (int64_t tick = 0; tick < length + GRACE; tick += COUNT_THREADS_EVERY) {
		for (; next < count && tasks[next].due < tick; next++) {
			sleep_until(start + tasks[next].due);
			submit(pool, &tasks[next]);
		}
		sleep_until(start + tick);
		printf("threads %" PRId64 " %u\n", tick, stats_of(pool).threads);
	}
}

static void replay(struct tide_pool *pool, const char *ini_text, int64_t length)
{
	size_t count;
	struct task *tasks = read_tasks(&count);
	struct tide_admin *admin;

	check(tide_admin_create(&admin), "tide_admin_create");
	check(tide_admin_add(admin, pool), "tide_admin_add");
	check(tide_admin_apply(admin, ini_text), "tide_admin_apply");
	start = now();
	check(tide_admin_on_event(admin, print_event, NULL), "tide_admin_on_event");
	play(pool, tasks, count, length);
	tide_admin_destroy(admin);

	check(tide_pool_shutdown(pool, TIDE_ABANDON), "tide_pool_shutdown");
	check(tide_pool_wait_terminated(pool, WATCHDOG), "tide_pool_wait_terminated");
	printf("started %" PRIu64 "\n", stats_of(pool).threads_started);
	for (size_t i = 0; i < count; i++)
		printf("task %" PRId64 " %" PRId64 " %" PRId64 "\n", tasks[i].submitted,
		       tasks[i].started, tasks[i].ended);
	free(tasks);
}

int main(int argc, char **argv)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	int64_t length, slot_count;
	struct tide_pool *pool;

	if (argc != 1 && argc != 5)
		errx(2, "usage: replay [INI LENGTH sleep|compute SLOTS]");
	config.name = "replay";
	check(tide_pool_create(&pool, &config), "tide_pool_create");
	if (argc == 1) {
		printf("%u\n", stats_of(pool).core_threads);
	} else {
		read_number(argv[2], &length);
		read_number(argv[4], &slot_count);
		computes = strcmp(argv[3], "compute") == 0;
		has_slots = slot_count > 0;
		if (sem_init(&slots, 0, (unsigned int)slot_count))
			err(2, "cannot have %s slots", argv[4]);
		replay(pool, argv[1], length);
	}
	check(tide_pool_destroy(pool), "tide_pool_destroy");
	return 0;
}
