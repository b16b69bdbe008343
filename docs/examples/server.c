/* SPDX-License-Identifier: MIT */
/*
 * An event-loop server that hands blocking work to a pool.
 *
 * A client sends a line with a number of milliseconds, and the work is to sleep so long. The reply
 * is "busy" if the pool is full. Otherwise it is "accepted", and later "done", "interrupted" or
 * "dropped". SIGHUP rereads the pool's sizes, "THREADS CAPACITY", from a file. SIGTERM lets the
 * work go on until a deadline, and abandons what is left.
 */
#include <err.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tidepool.h>
#include <uv.h>

#define BACKLOG 128

/* The loop's, except from the submit until hand_back(), when it is the task's. */
struct client {
	uv_tcp_t socket;
	char line[32];
	size_t length;
	unsigned long work_ms;
	const char *verdict;
	struct client *next;
};

static struct tide_pool *pool;
static struct client *_Atomic finished; /* pushed by any thread, emptied by the loop */
static uv_async_t wakeup;

/* The loop's alone. */
static const char *sizes_path;
static unsigned long deadline_ms;
static unsigned int outstanding;
static bool stopping;
static uv_tcp_t listener;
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

static void work(void *arg)
{
	struct client *client = arg;

	for (; client->work_ms && !tide_should_stop(); client->work_ms--)
		uv_sleep(1);
	client->verdict = client->work_ms ? "interrupted\n" : "done\n";
}

/* Called for every outcome and on any thread, where uv_async_send() is the one safe libuv call. */
static void hand_back(void *arg, enum tide_outcome outcome)
{
	struct client *client = arg;

	if (outcome != TIDE_COMPLETED)
		client->verdict = "dropped\n";
	client->next = finished;
	while (!atomic_compare_exchange_weak(&finished, &client->next, client))
		;
	uv_async_send(&wakeup);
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

static void exit_if_drained(void)
{
	if (!stopping || outstanding)
		return;
	tide_pool_destroy(pool); /* first, since a worker may still be in uv_async_send() */
	uv_walk(uv_default_loop(), close_handle, NULL);
}

static void on_wakeup(uv_async_t *handle)
{
	struct client *client = atomic_exchange(&finished, NULL);

	(void)handle;
	if (!client)
		return;
	for (; client; client = client->next, outstanding--)
		dismiss(client, client->verdict);
	exit_if_drained();
}

static void serve(struct client *client)
{
	struct tide_task task = TIDE_TASK_INIT;
	char *text = client->line;

	task.fn = work;
	task.arg = client;
	task.done = hand_back;
	task.submit_timeout = TIDE_NOWAIT; /* the loop must never block */

	if (!parse_number(&text, &client->work_ms)) {
		dismiss(client, "bad request\n");
	} else if (tide_submit_task(pool, &task, NULL)) {
		dismiss(client, "busy\n");
	} else {
		outstanding++;
		reply(client, "accepted\n");
	}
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
	tide_pool_shutdown(pool, TIDE_DRAIN);
	uv_timer_start(&deadline, on_deadline, deadline_ms, 0);
	exit_if_drained();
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
	uv_loop_t *loop = uv_default_loop();
	unsigned long threads, capacity;
	const char *problem;

	if (argc != 3 || !parse_number(&argv[2], &deadline_ms))
		errx(2, "usage: server SIZES_FILE SHUTDOWN_DEADLINE_MS");
	sizes_path = argv[1];
	setvbuf(stdout, NULL, _IOLBF, 0);
	signal(SIGPIPE, SIG_IGN);

	must(tide_pool_create(&pool, NULL), "create the pool");
	problem = load_sizes(&threads, &capacity);
	if (problem)
		errx(EXIT_FAILURE, "%s: %s", sizes_path, problem);

	must(uv_async_init(loop, &wakeup, on_wakeup), "make a wake-up handle");
	must(uv_timer_init(loop, &deadline), "make a timer");
	watch_signal(&hangup, on_hangup, SIGHUP);
	watch_signal(&terminate, on_terminate, SIGTERM);
	listen_on_loopback(loop);

	uv_run(loop, UV_RUN_DEFAULT);
	must(uv_loop_close(loop), "close the loop");
	return EXIT_SUCCESS;
}
