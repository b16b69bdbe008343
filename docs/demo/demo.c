/* SPDX-License-Identifier: MIT */
/*
 * Pools under an admin, and a load with peaks: demo [-p] [-n POOLS] INI_FILE ADDRESS
 *
 * Four workers finish 40 orders a second. A peak starts with a rush that fills 85% of the queue,
 * and goes on at 41 a second, which leaves up to half a minute to raise the limits before an order
 * is refused. With -p, the first peak starts at once and never ends.
 *
 * There are two pools, or as many as -n says. Changes from the page are kept in INI_FILE.changes.
 */
#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include <tidepool/admin.h>

#include "chat.h"
#include "load.h"

#define MOST_POOLS 1000

enum {
	ORDERS,
	MAIL,
	FIRST_EXTRA
};

/* clang-format off */
static struct load loads[MOST_POOLS] = {
	[ORDERS] = {
		.kinds = { { .label = "charge the card", .task_ms = 110, .in_ten = 8 },
			   { .label = "reserve the stock", .task_ms = 60, .in_ten = 2 } },
		.tenants = 3,
		.calm_rate = 15, .peak_rate = 41, .rush = 170,
		.first_peak = 8, .peak_length = 50, .period = 80,
	},
	[MAIL] = {
		.kinds = { { .label = "send a receipt", .task_ms = 300, .in_ten = 6 },
			   { .label = "send a reminder", .task_ms = 150, .in_ten = 3 },
			   { .label = "render an invoice", .task_ms = 60, .peak_ms = 2000, .in_ten = 1 } },
		.tenants = 7, .delay = TIDE_SEC(1), .blocks = true,
		.calm_rate = 3, .peak_rate = 20, .rush = 25,
		.first_peak = 3, .peak_length = 5, .period = 20,
	},
};
/* clang-format on */
static int pools = FIRST_EXTRA;

/* An operator may resize "orders", but the program counts on its refusals. */
static const char limits[] = "[pool orders]\n"
			     "core_threads = 1..64\n"
			     "max_threads = 1..64\n"
			     "queue_capacity = 0..5000\n"
			     "overflow = reject, discard_oldest\n"
			     "stack_size = fixed\n";

/* Atomic, since the handler may run on a worker. */
static atomic_bool stopping;

static void stop(int signal_number)
{
	(void)signal_number;
	stopping = true;
}

static void check(int result)
{
	if (result < 0)
		errx(EXIT_FAILURE, "%s", tide_last_error());
}

static void log_event(void *unused, const struct tide_event *event)
{
	(void)unused;
	puts(event->message);
}

static void open_pool(struct load *load, const char *name, struct tide_admin *admin)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	config.name = name;
	config.core_threads = config.max_threads = 2;
	config.queue_capacity = 50;
	if (tide_pool_create(&load->pool, &config))
		errx(EXIT_FAILURE, "cannot create the pool %s", name);
	check(tide_admin_add(admin, load->pool));
}

/* Each has a short rush now and then. One in forty cannot keep up. */
static void open_extra_pool(int number, struct tide_admin *admin)
{
	static const char *const trades[] = {
		"search",  "billing", "thumbnails", "shipping",
		"exports", "reviews", "stock",	    "audit",
	};
	const int count = sizeof(trades) / sizeof(trades[0]), extra = number - FIRST_EXTRA;
	const long task_ms = extra % 40 == 26 ? 900 : 20 + extra * 37 % 200;
	char name[32];

	loads[number] = (struct load){
		.kinds = { { .label = trades[extra % count], .task_ms = task_ms, .in_ten = 9 },
			   { .label = "tidy up", .task_ms = task_ms / 2, .in_ten = 1 } },
		.tenants = extra % 2 ? 3 : 0,
		.calm_rate = extra % 40 == 26 ? 4 : 1,
		.peak_rate = 5,
		.rush = extra * 7 % 24,
		.first_peak = extra * 11 % 30,
		.peak_length = 3,
		.period = 30 + extra % 25,
	};
	snprintf(name, sizeof(name), "%s-%d", trades[extra % count], extra / count + 1);
	open_pool(&loads[number], name, admin);
}

