// SPDX-License-Identifier: MIT
/*
 * A tree of tasks may add and remove a listener in each task, so the threads of a pool spread them
 * over several lists, and it is the rare stopper who visits them all.
 */
#include "task/stop_listeners.h"

/* What a struct tide_stop_listener holds. S: under the lock of its shelf. */
struct __attribute__((may_alias)) stop_listener {
	struct tide_owner *owner;	  /* constant; NULL if no task was there to listen to */
	struct tide_stop_shelf *shelf;	  /* constant */
	struct tide_list link;		  /* S */
	struct tide_context *task;	  /* S: NULL once that has ended, and we hold the owner */
	struct tide_item call;		  /* S: fn is NULL once it has been taken */
	_Atomic uint32_t is_being_called; /* S; a futex */
	bool is_counted;		  /* constant: among the task's stop_listeners */
};

_Static_assert(sizeof(struct stop_listener) <= sizeof(struct tide_stop_listener), "it must fit");

static struct stop_listener *stop_listener_of(struct tide_list *link)
{
	return tide_container_of(link, struct stop_listener, link);
}

static struct tide_stop_shelf *own_shelf(struct tide_owner *owner)
{
	static _Atomic unsigned int threads; /* no lock */
	static _Thread_local unsigned int number;

	if (tide_unlikely(!number))
		number = atomic_fetch_add(&threads, 1) + 1;
	return &owner->stop_shelves[number % TIDE_STOP_SHELVES];
}

void tide_stop_listen(struct tide_stop_listener *storage, tide_fn *fn, void *arg)
{
	struct stop_listener *listener = (struct stop_listener *)storage;
	struct tide_context *task = tide_own_task();
	bool is_stopped;

	listener->owner = NULL;
	if (!task || tide_forked(&task->owner->guard))
		return;
	*listener = (struct stop_listener){ .owner = task->owner,
					    .shelf = own_shelf(task->owner),
					    .task = task,
					    .is_counted = task == tide_innermost };
	if (listener->is_counted)
		task->stop_listeners++;
	else
		atomic_store(&task->pieces_have_listened, true);

	/* A stopper sets its flag before it takes this lock, so one of us sees the other. */
	tide_lock(&listener->shelf->lock);
	is_stopped = tide_context_should_stop(task);
	listener->call = (struct tide_item){ is_stopped ? NULL : fn, arg };
	tide_list_append(&listener->shelf->listeners, &listener->link);
	tide_sanitizer_release(listener);
	tide_unlock(&listener->shelf->lock);
	if (is_stopped)
		fn(arg);
}

void tide_stop_unlisten(struct tide_stop_listener *storage)
{
	struct stop_listener *listener = (struct stop_listener *)storage;
	struct tide_context *task;

	if (!listener->owner || tide_forked(&listener->owner->guard))
		return;
	tide_lock(&listener->shelf->lock);
	while (atomic_load(&listener->is_being_called)) {
		tide_unlock(&listener->shelf->lock);
		tide_futex_wait(&listener->is_being_called, true, INT64_MAX);
		tide_lock(&listener->shelf->lock);
	}
	tide_list_remove(&listener->link);
	task = listener->task;
	tide_unlock(&listener->shelf->lock);
	tide_sanitizer_acquire(listener);
	/* Another thread leaves the count, so the task's end waits for the lock that we held. */
	if (!task)
		tide_owner_release(listener->owner);
	else if (task == tide_innermost && listener->is_counted)
		task->stop_listeners--;
}

static void call_listener(struct stop_listener *listener)
{
	struct tide_stop_shelf *shelf = listener->shelf;
	struct tide_item call = listener->call;

	listener->call.fn = NULL;
	atomic_store(&listener->is_being_called, true);
	tide_unlock(&shelf->lock);
	tide_assert_no_lock();
	tide_sanitizer_acquire(listener);
	call.fn(call.arg);
	tide_sanitizer_release(listener);
	tide_lock(&shelf->lock);
	atomic_store(&listener->is_being_called, false);
	tide_futex_wake(&listener->is_being_called, 1);
}

void tide_call_stop_listeners(struct tide_owner *owner, const void *stopped,
			      bool (*is_stopped)(const struct tide_context *context,
						 const void *stopped))
{
	for (int i = 0; i < TIDE_STOP_SHELVES; i++) {
		struct tide_stop_shelf *shelf = &owner->stop_shelves[i];

		tide_lock(&shelf->lock);
		/* One that is being called stays on the list, so the walk can go on from it. */
		for_each_link(link, &shelf->listeners) {
			struct stop_listener *listener = stop_listener_of(link);

			if (listener->task && listener->call.fn &&
			    is_stopped(listener->task, stopped))
				call_listener(listener);
		}
		tide_unlock(&shelf->lock);
	}
}

void tide_stop_listeners_dismiss_slow(struct tide_context *context)
{
	struct tide_owner *owner = context->owner;

	for (int i = 0; i < TIDE_STOP_SHELVES && !tide_forked(&owner->guard); i++) {
		struct tide_stop_shelf *shelf = &owner->stop_shelves[i];

		tide_lock(&shelf->lock);
		for_each_link(link, &shelf->listeners) {
			if (stop_listener_of(link)->task != context)
				continue;
			stop_listener_of(link)->task = NULL;
			tide_owner_hold(owner);
		}
		tide_unlock(&shelf->lock);
	}
	context->stop_listeners = 0;
	atomic_store(&context->pieces_have_listened, false);
}
