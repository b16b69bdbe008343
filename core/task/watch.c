/* SPDX-License-Identifier: MIT */
#include "task/watch.h"

void tide_watcher_init(struct tide_watcher *watcher, void (*alert)(struct tide_watcher *watcher))
{
	*watcher = (struct tide_watcher){ .alert = alert };
	tide_list_init(&watcher->news);
	tide_list_init(&watcher->quiet);
}

static struct tide_watch *last_watch(struct tide_list *list)
{
	return tide_list_is_empty(list)
		       ? NULL
		       : tide_container_of(list->prev, struct tide_watch, on_watcher);
}

static void move_watch(struct tide_watch *watch, bool has_news)
{
	struct tide_watcher *watcher = watch->watcher;

	tide_assert_locked(&watcher->lock);
	tide_list_remove(&watch->on_watcher);
	tide_list_append(has_news ? &watcher->news : &watcher->quiet, &watch->on_watcher);
	atomic_store(&watch->has_news, has_news);
}

struct tide_watch *tide_watcher_next(struct tide_watcher *watcher)
{
	struct tide_watch *watch;

	tide_lock(&watcher->lock);
	watch = last_watch(&watcher->news);
	if (watch)
		move_watch(watch, false);
	tide_unlock(&watcher->lock);
	return watch;
}

struct tide_watch *tide_watcher_any(struct tide_watcher *watcher)
{
	struct tide_watch *watch;

	tide_lock(&watcher->lock);
	watch = last_watch(tide_list_is_empty(&watcher->news) ? &watcher->quiet : &watcher->news);
	tide_unlock(&watcher->lock);
	return watch;
}

/* True if the watcher had no news before. */
static bool give_news(struct tide_watch *watch)
{
	struct tide_watcher *watcher = watch->watcher;
	bool is_first;

	tide_lock(&watcher->lock);
	is_first = tide_list_is_empty(&watcher->news);
	move_watch(watch, true);
	tide_unlock(&watcher->lock);
	return is_first;
}

void tide_watch_revisit(struct tide_watch *watch)
{
	give_news(watch);
}

struct tide_watch *tide_watch_find(struct tide_list *watches, const struct tide_watcher *watcher)
{
	for_each_link(link, watches) {
		struct tide_watch *watch = tide_container_of(link, struct tide_watch, on_thing);

		if (watch->watcher == watcher)
			return watch;
	}
	return NULL;
}

void tide_watch_begin(struct tide_watch *watch, struct tide_list *watches,
		      struct tide_watcher *watcher)
{
	watch->watcher = watcher;
	tide_list_init(&watch->on_watcher);
	give_news(watch);
	tide_list_append(watches, &watch->on_thing);
}

void tide_watch_end(struct tide_watch *watch)
{
	tide_list_remove(&watch->on_thing);
	tide_lock(&watch->watcher->lock);
	tide_list_remove(&watch->on_watcher);
	tide_unlock(&watch->watcher->lock);
}

void tide_watches_notify(struct tide_list *watches, bool casts_doubt)
{
	for_each_link(link, watches) {
		struct tide_watch *watch = tide_container_of(link, struct tide_watch, on_thing);

		if (casts_doubt)
			atomic_store(&watch->watcher->is_in_doubt, true);
		/* The watcher clears the flag before it takes the thing's lock to look. */
		if (!atomic_load(&watch->has_news) && give_news(watch))
			watch->watcher->alert(watch->watcher);
	}
}
