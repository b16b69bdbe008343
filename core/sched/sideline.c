/* SPDX-License-Identifier: MIT */
#include "sched/sideline.h"

void tide_sideline_init(struct tide_sideline *sideline)
{
	tide_list_init(&sideline->sorted);
}

/* A node's prev is NULL unless it is in the sorted list. */
void tide_sideline_push(struct tide_sideline *sideline, struct tide_side_node *node)
{
	struct tide_list *top = atomic_load(&sideline->pushed);

	do
		node->link.next = top;
	while (!atomic_compare_exchange_weak(&sideline->pushed, &top, &node->link));
	tide_race("sideline: pushed, nobody told");
}

static void sort_pushed(struct tide_sideline *sideline)
{
	struct tide_list *newer = &sideline->sorted;

	tide_assert_locked(&sideline->lock);
	if (!atomic_load(&sideline->pushed))
		return;
	/* First, so that the nodes are at no instant out of sight. */
	atomic_store(&sideline->has_sorted, true);
	for (struct tide_list *older, *link = atomic_exchange(&sideline->pushed, NULL); link;
	     newer = link, link = older) {
		older = link->next;
		tide_list_insert_before(newer, link);
	}
}

static void unlink_node(struct tide_sideline *sideline, struct tide_side_node *node)
{
	tide_assert_locked(&sideline->lock);
	tide_list_remove(&node->link);
	node->link.prev = NULL;
	if (tide_list_is_empty(&sideline->sorted))
		atomic_store(&sideline->has_sorted, false);
}

static struct tide_side_node *node_of_link(struct tide_list *link)
{
	return tide_container_of(link, struct tide_side_node, link);
}

bool tide_sideline_pop(struct tide_sideline *sideline, struct tide_item *item)
{
	bool found;

	if (!tide_sideline_has_any(sideline))
		return false;
	tide_lock(&sideline->lock);
	sort_pushed(sideline);
	found = !tide_list_is_empty(&sideline->sorted);
	if (found) {
		struct tide_side_node *node = node_of_link(sideline->sorted.next);

		*item = (struct tide_item){ NULL, node->arg };
		unlink_node(sideline, node);
	}
	tide_unlock(&sideline->lock);
	return found;
}

bool tide_sideline_remove(struct tide_sideline *sideline, struct tide_side_node *node)
{
	bool found;

	tide_lock(&sideline->lock);
	sort_pushed(sideline);
	found = node->link.prev != NULL;
	if (found)
		unlink_node(sideline, node);
	tide_unlock(&sideline->lock);
	return found;
}

void tide_sideline_peek(struct tide_sideline *sideline,
			bool (*visit)(struct tide_item item, void *context), void *context)
{
	sort_pushed(sideline);
	for_each_link(link, &sideline->sorted) {
		if (!visit((struct tide_item){ NULL, node_of_link(link)->arg }, context))
			break;
	}
}