static void configure(struct tide_admin *admin, const char *ini_path)
{
	char *store, webhook[80];

	if (asprintf(&store, "%s.changes", ini_path) < 0)
		errx(EXIT_FAILURE, "out of memory");
	snprintf(webhook, sizeof(webhook), "[webhook chat]\nurl = http://127.0.0.1:%d/\n",
		 chat_start());
	check(tide_admin_limit(admin, limits));
	check(tide_admin_apply(admin, webhook));
	check(tide_admin_watch(admin, ini_path));
	check(tide_admin_persist(admin, store));
	free(store);
}

static void serve(struct tide_admin *admin, const char *address)
{
	uint64_t secret[2];
	char token[33];

	if (getentropy(secret, sizeof(secret)))
		err(EXIT_FAILURE, "cannot make a token");
	snprintf(token, sizeof(token), "%016" PRIx64 "%016" PRIx64, secret[0], secret[1]);
	check(tide_admin_listen(admin, address, token));
	printf("Open http://%.*s:%d/#token=%s\n", (int)(strrchr(address, ':') - address), address,
	       tide_admin_port(admin), token);
}

static void drive(void)
{
	struct timespec next;

	clock_gettime(CLOCK_MONOTONIC, &next);
	for (int64_t tick = 0; !stopping; tick++) {
		for (int i = 0; i < pools && !stopping; i++)
			load_offer(&loads[i], tick);
		next.tv_nsec += TIDE_SEC(1) / TICKS_PER_SECOND;
		next.tv_sec += next.tv_nsec / TIDE_SEC(1);
		next.tv_nsec %= TIDE_SEC(1);
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
	}
}

static int parse_pools(const char *text)
{
	char *end;
	long count = strtol(text, &end, 10);

	if (*end || count < FIRST_EXTRA || count > MOST_POOLS)
		errx(2, "-n takes %d to %d pools, not \"%s\"", FIRST_EXTRA, MOST_POOLS, text);
	return (int)count;
}

/* Returns the two arguments that follow the options. */
static char **parse_options(int argc, char **argv)
{
	int option;

	while ((option = getopt(argc, argv, "pn:")) > 0 && option != '?') {
		if (option == 'n') {
			pools = parse_pools(optarg);
		} else {
			loads[ORDERS].first_peak = 0;
			loads[ORDERS].peak_length = loads[ORDERS].period = INT32_MAX;
		}
	}
	if (option == '?' || argc - optind != 2)
		errx(2, "usage: demo [-p] [-n POOLS] INI_FILE ADDRESS");
	return argv + optind;
}

int main(int argc, char **argv)
{
	char **args = parse_options(argc, argv);
	struct tide_admin *admin;

	setvbuf(stdout, NULL, _IOLBF, 0);
	signal(SIGINT, stop);
	signal(SIGTERM, stop);

	check(tide_admin_create(&admin));
	open_pool(&loads[ORDERS], "orders", admin);
	open_pool(&loads[MAIL], "mail", admin);
	for (int i = FIRST_EXTRA; i < pools; i++)
		open_extra_pool(i, admin);
	configure(admin, args[0]);
	serve(admin, args[1]);
	printf("When the alarm of \"orders\" fires, set its core_threads and max_threads to 10\n"
	       "and its queue_capacity to 1000, on the page or in %s.\nCtrl-C ends the demo.\n",
	       args[0]);
	check(tide_admin_on_event(admin, log_event, NULL));
	drive();

	tide_admin_destroy(admin);
	for (int i = 0; i < pools; i++)
		tide_pool_shutdown(loads[i].pool, TIDE_ABANDON);
	for (int i = 0; i < pools; i++)
		tide_pool_destroy(loads[i].pool);
	return EXIT_SUCCESS;
}
