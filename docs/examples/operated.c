/* SPDX-License-Identifier: MIT */
/* A pool that operators watch and change, until standard input ends. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include <tidepool/admin.h>

static const char limits[] = "[defaults]\n"
			     "max_threads = 1..64\n"
			     "stack_size = fixed\n"
			     "[pool orders]\n"
			     "overflow = reject, block\n";

static void log_event(void *context, const struct tide_event *event)
{
	(void)context;
	warnx("%s", event->message);
}

int main(int argc, char **argv)
{
	struct tide_config config = TIDE_CONFIG_INIT;
	struct tide_admin *admin;
	struct tide_pool *pool;

	if (argc != 2)
		errx(2, "usage: TOKEN=SECRET operated ADDRESS:PORT");
	config.name = "orders";
	config.core_threads = 2;
	if (tide_pool_create(&pool, &config))
		errx(EXIT_FAILURE, "cannot create the pool");

	if (tide_admin_create(&admin) || tide_admin_on_event(admin, log_event, NULL) ||
	    tide_admin_add(admin, pool) ||		/* by its name */
	    tide_admin_limit(admin, limits) ||		/* what operators may set */
	    tide_admin_watch(admin, "pools.ini") ||	/* reloaded when it changes */
	    tide_admin_persist(admin, "changes.ini") || /* keeps what is set over HTTP */
	    tide_admin_listen(admin, argv[1], getenv("TOKEN")))
		errx(EXIT_FAILURE, "%s", tide_last_error());

	printf("listening on port %d\n", tide_admin_port(admin));
	fflush(stdout);
	while (getchar() != EOF)
		;

	tide_admin_destroy(admin); /* before its pools */
	return tide_pool_destroy(pool);
}
