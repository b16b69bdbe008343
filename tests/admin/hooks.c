/* SPDX-License-Identifier: MIT */
/* [webhook NAME] sections. chats.py and alertmanager.py hold each format to its service's rules. */
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "folder.h"
#include "receiver.h"
#include "system.h"

#define HOOK "[webhook ops]\nurl = http://127.0.0.1:%d/hush\n"
#define OF_CHANGES HOOK "events = change\npools = orders\n"
#define STATE(name) shown("/pools", "webhooks/0/" name)

static struct receiver ops;

__attribute__((format(printf, 1, 2))) static const char *text_of(const char *format, ...)
{
	static char text[16384];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	return text;
}

#define APPLY(...) CHECK_OK(tide_admin_apply(admin, text_of(__VA_ARGS__)))

static void open_ops(void)
{
	enter_folder();
	admin_listen();
	CHECK_OK(tide_admin_apply(admin, "[admin]\nwebhook_timeout = 1h"));
	receiver_open(&ops);
	receiver_listen(&ops);
}

/* Raise an event that can be told by its number. */
static void change_to(int number)
{
	set(text_of("high_reserve = %d", number));
}

static long take(const char *status)
{
	return strtol(json_at(receive_and_answer(&ops, status, ""), "new"), NULL, 10);
}

static void await_state(const char *state)
{
	AWAIT(strcmp(STATE("state"), state) == 0);
}

TEST(it_gets_the_events_and_pools_that_it_asks_for)
{
	open_ops();
	add_pool("mail-1");
	add_pool("other");
	APPLY(HOOK "events = Changes, recovery\npools = \"ORDERS\", mail*\n"
		   "header.Authorization = Bearer a#b;c # ours\nheader.X-Team = \"a ; b\"",
	      ops.port);
	CHECK_TEXT(STATE("state"), "unused");
	APPLY("[pool other]\nmax_threads = 2\n[pool mail-1]\nmax_threads = 3\n"
	      "[admin]\nrequest_timeout = 59m");
	CHECK_EQ(take("200 OK"), 3);
	CHECK_HAS(ops.request, "\r\nAuthorization: Bearer a#b;c\r\nX-Team: a ; b\r\n");
	occupy(1);
	submit_many(run, &quick, 1);
	await_event(TIDE_EVENT_ALARM, NULL, 1);
	release_all(&held);
	CHECK_TEXT(json_at(receive_and_answer(&ops, "204 No Content", ""), "kind"), "recovery");
	AWAIT(metric("tidepool_webhook_sent_events_total{webhook=\"ops\"}") == 2);
	CHECK_TEXT(STATE("state"), "ok");
}

TEST(it_retries_in_order_with_growing_pauses)
{
	int64_t start;

	open_ops();
	APPLY(OF_CHANGES, ops.port);
	start = now();
	change_to(1);
	change_to(2);
	CHECK_EQ(take("500 Oops"), 1);
	CHECK_EQ(take("429 Too Many Requests"), 1);
	close(receive(&ops));
	await_state("retrying");
	CHECK_EQ(metric("tidepool_webhook_ok{webhook=\"ops\"}"), 0);
	CHECK_EQ(metric("tidepool_webhook_waiting_events{webhook=\"ops\"}"), 2);
	CHECK_EQ(take("200 OK"), 1);
	CHECK_GE(now() - start, TIDE_MS(10 + 20 + 40));
	CHECK_EQ(take("200 OK"), 2);
	await_state("ok");
	CHECK_EQ(metric(LOST), 0);
	admin_close();
	CHECK_EQ(count_events(TIDE_EVENT_WEBHOOK_ERROR, NULL), 1);
	CHECK_TEXT(await_event(TIDE_EVENT_WEBHOOK_ERROR, NULL, 1)->message,
		   "the webhook ops answered HTTP 500");
}

TEST(it_honours_retry_after_until_its_settings_change)
{
	open_ops();
	APPLY(OF_CHANGES, ops.port);
	change_to(1);
	take("503 Busy\r\nRetry-After: 800");
	await_state("retrying");
	CHECK_GE(strtod(STATE("retry_in"), NULL), 600);
	APPLY(OF_CHANGES "timeout = 59m", ops.port);
	CHECK_EQ(take("200 OK"), 1);
}

TEST(a_try_with_its_old_settings_says_nothing_of_the_new)
{
	int fd;

	open_ops();
	APPLY(OF_CHANGES, ops.port);
	change_to(1);
	fd = receive(&ops);
	APPLY(OF_CHANGES "timeout = 59m", ops.port);
	dprintf(fd, "HTTP/1.1 500 Oops\r\nContent-Length: 0\r\n\r\n");
	CHECK_EQ(take("404 Not Found"), 1);
	CHECK_HAS(await_event(TIDE_EVENT_WEBHOOK_ERROR, NULL, 1)->message, "HTTP 404");

	change_to(2);
	fd = receive(&ops);
	APPLY(OF_CHANGES "timeout = 58m", ops.port);
	dprintf(fd, "HTTP/1.1 204 No Content\r\n\r\n");
	AWAIT(metric("tidepool_webhook_sent_events_total{webhook=\"ops\"}") == 1);
	CHECK_TEXT(STATE("state"), "unused");
}

