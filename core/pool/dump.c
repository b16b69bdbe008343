/* SPDX-License-Identifier: MIT */
/*
 * tide_pool_dump(). Each part is copied under its lock, and printed after that, since a write may
 * block. So the parts are of slightly different instants.
 */
#include <inttypes.h>

#include "base/printer.h"
#include "pool/pool.h"
#include "sched/backlog.h"

#define NAPS_FOR_LOCKS 100
#define MOST_WORKERS_LISTED 512

/* So many are copied at a time, which keeps the stack small. */
#define WORKERS_AT_ONCE 32

struct dump {
	struct tide_pool *pool;
	struct tide_printer out;
	struct tide_patience patience;
};

struct worker_view {
	unsigned int number;
	pid_t tid;
	enum tide_worker_state state;
	bool is_busy, is_helping;
	struct tide_task_name task;
	struct tide_blockage blockage;
};

static void print_seconds(struct tide_printer *out, const char *before, int64_t time)
{
	if (time == TIDE_FOREVER)
		tide_print(out, "%sforever", before);
	else if (time <= 0)
		tide_print(out, "%s0 s", before);
	else
		tide_print(out, "%s%" PRId64 ".%06d s", before, time / TIDE_NS_PER_SEC,
			   (int)(time % TIDE_NS_PER_SEC / 1000));
}

static const char *on_or_off(bool is_on)
{
	return is_on ? "on" : "off";
}

static void print_settings(struct tide_printer *out, const struct tide_settings *settings)
{
	static const char *const overflows[] = {
		[TIDE_REJECT] = "reject",
		[TIDE_BLOCK] = "block",
		[TIDE_CALLER_RUNS] = "caller_runs",
		[TIDE_DISCARD] = "discard",
		[TIDE_DISCARD_OLDEST] = "discard_oldest",
		[TIDE_CUSTOM] = "custom",
	};
	const struct tide_config *given = &settings->given;

	tide_print(out, "  core_threads %u, max_threads %u, growth %s, stack_size %zu\n",
		   settings->core, settings->max,
		   given->growth == TIDE_QUEUE_FIRST ? "queue_first" : "threads_first",
		   given->stack_size);
	if (given->queue_capacity == TIDE_UNBOUNDED)
		tide_print(out, "  queue_capacity unbounded");
	else
		tide_print(out, "  queue_capacity %zu", given->queue_capacity);
	tide_print(out, ", high_reserve %zu, overflow %s", given->high_reserve,
		   overflows[given->overflow]);
	print_seconds(out, ", block_timeout ", given->block_timeout);
	print_seconds(out, "\n  queue_timeout ", given->queue_timeout);
	tide_print(out, ", expire_on_time %s", on_or_off(given->expire_on_time));
	print_seconds(out, ", keep_alive ", given->keep_alive);
	tide_print(out, ", core_timeout %s\n  timing %s", on_or_off(given->core_timeout),
		   on_or_off(given->timing));
	if (given->spin)
		print_seconds(out, ", spin ", given->spin);
	else
		tide_print(out, ", spin auto");
	tide_print(out, "\n");
}

static void dump_settings(struct dump *dump)
{
	struct tide_settings settings;

	tide_print(&dump->out, "settings:\n");
	if (!tide_lock_patiently(&dump->pool->lock, &dump->patience)) {
		tide_print(&dump->out, "  not shown: a lock is stuck\n");
		return;
	}
	settings = dump->pool->settings;
	tide_unlock(&dump->pool->lock);
	print_settings(&dump->out, &settings);
}

/* All of this is read with no lock. */
static void dump_state(struct dump *dump)
{
	static const char *const states[] = {
		[TIDE_RUNNING] = "running",
		[TIDE_STOPPING] = "stopping",
		[TIDE_TERMINATED] = "terminated",
	};
	struct tide_pool *pool = dump->pool;
	struct tide_printer *out = &dump->out;

	tide_print(out, "pool ");
	tide_print_quoted(out, pool->name);
	tide_print(out, " at %p: %s%s%s\n", (void *)pool,
		   states[atomic_load(&pool->workers.pool_state)],
		   tide_scheduler_is_paused(&pool->scheduler) ? ", paused" : "",
		   tide_owner_is_short_of_workers(pool->owner) ? ", cannot create a thread" : "");
	tide_print(out, "  places held %zu, ready spawns %zu, blocked submitters %d\n",
		   tide_gate_held(&pool->gate), tide_spawns_count(&pool->scheduler.spawns).ready,
		   atomic_load(&pool->counts.blocked));
	if (*pool->warning)
		tide_print(out, "  %s\n", pool->warning);
}

