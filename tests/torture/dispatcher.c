/* SPDX-License-Identifier: MIT */
/* The pool's torture: an event loop, which dispatches the inbox only when its descriptor says so. */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "play.h"

static struct call dispatcher;
static int poller, stop_signal;
static _Atomic uint64_t awaited;

/* These are set on the dispatcher's thread alone. */
static _Thread_local bool dispatching;
static _Thread_local uint64_t callbacks, last_turn;

void dispatcher_expect(void)
{
	tally(&awaited, 1);
}

void dispatched(void *arg, enum tide_outcome outcome)
{
	struct ticket *ticket = arg;

	CHECK(dispatching);
	if (ticket->turn) {
		CHECK_GE(ticket->turn, last_turn + 1);
		last_turn = ticket->turn;
	}
	if (one_in(64))
		CHECK_EQ(tide_inbox_destroy(plan.inbox), -EBUSY);
	dawdle();
	ticket_report(ticket, outcome);
	callbacks++;
	hit(&pool_paths[DISPATCHED]);
	tally(&awaited, -1);
}

static void dispatch(void)
{
	size_t max = one_in(2) ? 1 + roll(3) : TICKETS;
	int called;

	callbacks = 0;
	dispatching = true;
	called = tide_inbox_dispatch(plan.inbox, max);
	dispatching = false;
	CHECK_EQ(called, callbacks);
	CHECK_LE(called, max);
}

static int loop(void *unused)
{
	struct epoll_event event;

	(void)unused;
	for (;;) {
		if (epoll_wait(poller, &event, 1, -1) < 1)
			CHECK_EQ(errno, EINTR);
		else if (event.data.fd == stop_signal)
			return 0;
		else
			dispatch();
	}
}

static void watch(int fd, uint32_t events)
{
	struct epoll_event event = { .events = events, .data.fd = fd };

	CHECK_OK(epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event));
}

void dispatcher_start(void)
{
	if (!plan.uses[INBOX])
		return;
	CHECK_OK(tide_inbox_create(&plan.inbox));
	poller = epoll_create1(0);
	stop_signal = eventfd(0, 0);
	watch(stop_signal, EPOLLIN);
	watch(tide_inbox_fd(plan.inbox), one_in(2) ? EPOLLIN : EPOLLIN | EPOLLET);
	call_start(&dispatcher, loop, NULL);
}

void dispatcher_stop(void)
{
	if (!plan.uses[INBOX])
		return;
	AWAIT(peek(&awaited) == 0);
	CHECK_OK(eventfd_write(stop_signal, 1));
	CHECK_OK(call_join(&dispatcher));
	CHECK_EQ(poll(&(struct pollfd){ .fd = tide_inbox_fd(plan.inbox), .events = POLLIN }, 1, 0),
		 0);
	CHECK_OK(tide_inbox_destroy(plan.inbox));
	close(poller);
	close(stop_signal);
}
