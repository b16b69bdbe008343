/* SPDX-License-Identifier: MIT */
/* A circular, doubly linked list. An entry starts with its link, so a cast finds it. */
#ifndef TIDE_LIST_H
#define TIDE_LIST_H

struct tide_list {
	struct tide_list *prev, *next;
};

static inline void tide_list_init(struct tide_list *list)
{
	list->prev = list;
	list->next = list;
}

static inline void tide_list_append(struct tide_list *list, struct tide_list *link)
{
	link->prev = list->prev;
	link->next = list;
	list->prev->next = link;
	list->prev = link;
}

static inline void tide_list_remove(struct tide_list *link)
{
	link->prev->next = link->next;
	link->next->prev = link->prev;
}

#endif
