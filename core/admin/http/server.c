/* SPDX-License-Identifier: MIT */
/*
 * One thread drives libmicrohttpd, and a connection carries one request. The library's own timeout
 * counts only silence, which a client that trickles never reaches, so each has a deadline here.
 */
#include "http/server.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/loop.h"
#include "http/listener.h"

#define HOST_SIZE 264 /* a name, and a port */
#define BODY_MAX 16384
#define HEADERS_MAX ((size_t)32768)

/* Beyond CROWD connections the oldest is cut, so that idle ones cannot keep a scrape out. */
#define CROWD 64
#define CLIENTS (2 * CROWD)

#define ACCEPT_RETRY TIDE_MS(20)

struct client {
	bool present;
	int fd;
	int64_t since; /* when its request or its reply began; TIDE_FOREVER once it is cut */
	struct tide_request request;
};

struct tide_server {
	struct tide_route_context routes; /* I */
	struct tide_guard guard;	  /* I */
	int port;			  /* I */
	int listener, epoll;		  /* I: the daemon's descriptors */
	struct tide_loop loop;		  /* I */
	_Atomic int64_t request_timeout;  /* A */
	/* While the loop runs, only its thread touches the rest. */
	struct MHD_Daemon *daemon;
	struct client clients[CLIENTS];
	bool turnover; /* a connection came or went in this step */
};

static const char *const standing_headers[][2] = {
	{ "Connection", "close" },
	{ "Cache-Control", "no-store" },
	{ "X-Content-Type-Options", "nosniff" },
	{ "Referrer-Policy", "same-origin" },
	{ "Cross-Origin-Resource-Policy", "same-origin" },
	{ "Content-Security-Policy",
	  "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
	  "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'" },
};

/* libmicrohttpd then sees the connection end, and closes it. */
static void cut(struct client *client)
{
	shutdown(client->fd, SHUT_RDWR);
	client->since = TIDE_FOREVER;
}

/* Count the clients that have not been cut, and return the oldest of them, or NULL. */
static struct client *oldest(struct tide_server *server, size_t *count)
{
	struct client *found = NULL;

	*count = 0;
	for (struct client *client = server->clients; client < server->clients + CLIENTS;
	     client++) {
		if (!client->present || client->since == TIDE_FOREVER)
			continue;
		++*count;
		if (!found || client->since < found->since)
			found = client;
	}
	return found;
}

static struct client *add_client(struct tide_server *server, int fd)
{
	size_t count;
	struct client *client = oldest(server, &count);

	if (count >= CROWD)
		cut(client);
	for (client = server->clients; client < server->clients + CLIENTS; client++) {
		if (!client->present) {
			*client = (struct client){ .present = true,
						   .fd = fd,
						   .since = tide_uptime() };
			return client;
		}
	}
	shutdown(fd, SHUT_RDWR);
	return NULL;
}

static void on_connection(void *arg, struct MHD_Connection *connection, void **context,
			  enum MHD_ConnectionNotificationCode what)
{
	struct tide_server *server = arg;
	struct client *client = *context;

	server->turnover = true;
	if (what == MHD_CONNECTION_NOTIFY_STARTED) {
		*context = add_client(server, MHD_get_connection_info(
						      connection, MHD_CONNECTION_INFO_CONNECTION_FD)
						      ->connect_fd);
	} else if (client) {
		free(client->request.body);
		client->present = false;
	}
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, struct client *client,
				  struct tide_reply reply)
{
	struct MHD_Response *response = NULL;
	enum MHD_Result result;
	bool ok;

	if (reply.body)
		response = MHD_create_response_from_buffer(strlen(reply.body), reply.body,
							   MHD_RESPMEM_MUST_FREE);
	if (!response) {
		free(reply.body);
		return MHD_NO;
	}
	ok = MHD_add_response_header(response, "Content-Type", reply.type);
	for (size_t i = 0; ok && i < ARRAY_SIZE(standing_headers); i++)
		ok = MHD_add_response_header(response, standing_headers[i][0],
					     standing_headers[i][1]);
	if (reply.status == MHD_HTTP_UNAUTHORIZED)
		MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
	if (reply.status == MHD_HTTP_METHOD_NOT_ALLOWED)
		MHD_add_response_header(response, "Allow", client->request.allow);
	result = ok ? MHD_queue_response(connection, reply.status, response) : MHD_NO;
	MHD_destroy_response(response);
	client->since = tide_uptime();
	return result;
}

static unsigned int check_length(unsigned long long length)
{
	if (length > BODY_MAX)
		return tide_fail(MHD_HTTP_CONTENT_TOO_LARGE, "a body has at most %d bytes",
				 BODY_MAX);
	return MHD_HTTP_OK;
}

/* A target may be a whole URL, whose host then counts in place of the header. Returns its path. */
static const char *split_target(const char *target, char host[HOST_SIZE])
{
	const char *rest = tide_after(target, "http://");
	size_t length;

	if (!rest)
		rest = tide_after(target, "https://");
	length = rest ? strcspn(rest, "/") : 0;
	*host = '\0';
	if (!length || length >= HOST_SIZE || memchr(rest, '@', length))
		return target;
	snprintf(host, length + 1, "%s", rest);
	return rest[length] ? rest + length : "/";
}

