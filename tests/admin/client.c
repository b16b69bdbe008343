/* SPDX-License-Identifier: MIT */
#include "client.h"

#include <arpa/inet.h>
#include <jansson.h>
#include <stdio.h>
#include <unistd.h>

static _Thread_local char last_answer[1 << 16];

const char *answer(void)
{
	return last_answer;
}

void admin_listen(void)
{
	/* So that a slow machine is not taken for a slow client. */
	CHECK_OK(tide_admin_apply(admin, "[admin]\nrequest_timeout = 1h"));
	CHECK_OK(tide_admin_listen(admin, "127.0.0.1:0", TOKEN));
}

int dial_with(int fd)
{
	int port = tide_admin_port(admin);
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_port = htons((uint16_t)port),
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };

	CHECK_GE(port, 1);
	CHECK_GE(fd, 0);
	CHECK_OK(connect(fd, (struct sockaddr *)&address, sizeof(address)));
	return fd;
}

int dial(void)
{
	return dial_with(socket(AF_INET, SOCK_STREAM, 0));
}

/* A server that refuses a request may close before all of it is sent. */
void say(int fd, const char *text)
{
	send(fd, text, strlen(text), MSG_NOSIGNAL);
}

int hang_up(int fd)
{
	size_t length = 0;
	ssize_t got;

	while ((got = read(fd, last_answer + length, sizeof(last_answer) - 1 - length)) > 0)
		length += (size_t)got;
	last_answer[length] = '\0';
	close(fd);
	return length ? (int)strtol(last_answer + strlen("HTTP/1.1"), NULL, 10) : 0;
}

int send_raw(const char *request)
{
	int fd = dial();

	say(fd, request);
	return hang_up(fd);
}

int send_with(const char *line, const char *headers, const char *body)
{
	const char *host = strstr(headers, "Host:") == headers ? "" : "Host: 127.0.0.1\r\n";
	char *request;
	int status;

	CHECK_GE(asprintf(&request, "%s HTTP/1.1\r\n%s%sContent-Length: %zu\r\n\r\n%s", line, host,
			  headers, strlen(body), body),
		 0);
	status = send_raw(request);
	free(request);
	return status;
}

int get(const char *path)
{
	char line[1024];

	snprintf(line, sizeof(line), "GET %s", path);
	return send_with(line, "", "");
}

int patch(const char *body)
{
	return send_with("PATCH /pools/orders", AUTHORIZED, body);
}

const char *json_at(const char *json, const char *path)
{
	static _Thread_local char text[1024];
	json_t *root = json_loads(json, 0, NULL), *value = root;
	char steps[128], *rest = steps;

	CHECK(root);
	snprintf(steps, sizeof(steps), "%s", path);
	while (rest) {
		const char *step = strsep(&rest, "/");

		value = json_is_array(value) ? json_array_get(value, strtoul(step, NULL, 10))
					     : json_object_get(value, step);
	}
	memset(text, 0, sizeof(text));
	if (json_is_string(value))
		snprintf(text, sizeof(text), "%s", json_string_value(value));
	else if (value)
		json_dumpb(value, text, sizeof(text) - 1,
			   JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
	else
		snprintf(text, sizeof(text), "(absent)");
	json_decref(root);
	return text;
}

const char *field(const char *path)
{
	CHECK_HAS(last_answer, "\r\n\r\n");
	return json_at(strstr(last_answer, "\r\n\r\n"), path);
}
