/* SPDX-License-Identifier: MIT */
#include "task/table.h"

#include "base/sizes.h"

#define FIRST_BUCKETS 16

#define BYTES_WORTH_KEEPING ((size_t)1536 * 1024)

void tide_table_init(struct tide_table *table, size_t entry_size, size_t parts)
{
	table->worth_keeping = BYTES_WORTH_KEEPING / parts / entry_size;
	tide_slabs_init(&table->slabs, entry_size);
}

/* The table's address is mixed in, so that numbers from outside cannot be picked to collide. */
static struct tide_entry **bucket_of(struct tide_table *table, uint64_t number)
{
	uint64_t bits = (number ^ (uintptr_t)table) * TIDE_GOLDEN_RATIO;

	bits = (bits ^ bits >> 32) * TIDE_GOLDEN_RATIO;
	return &table->buckets[(bits >> 32) & (table->bucket_count - 1)];
}

static void insert_entry(struct tide_table *table, struct tide_entry *entry)
{
	struct tide_entry **bucket = bucket_of(table, entry->number);

	entry->next = *bucket;
	*bucket = entry;
}

/* If there is no memory the table stays as it is, which only makes it slower. */
static void rehash(struct tide_table *table, size_t bucket_count)
{
	struct tide_entry **old = table->buckets;
	struct tide_entry **buckets = calloc(bucket_count, sizeof(struct tide_entry *));
	size_t old_count = table->bucket_count;

	if (!buckets)
		return;
	table->buckets = buckets;
	table->bucket_count = bucket_count;
	for (size_t i = 0; i < old_count; i++) {
		for (struct tide_entry *next, *entry = old[i]; entry; entry = next) {
			next = entry->next;
			insert_entry(table, entry);
		}
	}
	free(old);
}

static struct tide_entry *pop_entry(struct tide_spare_object **chain)
{
	struct tide_spare_object *first = *chain;

	*chain = first->next;
	return tide_container_of(first, struct tide_entry, spare);
}

static void prepare_entry(void *entry, tide_slab_tag tag, void *unused)
{
	(void)unused;
	((struct tide_entry *)entry)->slab_tag = tag;
}

static void free_entry(struct tide_table *table, struct tide_entry *entry)
{
	if (entry->slab_tag) {
		tide_slabs_put(&table->slabs, &entry->spare, entry->slab_tag);
	} else {
		entry->spare.next = table->spares;
		table->spares = &entry->spare;
	}
}

/* Doubling, or a load that is steady would still meet a new peak now and then. */
static void add_spares(struct tide_table *table)
{
	size_t wanted = tide_least(2 * table->from_malloc + 1, table->worth_keeping);
	struct tide_entry *entry;

	while (table->from_malloc < wanted && (entry = calloc(1, table->slabs.object_size))) {
		table->from_malloc++;
		free_entry(table, entry);
	}
}

static struct tide_entry *allocate_entry(struct tide_table *table)
{
	if (!table->spares)
		add_spares(table);
	if (table->spares)
		return pop_entry(&table->spares);
	if (table->from_malloc < table->worth_keeping)
		return NULL;
	if (!table->stock)
		table->stock = tide_slabs_take(&table->slabs);
	if (!table->stock)
		table->stock = tide_slabs_grow(&table->slabs, prepare_entry, NULL);
	return table->stock ? pop_entry(&table->stock) : NULL;
}

struct tide_entry *tide_table_find(struct tide_table *table, uint64_t number)
{
	struct tide_entry *entry = table->buckets ? *bucket_of(table, number) : NULL;

	while (entry && entry->number != number)
		entry = entry->next;
	return entry;
}

struct tide_entry *tide_table_add(struct tide_table *table, uint64_t number)
{
	struct tide_entry *entry;

	if (table->count >= table->bucket_count)
		rehash(table, tide_most(2 * table->bucket_count, FIRST_BUCKETS));
	entry = table->buckets ? allocate_entry(table) : NULL;
	if (!entry)
		return NULL;
	memset(entry + 1, 0, table->slabs.object_size - sizeof(*entry));
	entry->number = number;
	insert_entry(table, entry);
	table->count++;
	return entry;
}

void tide_table_remove(struct tide_table *table, struct tide_entry *entry)
{
	struct tide_entry **link;

	for (link = bucket_of(table, entry->number); *link != entry;)
		link = &(*link)->next;
	*link = entry->next;
	free_entry(table, entry);
	if (--table->count < table->bucket_count / 16 &&
	    table->bucket_count > 4 * table->worth_keeping)
		rehash(table, table->bucket_count / 2);
}

void tide_table_destroy(struct tide_table *table)
{
	while (table->stock)
		free_entry(table, pop_entry(&table->stock));
	while (table->spares)
		free(pop_entry(&table->spares));
	free(table->buckets);
}
