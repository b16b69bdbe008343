/* SPDX-License-Identifier: MIT */
/* Who may read and change, and what becomes of clients that misbehave. */
#include <poll.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "client.h"

#define PATCH_HEAD "PATCH /pools/orders HTTP/1.1\r\nHost: 127.0.0.1\r\n" AUTHORIZED

static void serve(const char *address, const char *token)
{
	admin_open(1, 1, 1);
	CHECK_OK(tide_admin_apply(admin, "[admin]\nrequest_timeout = 1h"));
	CHECK_OK(tide_admin_listen(admin, address, token));
}

static void check_cannot_change(const char *headers, int status)
{
	CHECK_EQ(send_with("PATCH /pools/orders", headers, "{\"max_threads\": 9}"), status);
	CHECK_EQ(send_with("POST /pools/orders/trim", headers, ""), status);
	CHECK_EQ(stats().max_threads, 1);
}

static void check_reads(const char *headers, int status)
{
	static const char *const lines[] = { "GET /metrics", "GET /pools", "GET /pools/orders",
					     "GET /alarms", "GET /events" };

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		CHECK_EQ(send_with(lines[i], headers, ""), status);
		CHECK(!strcasestr(answer(), "Access-Control-Allow"));
	}
}

TEST(a_failed_listen_says_why_and_may_be_repeated)
{
	static const char *const addresses[] = { "",	      "9180",	     ":9180",
						 "127.0.0.1", "127.0.0.1:x", "127.0.0.1:65536",
						 "::1:9180",  "[::1" };
	struct tide_admin *second;
	char taken[32];

	admin_open(1, 1, 1);
	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++)
		CHECK_FAILS(tide_admin_listen(admin, addresses[i], TOKEN), -EINVAL, "is not like");
	CHECK_FAILS(tide_admin_listen(admin, "127.0.0.1:0", ""), -EINVAL, "token");
	CHECK_FAILS(tide_admin_listen(admin, "127.0.0.1:0", "a\n"), -EINVAL, "byte 2");
	CHECK_FAILS(tide_admin_listen(admin, "0.0.0.0:0", NULL), -EINVAL, "needs a token");
	CHECK_EQ(tide_admin_port(admin), -ENOTCONN);
	admin_listen();
	CHECK_FAILS(tide_admin_listen(admin, "127.0.0.1:0", NULL), -EALREADY, "already");

	snprintf(taken, sizeof(taken), "127.0.0.1:%d", tide_admin_port(admin));
	CHECK_OK(tide_admin_create(&second));
	CHECK_FAILS(tide_admin_listen(second, taken, NULL), -EADDRINUSE, taken);
	tide_admin_destroy(second);
}

TEST(a_change_needs_the_whole_token)
{
	serve("127.0.0.1:0", TOKEN);
	check_reads("", 200);
	check_cannot_change("", 401);
	CHECK_HAS(answer(), "WWW-Authenticate: Bearer");
	check_cannot_change("Authorization: Bearer \r\n", 401);
	check_cannot_change("Authorization: Bearer open\r\n", 401);
	check_cannot_change("Authorization: Bearer " TOKEN "x\r\n", 401);
	check_cannot_change("Authorization: Basic " TOKEN "\r\n", 401);
	CHECK_EQ(send_with("POST /pools/orders/trim", "authorization: bearer " TOKEN "\r\n", ""),
		 200);
}

TEST(with_no_token_it_is_read_only)
{
	serve("127.0.0.1:0", NULL);
	check_reads("", 200);
	check_cannot_change("", 403);
	check_cannot_change("Authorization: Bearer \r\n", 403);
	check_cannot_change(AUTHORIZED, 403);
	CHECK_HAS(field("error"), "read-only");
}

TEST(beyond_loopback_reads_need_the_token)
{
	serve("0.0.0.0:0", TOKEN);
	check_reads("", 401);
	check_reads(AUTHORIZED, 200);
	check_reads("Host: pools.example\r\n" AUTHORIZED, 200);
	CHECK_EQ(get("/"), 200);
}

TEST(another_site_can_neither_read_nor_change)
{
	serve("127.0.0.1:0", TOKEN);
	check_reads("Origin: http://other.example\r\n", 403);
	check_reads("Origin: http://127.0.0.1:1\r\n", 403);
	check_reads("Origin: null\r\n", 403);
	check_cannot_change("Origin: http://other.example\r\n" AUTHORIZED, 403);
	CHECK_EQ(send_with("OPTIONS /pools/orders", "Origin: http://other.example\r\n", ""), 405);
	check_reads("Origin: http://127.0.0.1\r\n", 200);
	CHECK_HAS(answer(), "Cross-Origin-Resource-Policy: same-origin");
}

TEST(a_name_that_was_pointed_at_loopback_cannot_read)
{
	serve("127.0.0.1:0", NULL);
	check_reads("Host: other.example:9180\r\nSec-Fetch-Site: same-origin\r\n", 403);
	check_reads("Host: 127.0.0.1.other.example\r\n", 403);
	check_reads("Host: localhost.other.example\r\n", 403);
	check_reads("Host: localhost:9180\r\n", 200);
	check_reads("Host: [::1]:9180\r\n", 200);
}

