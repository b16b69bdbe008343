/* SPDX-License-Identifier: MIT */
/* Prometheus wants each metric's lines together, so all pools are read before any is written. */
#include "monitor/metrics.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/usage.h"

#define NANO UINT64_C(1000000000)

/* The pool has ten buckets a decade. Exporting only 1, 2.5 and 5 keeps the series few. */
#define IS_EXPORTED(bucket) ((bucket) % 10 == 0 || (bucket) % 10 == 4 || (bucket) % 10 == 7)

/* One pool's figures, copied under the lock. */
struct row {
	char label[2 * TIDE_NAME_MAX + 1];
	struct tide_sample sample;
	bool firing[TIDE_ALARMS];
	struct tide_values settings;
	bool tuner_paused;
	unsigned int tuned_threads;
	struct tide_label_row *kinds; /* of task, by their labels; to free() */
	size_t kind_count;
};

struct scrape {
	FILE *out;
	struct row *rows, *end;
	enum tide_file_state file;
	bool has_store, store_fails;
	json_t *hooks;
	struct tide_events_lost lost;
	const char *metric; /* the one being written */
};

#define for_each_row(row, scrape) for ((row) = (scrape)->rows; (row) < (scrape)->end; (row)++)

static void escape(char *label, const char *name)
{
	for (; *name; name++) {
		if (strchr("\\\"\n", *name))
			*label++ = '\\';
		*label++ = (char)(*name == '\n' ? 'n' : *name);
	}
	*label = '\0';
}

static int read_row(struct row *row, struct tide_monitored_pool *monitored)
{
	escape(row->label, monitored->member.name);
	tide_member_sync(&monitored->member);
	tide_member_sample(&monitored->member, &row->sample);
	for (int id = 0; id < TIDE_ALARMS; id++)
		row->firing[id] = tide_alarm_is_firing(&monitored->alarms, id);
	row->settings = monitored->member.settings;
	row->tuner_paused = tide_tuner_is_paused(&monitored->tuner);
	row->tuned_threads = tide_tuner_threads(&monitored->tuner);
	row->kinds = tide_label_rows_read(monitored->member.pool, &row->kind_count);
	return row->kinds ? 0 : tide_no_memory();
}

static int read_rows(struct scrape *scrape, const struct tide_monitor *monitor)
{
	struct tide_monitored_pool *each;
	size_t room = 1; /* calloc() may give NULL for none */
	int err = 0;

	for (each = tide_monitor_first(monitor); each; each = each->next)
		room++;
	scrape->rows = scrape->end = calloc(room, sizeof(struct row));
	if (!scrape->rows)
		return tide_no_memory();
	for (each = tide_monitor_first(monitor); each && !err; each = each->next)
		err = read_row(scrape->end++, each);
	return err;
}

static void begin(struct scrape *scrape, const char *metric, const char *type, const char *help)
{
	scrape->metric = metric;
	fprintf(scrape->out, "# HELP tidepool_%s %s\n# TYPE tidepool_%s %s\n", metric, help, metric,
		type);
}

static void put_text(struct scrape *scrape, const struct row *row, const char *suffix,
		     const char *value)
{
	fprintf(scrape->out, "tidepool_%s%s{pool=\"%s\"} %s\n", scrape->metric, suffix, row->label,
		value);
}

static void put(struct scrape *scrape, const struct row *row, uint64_t value, uint64_t scale)
{
	char text[TIDE_NUMBER_SIZE];

	put_text(scrape, row, "", tide_decimal(text, value, scale));
}

static void put_labelled(struct scrape *scrape, const struct row *row, const char *suffix,
			 const char *label, const char *text, uint64_t value)
{
	fprintf(scrape->out, "tidepool_%s%s{pool=\"%s\",%s=\"%s\"} %" PRIu64 "\n", scrape->metric,
		suffix, row->label, label, text, value);
}

static void write_figures(struct scrape *scrape)
{
	const struct tide_figure *figure;
	const struct row *row;

	for (figure = tide_figures; figure->name; figure++) {
		if (!figure->help)
			continue;
		begin(scrape, figure->metric,
		      strstr(figure->metric, "_total") ? "counter" : "gauge", figure->help);
		for_each_row(row, scrape)
			put(scrape, row, tide_figure_read(figure, &row->sample.stats), 1);
	}
	begin(scrape, "tasks_ended_total", "counter", "Accepted tasks that have ended.");
	for (figure = tide_figures; figure->name; figure++) {
		if (figure->help)
			continue;
		for_each_row(row, scrape)
			put_labelled(scrape, row, "", "outcome", figure->name,
				     tide_figure_read(figure, &row->sample.stats));
	}
}

