/* SPDX-License-Identifier: MIT */
/*
 * Destroy an admin and unload its library while a name lookup is stalled, and then let the lookup
 * go on: unloaded LIBRARY. This program links nothing that would keep libcurl loaded.
 */
#include <dlfcn.h>
#include <err.h>
#include <netdb.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <tidepool/admin.h>
#include <unistd.h>

#define WATCHDOG 120 /* seconds */
#define CALL(function, ...) (__extension__(__typeof__(&(function))) find(#function))(__VA_ARGS__)

static sem_t stalled, unloaded, ended;
static pthread_key_t at_thread_end;
static void *library;

static void *find(const char *name)
{
	void *symbol = dlsym(library, name);

	if (!symbol)
		errx(EXIT_FAILURE, "%s is missing", name);
	return symbol;
}

static void post(void *semaphore)
{
	sem_post(semaphore);
}

/* libcurl calls this one, so no name server is asked. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
		struct addrinfo **found)
{
	(void)name;
	(void)service;
	(void)hints;
	(void)found;
	pthread_setspecific(at_thread_end, &ended);
	sem_post(&stalled);
	sem_wait(&unloaded);
	sem_post(&unloaded); /* there may be one lookup for each family of addresses */
	return EAI_FAIL;
}

int main(int argc, char **argv)
{
	struct tide_admin *admin;

	alarm(WATCHDOG);
	if (sem_init(&stalled, 0, 0) || sem_init(&unloaded, 0, 0) || sem_init(&ended, 0, 0) ||
	    pthread_key_create(&at_thread_end, post) || setenv("no_proxy", "*", 1))
		err(EXIT_FAILURE, "cannot start");
	library = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
	if (!library)
		errx(EXIT_FAILURE, "cannot load the library");
	/* The hook is sent the event of its own addition. */
	if (CALL(tide_admin_create, &admin) ||
	    CALL(tide_admin_apply, admin,
		 "[webhook ops]\nurl = http://hangs.invalid/\nevents = change\ntimeout = 1h"))
		errx(EXIT_FAILURE, "the admin refuses");
	sem_wait(&stalled);
	CALL(tide_admin_destroy, admin);
	if (dlclose(library))
		errx(EXIT_FAILURE, "cannot unload the library");
	sem_post(&unloaded);
	sem_wait(&ended);
	return 0;
}
