/* SPDX-License-Identifier: MIT */
/* The manual's short recipes, one after the other. Each has a new pool, and prints what it did. */
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <tidepool.h>

static struct tide_pool *pool;
static sem_t happened;

static void must(int error)
{
	if (error)
		errx(EXIT_FAILURE, "%s", strerror(-error));
}

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return TIDE_SEC(time.tv_sec) + time.tv_nsec;
}

static void print(void *text)
{
	puts(text);
}

static void wait_to_be_stopped(void *unused)
{
	(void)unused;
	sem_post(&happened);
	while (!tide_should_stop())
		nanosleep(&(struct timespec){ .tv_nsec = TIDE_MS(1) }, NULL);
}

struct mail {
	int64_t failed_at;
};

static void send_mail(void *arg)
{
	struct mail *mail = arg;

	printf("mail sent %s\n", now() - mail->failed_at < TIDE_MS(200) ? "early" : "later");
}

static void run_later(void)
{
	struct tide_task task = TIDE_TASK_INIT;
	struct mail mail = { now() };

	task.fn = send_mail;
	task.arg = &mail;
	task.delay = TIDE_MS(200);
	must(tide_submit_task(pool, &task, NULL));

	must(tide_pool_wait_idle(pool, TIDE_FOREVER));
}

static void save(void *unused)
{
	(void)unused;
	puts("saved");
}

static void debounce(void)
{
	struct tide_task task = TIDE_TASK_INIT;
	struct tide_work *saver;

	task.fn = save;
	must(tide_work_create(&saver, pool, &task));

	for (int edit = 0; edit < 3; edit++)
		must(tide_work_schedule(saver, TIDE_SEC(30), 0)); /* replaces the last timer */

	must(tide_work_flush(saver, TIDE_FOREVER)); /* on quitting: save now */
	tide_work_release(saver);
}

static void beat(void *unused)
{
	(void)unused;
	sem_post(&happened);
}

static void repeat(void)
{
	struct tide_task task = TIDE_TASK_INIT;
	struct tide_work *heart;

	task.fn = beat;
	must(tide_work_create(&heart, pool, &task));
	must(tide_work_schedule(heart, 0, TIDE_MS(10))); /* now, and every 10 ms */

	for (int i = 0; i < 3; i++)
		sem_wait(&happened);
	puts("three beats");

	must(tide_work_cancel(heart, TIDE_FOREVER)); /* waits for a run in progress */
	tide_work_release(heart);
}

struct message {
	uint64_t client_id;
	char letter;
};

static char transcripts[3][8]; /* each client's is protected by its key */

static void handle_message(void *arg)
{
	struct message *message = arg;
	char *transcript = transcripts[message->client_id];

	transcript[strlen(transcript)] = message->letter;
}

static void keep_in_order(void)
{
	struct tide_task task = TIDE_TASK_INIT;
	struct message messages[10];

	for (int i = 0; i < 10; i++) {
		struct message *message = &messages[i];

		*message = (struct message){ 1 + i % 2, "abcdefghij"[i] };
		task.fn = handle_message;
		task.arg = message;
		task.key = message->client_id; /* not 0, which means no key */
		must(tide_submit_task(pool, &task, NULL));
	}
	must(tide_pool_wait_idle(pool, TIDE_FOREVER));
	printf("%s %s\n", transcripts[1], transcripts[2]);
}

static void check_health(void *unused)
{
	(void)unused;
	puts("healthy");
}

/* Leaves a pool of one worker and two places with both held, until the future is cancelled. */
static struct tide_future *fill_the_pool(void)
{
	struct tide_task task = TIDE_TASK_INIT;
	struct tide_future *running;

	must(tide_pool_resize(pool, 1, 1, 1));
	task.fn = wait_to_be_stopped;
	must(tide_submit_task(pool, &task, &running));
	sem_wait(&happened);
	must(tide_submit(pool, print, "an older request"));
	if (tide_submit(pool, print, "one too many") == -EAGAIN)
		puts("full");
	return running;
}

static void go_first(void)
{
	struct tide_future *running = fill_the_pool();
	struct tide_config config = TIDE_CONFIG_INIT;
	struct tide_task task = TIDE_TASK_INIT;

	config.high_reserve = 4;
	must(tide_pool_configure(pool, &config, TIDE_SET_HIGH_RESERVE));

	task.fn = check_health;
	task.priority = TIDE_PRIORITY_HIGH;
	must(tide_submit_task(pool, &task, NULL));

	tide_future_cancel(running);
	tide_future_release(running);
}

static void fetch(void *part)
{
	*(int *)part = 14;
}

static void merge(void *arg)
{
	int *parts = arg;

	printf("merged %d\n", parts[0] + parts[1] + parts[2]);
}

