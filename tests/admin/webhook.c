/* SPDX-License-Identifier: MIT */
/* The key "webhook" under [admin], against a receiver that the case plays itself. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "receiver.h"
#include "system.h"

static struct receiver receiver;

static void open_with_webhook(const char *timeout)
{
	char text[256];

	admin_open(1, 1, 0);
	receiver_open(&receiver);
	snprintf(text, sizeof(text),
		 "[admin]\nwebhook = http://127.0.0.1:%d/secret;x # ours\nwebhook_timeout = %s",
		 receiver.port, timeout);
	CHECK_OK(tide_admin_apply(admin, text));
}

TEST(it_gets_an_alarm_and_its_recovery)
{
	const char *body;

	open_with_webhook("1h");
	receiver_listen(&receiver);
	occupy(1);
	body = receive_and_answer(&receiver, "200 OK", "ok");
	CHECK_HAS(receiver.request, "POST /secret;x HTTP/1.1\r\n");
	CHECK_HAS(receiver.request, "Content-Type: application/json\r\n");
	CHECK_TEXT(body, await_event(TIDE_EVENT_ALARM, NULL, 1)->json);
	CHECK_TEXT(json_at(body, "pool"), "orders");
	CHECK_TEXT(json_at(body, "alarm"), "queue_usage");
	CHECK_TEXT(json_at(body, "sample/stats/queue_usage"), "1.0");
	release_all(&held);
	CHECK_TEXT(json_at(receive_and_answer(&receiver, "200 OK", "ok"), "kind"), "recovery");
	CHECK_EQ(metric(LOST), 0);
}

/* By now each of the admin's threads exists. One that took the signal would end the process. */
TEST(neither_its_thread_nor_any_other_of_the_admin_takes_a_signal)
{
	sigset_t set;

	config.inherit_signals = false;
	open_with_webhook("1h");
	admin_listen();
	receiver_listen(&receiver);
	occupy(1);
	receive_and_answer(&receiver, "200 OK", "ok");
	await_event(TIDE_EVENT_ALARM, NULL, 1);

	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	CHECK_OK(pthread_sigmask(SIG_BLOCK, &set, NULL));
	CHECK_OK(kill(getpid(), SIGUSR1));
	await_checks(2);
	CHECK_OK(sigpending(&set));
	CHECK(sigismember(&set, SIGUSR1));
	release_all(&held);
	receive_and_answer(&receiver, "200 OK", "ok");
}

TEST(one_that_hangs_delays_nothing_else)
{
	int fd;

	open_with_webhook("1h");
	receiver_listen(&receiver);
	admin_listen();
	occupy(1);
	fd = receive(&receiver);
	CHECK_EQ(patch("{\"queue_capacity\": 5}"), 200);
	await_event(TIDE_EVENT_RECOVERY, NULL, 1);
	admin_close();
	close(fd);
}

TEST(one_that_is_slow_times_out)
{
	open_with_webhook("10ms");
	receiver_listen(&receiver);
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
	receiver_listen(&receiver);
	admin_listen();
	occupy(1);
	receive_and_answer(&receiver, "503 Service Unavailable", "ok");
	CHECK_HAS(await_event(TIDE_EVENT_WEBHOOK_ERROR, NULL, 1)->message, "HTTP 503");
	CHECK_EQ(get("/events"), 200);
	CHECK_HAS(answer(), "webhook changed from off to (hidden)");
	CHECK(!strstr(answer(), "secret"));
}

TEST(it_is_tried_only_once)
{
	open_with_webhook("1h");
	receiver_listen(&receiver);
	occupy(1);
	receive_and_answer(&receiver, "503 Service Unavailable\r\nRetry-After: 3600", "");
	release_all(&held);
	CHECK_TEXT(json_at(receive_and_answer(&receiver, "200 OK", ""), "kind"), "recovery");
	CHECK_EQ(metric(LOST), 1);
}

TEST(what_waits_still_goes_where_it_was_posted_to)
{
	int fd;

	open_with_webhook("1h");
	receiver_listen(&receiver);
	occupy(1);
	fd = receive(&receiver);
	release_all(&held);
	await_event(TIDE_EVENT_RECOVERY, NULL, 1);
	CHECK_OK(tide_admin_apply(admin, "[admin]\nwebhook = off"));
	close(fd);
	CHECK_TEXT(json_at(receive_and_answer(&receiver, "200 OK", ""), "kind"), "recovery");
}

/* The descriptor of this process that is connected to the receiver. */
static int find_connection(void)
{
	for (int fd = 0;; fd++) {
		struct sockaddr_in peer = { 0 };
		socklen_t size = sizeof(peer);

		CHECK(fd < 1024);
		if (!getpeername(fd, (struct sockaddr *)&peer, &size) &&
		    peer.sin_family == AF_INET && ntohs(peer.sin_port) == receiver.port)
			return fd;
	}
}

TEST(a_child_of_the_program_does_not_get_the_connection)
{
	int fd;

	open_with_webhook("1h");
	receiver_listen(&receiver);
	occupy(1);
	fd = receive(&receiver);
	CHECK_EQ(fcntl(find_connection(), F_GETFD), FD_CLOEXEC);
	close(fd);
}

/* The lookup never returns, so this would hang if anything waited for it. */
TEST(a_name_server_that_hangs_does_not_outlast_the_timeout)
{
	admin_open(1, 1, 0);
	CHECK_OK(tide_admin_apply(admin, "[admin]\nwebhook = http://" HANGING_NAME "/\n"
					 "webhook_timeout = 20ms"));
	occupy(1);
	CHECK_HAS(await_event(TIDE_EVENT_WEBHOOK_ERROR, NULL, 1)->message, "Timeout");
	latch_wait(&lookups, 1);
}
