/* SPDX-License-Identifier: MIT */
/* Prometheus wants each metric's lines together, so all pools are read before any is written. */
#include "monitor/metrics.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NANO UINT64_C(1000000000)

/* The pool has ten buckets a decade. Exporting only 1, 2.5 and 5 keeps the series few. */
#define IS_EXPORTED(bucket) ((bucket) % 10 == 0 || (bucket) % 10 == 4 || (bucket) % 10 == 7)

/* One pool's figures, copied under the lock. */
struct row {
	char label[2 * TIDE_NAME_MAX + 1];
	struct tide_sample sample;
	bool firing[TIDE_ALARMS];
	bool paused, tuner_paused;
	unsigned int tuned_threads;
};

struct scrape {
	FILE *out;
	struct row *rows, *end;
	enum tide_file_state file;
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

static void read_row(struct row *row, struct tide_monitored_pool *monitored)
{
	escape(row->label, monitored->member.name);
	tide_member_sync(&monitored->member);
	tide_member_sample(&monitored->member, &row->sample);
	for (int id = 0; id < TIDE_ALARMS; id++)
		row->firing[id] = tide_alarm_is_firing(&monitored->alarms, id);
	row->paused = monitored->member.settings.of[TIDE_KEY_PAUSED];
	row->tuner_paused = tide_tuner_is_paused(&monitored->tuner);
	row->tuned_threads = tide_tuner_threads(&monitored->tuner);
}

static int read_rows(struct scrape *scrape, const struct tide_monitor *monitor)
{
	struct tide_monitored_pool *each;
	size_t room = 1; /* calloc() may give NULL for none */

	for (each = tide_monitor_first(monitor); each; each = each->next)
		room++;
	scrape->rows = scrape->end = calloc(room, sizeof(struct row));
	if (!scrape->rows)
		return tide_no_memory();
	for (each = tide_monitor_first(monitor); each; each = each->next)
		read_row(scrape->end++, each);
	return 0;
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
	begin(scrape, "paused", "gauge", "Whether the pool is set to start no task.");
	for_each_row(row, scrape)
		put(scrape, row, row->paused, 1);
	begin(scrape, "alarm_firing", "gauge", "Whether an alarm fires.");
	for_each_row(row, scrape) {
		for (int id = 0; id < TIDE_ALARMS; id++)
			put_labelled(scrape, row, "", "alarm", tide_alarm_name(id),
				     row->firing[id]);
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

static void write_own(struct scrape *scrape, struct tide_events_lost lost)
{
	begin(scrape, "build_info", "gauge", "The library's version and queue backend.");
	fprintf(scrape->out, "tidepool_build_info{version=\"%s\",backend=\"%s\"} 1\n",
		tide_version(), tide_backend());
	begin(scrape, "events_lost_total", "counter", "Events that did not reach their receiver.");
	fprintf(scrape->out,
		"tidepool_events_lost_total{sink=\"callback\"} %" PRIu64 "\n"
		"tidepool_events_lost_total{sink=\"webhook\"} %" PRIu64 "\n",
		lost.callback, lost.webhook);
	if (scrape->file == TIDE_FILE_NONE)
		return;
	begin(scrape, "config_file_ok", "gauge", "Whether the config file's text was applied.");
	fprintf(scrape->out, "tidepool_config_file_ok %d\n", scrape->file == TIDE_FILE_APPLIED);
}

static int write_all(struct scrape *scrape, struct tide_events *events, char **text)
{
	size_t length;
	int failed;

	scrape->out = open_memstream(text, &length);
	if (!scrape->out)
		return tide_no_memory();
	write_figures(scrape);
	write_gauges(scrape);
	write_tuner(scrape);
	write_histograms(scrape);
	write_own(scrape, tide_events_lost(events));
	failed = ferror(scrape->out);
	if (!fclose(scrape->out) && !failed && *text)
		return 0;
	free(*text);
	*text = NULL;
	return tide_no_memory();
}

int tide_metrics_write(struct tide_admin_lock *lock, const struct tide_monitor *monitor,
		       const struct tide_reloader *reloader, struct tide_events *events,
		       char **text)
{
	struct scrape scrape = { 0 };
	int err;

	*text = NULL;
	pthread_mutex_lock(&lock->mutex);
	err = read_rows(&scrape, monitor);
	scrape.file = tide_reloader_state(reloader);
	pthread_mutex_unlock(&lock->mutex);
	if (!err)
		err = write_all(&scrape, events, text);
	free(scrape.rows);
	return err;
}
