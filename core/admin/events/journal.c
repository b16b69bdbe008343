/* SPDX-License-Identifier: MIT */
#include "events/journal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* It is kept as text, which takes a fraction of the memory of jansson's tree. */
struct tide_entry {
	struct tide_entry *older, *newer;
	uint64_t id;
	unsigned int holders; /* the rings that have it */
	const char *pool;     /* follows @json */
	char json[];
};

struct tide_pool_past {
	struct tide_pool_past *next;
	char name[TIDE_NAME_MAX + 1];
	struct tide_entry *recent[TIDE_KINDS][TIDE_RECENT_OF_A_POOL];
	uint64_t count[TIDE_KINDS];
};

/* Put @fresh, which may be NULL, in a ring's @slot, and let go of what was there. */
static void replace(struct tide_journal *journal, struct tide_entry **slot,
		    struct tide_entry *fresh)
{
	struct tide_entry *old = *slot;

	*slot = fresh;
	if (fresh)
		fresh->holders++;
	if (!old || --old->holders)
		return;
	*(old->older ? &old->older->newer : &journal->oldest) = old->newer;
	*(old->newer ? &old->newer->older : &journal->newest) = old->older;
	free(old);
}

static struct tide_pool_past **link_to(struct tide_journal *journal, const char *pool)
{
	struct tide_pool_past **link = &journal->pasts;

	while (*link && !tide_same_word((*link)->name, pool))
		link = &(*link)->next;
	return link;
}

static struct tide_pool_past *past_of(struct tide_journal *journal, const char *pool)
{
	struct tide_pool_past **link = link_to(journal, pool);

	if (!*link && (*link = calloc(1, sizeof(**link))))
		snprintf((*link)->name, sizeof((*link)->name), "%s", pool);
	return *link;
}

void tide_journal_add(struct tide_journal *journal, uint64_t id, enum tide_event_kind kind,
		      const char *pool, const char *json)
{
	size_t json_size = strlen(json) + 1, pool_size = strlen(pool) + 1;
	struct tide_entry *entry = malloc(sizeof(*entry) + json_size + pool_size);
	struct tide_pool_past *past = past_of(journal, pool);

	if (!entry)
		return;
	*entry = (struct tide_entry){ .older = journal->newest, .id = id };
	memcpy(entry->json, json, json_size);
	entry->pool = memcpy(entry->json + json_size, pool, pool_size);
	*(journal->newest ? &journal->newest->newer : &journal->oldest) = entry;
	journal->newest = entry;

	replace(journal, &journal->recent[kind][journal->count[kind]++ % TIDE_RECENT_OF_A_KIND],
		entry);
	if (past)
		replace(journal, &past->recent[kind][past->count[kind]++ % TIDE_RECENT_OF_A_POOL],
			entry);
}

void tide_journal_forget(struct tide_journal *journal, const char *pool)
{
	struct tide_pool_past **link = link_to(journal, pool), *past = *link;

	if (!past)
		return;
	for (size_t kind = 0; kind < TIDE_KINDS; kind++) {
		for (size_t i = 0; i < TIDE_RECENT_OF_A_POOL; i++)
			replace(journal, &past->recent[kind][i], NULL);
	}
	*link = past->next;
	free(past);
}

static bool matches(const struct tide_entry *entry, const struct tide_journal_query *query)
{
	return !query->pool || tide_same_word(entry->pool, query->pool);
}

/* How many events there have been for @query's pool, whether or not they are still kept. */
static uint64_t total_of(const struct tide_journal *journal, const struct tide_journal_query *query)
{
	const struct tide_pool_past *past = journal->pasts;
	uint64_t total = 0;

	while (query->pool && past && !tide_same_word(past->name, query->pool))
		past = past->next;
	for (size_t kind = 0; kind < TIDE_KINDS; kind++)
		total += !query->pool ? journal->count[kind] : past ? past->count[kind] : 0;
	return total;
}

char *tide_journal_write(const struct tide_journal *journal, const struct tide_journal_query *query)
{
	const struct tide_entry *first = NULL, *entry = journal->newest;
	char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	if (!out)
		return NULL;
	for (uint64_t left = query->limit; left && entry && entry->id > query->after;
	     entry = entry->older) {
		if (matches(entry, query)) {
			first = entry;
			left--;
		}
	}
	fputs("{\"events\":[", out);
	for (entry = first; entry; entry = entry->newer) {
		if (matches(entry, query))
			fprintf(out, "%s%s", entry == first ? "" : ",", entry->json);
	}
	fprintf(out, "],\"total\":%" PRIu64 "}", total_of(journal, query));
	tide_memstream_close(out, &text);
	return text;
}

void tide_journal_free(struct tide_journal *journal)
{
	for (struct tide_pool_past *past = journal->pasts, *next; past; past = next) {
		next = past->next;
		free(past);
	}
	for (struct tide_entry *entry = journal->oldest, *next; entry; entry = next) {
		next = entry->newer;
		free(entry);
	}
}
