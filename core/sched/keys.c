/* SPDX-License-Identifier: MIT */
#include "sched/keys.h"

#include "base/sizes.h"

#define FIRST_BUCKETS 16

/* Room for so many keys is kept, so that a steady load allocates nothing. */
#define KEYS_WORTH_KEEPING 16384

void tide_key_table_init(struct tide_key_table *table)
{
	tide_slabs_init(&table->slabs, sizeof(struct tide_key));
}

/* The table's address is mixed in, so that keys from outside cannot be chosen to collide. */
static struct tide_key **bucket_of(struct tide_key_table *table, uint64_t value)
{
	uint64_t bits = (value ^ (uintptr_t)table) * UINT64_C(0x9e3779b97f4a7c15);

	bits = (bits ^ bits >> 32) * UINT64_C(0x9e3779b97f4a7c15);
	return &table->buckets[(bits >> 32) & (table->bucket_count - 1)];
}

static void insert_key(struct tide_key_table *table, struct tide_key *key)
{
	struct tide_key **bucket = bucket_of(table, key->value);

	key->next = *bucket;
	*bucket = key;
}

/* If there is no memory the table stays as it is, which only makes it slower. */
static void rehash(struct tide_key_table *table, size_t bucket_count)
{
	struct tide_key **old = table->buckets;
	struct tide_key **buckets = calloc(bucket_count, sizeof(struct tide_key *));
	size_t old_count = table->bucket_count;

	if (!buckets)
		return;
	table->buckets = buckets;
	table->bucket_count = bucket_count;
	for (size_t i = 0; i < old_count; i++) {
		for (struct tide_key *next, *key = old[i]; key; key = next) {
			next = key->next;
			insert_key(table, key);
		}
	}
	free(old);
}

static struct tide_key *pop_key(struct tide_spare_object **chain)
{
	struct tide_spare_object *first = *chain;

	*chain = first->next;
	return tide_container_of(first, struct tide_key, spare);
}

static void prepare_key(void *key, tide_slab_tag tag, void *unused)
{
	(void)unused;
	((struct tide_key *)key)->slab_tag = tag;
}

static struct tide_key *allocate_key(struct tide_key_table *table)
{
	struct tide_key *key;

	if (table->spares)
		return pop_key(&table->spares);
	if (table->from_malloc < KEYS_WORTH_KEEPING) {
		key = calloc(1, sizeof(*key));
		table->from_malloc += key != NULL;
		return key;
	}
	if (!table->stock)
		table->stock = tide_slabs_take(&table->slabs);
	if (!table->stock)
		table->stock = tide_slabs_grow(&table->slabs, prepare_key, NULL);
	return table->stock ? pop_key(&table->stock) : NULL;
}

static void free_key(struct tide_key_table *table, struct tide_key *key)
{
	if (key->slab_tag) {
		tide_slabs_put(&table->slabs, &key->spare, key->slab_tag);
	} else {
		key->spare.next = table->spares;
		table->spares = &key->spare;
	}
}

struct tide_key *tide_key_table_get(struct tide_key_table *table, uint64_t value)
{
	struct tide_key *key;

	if (table->count >= table->bucket_count)
		rehash(table, tide_most(2 * table->bucket_count, FIRST_BUCKETS));
	if (!table->buckets)
		return NULL;
	for (key = *bucket_of(table, value); key; key = key->next) {
		if (key->value == value)
			return key;
	}

	key = allocate_key(table);
	if (!key)
		return NULL;
	*key = (struct tide_key){ .value = value, .slab_tag = key->slab_tag };
	tide_list_init(&key->waiting);
	tide_list_init(&key->watches);
	insert_key(table, key);
	table->count++;
	return key;
}

void tide_key_table_put(struct tide_key_table *table, struct tide_key *key)
{
	struct tide_key **link;

	if (key->unended || !tide_list_is_empty(&key->waiting) ||
	    !tide_list_is_empty(&key->watches))
		return;
	for (link = bucket_of(table, key->value); *link != key;)
		link = &(*link)->next;
	*link = key->next;
	free_key(table, key);
	if (--table->count < table->bucket_count / 16 &&
	    table->bucket_count > 2 * KEYS_WORTH_KEEPING)
		rehash(table, tide_most(table->bucket_count / 4, 2 * KEYS_WORTH_KEEPING));
}

void tide_key_table_destroy(struct tide_key_table *table)
{
	while (table->stock)
		free_key(table, pop_key(&table->stock));
	while (table->spares)
		free(pop_key(&table->spares));
	free(table->buckets);
}
