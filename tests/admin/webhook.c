/* SPDX-License-Identifier: MIT */
/* The webhook, against a receiver that the case plays itself. */
#include <arpa/inet.h>
#include <stdio.h>
#include <unistd.h>

#include "client.h"

#define LOST "tidepool_events_lost_total{sink=\"webhook\"}"

static int receiver;
static char letter[4096];

/* Until listen(), the port refuses connections. */
static void open_with_webhook(const char *timeout)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	socklen_t size = sizeof(address);
	char text[256];

	admin_open(1, 1, 0);
	receiver = socket(AF_INET, SOCK_STREAM, 0);
	CHECK_OK(bind(receiver, (struct sockaddr *)&address, size));
	CHECK_OK(getsockname(receiver, (struct sockaddr *)&address, &size));
	snprintf(text, sizeof(text),
		 "[admin]\nwebhook = http://127.0.0.1:%d/secret;x # ours\nwebhook_timeout = %s",
		 ntohs(address.sin_port), timeout);
	CHECK_OK(tide_admin_apply(admin, text));
}

/* Returns the connection, and leaves the request in "letter". */
static int receive(const char **body)
{
	int fd = accept(receiver, NULL, NULL);
	const char *declared;
	size_t length = 0;

	CHECK_GE(fd, 0);
	do {
		ssize_t got = read(fd, letter + length, sizeof(letter) - 1 - length);

		CHECK_GE(got, 1);
		length += (size_t)got;
		letter[length] = '\0';
		*body = strstr(letter, "\r\n\r\n");
		declared = strstr(letter, "Content-Length:");
	} while (!*body || !declared ||
		 strlen(*body + 4) < strtoul(strchr(declared, ' '), NULL, 10));
	*body += 4;
	return fd;
}

static const char *receive_and_answer(const char *status)
{
	const char *body;
	int fd = receive(&body);

	dprintf(fd, "HTTP/1.1 %s\r\nContent-Length: 2\r\n\r\nok", status);
	close(fd);
	return body;
}

TEST(it_gets_an_alarm_and_its_recovery)
{
	const char *body;

	open_with_webhook("1h");
	CHECK_OK(listen(receiver, 8));
	occupy(1);
	body = receive_and_answer("200 OK");
	CHECK_HAS(letter, "POST /secret;x HTTP/1.1\r\n");
	CHECK_HAS(letter, "Content-Type: application/json\r\n");
	CHECK_TEXT(body, await_event(TIDE_EVENT_ALARM, NULL, 1)->json);
	CHECK_TEXT(json_at(body, "pool"), "orders");
	CHECK_TEXT(json_at(body, "alarm"), "queue_usage");
	CHECK_TEXT(json_at(body, "sample/stats/queue_usage"), "1.0");
	release_all(&held);
	CHECK_TEXT(json_at(receive_and_answer("200 OK"), "kind"), "recovery");
	CHECK_EQ(metric(LOST), 0);
}

TEST(one_that_hangs_delays_nothing_else)
{
	const char *body;
	int fd;

	open_with_webhook("1h");
	CHECK_OK(listen(receiver, 8));
	admin_listen();
	occupy(1);
	fd = receive(&body);
	CHECK_EQ(patch("{\"queue_capacity\": 5}"), 200);
	await_event(TIDE_EVENT_RECOVERY, NULL, 1);
	admin_close();
	close(fd);
}

TEST(one_that_is_slow_times_out)
{
	open_with_webhook("10ms");
	CHECK_OK(listen(receiver, 8));
	occupy(1);
	CHECK_HAS(await_event(TIDE_EVENT_WEBHOOK_ERROR, NULL, 1)->message, "Timeout");
}

TEST(one_that_is_down_is_reported_once_and_counted)
{
	open_with_webhook("1h");
	occupy(1);
	await_event(TIDE_EVENT_WEBHOOK_ERROR, NULL, 1);
	release_all(&held);
	AWAIT(metric(LOST) == 2);
	admin_close();
	CHECK_EQ(count_events(TIDE_EVENT_WEBHOOK_ERROR, NULL), 1);
}

TEST(an_error_status_is_a_failure_and_the_url_stays_secret)
{
	open_with_webhook("1h");
	CHECK_OK(listen(receiver, 8));
	admin_listen();
	occupy(1);
	receive_and_answer("503 Service Unavailable");
	CHECK_HAS(await_event(TIDE_EVENT_WEBHOOK_ERROR, NULL, 1)->message, "HTTP 503");
	CHECK_EQ(get("/events"), 200);
	CHECK_HAS(answer(), "webhook changed from off to (hidden)");
	CHECK(!strstr(answer(), "secret"));
}
