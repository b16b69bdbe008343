/* SPDX-License-Identifier: MIT */
/*
 * Two pools under an admin, and a load with peaks: demo [-p] INI_FILE ADDRESS
 *
 * Four workers finish 40 orders a second. A peak starts with a rush that fills 85% of the queue,
 * and goes on at 41 a second, which leaves up to half a minute to raise the limits before an order
 * is refused. With -p, the first peak starts at once and never ends.
 */
#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include <tidepool/admin.h>

#define TICKS_PER_SECOND 50

/* Tasks arrive at one rate in a peak, which starts with a rush, and at another in between. */
struct load {
	const char *name;
	long task_ms;
	int64_t calm_rate, peak_rate, rush;
	int64_t first_peak, peak_length, period; /* in seconds */
	struct tide_pool *pool;
	int64_t due; /* tasks, times TICKS_PER_SECOND */
};

/* clang-format off */
static struct load orders = {
	.name = "orders", .task_ms = 100, .calm_rate = 15, .peak_rate = 41, .rush = 170,
	.first_peak = 8, .peak_length = 50, .period = 80,
};
static struct load mail = {
	.name = "mail", .task_ms = 300, .calm_rate = 3, .peak_rate = 20, .rush = 25,
	.first_peak = 3, .peak_length = 5, .period = 20,
};
/* clang-format on */

static volatile sig_atomic_t stopping;

static void stop(int signal_number)
{
	(void)signal_number;
	stopping = 1;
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

static void work(void *arg)
{
	const struct load *load = arg;

	nanosleep(&(struct timespec){ .tv_nsec = TIDE_MS(load->task_ms) }, NULL);
}

static void open_pool(struct load *load, struct tide_admin *admin)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	config.name = load->name;
	if (tide_pool_create(&load->pool, &config))
		errx(EXIT_FAILURE, "cannot create the pool %s", load->name);
	check(tide_admin_add(admin, load->pool));
}

static void close_pool(struct load *load)
{
	tide_pool_shutdown(load->pool, TIDE_ABANDON);
	tide_pool_destroy(load->pool);
}

static void offer(struct load *load, int64_t tick)
{
	int64_t phase =
		(tick - load->first_peak * TICKS_PER_SECOND) % (load->period * TICKS_PER_SECOND);
	bool peak = phase >= 0 && phase < load->peak_length * TICKS_PER_SECOND;

	load->due += peak ? load->peak_rate : load->calm_rate;
	if (phase == 0)
		load->due += load->rush * TICKS_PER_SECOND;
	for (; load->due >= TICKS_PER_SECOND && !stopping; load->due -= TICKS_PER_SECOND) {
		if (tide_submit(load->pool, work, load))
			continue; /* the page counts the refusals */
	}
}

static void drive(void)
{
	struct timespec next;

	clock_gettime(CLOCK_MONOTONIC, &next);
	for (int64_t tick = 0; !stopping; tick++) {
		offer(&orders, tick);
		offer(&mail, tick);
		next.tv_nsec += TIDE_SEC(1) / TICKS_PER_SECOND;
		next.tv_sec += next.tv_nsec / TIDE_SEC(1);
		next.tv_nsec %= TIDE_SEC(1);
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
	}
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

int main(int argc, char **argv)
{
	bool endless = argc > 1 && strcmp(argv[1], "-p") == 0;
	char **args = argv + 1 + endless;
	struct tide_admin *admin;

	if (argc - endless != 3)
		errx(2, "usage: demo [-p] INI_FILE ADDRESS");
	if (endless) {
		orders.first_peak = 0;
		orders.peak_length = orders.period = INT32_MAX;
	}
	setvbuf(stdout, NULL, _IOLBF, 0);
	signal(SIGINT, stop);
	signal(SIGTERM, stop);

	check(tide_admin_create(&admin));
	open_pool(&orders, admin);
	open_pool(&mail, admin);
	check(tide_admin_watch(admin, args[0]));
	check(tide_admin_on_event(admin, log_event, NULL));
	serve(admin, args[1]);
	printf("When the alarm of \"orders\" fires, set its core_threads and max_threads to 10\n"
	       "and its queue_capacity to 1000, on the page or in %s.\nCtrl-C ends the demo.\n",
	       args[0]);
	drive();

	tide_admin_destroy(admin);
	close_pool(&orders);
	close_pool(&mail);
	return EXIT_SUCCESS;
}
