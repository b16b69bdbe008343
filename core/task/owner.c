/* SPDX-License-Identifier: MIT */
#include "task/owner.h"

struct tide_owner *tide_owner_create(struct tide_pool *pool)
{
	struct tide_owner *owner = tide_alloc_lines(sizeof(*owner));

	if (!owner)
		return NULL;
	if (tide_fork_guard_init(&owner->guard)) {
		free(owner);
		return NULL;
	}
	owner->pool = pool;
	atomic_init(&owner->holders, 1);
	tide_list_init(&owner->listeners);
	tide_list_init(&owner->stop_hooks);
	for (int i = 0; i < TIDE_STOP_SHELVES; i++)
		tide_list_init(&owner->stop_shelves[i].listeners);
	return owner;
}

void tide_owner_hold(struct tide_owner *owner)
{
	atomic_fetch_add(&owner->holders, 1);
}

void tide_owner_release(struct tide_owner *owner)
{
	if (!tide_count_down(&owner->holders))
		return;
	tide_fork_guard_destroy(&owner->guard);
	free(owner);
}

void tide_owner_disown(struct tide_owner *owner)
{
	tide_refs_wait_out(&owner->calls);
	atomic_store(&owner->short_of_workers, false);
	atomic_store(&owner->destroyed, true);
}

void tide_owner_listen(struct tide_owner *owner, struct tide_listener *listener)
{
	tide_lock(&owner->lock);
	tide_list_append(&owner->listeners, &listener->link);
	tide_unlock(&owner->lock);
}

void tide_owner_stop_listening(struct tide_owner *owner, struct tide_listener *listener)
{
	tide_lock(&owner->lock);
	tide_list_remove(&listener->link);
	tide_unlock(&owner->lock);
}

void tide_owner_alert(struct tide_owner *owner)
{
	tide_lock(&owner->lock);
	for_each_link(link, &owner->listeners) {
		struct tide_listener *listener =
			tide_container_of(link, struct tide_listener, link);

		listener->alert(listener);
	}
	tide_unlock(&owner->lock);
}
