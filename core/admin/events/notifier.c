/* SPDX-License-Identifier: MIT */
/*
 * The thread goes in rounds. With the lock, it settles the deliveries that are over and takes the
 * events of those that are due. Without it, it lets libcurl do the work, and sleeps until the next
 * is due or someone wakes it. When no hook has anything left, its task ends.
 */
#include "events/notifier.h"

#include <stdlib.h>
#include <string.h>

#include "common/loop.h"

#define LAST_DELIVERIES TIDE_SEC(1)

struct tide_receiver {
	struct tide_receiver *next; /* L */
	struct tide_outbox outbox;  /* L */
	bool removed;		    /* L: it gets no more events, and is freed once it has none */
	struct attempt *attempt;    /* L: the one under way, or NULL */
};

/* Only the thread touches it. */
struct attempt {
	struct attempt *next; /* in one of the lists of a round */
	struct tide_delivery delivery;
};

/* What a round has to do once it has dropped the lock. */
struct round {
	struct attempt *to_begin, *to_end;
	int64_t now;
	int64_t next; /* when the next round is due */
	bool more;    /* there will be one */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares @each */
#define for_each_receiver(each, notifier) \
	for (struct tide_receiver *each = (notifier)->receivers; each; each = each->next)
/* NOLINTEND(bugprone-macro-parentheses) */

static void push(struct attempt **list, struct attempt *attempt)
{
	attempt->next = *list;
	*list = attempt;
}

static void free_receiver(struct tide_notifier *notifier, struct tide_receiver **link)
{
	struct tide_receiver *receiver = *link;

	*link = receiver->next;
	tide_outbox_clear(&receiver->outbox);
	notifier->lost += receiver->outbox.lost;
	tide_hook_put(receiver->outbox.hook);
	free(receiver);
}

static void free_removed(struct tide_notifier *notifier)
{
	for (struct tide_receiver **link = &notifier->receivers; *link;) {
		if ((*link)->removed && !(*link)->attempt && !(*link)->outbox.waiting.first)
			free_receiver(notifier, link);
		else
			link = &(*link)->next;
	}
}

static bool is_given_up(const struct tide_notifier *notifier, const struct tide_receiver *receiver,
			int64_t now)
{
	return now >= notifier->deadline || (receiver->removed && receiver->outbox.hook->retry_for);
}

static void end_attempt(struct tide_notifier *notifier, struct tide_receiver *receiver,
			struct round *round)
{
	struct tide_outbox *outbox = &receiver->outbox;
	struct attempt *attempt = receiver->attempt;
	bool given_up = is_given_up(notifier, receiver, round->now);

	if (attempt && attempt->delivery.over &&
	    tide_outbox_settle(outbox, &attempt->delivery, round->now, notifier->beat))
		notifier->on_failure(notifier->context, outbox->hook->name, outbox->error);
	if (attempt && (attempt->delivery.over || given_up)) {
		push(&round->to_end, attempt);
		receiver->attempt = NULL;
	}
	if (given_up)
		tide_outbox_clear(outbox);
}

/* Returns when it next needs a round, which is TIDE_FOREVER if only libcurl can tell, or never. */
static int64_t begin_attempt(struct tide_notifier *notifier, struct tide_receiver *receiver,
			     struct round *round)
{
	struct tide_outbox *outbox = &receiver->outbox;
	int64_t due = receiver->attempt ? TIDE_FOREVER : tide_outbox_due(outbox, notifier->beat);
	struct attempt *attempt;

	if (due > round->now)
		return due < notifier->deadline ? due : TIDE_FOREVER;
	attempt = calloc(1, sizeof(*attempt));
	if (!attempt)
		return round->now + notifier->beat;
	attempt->delivery.hook = tide_hook_get(outbox->hook);
	attempt->delivery.events =
		tide_outbox_take(outbox, round->now, notifier->deadline != TIDE_FOREVER);
	attempt->delivery.timeout =
		outbox->hook->timeout ? outbox->hook->timeout : notifier->timeout;
	push(&round->to_begin, attempt);
	receiver->attempt = attempt;
	return TIDE_FOREVER;
}

static struct round plan_round(struct tide_notifier *notifier)
{
	struct round round = { .now = tide_uptime(), .next = notifier->deadline };

