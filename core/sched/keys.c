/* SPDX-License-Identifier: MIT */
#include "sched/keys.h"

#include "base/sizes.h"

#define FIRST_BUCKETS 16

/* Room for so many keys is kept, so that a steady load allocates nothing. */
#define KEYS_WORTH_KEEPING 16384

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

static struct tide_key *take_spare_key(struct tide_key_table *table)
{
	struct tide_key *key = table->spares;

	if (key) {
		table->spares = key->next;
		table->spare_count--;
	}
	return key;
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

	key = table->spares ? take_spare_key(table) : malloc(sizeof(*key));
	if (!key)
		return NULL;
	*key = (struct tide_key){ .value = value };
	tide_list_init(&key->waiting);
	insert_key(table, key);
	table->count++;
	return key;
}

void tide_key_table_put(struct tide_key_table *table, struct tide_key *key)
{
	struct tide_key **link;

	if (key->unended || !tide_list_is_empty(&key->waiting))
		return;
	for (link = bucket_of(table, key->value); *link != key;)
		link = &(*link)->next;
	*link = key->next;
	if (table->spare_count < KEYS_WORTH_KEEPING) {
		key->next = table->spares;
		table->spares = key;
		table->spare_count++;
	} else {
		free(key);
	}
	if (--table->count < table->bucket_count / 16 &&
	    table->bucket_count > 2 * KEYS_WORTH_KEEPING)
		rehash(table, tide_most(table->bucket_count / 4, 2 * KEYS_WORTH_KEEPING));
}

void tide_key_table_destroy(struct tide_key_table *table)
{
	while (table->spares)
		free(take_spare_key(table));
	free(table->buckets);
}