static void write_gauges(struct scrape *scrape)
{
	const struct row *row;

	begin(scrape, "queue_capacity", "gauge", "Tasks that may wait.");
	for_each_row(row, scrape) {
		if (row->sample.stats.queue_capacity == TIDE_UNBOUNDED)
			put_text(scrape, row, "", "+Inf");
		else
			put(scrape, row, row->sample.stats.queue_capacity, 1);
	}
	begin(scrape, "queue_usage_ratio", "gauge", "How full the queue is.");
	for_each_row(row, scrape)
		put(scrape, row, (uint64_t)row->sample.queue_usage, TIDE_WHOLE);
	begin(scrape, "activity_ratio", "gauge", "The share of the possible workers that is busy.");
	for_each_row(row, scrape)
		put(scrape, row, (uint64_t)row->sample.activity, TIDE_WHOLE);
	begin(scrape, "oldest_queued_seconds", "gauge", "The age of the oldest queued task.");
	for_each_row(row, scrape)
		put(scrape, row, (uint64_t)row->sample.timing.oldest_queued, NANO);
	begin(scrape, "longest_running_seconds", "gauge", "The age of the oldest run in progress.");
	for_each_row(row, scrape)
		put(scrape, row, (uint64_t)row->sample.timing.longest_running, NANO);
	begin(scrape, "alarm_firing", "gauge", "Whether an alarm fires.");
	for_each_row(row, scrape) {
		for (int id = 0; id < TIDE_ALARMS; id++)
			put_labelled(scrape, row, "", "alarm", tide_alarm_name(id),
				     row->firing[id]);
	}
}

static void write_settings(struct scrape *scrape)
{
	static const struct {
		int key;
		const char *help;
	} plain[] = {
		{ TIDE_KEY_PAUSED, "Whether the pool is set to start no task." },
		{ TIDE_KEY_HIGH_RESERVE, "Further places for tasks of high priority." },
		{ TIDE_KEY_EXPIRE_ON_TIME, "Whether a task expires at its deadline." },
	};
	const struct row *row;

	for (size_t i = 0; i < ARRAY_SIZE(plain); i++) {
		begin(scrape, tide_keys[plain[i].key].name, "gauge", plain[i].help);
		for_each_row(row, scrape)
			put(scrape, row, (size_t)row->settings.of[plain[i].key], 1);
	}
	begin(scrape, "spin_seconds", "gauge", "How long a thread polls, unless the pool decides.");
	for_each_row(row, scrape) {
		int64_t spin = row->settings.of[TIDE_KEY_SPIN];

		if (spin)
			put(scrape, row, spin < 0 ? 0 : (uint64_t)spin, NANO);
	}
}

static void write_tuner(struct scrape *scrape)
{
	const struct row *row;

	begin(scrape, "tuner_threads", "gauge", "The size that the tuner has chosen or advises.");
	for_each_row(row, scrape) {
		if (row->tuned_threads)
			put(scrape, row, row->tuned_threads, 1);
	}
	begin(scrape, "tuner_paused", "gauge", "Whether the tuner waits to be resumed.");
	for_each_row(row, scrape)
		put(scrape, row, row->tuner_paused, 1);
}

static void put_histogram(struct scrape *scrape, const struct row *row,
			  const struct tide_histogram *histogram)
{
	char text[TIDE_NUMBER_SIZE];
	uint64_t within = 0;

	for (size_t i = 0; i < TIDE_HISTOGRAM_BUCKETS - 1; i++) {
		within += histogram->buckets[i];
		if (IS_EXPORTED(i))
			put_labelled(scrape, row, "_bucket", "le",
				     tide_decimal(text, (uint64_t)tide_histogram_bound(i), NANO),
				     within);
	}
	put_labelled(scrape, row, "_bucket", "le", "+Inf", histogram->count);
	put_text(scrape, row, "_sum", tide_decimal(text, histogram->sum, NANO));
	put_text(scrape, row, "_count", tide_decimal(text, histogram->count, 1));
}

static void write_histograms(struct scrape *scrape)
{
	const struct row *row;

	begin(scrape, "task_wait_seconds", "histogram", "How long tasks waited for a worker.");
	for_each_row(row, scrape)
		put_histogram(scrape, row, &row->sample.timing.wait);
	begin(scrape, "task_run_seconds", "histogram", "How long tasks ran on a worker.");
	for_each_row(row, scrape)
		put_histogram(scrape, row, &row->sample.timing.run);
}

static void put_kinds(struct scrape *scrape, const struct row *row, size_t offset, uint64_t scale)
{
	char label[2 * TIDE_NAME_MAX + 1], text[TIDE_NUMBER_SIZE];
	uint64_t value;

	for (size_t i = 0; i < row->kind_count; i++) {
		escape(label, row->kinds[i].name);
		memcpy(&value, (const char *)&row->kinds[i].info + offset, sizeof(value));
		fprintf(scrape->out, "tidepool_%s{pool=\"%s\",label=\"%s\"} %s\n", scrape->metric,
			row->label, label, tide_decimal(text, value, scale));
	}
}

