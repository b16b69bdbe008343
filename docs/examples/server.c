/* SPDX-License-Identifier: MIT */
/*
 * An event-loop server that hands blocking work to a pool.
 *
 * A client sends one line, "MS [ACCOUNT [FAILURES]]". The work is to call a pretended service, which
 * takes MS milliseconds and fails the first FAILURES times. Calls for one account never overlap, and
 * are made in order; a retry goes to the back. The line "health" asks whether the workers respond.
 *
 * The reply is "busy" if the pool is full or stopping. Otherwise it is "accepted", and later "done",
 * "healthy", "interrupted" or "dropped". SIGHUP rereads the pool's sizes, "THREADS CAPACITY", from a
 * file. SIGTERM lets the work go on until a deadline, retries included, and abandons what is left.
 */
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tidepool.h>
#include <uv.h>

#define BACKLOG 128
#define HEALTH_PLACES 4
#define RETRY_MS 20
#define REPLIES_AT_ONCE 64 /* then the loop turns to its sockets */

struct client {
	uv_tcp_t socket;
	char line[48];
	size_t length;
	atomic_uint tasks; /* those whose hand_back() is yet to come */

	/* While it has tasks, these belong to the latest. */
	unsigned long work_ms, account, failures;
	const char *verdict;
};

static struct tide_pool *pool;
static struct tide_inbox *inbox;

/* The loop's alone. */
static const char *sizes_path;
static unsigned long deadline_ms;
static unsigned int outstanding;
static bool stopping;
static uv_tcp_t listener;
static uv_poll_t inbox_watcher;
static uv_timer_t deadline;
static uv_signal_t hangup, terminate;

static void must(int error, const char *what)
{
	if (error)
		errx(EXIT_FAILURE, "cannot %s: %s", what, uv_strerror(error));
}

/* Read a number that ends at a space or with the text, and step past it. */
static bool parse_number(char **text, unsigned long *number)
{
	char *start = *text;

	*number = strtoul(start, text, 10);
	return *text != start && *number <= INT_MAX && strchr(" \r\n", **text);
}

/* The same, for a number that may be left out at the end of a line. */
static bool parse_optional(char **text, unsigned long *number)
{
	return (*text)[strspn(*text, " \r")] == '\n' || parse_number(text, number);
}

static void free_client(uv_handle_t *handle)
{
	free(handle->data); /* NULL unless it is a client's */
}

static void close_handle(uv_handle_t *handle, void *unused)
{
	(void)unused;
	if (!uv_is_closing(handle))
		uv_close(handle, free_client);
}

/* Two short lines always fit in a new socket's buffer, and a client that has gone needs none. */
static void reply(struct client *client, const char *text)
{
	uv_buf_t buffer = uv_buf_init((char *)text, strlen(text));

	uv_try_write((uv_stream_t *)&client->socket, &buffer, 1);
}

static void dismiss(struct client *client, const char *text)
{
	reply(client, text);
	close_handle((uv_handle_t *)&client->socket, NULL);
}

/* The inbox brings this to the loop's thread, whatever became of the task. */
static void hand_back(void *arg, enum tide_outcome outcome)
{
	struct client *client = arg;

	(void)outcome; /* a task that did not run has left no verdict */
	if (--client->tasks)
		return;
	dismiss(client, client->verdict ? client->verdict : "dropped\n");
	outstanding--;
}

static int submit(struct client *client, struct tide_task *task)
{
	int error;

	task->arg = client;
	task->done = hand_back;
	task->inbox = inbox;
	task->submit_timeout = TIDE_NOWAIT; /* the loop must never block */

	client->tasks++;
	error = tide_submit_task(pool, task, NULL);
	if (error)
		client->tasks--;
	return error;
}

static void work(void *arg);

static int submit_work(struct client *client, int64_t delay)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = work;
	task.key = client->account;
	task.delay = delay;
	task.label = "request";
	return submit(client, &task);
}

/* Returns the verdict, or NULL if the call should be made again. */
static const char *call_service(struct client *client)
{
	for (unsigned long ms = 0; ms < client->work_ms; ms++) {
		if (tide_should_stop())
			return "interrupted\n";
		uv_sleep(1);
	}
	if (!client->failures)
		return "done\n";
	client->failures--;
	return NULL;
}

/* The task submits its own retry: a quiescing pool would refuse one from hand_back(). */
static void work(void *arg)
{
	struct client *client = arg;

	for (;;) {
		client->verdict = call_service(client);
		if (client->verdict || submit_work(client, TIDE_MS(RETRY_MS)) != -EAGAIN)
			return;
		/* A full pool has no place for the retry, so keep this one rather than fail. */
		uv_sleep(RETRY_MS);
	}
}

static void check_health(void *arg)
{
	struct client *client = arg;

	client->verdict = "healthy\n";
}

/* It gets a place of the high_reserve when requests are refused, and the next free worker. */
static int submit_health_check(struct client *client)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = check_health;
	task.priority = TIDE_PRIORITY_HIGH;
	task.label = "health";
	return submit(client, &task);
}

static bool parse_request(struct client *client)
{
	char *text = client->line;

	return parse_number(&text, &client->work_ms) && parse_optional(&text, &client->account) &&
	       parse_optional(&text, &client->failures);
}

static void serve(struct client *client)
{
	bool health = !strcmp(client->line, "health\n") || !strcmp(client->line, "health\r\n");

	if (!health && !parse_request(client)) {
		dismiss(client, "bad request\n");
	} else if (health ? submit_health_check(client) : submit_work(client, 0)) {
		dismiss(client, "busy\n");
	} else {
		outstanding++;
		reply(client, "accepted\n");
	}
}

