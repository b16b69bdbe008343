// SPDX-License-Identifier: MIT
// Which charts a pool has, and the words that go with them.

import { amendCharts } from "../model/navigation.js";
import { state } from "../model/state.js";
import { amount, brief, clock, duration, joined, perSecond } from "../model/words.js";
import { button, h } from "./dom.js";
import { plot } from "./plot.js";
import { keyHandlers, marksNear, within } from "./timeline.js";

/** @typedef {import("../model/api").Points} Points */
/** @typedef {import("../model/api").Pool} Pool */
/** @typedef {import("../model/api").Event} Event */
/** @typedef {(number | null)[]} Values */

/**
 * What a setting was at each of these times: the old value of its next change, or else its present one.
 * @param {string} key
 * @param {number[]} times
 * @param {Pool} pool
 * @param {Event[]} events
 */
function pastOf(key, times, pool, events) {
	const changes = events.filter(event => event.kind === "change" && event.key === key);

	return times.map(time => amount(changes.find(change => change.time > time)?.old ?? pool.settings[key]));
}

/** @param {string} label @param {string} ink @param {Values} values */
const line = (label, ink, values) => ({ label, ink, values, isLimit: /^(limit|level)/.test(ink) });

/** @param {string} label @param {string} ink @param {Values} values */
const ifAny = (label, ink, values) => values.some(value => value) ? [line(label, ink, values)] : [];

/** @param {Points} points @param {Pool} pool @param {Event[]} events @returns {import("./plot").Chart[]} */
function chartsOf(points, pool, events) {
	/** @param {Values} counts */
	const rates = counts => counts.map((value, i) => value === null ? null : value / points.span[i]);
	/** @param {string} label @param {string} key @param {(i: number) => number | null} scale */
	const level = (label, key, scale = () => 1) =>
		ifAny(label, label === "target" ? "level goal" : "level loss",
			pastOf(key, points.time, pool, events).map((value, i) => (value ?? 0) * (scale(i) ?? 0) || null));
	// As the alarm counts them: a queue that never fills keeps a pool at its core.
	/** @param {number} i */
	const possibleThreads = i => points.queue_capacity[i] === null && pool.settings.growth === "queue_first" ?
		Math.max(pool.stats.core_threads, 1) : points.max_threads[i];
	// Of the tasks that ended, and of those that were still running.
	const longest = points.run_max.map((ended, i) =>
		ended === null ? points.longest_running[i] : Math.max(ended, points.longest_running[i] ?? 0));
	const checksPerSecond = 1 / (amount(state.answer?.status.admin.interval) ?? 1);

	return [{
		title: "Threads", format: brief, least: 2,
		lines: [
			line("threads", "first", points.threads), line("busy", "second", points.active),
			...ifAny("blocked", "third", points.blocked_workers), line("max", "limit", points.max_threads),
			...level("alarm at", "alarm.activity", possibleThreads),
		],
	}, {
		title: "Queue", format: brief, least: 2,
		lines: [
			line("queued", "first", points.queued), ...ifAny("parked", "third", points.parked),
			...ifAny("capacity", "limit", points.queue_capacity),
			...level("alarm at", "alarm.queue_usage", i => points.queue_capacity[i]),
		],
	}, {
		title: "Wait time", format: duration, least: 1e-3,
		lines: [
			line("p95", "first", points.wait_p95), line("p50", "third", points.wait_p50),
			line("oldest", "second", points.oldest_queued),
			...level("alarm at", "alarm.queue_age"), ...level("target", "tune.target_wait"),
		],
	}, {
		title: "Throughput", format: perSecond, least: 2,
		lines: [
			line("completed", "first", rates(points.completed)),
			line("accepted", "second", rates(points.accepted)),
		],
	}, {
		title: "Refusals", format: perSecond, least: 2,
		lines: [
			line("refused", "loss", rates(points.rejected)), line("dropped", "second", rates(points.dropped)),
			line("no room", "third", rates(points.overflowed)),
			...ifAny("failed starts", "first", rates(points.thread_failures)),
			...level("alarm at", "alarm.overflows", () => checksPerSecond),
		],
	}, {
		title: "Run time", format: duration, least: 1e-3,
		lines: [
			line("p95", "first", points.run_p95), line("longest", "second", longest),
			...level("alarm at", "alarm.run_time"), ...level("slow at", "alarm.slow_tasks"),
		],
	}];
}

const HINT = "Drag to zoom, and click to pin a moment. Upright lines are changes, the tuner's in green. " +
	"A red bar shows when an alarm was firing.";

/** @param {import("./timeline").Axis} axis @param {number} moment */
function describeMoment(axis, moment) {
	const point = axis.points[axis.reading];

	return joined(" · ", point ? `At ${clock(point.time)}` : `Nothing is recorded here for ${clock(moment)}`,
		point?.alarms.length && `firing: ${point.alarms.join(", ")}`,
		point?.slowest.length && `slowest: ${point.slowest[0].label}, ${duration(point.slowest[0].run)}`,
		...marksNear(axis, moment).map(mark => mark.text));
}

/**
 * It lies below the charts, so that it can grow without moving them from under the pointer.
 * @param {import("./timeline").Axis} axis
 * @param {number | null} pinned
 */
function caption(axis, pinned) {
	return h("div", { id: "caption", class: axis.moment !== null && "chosen" },
		h("p", { id: "reading" }, axis.moment === null ? HINT : describeMoment(axis, axis.moment)),
		pinned !== null && button("Unpin", () => amendCharts({ at: null }), { id: "unpin" }));
}

/** @param {import("../model/address").PoolAddress} address @param {Points} history */
function describeRange({ range }, { time, span }) {
	if (typeof range !== "object")
		return "";
	return joined(" ", `${clock(range.from)} to ${clock(range.to)}.`,
		range.from < time[0] - span[0] && `The history starts at ${clock(time[0] - span[0])}.`);
}

/**
 * @param {import("../model/address").PoolAddress} address
 * @param {Points} history
 * @param {Pool} pool
 * @param {Event[]} events
 * @param {import("./timeline").Axis} axis
 */
export function charts(address, history, pool, events, axis) {
	/** @param {"all" | "minute"} range @param {string} label */
	const rangeButton = (range, label) => button(label, () => amendCharts({ range }),
		{ id: `show-${range}`, "aria-pressed": address.range === range });

	return h("section", { class: "card" },
		h("div", { class: "heading" }, h("h2", {}, "History"),
			h("p", { id: "range" }, describeRange(address, history)),
			h("div", { class: "joined" }, rangeButton("all", "All"), rangeButton("minute", "Last minute"))),
		h("div", {
			class: "charts live", tabindex: 0, role: "group", ...keyHandlers(axis),
			"aria-label": "Charts. Left and right move through time, Enter pins, and plus and minus zoom.",
		}, chartsOf(within(history, axis), pool, events).map(chart => plot(chart, axis))),
		caption(axis, address.at));
}