/* Judge a request by its headers, so that a refusal need not wait for the body. */
static unsigned int admit(struct tide_server *server, struct MHD_Connection *connection,
			  struct tide_request *request, const char *method, const char *target)
{
	char host[HOST_SIZE];
	const char *length =
		MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Content-Length");
	unsigned int status = tide_route_find(request, method, split_target(target, host));

	request->connection = connection;
	request->writable = *server->guard.token;
	if (status == MHD_HTTP_OK && !tide_route_is_public(request->route))
		status = tide_guard_judge(&server->guard, connection, *host ? host : NULL,
					  tide_route_needs_token(request->route));
	if (status == MHD_HTTP_OK && length)
		status = check_length(strtoull(length, NULL, 10));
	return status;
}

/* No reply can be sent in the middle of a body, so one in chunks is refused at its end. */
static enum MHD_Result take_body(struct tide_request *request, const char *data, size_t *size)
{
	if (!request->body)
		request->body = malloc(BODY_MAX);
	if (!request->body || request->length > (size_t)64 * BODY_MAX)
		return MHD_NO;
	if (request->length + *size <= BODY_MAX)
		memcpy(request->body + request->length, data, *size);
	request->length += *size;
	*size = 0;
	return MHD_YES;
}

/* Called for the headers, for each piece of the body, and once more at the end. */
static enum MHD_Result on_request(void *arg, struct MHD_Connection *connection, const char *path,
				  const char *method, const char *version, const char *data,
				  size_t *size, void **begun)
{
	struct tide_server *server = arg;
	struct client *client =
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
			->socket_context;
	unsigned int status;

	(void)version;
	if (!client || client->since == TIDE_FOREVER)
		return MHD_NO;
	if (!*begun) {
		*begun = client;
		status = admit(server, connection, &client->request, method, path);
		if (status == MHD_HTTP_OK)
			return MHD_YES;
	} else if (*size) {
		return take_body(&client->request, data, size);
	} else {
		status = check_length(client->request.length);
	}
	return send_reply(connection, client,
			  status == MHD_HTTP_OK
				  ? tide_route_answer(&server->routes, &client->request)
				  : tide_reply_error(status));
}

/* The routes decode a path themselves, after splitting it at its slashes. */
static size_t keep_escapes(void *unused, struct MHD_Connection *connection, char *text)
{
	(void)unused;
	(void)connection;
	return strlen(text);
}

static int64_t serve(void *arg)
{
	struct tide_server *server = arg;
	MHD_UNSIGNED_LONG_LONG pending;
	struct client *client;
	int64_t timeout, now;
	size_t count;
	bool accept_pending = poll(&(struct pollfd){ server->listener, POLLIN, 0 }, 1, 0) > 0;

	server->turnover = false;
	server->loop.fd = server->epoll;
	MHD_run(server->daemon);
	timeout = atomic_load(&server->request_timeout);
	now = tide_uptime();
	while ((client = oldest(server, &count)) && now - client->since >= timeout)
		cut(client);
	/* libmicrohttpd was given no timeout, so if it names one it has work to do now. */
	if (MHD_get_timeout(server->daemon, &pending) == MHD_YES)
		return 0;
	/* At its connection limit it stops accepting, and resumes only in the run after a close. */
	if (server->turnover)
		return 0;
	if (client)
		return client->since + timeout - now;
	if (!accept_pending)
		return TIDE_FOREVER;
	/* Out of descriptors, accept() fails and the listener stays readable: do not spin. */
	server->loop.fd = -1;
	return ACCEPT_RETRY;
}

void tide_server_set_timeout(struct tide_server *server, int64_t request_timeout)
{
	atomic_store(&server->request_timeout, request_timeout);
	tide_loop_wake(&server->loop);
}

int tide_server_port(const struct tide_server *server)
{
	return server->port;
}

void tide_server_stop(struct tide_server *server)
{
	if (!server)
		return;
	tide_loop_stop(&server->loop);
	if (server->daemon)
		MHD_stop_daemon(server->daemon);
	free(server);
}

/* The daemon takes @fd. */
static int start(struct tide_server *server, int fd)
{
	/* clang-format off */
	server->daemon = MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, on_request, server,
		MHD_OPTION_LISTEN_SOCKET, fd,
		MHD_OPTION_CONNECTION_LIMIT, (unsigned int)CLIENTS,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, HEADERS_MAX,
		MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
		MHD_OPTION_UNESCAPE_CALLBACK, keep_escapes, NULL,
		MHD_OPTION_END);
	/* clang-format on */
	if (!server->daemon)
		return tide_fail(-ENOMEM, "cannot start the HTTP server");
	server->listener = fd;
	server->epoll = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
	server->loop = (struct tide_loop){ .step = serve, .arg = server, .fd = server->epoll };
	return tide_loop_start(&server->loop, "tide-http");
}

int tide_server_start(struct tide_server **server, const char *address, const char *token,
		      const struct tide_route_context *routes, int64_t request_timeout)
{
	struct tide_server *fresh = calloc(1, sizeof(*fresh));
	int fd, err;

	if (!fresh)
		return tide_no_memory();
	fresh->routes = *routes;
	atomic_init(&fresh->request_timeout, request_timeout);
	fd = tide_listener_open(address, token, &fresh->guard, &fresh->port);
	err = fd < 0 ? fd : start(fresh, fd);
	if (err)
		tide_server_stop(fresh);
	else
		*server = fresh;
	return err;
}
