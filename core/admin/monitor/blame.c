/* SPDX-License-Identifier: MIT */
#include "monitor/blame.h"

#include <stdlib.h>
#include <string.h>

#include "common/sample.h"
#include "common/usage.h"

struct label_rows {
	struct tide_label_info of[TIDE_LABELS_SHOWN];
	size_t count;
};

static void note_run(struct tide_slowest *slowest, const char *label, int64_t nanoseconds)
{
	float time = (float)nanoseconds;
	int place = 0;

	/* It takes its own place, a free one, or else the last, and rises from there. */
	while (place < TIDE_SLOWEST - 1 && slowest->times[place] > 0 &&
	       slowest->labels[place] != label)
		place++;
	if (time <= slowest->times[place])
		return;
	for (; place && slowest->times[place - 1] < time; place--) {
		slowest->labels[place] = slowest->labels[place - 1];
		slowest->times[place] = slowest->times[place - 1];
	}
	slowest->labels[place] = label;
	slowest->times[place] = time;
}

/* What the longest of the tasks since @seen has reached: their mean, unless one broke the record. */
static int64_t longest_since(const struct tide_label_totals *seen,
			     const struct tide_label_info *now)
{
	uint64_t mean = (now->run_time - seen->run_time) / (now->completed - seen->completed);

	/* The sum is read apart from the count, and may already have a task that this lacks. */
	if (now->longest_run > seen->longest_run || mean > (uint64_t)now->longest_run)
		return now->longest_run;
	return (int64_t)mean;
}

static void note_ended(struct tide_blame *blame, const struct label_rows *rows,
		       struct tide_slowest *slowest)
{
	for (size_t i = 0; i < rows->count; i++) {
		const struct tide_label_info *now = &rows->of[i];

		if (now->completed == blame->seen[i].completed)
			continue;
		note_run(slowest, now->label, longest_since(&blame->seen[i], now));
		blame->seen[i] = (struct tide_label_totals){ now->completed, now->run_time,
							     now->longest_run };
	}
}

/* Under the text of its row, since that lasts as long as the pool. The row of the rest is the last. */
static void note_running_task(const struct tide_worker_info *worker, const struct label_rows *rows,
			      struct tide_slowest *slowest)
{
	for (size_t i = 0; i < rows->count; i++) {
		const char *text = rows->of[i].label;

		if (!text || strcmp(text, worker->label) == 0) {
			note_run(slowest, text, worker->running_for);
			return;
		}
	}
}

static void read_label_rows(struct label_rows *rows, struct tide_pool *pool)
{
	*rows = (struct label_rows){ .of = { TIDE_LABEL_INFO_INIT }, .count = TIDE_LABELS_SHOWN };
	if (tide_pool_labels(pool, rows->of, &rows->count))
		rows->count = 0;
	if (rows->count > TIDE_LABELS_SHOWN)
		rows->count = TIDE_LABELS_SHOWN;
}

void tide_blame_init(struct tide_blame *blame, struct tide_pool *pool)
{
	struct tide_slowest before_our_time = { 0 };

	tide_blame_check(blame, pool, false, &before_our_time);
}

void tide_blame_check(struct tide_blame *blame, struct tide_pool *pool, bool any_is_running,
		      struct tide_slowest *slowest)
{
	struct tide_worker_info *workers;
	struct label_rows rows;
	size_t count = 0;

	read_label_rows(&rows, pool);
	note_ended(blame, &rows, slowest);
	workers = any_is_running && rows.count ? tide_workers_read(pool, &count) : NULL;
	for (size_t i = 0; workers && i < count; i++) {
		if (workers[i].label)
			note_running_task(&workers[i], &rows, slowest);
	}
	free(workers);
}

json_t *tide_slowest_json(const struct tide_slowest *slowest)
{
	json_t *list = json_array();
	char name[TIDE_NAME_MAX + 1];

	for (int i = 0; i < TIDE_SLOWEST && slowest->times[i] > 0; i++)
		tide_json_push(&list, json_pack("{ss sf}", "label",
						tide_label_name(name, slowest->labels[i]), "run",
						(double)slowest->times[i] / 1e9));
	return list;
}