static void exit_if_finished(void)
{
	if (stopping && !outstanding)
		uv_walk(uv_default_loop(), close_handle, NULL);
}

static void on_inbox(uv_poll_t *handle, int error, int events)
{
	(void)handle;
	(void)events;
	must(error, "poll the inbox");
	tide_inbox_dispatch(inbox, REPLIES_AT_ONCE);
	exit_if_finished();
}

static void offer_buffer(uv_handle_t *handle, size_t wanted, uv_buf_t *buffer)
{
	struct client *client = handle->data;

	(void)wanted;
	*buffer = uv_buf_init(client->line + client->length,
			      sizeof(client->line) - 1 - client->length);
}

static void on_read(uv_stream_t *stream, ssize_t length, const uv_buf_t *buffer)
{
	struct client *client = stream->data;

	(void)buffer;
	if (length < 0) { /* the line was cut short, or is too long */
		dismiss(client, "bad request\n");
		return;
	}
	client->length += length;
	if (strchr(client->line, '\n')) {
		uv_read_stop(stream);
		serve(client);
	}
}

static void on_connection(uv_stream_t *server, int error)
{
	struct client *client;
	uv_stream_t *stream;

	if (error)
		return;
	client = calloc(1, sizeof(*client));
	if (!client)
		err(EXIT_FAILURE, "cannot take a client");
	stream = (uv_stream_t *)&client->socket;
	uv_tcp_init(server->loop, &client->socket);
	stream->data = client;
	if (uv_accept(server, stream) || uv_read_start(stream, offer_buffer, on_read))
		close_handle((uv_handle_t *)stream, NULL);
}

/* Returns NULL, or why the pool is as it was. */
static const char *load_sizes(unsigned long *threads, unsigned long *capacity)
{
	FILE *file = fopen(sizes_path, "r");
	char line[64], *text;

	if (!file)
		return strerror(errno);
	text = fgets(line, sizeof(line), file);
	fclose(file);
	if (!text || !parse_number(&text, threads) || !parse_number(&text, capacity))
		return "expected THREADS CAPACITY";
	return tide_pool_resize(pool, *threads, *threads, *capacity) ? tide_last_error() : NULL;
}

static void on_hangup(uv_signal_t *handle, int signal)
{
	unsigned long threads = 0, capacity = 0;
	const char *problem = load_sizes(&threads, &capacity);

	(void)handle;
	(void)signal;
	if (problem)
		printf("not resized: %s\n", problem);
	else
		printf("resized to %lu threads and a queue of %lu\n", threads, capacity);
}

static void on_deadline(uv_timer_t *handle)
{
	(void)handle;
	tide_pool_shutdown(pool, TIDE_ABANDON);
}

static void on_terminate(uv_signal_t *handle, int signal)
{
	(void)handle;
	(void)signal;
	if (stopping)
		return;
	stopping = true;
	close_handle((uv_handle_t *)&listener, NULL);
	tide_pool_shutdown(pool, TIDE_QUIESCE);
	uv_timer_start(&deadline, on_deadline, deadline_ms, 0);
	exit_if_finished();
}

static void listen_on_loopback(uv_loop_t *loop)
{
	struct sockaddr_in address;
	int length = sizeof(address);

	must(uv_ip4_addr("127.0.0.1", 0, &address), "form an address");
	must(uv_tcp_init(loop, &listener), "make a socket");
	must(uv_tcp_bind(&listener, (struct sockaddr *)&address, 0), "bind");
	must(uv_listen((uv_stream_t *)&listener, BACKLOG, on_connection), "listen");
	must(uv_tcp_getsockname(&listener, (struct sockaddr *)&address, &length), "find the port");
	printf("listening on 127.0.0.1:%d\n", ntohs(address.sin_port));
}

static void watch_signal(uv_signal_t *handle, uv_signal_cb callback, int signal)
{
	must(uv_signal_init(uv_default_loop(), handle), "watch for signals");
	must(uv_signal_start(handle, callback, signal), "watch for a signal");
}

int main(int argc, char **argv)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	uv_loop_t *loop = uv_default_loop();
	unsigned long threads, capacity;
	const char *problem;

	if (argc != 3 || !parse_number(&argv[2], &deadline_ms))
		errx(2, "usage: server SIZES_FILE SHUTDOWN_DEADLINE_MS");
	sizes_path = argv[1];
	setvbuf(stdout, NULL, _IOLBF, 0);
	signal(SIGPIPE, SIG_IGN);

	config.high_reserve = HEALTH_PLACES;
	must(tide_pool_create(&pool, &config), "create the pool");
	problem = load_sizes(&threads, &capacity);
	if (problem)
		errx(EXIT_FAILURE, "%s: %s", sizes_path, problem);

	must(tide_inbox_create(&inbox), "create the inbox");
	must(uv_poll_init(loop, &inbox_watcher, tide_inbox_fd(inbox)), "watch the inbox");
	must(uv_poll_start(&inbox_watcher, UV_READABLE, on_inbox), "watch the inbox");
	must(uv_timer_init(loop, &deadline), "make a timer");
	watch_signal(&hangup, on_hangup, SIGHUP);
	watch_signal(&terminate, on_terminate, SIGTERM);
	listen_on_loopback(loop);

	uv_run(loop, UV_RUN_DEFAULT);
	must(uv_loop_close(loop), "close the loop");
	must(tide_pool_destroy(pool), "destroy the pool");
	must(tide_inbox_destroy(inbox), "destroy the inbox");
	return EXIT_SUCCESS;
}
