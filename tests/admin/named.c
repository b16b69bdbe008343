/* SPDX-License-Identifier: MIT */
/*
 * An admin with a full pool for each name: named [-f] [-o] [-c INI_FILE] [-s STORE] [-t TOKEN] NAME...
 * It prints its address, as the demo does. With -o, each pool overflows once. With -f, it forks
 * a child that lives until its standard input ends.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <tidepool/admin.h>
#include <unistd.h>

static void stay(void *unused)
{
	(void)unused;
	pause();
}

static const char *ini, *store, *token;
static bool overflow, forks;

static void read_options(int argc, char **argv)
{
	for (int option; (option = getopt(argc, argv, "+foc:s:t:")) != -1;) {
		if (option == '?')
			exit(2);
		if (option == 'f' || option == 'o')
			*(option == 'f' ? &forks : &overflow) = true;
		else
			*(option == 'c' ? &ini : option == 's' ? &store : &token) = optarg;
	}
}

int main(int argc, char **argv)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	struct tide_pool *pools[argc];
	struct tide_admin *admin;

	read_options(argc, argv);
	config.max_threads = 1;
	config.queue_capacity = 0;
	if (tide_admin_create(&admin))
		errx(EXIT_FAILURE, "%s", tide_last_error());
	for (int i = optind; i < argc; i++) {
		config.name = argv[i];
		if (tide_pool_create(&pools[i], &config) || tide_admin_add(admin, pools[i]))
			errx(EXIT_FAILURE, "%s", tide_last_error());
	}
	if ((ini && tide_admin_watch(admin, ini)) || (store && tide_admin_persist(admin, store)))
		errx(EXIT_FAILURE, "%s", tide_last_error());
	/* Only now, or an alarm could fire before the file has set up the hooks and the capacities. */
	for (int i = optind; i < argc; i++) {
		if (tide_pool_prestart(pools[i]) || tide_submit(pools[i], stay, NULL))
			errx(EXIT_FAILURE, "%s refuses its task", argv[i]);
		while (overflow && !tide_submit(pools[i], stay, NULL))
			;
	}
	if (tide_admin_listen(admin, "127.0.0.1:0", token))
		errx(EXIT_FAILURE, "%s", tide_last_error());
	if (forks && !fork())
		_exit(getchar() == EOF);
	printf("Open http://127.0.0.1:%d/\n", tide_admin_port(admin));
	fflush(stdout);
	pause();
}
