/* SPDX-License-Identifier: MIT */
/* A library that uses the default pool: as it is loaded, when asked, and as it is unloaded. */
#include "plugin.h"

#include <stdlib.h>
#include <tidepool.h>
#include <unistd.h>

static void note_thread(void *thread)
{
	*(pthread_t *)thread = pthread_self();
}

static pthread_t run_task(void)
{
	struct tide_task task = TIDE_TASK_INIT;
	pthread_t thread = pthread_self();
	struct tide_future *future;

	task.fn = note_thread;
	task.arg = &thread;
	if (tide_submit_task(tide_default_pool(), &task, &future) ||
	    tide_future_wait(future, TIDE_FOREVER, NULL) || pthread_equal(thread, pthread_self()))
		abort();
	tide_future_release(future);
	return thread;
}

static void never_return(void *unused)
{
	(void)unused;
	tide_blocking_begin();
	for (;;)
		pause();
}

static void leave_task_running(void)
{
	if (tide_submit(tide_default_pool(), never_return, NULL))
		abort();
}

const struct plugin plugin = { run_task, leave_task_running };

__attribute__((constructor)) static void on_load(void)
{
	run_task();
}

__attribute__((destructor)) static void on_unload(void)
{
	run_task();
}