TEST(oversized_requests_are_refused)
{
	static char text[40000];

	serve("127.0.0.1:0", TOKEN);
	snprintf(text, sizeof(text), "%16384s", "{\"max_threads\": 2}");
	CHECK_EQ(patch(text), 200);
	CHECK_EQ(send_raw(PATCH_HEAD "Content-Length: 16385\r\n\r\n"), 413); /* before the body */
	snprintf(text, sizeof(text),
		 PATCH_HEAD "Transfer-Encoding: chunked\r\n\r\n4001\r\n%16385s\r\n0\r\n\r\n",
		 "{\"max_threads\": 3}");
	CHECK_EQ(send_raw(text), 413);
	snprintf(text, sizeof(text), "GET /pools HTTP/1.1\r\nPadding: %033000d\r\n\r\n", 0);
	CHECK_EQ(send_raw(text), 431);
	CHECK_EQ(stats().max_threads, 2);
}

TEST(malformed_requests_are_refused)
{
	static const char *const requests[] = {
		"hello\r\n\r\n",
		"GET /pools HTTP/9.9\r\n\r\n",
		"GET /pools HTTP/1.1\r\nno colon\r\n\r\n",
		PATCH_HEAD "Content-Length: -1\r\n\r\n",
		PATCH_HEAD "Transfer-Encoding: chunked\r\n\r\nzz\r\n",
	};

	serve("127.0.0.1:0", TOKEN);
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		int status = send_raw(requests[i]);

		CHECK(status == 0 || status >= 400);
	}
	CHECK_EQ(get("/pools"), 200);
}

TEST(a_client_that_trickles_or_says_nothing_is_cut_off)
{
	struct pollfd trickler = { .events = POLLIN };
	int silent;

	serve("127.0.0.1:0", TOKEN);
	CHECK_OK(tide_admin_apply(admin, "[admin]\nrequest_timeout = 50ms"));
	trickler.fd = dial();
	say(trickler.fd, "GET /");
	while (poll(&trickler, 1, 10) == 0)
		say(trickler.fd, "x");
	CHECK_EQ(hang_up(trickler.fd), 0);
	silent = dial();
	CHECK_EQ(hang_up(silent), 0);
}

TEST(idle_connections_cannot_keep_a_scrape_out)
{
	int idle[300];

	serve("127.0.0.1:0", TOKEN);
	for (size_t i = 0; i < ARRAY_SIZE(idle); i++) {
		idle[i] = dial();
		say(idle[i], i % 2 ? "" : PATCH_HEAD "Content-Length: 9\r\n\r\n{");
	}
	CHECK_EQ(get("/metrics"), 200);
	for (size_t i = 0; i < ARRAY_SIZE(idle); i++)
		close(idle[i]);
	CHECK_EQ(get("/metrics"), 200);
}

TEST(a_shorter_timeout_applies_to_clients_that_are_already_there)
{
	int silent;

	serve("127.0.0.1:0", TOKEN);
	silent = dial();
	CHECK_EQ(get("/pools"), 200);
	AWAIT(take_census("tide-http").awake == 0);
	CHECK_OK(tide_admin_apply(admin, "[admin]\nrequest_timeout = 10ms"));
	CHECK_EQ(hang_up(silent), 0);
}

static struct rlimit usual_limit;

/* Returns a connection that the server cannot accept. */
static int dial_without_descriptors(void)
{
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	CHECK_OK(getrlimit(RLIMIT_NOFILE, &usual_limit));
	CHECK_OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 3, usual_limit.rlim_max }));
	say(dial_with(fd), "GET /pools HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n");
	return fd;
}

static void check_recovers(int waiting)
{
	CHECK_OK(setrlimit(RLIMIT_NOFILE, &usual_limit));
	CHECK_EQ(hang_up(waiting), 200);
}

TEST(the_server_accepts_again_after_running_out_of_descriptors)
{
	char go_on[64];
	int first, waiting;

	serve("127.0.0.1:0", TOKEN);
	first = dial();
	CHECK_EQ(get("/pools"), 200);
	AWAIT(take_census("tide-http").awake == 0);
	waiting = dial_without_descriptors();
	/* In two steps, so that the server has given up accepting before its last client leaves. */
	say(first, PATCH_HEAD "Expect: 100-continue\r\nContent-Length: 2\r\n\r\n");
	CHECK_GE(read(first, go_on, sizeof(go_on)), 1);
	await_checks(2);
	say(first, "{}");
	CHECK_EQ(hang_up(first), 200);
	check_recovers(waiting);
}

static bool is_mostly_idle(void)
{
	int64_t start = now();
	clock_t used = clock();

	await_checks(10);
	return TIDE_SEC(clock() - used) / CLOCKS_PER_SEC < (now() - start) / 3;
}

TEST(the_server_does_not_spin_while_out_of_descriptors)
{
	int waiting;

	serve("127.0.0.1:0", TOKEN);
	waiting = dial_without_descriptors();
	for (int tries = 1; !is_mostly_idle(); tries++)
		CHECK(tries < 5);
	check_recovers(waiting);
}
