/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_TIMING_H
#define TIDEPOOL_TIMING_H

#include <tidepool/task.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TIDE_HISTOGRAM_BUCKETS 92

/**
 * struct tide_histogram - how many durations fell in each bucket; its size never changes
 * @count: the sum of @buckets
 * @sum: of the durations, in nanoseconds, modulo 2^64
 * @buckets: those up to the bucket's tide_histogram_bound(), and over that of the one before
 */
struct tide_histogram {
	uint64_t count;
	uint64_t sum;
	uint64_t buckets[TIDE_HISTOGRAM_BUCKETS];
};

/**
 * struct tide_timing - how long a pool's tasks wait and run; start from TIDE_TIMING_INIT
 * @size: the size of this struct in the caller's build
 * @reserved: zero
 * @oldest_queued: how long the oldest task that no worker has taken has waited, or 0
 * @longest_running: how long the oldest task that is running has run, or 0
 * @wait: from a task's admission, or the end of its delay and its after, until a worker took it,
 *	to run it or to find it expired. That includes its time behind a key.
 * @run: from before_task until after_task returned, on workers.
 */
struct tide_timing {
	size_t size;
	uintptr_t reserved;
	int64_t oldest_queued;
	int64_t longest_running;
	struct tide_histogram wait;
	struct tide_histogram run;
};

/**
 * struct tide_worker_info - what one worker is doing; start from TIDE_WORKER_INFO_INIT
 * @size: the size of this struct in the caller's build
 * @fn: the task's function, or NULL if the worker is running no timed task
 * @arg: its argument, to tell it by; the task may have ended and freed it
 * @number: as in the thread's name
 * @running_for: how long the task has run, or 0
 * @label: the task's, or NULL
 * @tid: the worker's thread id, as from gettid(), or 0 if it has yet to run
 */
struct tide_worker_info {
	size_t size;
	tide_fn *fn;
	void *arg;
	size_t number;
	int64_t running_for;
	const char *label;
	size_t tid;
};

/* The most rows that tide_pool_labels() gives: 64 labels, and one for the rest. */
#define TIDE_LABELS_SHOWN 65

/**
 * struct tide_label_info - what the tasks of one label have done; start from TIDE_LABEL_INFO_INIT
 * @size: the size of this struct in the caller's build
 * @label: the pool's own copy of the text, up to 255 bytes of it; or NULL for all the labels that
 *	found no room
 * @completed: tasks, and runs of work items, that completed
 * @dropped: tasks that were accepted, and ended in any other way
 * @refused: tasks whose submit failed for lack of room; each of a batch counts
 * @wait_time: the sum of the waits, as struct tide_timing measures them, modulo 2^64
 * @run_time: likewise of the runs, so a task that ran inside its submit adds none
 * @longest_run: the longest of those
 */
struct tide_label_info {
	size_t size;
	const char *label;
	uint64_t completed;
	uint64_t dropped;
	uint64_t refused;
	uint64_t wait_time;
	uint64_t run_time;
	int64_t longest_run;
};

/* clang-format off */
#define TIDE_LABEL_INFO_INIT { sizeof(struct tide_label_info), NULL, 0, 0, 0, 0, 0, 0 }
#define TIDE_TIMING_INIT { sizeof(struct tide_timing), 0, 0, 0, { 0, 0, { 0 } }, { 0, 0, { 0 } } }
#define TIDE_WORKER_INFO_INIT { sizeof(struct tide_worker_info), NULL, NULL, 0, 0, NULL, 0 }
/* clang-format on */

/**
 * tide_pool_timing() - read how long a pool's tasks wait and run
 * @pool: the pool
 * @timing: filled up to its size, so start from TIDE_TIMING_INIT
 *
 * A wait is measured if the timing setting was on at the submit, and a run if it was on at the
 * start. Tasks that run inside their submit are not measured. The histograms only ever grow:
 * reading resets nothing, nor does turning timing off.
 *
 * Return: 0 on success.
 * * -EINVAL - an argument is NULL, or the size is implausible
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_pool_timing(struct tide_pool *pool, struct tide_timing *timing);

/**
 * tide_pool_workers() - read what each worker is running, and for how long
 * @pool: the pool
 * @workers: an array whose first element starts from TIDE_WORKER_INFO_INIT; NULL if @count is 0
 * @count: the array's length. It receives the number of workers, which may be more than fitted.
 *
 * Only tasks that started while the timing setting was on are shown.
 *
 * Return: 0 on success.
 * * -EINVAL - an argument is NULL, or the size is implausible
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_pool_workers(struct tide_pool *pool, struct tide_worker_info *workers,
			       size_t *count);

/**
 * tide_pool_labels() - read what the tasks of each label have done
 * @pool: the pool
 * @labels: an array whose first element starts from TIDE_LABEL_INFO_INIT; NULL if @count is 0
 * @count: the array's length. It receives the number of rows, which may be more than fitted.
 *
 * Tasks are counted while the timing setting is on, if they have a label. Labels with equal text
 * are one. The first 64 to be counted get a row each, and the rest share one more. A row keeps its
 * position, and its figures only ever grow.
 *
 * Return: 0 on success.
 * * -EINVAL - an argument is NULL, or the size is implausible
 * * -ECHILD - the pool was made before a fork(), and this is the child
 */
TIDE_API int tide_pool_labels(struct tide_pool *pool, struct tide_label_info *labels,
			      size_t *count);

/**
 * tide_histogram_bound() - give the longest duration that a bucket holds
 * @bucket: an index into the buckets of a struct tide_histogram
 *
 * Bounds go 1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6 and 8 times each power of ten, from a microsecond to
 * a thousand seconds.
 *
 * Return: nanoseconds; TIDE_FOREVER for the last bucket and beyond.
 */
TIDE_API int64_t tide_histogram_bound(size_t bucket);

#ifdef __cplusplus
}
#endif

#endif