static void print_task_name(struct tide_printer *out, struct tide_task_name task)
{
	if (task.label) {
		tide_print_quoted(out, task.label);
		tide_print(out, " ");
	}
	tide_print_function(out, task.fn);
}

static void print_blockage(struct tide_printer *out, const struct tide_blockage *why)
{
	static const char *const words[] = {
		[TIDE_ON_REGION] = "is inside tide_blocking_begin()",
		[TIDE_ON_FUTURE] = "waits for the future",
		[TIDE_ON_GROUP] = "waits for the group",
		[TIDE_ON_WORK] = "waits for the work item",
		[TIDE_ON_PIECES] = "waits for the pieces of a parallel call",
		[TIDE_ON_ROOM] = "waits for room in the pool",
		[TIDE_ON_POOL] = "waits for the pool",
		[TIDE_ON_QUEUE_ROOM] = "waits for room in the queue",
		[TIDE_ON_QUEUE_ITEM] = "waits for an item of the queue",
	};

	tide_print(out, "    %s", words[why->on]);
	if (why->object)
		tide_print(out, " %p", why->object);
	if (why->awaited.fn) {
		tide_print(out, " of ");
		print_task_name(out, why->awaited);
	}
	tide_print(out, "\n");
}

static void print_worker(struct tide_printer *out, const struct worker_view *worker)
{
	static const char *const states[TIDE_WORKER_STATES] = {
		[TIDE_RESERVED] = "about to be created",
		[TIDE_CREATED] = "about to start",
		[TIDE_STARTING] = "starting",
		[TIDE_WORKING] = "idle",
		[TIDE_FAILING] = "failing to start",
		[TIDE_LEAVING] = "leaving",
	};

	tide_print(out, "  worker %u, tid %d: ", worker->number, (int)worker->tid);
	if (worker->is_busy && worker->task.fn) {
		tide_print(out, "runs ");
		print_task_name(out, worker->task);
	} else {
		tide_print(out, "%s",
			   worker->is_helping ? "helps a parallel call" : states[worker->state]);
	}
	tide_print(out, "\n");
	if (worker->blockage.on != TIDE_ON_NOTHING)
		print_blockage(out, &worker->blockage);
}

/* Copy those that are numbered @from or more. Returns how many there are, copied or not. */
static size_t view_workers(struct tide_workers *workers, unsigned int from,
			   struct worker_view views[WORKERS_AT_ONCE])
{
	size_t count = 0;

	tide_assert_locked(&workers->lock);
	for_each_link(link, &workers->list) {
		struct tide_worker *worker = tide_worker_of(link);

		if (worker->number < from || count++ >= WORKERS_AT_ONCE)
			continue;
		views[count - 1] = (struct worker_view){
			.number = worker->number,
			.tid = worker->tid,
			.state = worker->state,
			.is_busy = atomic_load(&worker->busy),
			.is_helping = atomic_load(&worker->activity.is_helping),
			.task = tide_activity_task(&worker->activity),
			.blockage = tide_activity_blockage(&worker->activity),
		};
	}
	/* For the texts of the labels. */
	tide_sanitizer_acquire(workers->setup.owner);
	return count;
}

static void dump_workers(struct dump *dump)
{
	struct tide_workers *workers = &dump->pool->workers;
	struct worker_view views[WORKERS_AT_ONCE];
	unsigned int from = 0, leaving = 0;
	size_t count = 0;

	tide_print(&dump->out, "workers:\n");
	for (size_t listed = 0; listed < MOST_WORKERS_LISTED; listed += WORKERS_AT_ONCE) {
		if (!tide_lock_patiently(&workers->lock, &dump->patience)) {
			tide_print(&dump->out, "  not shown: a lock is stuck\n");
			return;
		}
		count = view_workers(workers, from, views);
		leaving = workers->in_state[TIDE_LEAVING];
		tide_unlock(&workers->lock);
		for (size_t i = 0; i < tide_least(count, WORKERS_AT_ONCE); i++)
			print_worker(&dump->out, &views[i]);
		if (count <= WORKERS_AT_ONCE)
			break;
		from = views[WORKERS_AT_ONCE - 1].number + 1;
	}
	if (count > WORKERS_AT_ONCE)
		tide_print(&dump->out, "  and %zu more\n", count - WORKERS_AT_ONCE);
	if (leaving)
		tide_print(&dump->out, "  %u leaving, perhaps in on_thread_stop\n", leaving);
}

