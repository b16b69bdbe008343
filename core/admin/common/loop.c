/* SPDX-License-Identifier: MIT */
#include "common/loop.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

int64_t tide_uptime(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return TIDE_SEC(now.tv_sec) + now.tv_nsec;
}

static void doze(struct tide_loop *loop, int64_t timeout)
{
	struct pollfd fds[] = { { loop->bell, POLLIN, 0 }, { loop->fd, POLLIN, 0 } };
	struct timespec span = { (time_t)(timeout / TIDE_SEC(1)), (long)(timeout % TIDE_SEC(1)) };
	eventfd_t rings;

	ppoll(fds, ARRAY_SIZE(fds), timeout == TIDE_FOREVER ? NULL : &span, NULL);
	if (fds[0].revents)
		eventfd_read(loop->bell, &rings);
}

static void run(void *arg)
{
	struct tide_loop *loop = arg;

	while (!atomic_load(&loop->stopping)) {
		int64_t timeout = loop->step(loop->arg);

		if (timeout > 0)
			doze(loop, timeout);
	}
}

int tide_loop_start(struct tide_loop *loop, const char *name)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	config.name = name;
	config.max_threads = 1;
	config.inherit_signals = false;
	loop->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (loop->bell < 0)
		return tide_fail_errno("make", "an eventfd");
	if (!tide_pool_create(&loop->thread, &config) && !tide_submit(loop->thread, run, loop))
		return 0;
	tide_pool_destroy(loop->thread);
	loop->thread = NULL;
	close(loop->bell);
	return tide_fail(-ENOMEM, "cannot start the thread %s", name);
}

void tide_loop_wake(struct tide_loop *loop)
{
	if (loop->thread)
		eventfd_write(loop->bell, 1);
}

void tide_loop_stop(struct tide_loop *loop)
{
	if (!loop->thread)
		return;
	atomic_store(&loop->stopping, true);
	tide_loop_wake(loop);
	tide_pool_destroy(loop->thread);
	close(loop->bell);
}