TEST(it_gives_up_on_a_refusal_and_on_an_old_event)
{
	open_ops();
	APPLY(OF_CHANGES, ops.port);
	change_to(1);
	change_to(2);
	CHECK_EQ(take("404 Not Found"), 1);
	CHECK_EQ(take("503 Busy\r\nRetry-After: 901"), 2);
	AWAIT(metric("tidepool_webhook_lost_events_total{webhook=\"ops\"}") == 2);
	CHECK_TEXT(STATE("state"), "failing");

	CHECK_OK(close(ops.fd));
	APPLY(OF_CHANGES "retry_for = 30ms", ops.port);
	CHECK_TEXT(STATE("state"), "unused");
	change_to(3);
	AWAIT(metric(LOST) == 3);
	await_event(TIDE_EVENT_WEBHOOK_ERROR, NULL, 2);
}

TEST(its_backlog_is_bounded_and_goes_with_its_section)
{
	int fd;

	open_ops();
	APPLY(OF_CHANGES, ops.port);
	change_to(1);
	fd = receive(&ops);
	for (int i = 2; i <= 1030; i++)
		change_to(i);
	CHECK_EQ(metric(LOST), 5);
	APPLY("[webhook ops]\nurl = off");
	CHECK_TEXT(shown("/pools", "webhooks"), "[]");
	AWAIT(metric(LOST) == 1030);
	CHECK_EQ(read(fd, &(char){ 0 }, 1), 0);
}

/* The lookup never returns, so destroy would hang if it waited for that. */
TEST(dead_hooks_delay_neither_another_nor_destroy)
{
	static struct receiver silent;

	open_ops();
	receiver_open(&silent);
	receiver_listen(&silent);
	APPLY("[webhook a]\nurl = http://" HANGING_NAME "/\nevents = all\n"
	      "[webhook b]\nurl = http://127.0.0.1:%d/\nevents = all\n" OF_CHANGES,
	      silent.port, ops.port);
	receive(&silent);
	latch_wait(&lookups, 1);
	change_to(1);
	CHECK_EQ(take("200 OK"), 1);
}

static int close_admin(void *unused)
{
	(void)unused;
	admin_close();
	return 0;
}

TEST(destroy_sends_what_waits)
{
	struct call call;
	int fd;

	open_ops();
	APPLY(OF_CHANGES, ops.port);
	change_to(1);
	change_to(2);
	fd = receive(&ops);
	call_start_blocked(&call, close_admin, NULL);
	dprintf(fd, "HTTP/1.1 204 No Content\r\n\r\n");
	CHECK_EQ(take("200 OK"), 2);
	CHECK_OK(call_join(&call));
}

TEST(one_hook_can_tell_of_anothers_failure)
{
	static struct receiver down;

	open_ops();
	receiver_open(&down);
	APPLY(HOOK "events = webhook_error\n[webhook down]\nurl = http://127.0.0.1:%d/\n"
		   "events = change\nretry_for = 10ms",
	      ops.port, down.port);
	CHECK_TEXT(json_at(receive_and_answer(&ops, "200 OK", ""), "webhook"), "down");
}

TEST(a_url_may_have_4096_bytes)
{
	char url[4098];
	int length;

	open_ops();
	length = snprintf(url, sizeof(url), "http://127.0.0.1:%d/", ops.port);
	snprintf(url + length, sizeof(url) - (size_t)length, "%0*d", 4096 - length, 7);
	APPLY("[admin]\nwebhook = %s\n[webhook ops]\nurl = %s\nevents = change\npools = orders",
	      url, url);
	change_to(1);
	take("200 OK");
	CHECK_HAS(ops.request, url + length);
	CHECK_FAILS(tide_admin_apply(admin, text_of("[admin]\nwebhook = %s0", url)), -EINVAL,
		    "line 2: a value has at most 4096 bytes");
}

TEST(a_url_file_is_found_beside_the_config_and_read_at_each_delivery)
{
	static const char *const savings[][2] = {
		{ "", "" },
		{ "\xef\xbb\xbf", "\r\n" },
		{ "\n  ", " \n\n" },
		{ "\"", "\"\n" },
	};

	open_ops();
	CHECK_OK(mkdir("etc", 0700));
	write_file("etc/" PATH, "[webhook ops]\nurl_file = url\nevents = change\npools = orders\n");
	CHECK_FAILS(tide_admin_watch(admin, "etc/" PATH), -EINVAL,
		    "line 1: webhook ops: cannot open the url_file");
	for (int i = 0; i < (int)ARRAY_SIZE(savings); i++) {
		write_file("etc/url", text_of("%shttp://127.0.0.1:%d/%d%s", savings[i][0], ops.port,
					      i, savings[i][1]));
		if (!i)
			CHECK_OK(tide_admin_watch(admin, "etc/" PATH));
		change_to(i + 1);
		take("200 OK");
		CHECK_HAS(ops.request, text_of("POST /%d HTTP", i));
	}
}

