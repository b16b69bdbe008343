/* SPDX-License-Identifier: MIT */
#include "task/labels.h"

#include <string.h>

#include "base/histogram.h"
#include "base/lock.h"
#include "base/sanitizer.h"

/* The row of the labels that found no room. */
#define REST_ROW (TIDE_LABELS_SHOWN - 1)

/* Texts are copied, since a library that uses the default pool may be unloaded before it. */
#define LABEL_BYTES 255

/* Never more than half are in use, so a search soon comes to an empty one. */
#define LABEL_SLOTS ((size_t)2 * REST_ROW)

struct tide_label_rows {
	TIDE_OWN_LINE _Atomic uint64_t of[TIDE_LABELS_SHOWN][TIDE_LABEL_FIGURES];
};

/* Written under the lock, and read with none, unless it says otherwise. */
struct tide_label_table {
	struct tide_lock lock;
	_Atomic size_t count;		       /* of rows in use, the rest's included */
	_Atomic uint8_t slots[LABEL_SLOTS];    /* by the hash of a text: its row plus 1, or 0 */
	char texts[REST_ROW][LABEL_BYTES + 1]; /* each is set before its slot and the count */

	/* No lock: what other threads have counted, and workers that have left. */
	struct tide_label_rows shared;
};

void tide_labels_destroy(struct tide_labels *labels)
{
	tide_sanitizer_acquire(labels);
	free(atomic_load(&labels->table));
}

static struct tide_label_table *label_table(struct tide_labels *labels)
{
	struct tide_label_table *table = atomic_load(&labels->table), *made;

	if (tide_likely(table))
		return table;
	made = tide_alloc_lines(sizeof(*made));
	tide_sanitizer_release(labels);
	if (!made || atomic_compare_exchange_strong(&labels->table, &table, made))
		return made;
	free(made);
	return table;
}

/* FNV-1a. */
static size_t hash_label(const char *label)
{
	uint32_t hash = 2166136261U;

	for (size_t i = 0; i < LABEL_BYTES && label[i]; i++)
		hash = (hash ^ (unsigned char)label[i]) * 16777619U;
	return hash ^ hash >> 16;
}

/* The label's row plus 1; or 0, and then *@slot is the empty one where it belongs. */
static size_t search_label(struct tide_labels *labels, const char *label, size_t *slot)
{
	struct tide_label_table *table = atomic_load(&labels->table);
	size_t found;

	for (; (found = atomic_load(&table->slots[*slot])); *slot = (*slot + 1) % LABEL_SLOTS) {
		/* Another thread may have written that text. */
		tide_sanitizer_acquire(labels);
		if (strncmp(table->texts[found - 1], label, LABEL_BYTES) == 0)
			break;
	}
	return found;
}

static size_t row_of_label(struct tide_labels *labels, const char *label)
{
	struct tide_label_table *table = atomic_load(&labels->table);
	/* Before the search, which is then final if the table was full. */
	bool is_full = atomic_load(&table->count) == TIDE_LABELS_SHOWN;
	size_t slot = hash_label(label) % LABEL_SLOTS;
	size_t found = search_label(labels, label, &slot), row;

	if (found || is_full)
		return found ? found - 1 : REST_ROW;
	tide_lock(&table->lock);
	found = search_label(labels, label, &slot);
	row = found ? found - 1 : atomic_load(&table->count);
	if (!found && row < REST_ROW) {
		tide_sanitizer_acquire(labels);
		memcpy(table->texts[row], label, strnlen(label, LABEL_BYTES));
		tide_sanitizer_release(labels);
		atomic_store(&table->slots[slot], (uint8_t)(row + 1));
	}
	if (row > REST_ROW)
		row = REST_ROW;
	if (!found)
		atomic_store(&table->count, row + 1);
	tide_unlock(&table->lock);
	return row;
}

static void add_to_shared_row(_Atomic uint64_t *row, enum tide_label_figure figure, uint64_t amount)
{
	uint64_t longest;

	if (figure != TIDE_LABEL_LONGEST_RUN) {
		atomic_fetch_add(&row[figure], amount);
		return;
	}
	longest = atomic_load(&row[figure]);
	while (amount > longest && !atomic_compare_exchange_weak(&row[figure], &longest, amount))
		;
}

