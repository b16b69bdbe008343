/* SPDX-License-Identifier: MIT */
/* A circular, doubly linked list, whose links are members of its entries. */
#ifndef TIDE_LIST_H
#define TIDE_LIST_H

#include <stdbool.h>
#include <stddef.h>

#define tide_container_of(pointer, type, member) \
	((type *)(void *)((char *)(pointer)-offsetof(type, member)))

struct tide_list {
	struct tide_list *prev, *next;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the name */
#define for_each_link(link, list) \
	for (struct tide_list *link = (list)->next; link != (list); link = link->next)

/* The same, for a body that may remove the link. */
#define for_each_link_safe(link, list)                             \
	for (struct tide_list * link##_next, *link = (list)->next; \
	     link##_next = link->next, link != (list); link = link##_next)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline void tide_list_init(struct tide_list *list)
{
	list->prev = list;
	list->next = list;
}

static inline bool tide_list_is_empty(const struct tide_list *list)
{
	return list->next == list;
}

static inline void tide_list_insert_before(struct tide_list *next, struct tide_list *link)
{
	link->prev = next->prev;
	link->next = next;
	next->prev->next = link;
	next->prev = link;
}

static inline void tide_list_append(struct tide_list *list, struct tide_list *link)
{
	tide_list_insert_before(list, link);
}

static inline void tide_list_remove(struct tide_list *link)
{
	link->prev->next = link->next;
	link->next->prev = link->prev;
}

/* Append all of @from to @to, which leaves @from empty. */
static inline void tide_list_move_all(struct tide_list *to, struct tide_list *from)
{
	if (tide_list_is_empty(from))
		return;
	from->next->prev = to->prev;
	to->prev->next = from->next;
	from->prev->next = to;
	to->prev = from->prev;
	tide_list_init(from);
}

#endif
