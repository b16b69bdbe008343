/* SPDX-License-Identifier: MIT */
#include "task/on_stop.h"

#include "base/error.h"
#include "task/stop_listeners.h"

enum {
	HOOK_UNUSED,
	HOOK_LISTED,
	HOOK_BEING_CALLED
};

static bool is_of(const struct tide_context *context, const void *stopped)
{
	return !stopped || stopped == context->job || stopped == context->work ||
	       (context->job && tide_job_is_in(context->job, stopped));
}

static bool is_stopped_with(const struct tide_context *context, const void *stopped)
{
	return is_of(context, stopped) && tide_context_should_stop(context);
}

static struct tide_stop_hook *first_to_call(struct tide_owner *owner, const void *stopped)
{
	tide_assert_locked(&owner->lock);
	for_each_link(link, &owner->stop_hooks) {
		struct tide_context *context =
			tide_container_of(link, struct tide_context, stop_hook.link);

		if (is_stopped_with(context, stopped))
			return &context->stop_hook;
	}
	return NULL;
}

void tide_call_stop_hooks(struct tide_owner *owner, const void *stopped)
{
	struct tide_stop_hook *hook;

	tide_lock(&owner->lock);
	while ((hook = first_to_call(owner, stopped))) {
		struct tide_item call = hook->call;

		tide_list_remove(&hook->link);
		hook->caller = pthread_self();
		atomic_store(&hook->state, HOOK_BEING_CALLED);
		tide_unlock(&owner->lock);
		tide_assert_no_lock();
		tide_sanitizer_acquire(hook);
		call.fn(call.arg);
		tide_sanitizer_release(hook);
		tide_lock(&owner->lock);
		atomic_store(&hook->state, HOOK_UNUSED);
		tide_futex_wake(&hook->state, 1);
	}
	tide_unlock(&owner->lock);
	tide_call_stop_listeners(owner, stopped, is_stopped_with);
}

void tide_stop_hook_clear_slow(struct tide_context *context)
{
	struct tide_stop_hook *hook = &context->stop_hook;
	struct tide_owner *owner = context->owner;

	tide_lock(&owner->lock);
	/* A task that stops itself is inside the call, and must not wait for it. */
	while (atomic_load(&hook->state) == HOOK_BEING_CALLED &&
	       !pthread_equal(hook->caller, pthread_self())) {
		tide_unlock(&owner->lock);
		tide_futex_wait(&hook->state, HOOK_BEING_CALLED, INT64_MAX);
		tide_lock(&owner->lock);
	}
	if (atomic_load(&hook->state) == HOOK_LISTED) {
		tide_list_remove(&hook->link);
		atomic_store(&hook->state, HOOK_UNUSED);
	}
	tide_unlock(&owner->lock);
	tide_sanitizer_acquire(hook);
	context->has_stop_hook = false;
}

/* False if the task is to stop already. A stopper sets its flag before it takes the lock. */
static bool list_stop_hook(struct tide_context *context, struct tide_item call)
{
	struct tide_stop_hook *hook = &context->stop_hook;
	struct tide_owner *owner = context->owner;

	tide_lock(&owner->lock);
	context->has_stop_hook = !tide_context_should_stop(context);
	if (context->has_stop_hook) {
		tide_sanitizer_release(hook);
		hook->call = call;
		atomic_store(&hook->state, HOOK_LISTED);
		tide_list_append(&owner->stop_hooks, &hook->link);
	}
	tide_unlock(&owner->lock);
	return context->has_stop_hook;
}

int tide_on_stop(tide_fn *fn, void *arg)
{
	struct tide_context *context = tide_running_context();

	if (!context)
		return tide_refuse("tide_on_stop() was called outside a task, or in a piece");
	if (tide_forked(&context->owner->guard))
		return -ECHILD;
	tide_stop_hook_clear(context);
	if (fn && !list_stop_hook(context, (struct tide_item){ fn, arg }))
		fn(arg);
	return 0;
}