static void add_to_own_row(_Atomic uint64_t *row, enum tide_label_figure figure, uint64_t amount)
{
	if (figure != TIDE_LABEL_LONGEST_RUN)
		tide_own_add(&row[figure], amount);
	else if (amount > atomic_load_explicit(&row[figure], memory_order_relaxed))
		atomic_store_explicit(&row[figure], amount, memory_order_relaxed);
}

/* NULL for lack of memory. */
static _Atomic uint64_t *own_label_row(struct tide_labels *labels, struct tide_own_labels *own,
				       const char *label)
{
	struct tide_label_rows *rows = atomic_load(&own->rows);

	if (tide_unlikely(!rows)) {
		rows = label_table(labels) ? tide_alloc_lines(sizeof(*rows)) : NULL;
		if (!rows)
			return NULL;
		atomic_store(&own->rows, rows);
	}
	if (label != own->last) {
		own->last_row = row_of_label(labels, label);
		own->last = label;
	}
	return rows->of[own->last_row];
}

void tide_labels_count(struct tide_labels *labels, struct tide_own_labels *own, const char *label,
		       enum tide_label_figure figure, uint64_t amount)
{
	_Atomic uint64_t *row = own ? own_label_row(labels, own, label) : NULL;
	struct tide_label_table *table;

	if (row)
		add_to_own_row(row, figure, amount);
	else if ((table = label_table(labels)))
		add_to_shared_row(table->shared.of[row_of_label(labels, label)], figure, amount);
}

void tide_labels_count_run(struct tide_labels *labels, struct tide_own_labels *own,
			   const char *label, int64_t time)
{
	tide_labels_count(labels, own, label, TIDE_LABEL_LONGEST_RUN, (uint64_t)time);
	tide_labels_count(labels, own, label, TIDE_LABEL_RUN, (uint64_t)time);
	tide_labels_count(labels, own, label, TIDE_LABEL_COMPLETED, 1);
}

void tide_labels_retire(struct tide_labels *labels, struct tide_own_labels *own)
{
	struct tide_label_table *table = atomic_load(&labels->table);
	struct tide_label_rows *rows = atomic_exchange(&own->rows, NULL);

	if (!rows)
		return;
	for (size_t row = 0; row < atomic_load(&table->count); row++) {
		for (int figure = 0; figure < TIDE_LABEL_FIGURES; figure++)
			add_to_shared_row(table->shared.of[row], figure,
					  atomic_load(&rows->of[row][figure]));
	}
	free(rows);
}

static void sum_label_rows(struct tide_label_rows *from, struct tide_label_info *rows, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		_Atomic uint64_t *row = from->of[i];
		int64_t longest;

		rows[i].completed += atomic_load(&row[TIDE_LABEL_COMPLETED]);
		rows[i].dropped += atomic_load(&row[TIDE_LABEL_DROPPED]);
		rows[i].refused += atomic_load(&row[TIDE_LABEL_REFUSED]);
		rows[i].wait_time += atomic_load(&row[TIDE_LABEL_WAIT]);
		rows[i].run_time += atomic_load(&row[TIDE_LABEL_RUN]);
		longest = (int64_t)atomic_load(&row[TIDE_LABEL_LONGEST_RUN]);
		if (longest > rows[i].longest_run)
			rows[i].longest_run = longest;
	}
}

size_t tide_labels_read(struct tide_labels *labels, struct tide_label_info rows[TIDE_LABELS_SHOWN])
{
	struct tide_label_table *table = atomic_load(&labels->table);
	size_t count = table ? atomic_load(&table->count) : 0;

	if (!count)
		return 0;
	tide_sanitizer_acquire(labels);
	for (size_t i = 0; i < count; i++)
		rows[i] =
			(struct tide_label_info){ .size = sizeof(*rows),
						  .label = i < REST_ROW ? table->texts[i] : NULL };
	sum_label_rows(&table->shared, rows, count);
	return count;
}

void tide_labels_read_own(struct tide_own_labels *own, struct tide_label_info *rows, size_t count)
{
	struct tide_label_rows *from = atomic_load(&own->rows);

	if (from)
		sum_label_rows(from, rows, count);
}