static void print_example(struct tide_printer *out, enum tide_backlog_reason reason,
			  const struct tide_backlog_example *example)
{
	tide_print(out, "    ");
	tide_print_function(out, example->call.fn);
	tide_print(out, ", arg %p", example->call.arg);
	if (example->priority != TIDE_PRIORITY_NORMAL)
		tide_print(out, ", %s priority",
			   example->priority == TIDE_PRIORITY_HIGH ? "high" : "low");
	if (example->tenant)
		tide_print(out, ", tenant %" PRIu64, example->tenant);
	if (reason == TIDE_HELD_BY_KEY)
		tide_print(out, ", key %" PRIu64, example->held_by.key);
	else if (reason == TIDE_HELD_BY_GROUP)
		tide_print(out, ", group %p", example->held_by.group);
	else if (reason == TIDE_HELD_BY_DELAY || reason == TIDE_HELD_BY_TIMER)
		print_seconds(out, ", due in ", tide_time_add(example->held_by.due, -tide_now()));
	tide_print(out, "\n");
}

static void print_backlog_row(struct tide_printer *out, const struct tide_backlog_row *row)
{
	static const char *const reasons[TIDE_BACKLOG_REASONS] = {
		[TIDE_READY_SUBMIT] = "submitted and ready",
		[TIDE_READY_SPAWN] = "spawned and ready",
		[TIDE_READY_WORK] = "pending as a work item",
		[TIDE_HELD_BY_DELAY] = "parked by a delay",
		[TIDE_HELD_BY_GROUP] = "parked until a group is empty",
		[TIDE_HELD_BY_KEY] = "parked behind a key",
		[TIDE_HELD_BY_TIMER] = "scheduled as a work item",
	};

	tide_print(out, "  %zu %s: ", row->count, reasons[row->reason]);
	if (row->label)
		tide_print_quoted(out, row->label);
	tide_print(out, "%s\n", row->label ? "" : "no label");
	for (size_t i = 0; i < tide_least(row->count, TIDE_BACKLOG_EXAMPLES); i++)
		print_example(out, row->reason, &row->first[i]);
}

static void dump_backlog(struct dump *dump)
{
	struct tide_printer *out = &dump->out;
	struct tide_backlog backlog;

	tide_backlog_count(&backlog, &dump->pool->parking, &dump->patience);
	tide_print(out, "not started:\n");
	for (int reason = 0; reason < TIDE_BACKLOG_REASONS; reason++) {
		for (size_t i = 0; i < backlog.row_count; i++) {
			if ((int)backlog.rows[i].reason == reason)
				print_backlog_row(out, &backlog.rows[i]);
		}
	}
	if (backlog.without_row)
		tide_print(out, "  %zu with other labels\n", backlog.without_row);
	if (backlog.is_cut_short)
		tide_print(out, "  there are more: only the start of a long queue is counted\n");
	if (backlog.missed_a_lock)
		tide_print(out, "  some are not shown: a lock is stuck\n");
	if (backlog.missed_a_store)
		tide_print(out, "  some are not shown: the backend has no tide_store_peek()\n");
}

int tide_pool_dump(struct tide_pool *pool, int fd)
{
	struct dump dump = { .pool = pool, .out.fd = fd, .patience.naps_left = NAPS_FOR_LOCKS };
	int err = tide_pool_check(pool), cancel_state;

	if (err)
		return err;
	/* A write is a cancellation point, and no call of the library is. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	tide_pool_get(pool);
	dump_state(&dump);
	dump_settings(&dump);
	dump_workers(&dump);
	dump_backlog(&dump);
	tide_pool_put(pool);
	err = tide_printer_flush(&dump.out);
	pthread_setcancelstate(cancel_state, NULL);
	return err;
}
