/* SPDX-License-Identifier: MIT */
#include "task/inbox.h"

#include <sys/eventfd.h>

#include "base/error.h"
#include "base/sizes.h"
#include "task/context.h"

struct tide_inbox {
	/* The descriptor is written and read under it too, or a late write could leave it readable. */
	TIDE_OWN_LINE struct tide_lock lock;
	struct tide_list posted; /* under the lock */
	bool readable;		 /* under the lock */

	TIDE_OWN_LINE _Atomic size_t
		outstanding;	      /* no lock: from a submit until its callback ends */
	struct tide_fork_guard guard; /* constant */
	int fd;			      /* constant */

	TIDE_OWN_LINE _Atomic bool dispatching;
	struct tide_list due; /* the dispatcher's: taken from posted, and not yet called */
};

int tide_inbox_check(struct tide_inbox *inbox)
{
	if (!inbox) {
		tide_refuse("inbox is NULL");
		return -EINVAL;
	}
	return tide_forked(&inbox->guard) ? -ECHILD : 0;
}

static int inbox_init(struct tide_inbox *inbox)
{
	int err = tide_fork_guard_init(&inbox->guard);

	if (err)
		return err;
	inbox->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (inbox->fd < 0) {
		err = -errno;
		tide_fork_guard_destroy(&inbox->guard);
		return err;
	}
	tide_list_init(&inbox->posted);
	tide_list_init(&inbox->due);
	return 0;
}

int tide_inbox_create(struct tide_inbox **inbox)
{
	struct tide_inbox *made;
	int err;

	if (!inbox)
		return tide_refuse("inbox is NULL");
	*inbox = NULL;
	made = tide_alloc_lines(sizeof(*made));
	if (!made)
		return -ENOMEM;
	err = inbox_init(made);
	if (err)
		free(made);
	else
		*inbox = made;
	return err;
}

int tide_inbox_fd(struct tide_inbox *inbox)
{
	int err = tide_inbox_check(inbox);

	return err ? err : inbox->fd;
}

void tide_inbox_expect(struct tide_inbox *inbox)
{
	atomic_fetch_add(&inbox->outstanding, 1);
}

void tide_inbox_withdraw(struct tide_inbox *inbox)
{
	atomic_fetch_sub(&inbox->outstanding, 1);
}

/* By raw system calls, since the C library's are cancellation points. */
static void set_readable(struct tide_inbox *inbox, bool readable)
{
	uint64_t count = 1;

	tide_assert_locked(&inbox->lock);
	if (readable || inbox->readable)
		syscall(readable ? SYS_write : SYS_read, inbox->fd, &count, sizeof(count));
	inbox->readable = readable;
}

void tide_inbox_post(struct tide_large_job *large, enum tide_outcome outcome)
{
	struct tide_inbox *inbox = large->inbox;

	large->posted_outcome = (uint8_t)outcome;
	tide_job_hold(&large->job);
	tide_sanitizer_release(inbox);
	tide_lock(&inbox->lock);
	tide_list_append(&inbox->posted, &large->job.link);
	if (!inbox->readable)
		set_readable(inbox, true);
	tide_unlock(&inbox->lock);
}

static size_t call_due(struct tide_inbox *inbox, size_t max)
{
	struct tide_context outside = { 0 };
	size_t called = 0;

	/* A task may dispatch, and that does not make the callbacks its pool's own. */
	tide_context_enter(&outside, NULL);
	for (struct tide_job *job; called < max && (job = tide_job_pop(&inbox->due)); called++) {
		if (!tide_list_is_empty(&inbox->due))
			tide_prefetch_whole(tide_job_of_link(inbox->due.next),
					    sizeof(struct tide_large_job));
		job->done(job->call.arg, (enum tide_outcome)tide_large_job_of(job)->posted_outcome);
		tide_job_put(job);
	}
	tide_context_exit(&outside);
	return called;
}

int tide_inbox_dispatch(struct tide_inbox *inbox, size_t max)
{
	int err = tide_inbox_check(inbox);
	size_t called;

	if (err)
		return err;
	if (!max)
		return tide_refuse("max is 0, and must be at least 1");
	if (atomic_exchange(&inbox->dispatching, true))
		return -EBUSY;

	tide_lock(&inbox->lock);
	tide_list_move_all(&inbox->due, &inbox->posted);
	tide_unlock(&inbox->lock);
	tide_sanitizer_acquire(inbox);
	called = call_due(inbox, tide_least(max, INT_MAX));
	tide_sanitizer_release(inbox);

	tide_lock(&inbox->lock);
	set_readable(inbox,
		     !tide_list_is_empty(&inbox->due) || !tide_list_is_empty(&inbox->posted));
	atomic_fetch_sub(&inbox->outstanding, called);
	atomic_store(&inbox->dispatching, false);
	tide_unlock(&inbox->lock);
	return (int)called;
}

int tide_inbox_destroy(struct tide_inbox *inbox)
{
	bool busy;

	if (!inbox)
		return 0;
	if (tide_forked(&inbox->guard))
		return -ECHILD;
	tide_lock(&inbox->lock);
	busy = atomic_load(&inbox->outstanding) || atomic_load(&inbox->dispatching);
	tide_unlock(&inbox->lock);
	if (busy)
		return -EBUSY;
	tide_sanitizer_acquire(inbox);
	syscall(SYS_close, inbox->fd);
	tide_fork_guard_destroy(&inbox->guard);
	free(inbox);
	return 0;
}