static void write_kinds(struct scrape *scrape)
{
	static const struct {
		size_t offset;
		uint64_t scale;
		const char *metric, *type, *help;
	} figures[] = {
		{ offsetof(struct tide_label_info, completed), 1, "label_tasks_completed_total",
		  "counter", "Tasks of a label that completed." },
		{ offsetof(struct tide_label_info, dropped), 1, "label_tasks_dropped_total",
		  "counter", "Tasks of a label that were accepted and did not run." },
		{ offsetof(struct tide_label_info, refused), 1, "label_tasks_refused_total",
		  "counter", "Tasks of a label that were refused for lack of room." },
		{ offsetof(struct tide_label_info, wait_time), NANO, "label_wait_seconds_total",
		  "counter", "How long the tasks of a label waited for a worker." },
		{ offsetof(struct tide_label_info, run_time), NANO, "label_run_seconds_total",
		  "counter", "How long the tasks of a label ran on a worker." },
		{ offsetof(struct tide_label_info, longest_run), NANO, "label_longest_run_seconds",
		  "gauge", "The longest run that a task of a label has had." },
	};
	const struct row *row;

	for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
		begin(scrape, figures[i].metric, figures[i].type, figures[i].help);
		for_each_row(row, scrape)
			put_kinds(scrape, row, figures[i].offset, figures[i].scale);
	}
}

static void put_hook(struct scrape *scrape, const json_t *hook, json_int_t value)
{
	char label[2 * TIDE_NAME_MAX + 1];

	escape(label, json_string_value(json_object_get(hook, "name")));
	fprintf(scrape->out, "tidepool_%s{webhook=\"%s\"} %" JSON_INTEGER_FORMAT "\n",
		scrape->metric, label, value);
}

static void write_hooks(struct scrape *scrape)
{
	static const struct {
		const char *field, *metric, *type, *help;
	} figures[] = {
		{ "error", "webhook_ok", "gauge",
		  "Whether the last try succeeded, or none was made." },
		{ "waiting", "webhook_waiting_events", "gauge",
		  "Events that have yet to be sent." },
		{ "sent", "webhook_sent_events_total", "counter", "Events that were delivered." },
		{ "lost", "webhook_lost_events_total", "counter", "Events that were given up." },
	};
	size_t count = json_array_size(scrape->hooks);

	for (size_t i = 0; count && i < ARRAY_SIZE(figures); i++) {
		begin(scrape, figures[i].metric, figures[i].type, figures[i].help);
		for (size_t nth = 0; nth < count; nth++) {
			const json_t *hook = json_array_get(scrape->hooks, nth);
			const json_t *value = json_object_get(hook, figures[i].field);

			put_hook(scrape, hook, json_is_null(value) ? 1 : json_integer_value(value));
		}
	}
}

static void put_flag(struct scrape *scrape, const char *metric, const char *help, bool value)
{
	begin(scrape, metric, "gauge", help);
	fprintf(scrape->out, "tidepool_%s %d\n", metric, value);
}

static void write_own(struct scrape *scrape)
{
	begin(scrape, "build_info", "gauge", "The library's version and queue backend.");
	fprintf(scrape->out, "tidepool_build_info{version=\"%s\",backend=\"%s\"} 1\n",
		tide_version(), tide_backend());
	begin(scrape, "events_lost_total", "counter", "Events that did not reach their receiver.");
	fprintf(scrape->out,
		"tidepool_events_lost_total{sink=\"callback\"} %" PRIu64 "\n"
		"tidepool_events_lost_total{sink=\"webhook\"} %" PRIu64 "\n",
		scrape->lost.callback, scrape->lost.webhook);
	if (scrape->has_store)
		put_flag(scrape, "store_ok", "Whether the last write of the store succeeded.",
			 !scrape->store_fails);
	if (scrape->file == TIDE_FILE_NONE)
		return;
	put_flag(scrape, "config_file_ok", "Whether the config file's text was applied.",
		 scrape->file != TIDE_FILE_REFUSED);
	put_flag(scrape, "config_file_starts",
		 "Whether the program would start on that text alone.",
		 scrape->file == TIDE_FILE_APPLIED);
}

static int write_all(struct scrape *scrape, char **text)
{
	size_t length;

	scrape->out = scrape->hooks ? open_memstream(text, &length) : NULL;
	if (!scrape->out)
		return tide_no_memory();
	write_figures(scrape);
	write_gauges(scrape);
	write_settings(scrape);
	write_tuner(scrape);
	write_histograms(scrape);
	write_kinds(scrape);
	write_hooks(scrape);
	write_own(scrape);
	return tide_memstream_close(scrape->out, text);
}

int tide_metrics_write(struct tide_admin_lock *lock, const struct tide_monitor *monitor,
		       const struct tide_reloader *reloader, const struct tide_store *store,
		       struct tide_events *events, char **text)
{
	struct scrape scrape = { 0 };
	struct row *row;
	int err;

	*text = NULL;
	pthread_mutex_lock(&lock->mutex);
	err = read_rows(&scrape, monitor);
	scrape.file = tide_reloader_state(reloader);
	scrape.has_store = tide_store_path(store);
	scrape.store_fails = tide_store_is_failing(store);
	scrape.hooks = tide_notifier_json(&events->notifier);
	scrape.lost = tide_events_lost(events);
	pthread_mutex_unlock(&lock->mutex);
	if (!err)
		err = write_all(&scrape, text);
	json_decref(scrape.hooks);
	for_each_row(row, &scrape)
		free(row->kinds);
	free(scrape.rows);
	return err;
}
