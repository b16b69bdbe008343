/* SPDX-License-Identifier: MIT */
/*
 * A long average reacts late, and the last interval alone is noisy. So each estimate averages as
 * far back as the intervals differ only by chance: over the whole history under a steady load, and
 * over one interval after a sudden change.
 */
#include "tuner/forecast.h"

#include <math.h>
#include <string.h>

/* A difference of this many standard deviations is a real change, and not chance. */
#define SIGNIFICANT 4.5

/* A rate that has been level for fewer intervals is on the move, and its trend is followed. */
#define LEVEL_INTERVALS 16
#define TREND_INTERVALS 6
#define TREND_SIGNIFICANT 2.0

/* A cap on each interval's spread, so that one very long task does not distort the estimate. */
#define MOST_SPREAD 8.0

/*
 * The share of tasks that may be late in the long run. It is far below 5% because late tasks come
 * in clusters, and the percentile is to hold in each interval.
 */
#define LATE_SHARE 0.002

void tide_load_remember(struct tide_load_history *history, const struct tide_interval *interval)
{
	if (history->length < TIDE_LOAD_HISTORY)
		history->length++;
	memmove(&history->intervals[1], &history->intervals[0],
		(history->length - 1) * sizeof(*interval));
	history->intervals[0] = *interval;
}

/* Events, and the time in which they happened. */
struct tally {
	double count;
	double time;
};

/*
 * How far the rate of @part is from that of @whole, in standard deviations. The square root of a
 * Poisson count plus 3/8 has a deviation of about a half, whatever its mean (Anscombe's transform).
 */
static double difference(struct tally part, struct tally whole)
{
	double expected = whole.time > 0 ? whole.count * part.time / whole.time : part.count;

	return 2 * fabs(sqrt(part.count + 0.375) - sqrt(expected + 0.375));
}

/* Says whether the first @span intervals look alike, wherever they are cut in two. */
static bool is_level(const struct tally *totals, unsigned int span, double tolerance)
{
	struct tally whole = totals[span - 1];

	for (unsigned int i = 0; i + 1 < span; i++) {
		struct tally rest = { whole.count - totals[i].count, whole.time - totals[i].time };

		if (difference(totals[i], whole) > tolerance || difference(rest, whole) > tolerance)
			return false;
	}
	return true;
}

/* @totals are running totals, from the newest interval back. */
static unsigned int level_span(const struct tally *totals, unsigned int length, double tolerance)
{
	unsigned int span = 1;

	while (span < length && is_level(totals, span + 1, tolerance))
		span++;
	return span;
}

static double rate_of(const struct tide_interval *interval)
{
	return interval->arrived / interval->elapsed;
}

/* Extend a least-squares line by one interval, if it clearly slopes and fits every point. */
static double follow_trend(const struct tide_interval *intervals, double level)
{
	const double middle = (TREND_INTERVALS - 1) / 2.0;
	double mean = 0, slope = 0, squares = 0, noise, next;

	for (unsigned int i = 0; i < TREND_INTERVALS; i++) {
		mean += rate_of(&intervals[i]) / TREND_INTERVALS;
		slope += rate_of(&intervals[i]) * (middle - i);
		squares += (middle - i) * (middle - i);
	}
	slope /= squares;
	noise = sqrt(mean / intervals->elapsed);
	if (fabs(slope) <= TREND_SIGNIFICANT * noise / sqrt(squares))
		return level;
	for (unsigned int i = 0; i < TREND_INTERVALS; i++)
		if (fabs(rate_of(&intervals[i]) - mean - slope * (middle - i)) >
		    fmax(SIGNIFICANT * noise, fabs(slope)))
			return level;
	next = mean + slope * (middle + 1);
	return slope > 0 ? fmax(level, next) : fmin(level, fmax(next, 0));
}

static double forecast_rate(const struct tide_load_history *history)
{
	struct tally totals[TIDE_LOAD_HISTORY] = { 0 }, total = { 0 };
	unsigned int span;
	double level;

	for (unsigned int i = 0; i < history->length; i++) {
		total.count += history->intervals[i].arrived;
		total.time += history->intervals[i].elapsed;
		totals[i] = total;
	}
	span = level_span(totals, history->length, SIGNIFICANT);
	level = totals[span - 1].count / totals[span - 1].time;
	if (span >= LEVEL_INTERVALS || span == history->length || history->length < TREND_INTERVALS)
		return level;
	return follow_trend(history->intervals, level);
}

static double forecast_spread(const struct tide_load_history *history)
{
	double sum = 0, count = 0;

	for (unsigned int i = 0; i < history->length; i++) {
		sum += history->intervals[i].finished *
		       fmin(history->intervals[i].spread, MOST_SPREAD);
		count += history->intervals[i].finished;
	}
	return count > 0 ? sum / count : 1;
}

/* Busy time, unlike the run times of finished tasks, also counts the threads that are stuck. */
static double forecast_run_time(const struct tide_load_history *history, double spread)
{
	struct tally totals[TIDE_LOAD_HISTORY] = { 0 }, total = { 0 };

	for (unsigned int i = 0; i < history->length; i++) {
		total.count += history->intervals[i].finished;
		total.time += history->intervals[i].busy;
		totals[i] = total;
	}
	total = totals[level_span(totals, history->length, SIGNIFICANT * sqrt(fmax(spread, 1))) -
		       1];
	return total.time / fmax(total.count, 1);
}

struct tide_load tide_load_forecast(const struct tide_load_history *history)
{
	double spread = forecast_spread(history);

	return (struct tide_load){
		.rate = forecast_rate(history),
		.run_time = forecast_run_time(history, spread),
		.spread = spread,
	};
}

/*
 * Erlang's C formula gives the share of tasks that wait at all. Their waits fall off exponentially,
 * and the more slowly the more run times vary. The result is fractional, so that a caller can tell
 * a need that is barely over a whole number from one that is well over.
 */
double tide_load_threads_needed(const struct tide_load *load, double target, double most)
{
	double busy = load->rate * load->run_time, blocked = 1, late_before = 1;
	double patience;

	if (busy <= 0)
		return 0;
	patience = 2 * target / (load->run_time * (1 + load->spread));
	for (unsigned int threads = 1; threads <= most; threads++) {
		double late;

		blocked = busy * blocked / (threads + busy * blocked);
		if (threads <= busy)
			continue;
		late = threads * blocked / (threads - busy * (1 - blocked)) *
		       exp((busy - threads) * patience);
		if (late <= LATE_SHARE) {
			double from = fmax(threads - 1, busy);

			return from + (threads - from) * log(LATE_SHARE / late_before) /
					      log(fmax(late, 1e-300) / late_before);
		}
		late_before = late;
	}
	return most;
}