static void run_after_others(void)
{
	struct tide_task task = TIDE_TASK_INIT, fetches[3];
	struct tide_group *group;
	int parts[3] = { 0 };

	must(tide_group_create(&group));
	for (int i = 0; i < 3; i++) {
		fetches[i] = (struct tide_task)TIDE_TASK_INIT;
		fetches[i].fn = fetch;
		fetches[i].arg = &parts[i];
		fetches[i].group = group;
	}
	must(tide_submit_all(pool, fetches, 3)); /* all three, or none */

	task.fn = merge;
	task.arg = parts;
	task.after = group;
	must(tide_submit_task(pool, &task, NULL));
	tide_group_release(group); /* it lives until the fetches have ended */

	must(tide_pool_wait_idle(pool, TIDE_FOREVER));
}

static void report(void *unused, enum tide_outcome outcome)
{
	(void)unused;
	puts(outcome == TIDE_CANCELLED ? "cancelled" : "not cancelled");
}

static void give_up(void)
{
	struct tide_task task = TIDE_TASK_INIT;
	struct tide_future *future;

	task.fn = send_mail;
	task.done = report;
	task.delay = TIDE_SEC(3600);
	must(tide_submit_task(pool, &task, &future));

	if (tide_future_wait(future, TIDE_MS(20), NULL) == -ETIMEDOUT) {
		tide_future_cancel(future);
		must(tide_future_wait(future, TIDE_FOREVER, NULL)); /* it may be running */
	}
	tide_future_release(future);
}

static pthread_t loop_thread;

static void query(void *unused)
{
	(void)unused;
}

static void send_reply(void *unused, enum tide_outcome outcome)
{
	(void)unused;
	if (outcome == TIDE_COMPLETED && pthread_equal(pthread_self(), loop_thread))
		puts("replied on the loop's thread");
}

static void report_to_a_loop(void)
{
	struct tide_task task = TIDE_TASK_INIT;
	struct tide_inbox *inbox;

	loop_thread = pthread_self();
	must(tide_inbox_create(&inbox));

	task.fn = query;	/* on a worker */
	task.done = send_reply; /* inside the dispatch below */
	task.inbox = inbox;
	must(tide_submit_task(pool, &task, NULL));

	poll(&(struct pollfd){ .fd = tide_inbox_fd(inbox), .events = POLLIN }, 1, -1);
	tide_inbox_dispatch(inbox, 64); /* at most 64 callbacks */

	must(tide_pool_wait_idle(pool, TIDE_FOREVER));
	must(tide_inbox_destroy(inbox));
}

static void swap_database(void)
{
	must(tide_submit(pool, print, "a query that came meanwhile"));
	puts("database swapped");
}

static void pause_for_upkeep(void)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	config.paused = true;
	must(tide_pool_configure(pool, &config, TIDE_SET_PAUSED));
	if (tide_pool_wait_paused(pool, TIDE_SEC(30)) == 0)
		swap_database(); /* no task or work item is running */

	config.paused = false;
	must(tide_pool_configure(pool, &config, TIDE_SET_PAUSED));
}

static void do_own_part(void)
{
	puts("own part");
}

static void parent(void *unused)
{
	struct tide_task child = TIDE_TASK_INIT;
	struct tide_future *future;

	(void)unused;
	child.fn = print;
	child.arg = "child's part";

	must(tide_spawn(pool, &child, &future));
	do_own_part();
	must(tide_future_wait(future, TIDE_FOREVER, NULL));
	tide_future_release(future);

	puts("both parts");
}

static void wait_for_a_subtask(void)
{
	must(tide_pool_resize(pool, 1, 1, 1));
	must(tide_submit(pool, parent, NULL));
	must(tide_pool_wait_idle(pool, TIDE_FOREVER));
}

static void receive(void *pipe_ends)
{
	int fd = ((int *)pipe_ends)[0];
	char buffer[16];
	ssize_t length;

	tide_blocking_begin();
	length = read(fd, buffer, sizeof(buffer));
	tide_blocking_end();

	printf("received %zd bytes\n", length);
}

static void transmit(void *pipe_ends)
{
	dprintf(((int *)pipe_ends)[1], "hello");
}

/* The second task can run only on a worker that takes the first one's turn. */
static void block_in_a_task(void)
{
	int ends[2];

	if (pipe(ends))
		err(EXIT_FAILURE, "cannot make a pipe");
	must(tide_pool_resize(pool, 1, 2, 10));
	must(tide_submit(pool, receive, ends));
	must(tide_submit(pool, transmit, ends));
	must(tide_pool_wait_idle(pool, TIDE_FOREVER));
	close(ends[0]);
	close(ends[1]);
}

int main(void)
{
	static void (*const recipes[])(void) = {
		run_later,	  repeat,  debounce,	     keep_in_order,    go_first,
		run_after_others, give_up, report_to_a_loop, pause_for_upkeep, wait_for_a_subtask,
		block_in_a_task,
	};

	for (size_t i = 0; i < sizeof(recipes) / sizeof(recipes[0]); i++) {
		sem_init(&happened, 0, 0);
		must(tide_pool_create(&pool, NULL));
		recipes[i]();
		must(tide_pool_destroy(pool));
		sem_destroy(&happened);
	}
	return EXIT_SUCCESS;
}