TEST(the_file_adds_overrides_and_removes_hooks)
{
	open_ops();
	APPLY(HOOK "pools = program", ops.port);
	replace(HEAD);
	CHECK_OK(tide_admin_watch(admin, PATH));
	replace(text_of(HOOK "format = feishu\nsecret_file = key\n", ops.port));
	CHECK_HAS(await_error(1), "cannot open the secret_file");
	write_file("key", "hush\n");
	CHECK_TEXT(await_event(TIDE_EVENT_CHANGE, "webhook ops", 2)->message,
		   "webhook ops was changed (file)");
	CHECK_TEXT(STATE("format"), "feishu");
	replace(HEAD);
	await_event(TIDE_EVENT_CHANGE, "webhook ops", 3);
	CHECK_TEXT(STATE("pools/0"), "program");
}

TEST(no_route_or_event_shows_a_secret)
{
	static const char *const routes[] = { "/pools", "/events", "/metrics", "/overview" };

	open_ops();
	APPLY(OF_CHANGES "format = dingtalk\nsecret = hush\nheader.X = hush", ops.port);
	change_to(1);
	receive_and_answer(&ops, "200 OK", "{\"errcode\": 310000, \"errmsg\": \"bad /hush\"}");
	CHECK_HAS(await_event(TIDE_EVENT_WEBHOOK_ERROR, NULL, 1)->message, "errcode 310000");
	for (size_t i = 0; i < ARRAY_SIZE(routes); i++) {
		CHECK_EQ(get(routes[i]), 200);
		CHECK(!strstr(answer(), "hush"));
	}
}

TEST(an_error_names_its_line_and_quotes_nothing)
{
	static const char *const errors[][2] = {
		{ "hush", "line 3: (hidden) is not of the form" },
		{ "hush==", "line 3: a webhook's key must be url, url_file," },
		{ "format = hush", "line 3: format must be json, slack," },
		{ "events = alarm hush", "line 3: events must be all, or a list" },
		{ "timeout = hush", "line 3: timeout must be a duration" },
		{ "pools = hush,,", "line 3: pools must be names" },
		{ "URL = http://hush/", "line 3: url is repeated from line 2" },
		{ "header.a hush = b", "line 3: a header's name has" },
		{ "header.a = hush\x01", "line 3: header.NAME must be UTF-8 with no control" },
		{ "header.a = hush\nheader.A = hush", "line 4: this header.NAME is repeated" },
		{ "secret =", "line 3: secret has no value" },
		{ "secret = hush", "line 1: only the formats dingtalk and feishu" },
		{ "label.team = hush", "line 1: only the format alertmanager" },
		{ "url_file = hush", "line 1: a webhook needs either url or url_file" },
		{ "format = feishu\nsecret_file = hush", "line 1: webhook ops: cannot open the" },
		{ "format = feishu\nsecret_file = two", "the secret_file must hold one line" },
		{ "[webhook b]\nurl = hush", "line 4: url must be an http://" },
		{ "[webhook b]\nurl_file = one", "the url_file must hold an http://" },
		{ "[webhook b]", "line 3: a webhook needs either" },
		{ "[webhook http://hush/]", "line 3: a webhook's name must be" },
		{ "[admin]\nwebhook = http://a/\n hush", "line 5: (hidden) is not of the form" },
		{ "[admin]\nwebhook = http://a/\n hush?b=c", "line 5: unknown key (hidden)" },
		{ "[admin]\nwebhook a/hush", "line 4: (hidden) is not of the form" },
		{ "[webhook OPS]", "line 3: this section repeats" },
	};

	open_ops();
	write_file("one", "hush\n");
	write_file("two", "hush\nhush\n");
	for (size_t i = 0; i < ARRAY_SIZE(errors); i++) {
		CHECK_FAILS(tide_admin_apply(admin, text_of(HOOK "%s", ops.port, errors[i][0])),
			    -EINVAL, errors[i][1]);
		CHECK(!strstr(tide_last_error(), "hush"));
	}
	CHECK_TEXT(shown("/pools", "webhooks"), "[]");
}

/* A hook that is set again with the same meaning raises no event. */
TEST(all_ways_of_saving_read_the_same)
{
	static const char *const texts[] = {
		"[webhook ops]\nurl = http://127.0.0.1:1/a;b#c\nformat = feishu\nsecret = s#1\n"
		"events = alarm, change\npools = a b, c\n",
		"\xef\xbb\xbf [ WEBHOOK \"Ops\" ] ; x\r\n\tURL: http://127.0.0.1:1/a;b#c # y\r\n"
		"  Format=FEISHU# z\r\n secret='s#1'#w\r\n\r\nEvents = Changes,alarms;v\r\n"
		"pools = \"a b\" , 'c'",
		"[webhook ops]\rpools=\"a b,c\"\revents=\"alarm\", \"change\"\rsecret = \"s#1\"\r"
		"# url = off\rformat='feishu'\rurl=\"http://127.0.0.1:1/a;b#c\"\r",
	};

	admin_open(1, 1, 1);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		CHECK_OK(tide_admin_apply(admin, texts[i]));
	admin_close();
	CHECK_EQ(count_events(TIDE_EVENT_CHANGE, NULL), 1);
}