	/* All of these first, since the report of a failure may give any hook something to send. */
	for_each_receiver(receiver, notifier)
		end_attempt(notifier, receiver, &round);
	free_removed(notifier);
	for_each_receiver(receiver, notifier) {
		int64_t due = begin_attempt(notifier, receiver, &round);

		round.more = round.more || receiver->attempt || due != TIDE_FOREVER;
		if (due < round.next)
			round.next = due;
	}
	return round;
}

static void run_round(struct round *round, CURLM *multi)
{
	for (struct attempt *attempt = round->to_end, *next; attempt; attempt = next) {
		next = attempt->next;
		tide_delivery_end(&attempt->delivery, multi);
		free(attempt);
	}
	for (struct attempt *attempt = round->to_begin; attempt; attempt = attempt->next) {
		tide_delivery_begin(&attempt->delivery, multi);
		if (attempt->delivery.over)
			round->next = round->now;
	}
	if (round->more)
		tide_deliveries_run(multi, round->next - tide_uptime());
}

static void send_all(void *arg)
{
	struct tide_notifier *notifier = arg;
	struct round round;
	CURLM *multi;

	do {
		pthread_mutex_lock(&notifier->lock->mutex);
		round = plan_round(notifier);
		notifier->sending = round.more;
		multi = notifier->multi;
		pthread_mutex_unlock(&notifier->lock->mutex);
		run_round(&round, multi);
	} while (round.more);
}

/* Have a round soon. If the thread cannot start, the events wait, and the next call tries again. */
static void rouse(struct tide_notifier *notifier)
{
	if (notifier->sending) {
		curl_multi_wakeup(notifier->multi);
		return;
	}
	if (!notifier->multi)
		notifier->multi = tide_deliveries_new();
	notifier->sending = notifier->multi && !tide_submit(notifier->thread, send_all, notifier);
}

static void rouse_if_needed(struct tide_notifier *notifier)
{
	bool needed = notifier->sending;

	for_each_receiver(receiver, notifier)
		needed = needed || receiver->outbox.waiting.first;
	if (needed)
		rouse(notifier);
}

int tide_notifier_open(struct tide_notifier *notifier, struct tide_admin_lock *lock,
		       void (*on_failure)(void *context, const char *hook, const char *error),
		       void *context)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	*notifier = (struct tide_notifier){
		.lock = lock,
		.on_failure = on_failure,
		.context = context,
		.deadline = TIDE_FOREVER,
	};
	tide_deliveries_pin_libcurl();
	config.name = "tide-webhook";
	config.max_threads = 1;
	config.inherit_signals = false;
	return tide_pool_create(&notifier->thread, &config);
}

void tide_notifier_flush(struct tide_notifier *notifier)
{
	pthread_mutex_lock(&notifier->lock->mutex);
	notifier->deadline = tide_uptime() + LAST_DELIVERIES;
	rouse_if_needed(notifier);
	pthread_mutex_unlock(&notifier->lock->mutex);
	tide_pool_shutdown(notifier->thread, TIDE_DRAIN);
	tide_pool_wait_terminated(notifier->thread, TIDE_FOREVER);
}

void tide_notifier_close(struct tide_notifier *notifier)
{
	tide_pool_destroy(notifier->thread);
	while (notifier->receivers)
		free_receiver(notifier, &notifier->receivers);
	curl_multi_cleanup(notifier->multi);
}

void tide_notifier_set_times(struct tide_notifier *notifier, int64_t timeout, int64_t beat)
{
	notifier->timeout = timeout;
	notifier->beat = beat;
	rouse_if_needed(notifier);
}

static struct tide_receiver *find(const struct tide_notifier *notifier, const char *name)
{
	for_each_receiver(receiver, notifier) {
		if (!receiver->removed && tide_same_word(receiver->outbox.hook->name, name))
			return receiver;
	}
	return NULL;
}

const struct tide_hook *tide_notifier_find(const struct tide_notifier *notifier, const char *name)
{
	struct tide_receiver *receiver = find(notifier, name);

	return receiver ? receiver->outbox.hook : NULL;
}

const struct tide_hook *tide_notifier_next(const struct tide_notifier *notifier,
					   const struct tide_hook *hook)
{
	struct tide_receiver *receiver =
		hook ? find(notifier, hook->name)->next : notifier->receivers;

	while (receiver && receiver->removed)
		receiver = receiver->next;
	return receiver ? receiver->outbox.hook : NULL;
}

int tide_notifier_set(struct tide_notifier *notifier, struct tide_hook *hook)
{
	struct tide_receiver *receiver = find(notifier, hook->name), **link = &notifier->receivers;

	if (!receiver) {
		while (*link)
			link = &(*link)->next;
		*link = receiver = calloc(1, sizeof(*receiver));
		if (!receiver)
			return tide_no_memory();
	}
	tide_outbox_configure(&receiver->outbox, hook);
	rouse_if_needed(notifier);
	return 0;
}

void tide_notifier_remove(struct tide_notifier *notifier, const char *name)
{
	struct tide_receiver *receiver = find(notifier, name);

	if (!receiver)
		return;
	receiver->removed = true;
	if (!notifier->sending)
		free_removed(notifier);
	rouse_if_needed(notifier);
}

void tide_notifier_post(struct tide_notifier *notifier, const struct tide_notice *notice,
			const char *about)
{
	int64_t now = tide_uptime();
	bool posted = false;

	for_each_receiver(receiver, notifier) {
		const struct tide_hook *hook = receiver->outbox.hook;

		if (receiver->removed || !tide_hook_wants(hook, notice->kind, notice->pool) ||
		    (about && tide_same_word(hook->name, about)))
			continue;
		tide_outbox_add(&receiver->outbox, notice, now);
		posted = true;
	}
	if (posted)
		rouse(notifier);
}

uint64_t tide_notifier_lost(const struct tide_notifier *notifier)
{
	uint64_t lost = notifier->lost;

	for_each_receiver(receiver, notifier)
		lost += receiver->outbox.lost;
	return lost;
}

json_t *tide_notifier_json(const struct tide_notifier *notifier)
{
	int64_t now = tide_uptime();
	json_t *hooks = json_array();

	for_each_receiver(receiver, notifier) {
		if (!receiver->removed)
			tide_json_push(&hooks, tide_outbox_json(&receiver->outbox, now));
	}
	return hooks;
}
