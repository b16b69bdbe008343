/* SPDX-License-Identifier: MIT */
/*
 * An echo service that gives each connection to a task.
 *
 * A client is told "ready" once it has a worker, "busy" if the pool is full, and "try later" if no
 * worker comes within PATIENCE_MS. SIGUSR1 doubles the workers. SIGTERM gives the clients
 * PATIENCE_MS more to finish, and then hangs up on them.
 */
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <tidepool.h>

struct client {
	int socket;
};

static struct tide_pool *pool;
static int64_t patience;

static void say(struct client *client, const char *text)
{
	send(client->socket, text, strlen(text), MSG_NOSIGNAL);
}

static void dismiss(struct client *client)
{
	close(client->socket);
	free(client);
}

static void hang_up(void *arg)
{
	struct client *client = arg;

	shutdown(client->socket, SHUT_RDWR);
}

static void serve(void *arg)
{
	struct client *client = arg;
	char buffer[512];
	ssize_t length;

	tide_on_stop(hang_up, client);
	say(client, "ready\n");
	while ((length = read(client->socket, buffer, sizeof(buffer))) > 0)
		send(client->socket, buffer, length, MSG_NOSIGNAL);
}

static void finish(void *client, enum tide_outcome outcome)
{
	if (outcome != TIDE_COMPLETED)
		say(client, "try later\n");
	dismiss(client);
}

static void admit(struct client *client)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = serve;
	task.arg = client;
	task.done = finish;
	if (tide_submit_task(pool, &task, NULL)) {
		say(client, "busy\n");
		dismiss(client); /* a refused task is still ours */
	}
}

static void start(void)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	config.name = "echo";
	config.core_threads = 2;	    /* these stay when idle */
	config.max_threads = 8;		    /* clients served at once */
	config.growth = TIDE_THREADS_FIRST; /* start those before any client waits */
	config.queue_capacity = 16;	    /* clients that may wait */
	config.queue_timeout = patience;    /* and for how long */
	config.expire_on_time = true;	    /* even if every worker is stuck */
	if (tide_pool_create(&pool, &config))
		errx(EXIT_FAILURE, "cannot create the pool: %s", tide_last_error());
}

static void double_the_workers(void)
{
	struct tide_stats now = TIDE_STATS_INIT;

	tide_pool_stats(pool, &now);
	printf("%u clients served, %zu waiting\n", now.active, now.queued);
	if (tide_pool_resize(pool, 2 * now.core_threads, 2 * now.max_threads, now.queue_capacity))
		warnx("not resized: %s", tide_last_error());
}

static void stop(void)
{
	tide_pool_shutdown(pool, TIDE_QUIESCE);
	if (tide_pool_wait_terminated(pool, patience) == -ETIMEDOUT)
		tide_pool_shutdown(pool, TIDE_ABANDON);
	tide_pool_destroy(pool);
}

static int listen_on_loopback(void)
{
	struct sockaddr_in address = { .sin_family = AF_INET };
	int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
	socklen_t length = sizeof(address);

	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	if (listener < 0 || bind(listener, (struct sockaddr *)&address, length) ||
	    listen(listener, SOMAXCONN) ||
	    getsockname(listener, (struct sockaddr *)&address, &length))
		err(EXIT_FAILURE, "cannot listen");
	printf("listening on 127.0.0.1:%d\n", ntohs(address.sin_port));
	return listener;
}

static void take_client(int listener)
{
	struct client *client = malloc(sizeof(*client));

	if (!client)
		err(EXIT_FAILURE, "cannot take a client");
	client->socket = accept(listener, NULL, NULL);
	if (client->socket < 0)
		free(client);
	else
		admit(client);
}

/* This comes before the pool is made, so that its workers too leave them to the descriptor. */
static int watch_signals(void)
{
	sigset_t set;
	int signals;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	sigaddset(&set, SIGTERM);
	pthread_sigmask(SIG_BLOCK, &set, NULL);
	signals = signalfd(-1, &set, SFD_NONBLOCK);
	if (signals < 0)
		err(EXIT_FAILURE, "cannot watch for signals");
	return signals;
}

static void run_until_terminated(int listener, int signals)
{
	struct pollfd sources[] = { { listener, POLLIN, 0 }, { signals, POLLIN, 0 } };
	struct signalfd_siginfo received;

	for (;;) {
		poll(sources, 2, -1);
		if (sources[0].revents)
			take_client(listener);
		if (read(signals, &received, sizeof(received)) < 0)
			continue;
		if (received.ssi_signo == SIGTERM)
			return;
		double_the_workers();
	}
}

int main(int argc, char **argv)
{
	long patience_ms = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
	int listener, signals;

	if (patience_ms <= 0 || patience_ms > INT32_MAX)
		errx(2, "usage: service PATIENCE_MS");
	patience = TIDE_MS(patience_ms);
	setvbuf(stdout, NULL, _IOLBF, 0);

	signals = watch_signals();
	start();
	listener = listen_on_loopback();
	run_until_terminated(listener, signals);
	close(listener);
	stop();
	return EXIT_SUCCESS;
}
