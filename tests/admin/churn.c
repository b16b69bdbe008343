/* SPDX-License-Identifier: MIT */
/* Every source of change at once, for the sanitizers, and to see that the store keeps up. */
#include <stdio.h>

#include "receiver.h"
#include "stored.h"

#define CHANGES 150

static struct receiver down;
static atomic_bool over;

static int edit_file(void *unused)
{
	char text[256];

	(void)unused;
	for (int i = 0; !over; i++) {
		snprintf(text, sizeof(text),
			 "[admin]\nunknown_pools = wait\n[defaults]\nqueue_capacity = %d\n"
			 "[webhook file]\nurl = http://127.0.0.1:%d/%d\nevents = all\n",
			 i + 2, down.port, i);
		replace(text);
		AWAIT(stats().queue_capacity == (size_t)i + 2);
	}
	return 0;
}

static int come_and_go(void *unused)
{
	struct tide_pool *mail = make_pool("mail");
	char text[256];

	(void)unused;
	for (int i = 0; !over; i++) {
		CHECK_OK(tide_admin_add(admin, mail));
		snprintf(text, sizeof(text),
			 "[admin]\nwebhook = http://127.0.0.1:%d/%d\n[webhook own]\nevents = all\n"
			 "format = alertmanager\nurl = %s:%d/\nretry_for = 20ms",
			 down.port, i, "http://127.0.0.1", down.port);
		CHECK_OK(tide_admin_apply(admin, i % 2 ? text : "[webhook own]\nurl = off"));
		CHECK_OK(tide_admin_limit(admin, i % 2 ? "[pool mail]\nhigh_reserve = 0"
						       : "[pool mail]\nhigh_reserve = any"));
		CHECK_GE(metric(LOST), 0);
		CHECK_OK(tide_admin_remove(admin, mail));
	}
	return tide_pool_destroy(mail);
}

TEST(no_acknowledged_change_is_missing_from_the_store)
{
	struct call editor, visitor;
	char body[64], line[64];

	watch(HEAD);
	receiver_open(&down);
	CHECK_OK(tide_admin_persist(admin, STORE));
	admin_listen();
	call_start(&editor, edit_file, NULL);
	call_start(&visitor, come_and_go, NULL);
	for (int i = 1; i <= CHANGES; i++) {
		int status;

		snprintf(body, sizeof(body), "{\"high_reserve\": %d}", i);
		CHECK_EQ(patch(body), 200);
		status = send_with("PATCH /pools/mail", AUTHORIZED, body);
		CHECK(status == 200 || status == 400 || status == 404);
		snprintf(line, sizeof(line), HEAD "high_reserve = %d\n", i);
		CHECK_HAS(values_in(STORE), line);
	}
	over = true;
	CHECK_OK(call_join(&editor));
	CHECK_OK(call_join(&visitor));
}
