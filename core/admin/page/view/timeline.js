// SPDX-License-Identifier: MIT
// The time axis that a pool's charts share, and how the user zooms it and picks a moment on it.

import { SHORTEST_STRETCH } from "../model/address.js";
import { amendCharts } from "../model/navigation.js";
import { changed, state } from "../model/state.js";
import { messageOf } from "./events.js";

/**
 * @typedef {import("../model/api").Points} Points
 * @typedef {import("../model/address").Stretch} Stretch
 *
 * @typedef {object} Point
 * @property {number} time at which it ends
 * @property {number} seen for how many seconds before that the checks were on time
 * @property {boolean} followsGap
 * @property {string[]} alarms those that were firing, whether or not they were reported
 * @property {import("../model/api").SlowLabel[]} slowest the worst first
 *
 * @typedef {object} Axis
 * @property {number} from
 * @property {number} to
 * @property {Point[]} points one for each value of a line
 * @property {number | null} moment the time that the user points at, or else has pinned
 * @property {number} reading the index of the values that the legends show; -1 if there are none
 * @property {number[]} cursors the times that are pointed at and pinned
 * @property {Stretch | null} selection while the user drags
 * @property {{ time: number, by: string, text: string }[]} marks
 */

const MINUTE = 60;

// A check that is overdue by more seconds than this leaves a gap.
const MOST_LATE = 1;

// As shares of a chart's width: how far a click may slip, and how near a mark is near enough.
const SLIP = 1 / 40, NEAR = 1 / 80;

/** @param {Stretch} stretch */
const lengthOf = ({ from, to }) => to - from;

/** @param {Stretch} stretch @param {number} time */
const covers = ({ from, to }, time) => from <= time && time <= to;

/** @param {Points} points @param {Stretch} stretch */
export function within(points, stretch) {
	return /** @type {Points} */ (Object.fromEntries(Object.entries(points).map(([name, values]) =>
		[name, [...values].filter((_, i) => covers(stretch, points.time[i]))])));
}

/** @param {{ time: number }[]} items @param {number} time @returns {number} an index; 0 if there is none */
const nearest = (items, time) => items.reduce((best, item, i) =>
	Math.abs(item.time - time) < Math.abs(items[best].time - time) ? i : best, 0);

/** @param {Point[]} points @param {number} time @returns {number} an index; -1 if none is that close */
function pointFor(points, time) {
	const i = nearest(points, time);

	return points[i] && Math.abs(points[i].time - time) <= Math.max(1, points[i].seen) ? i : -1;
}

/** @param {Stretch | "minute" | "all"} range @param {number} first @param {number} now */
function stretchOf(range, first, now) {
	const known = (now - first) / MINUTE;
	// Whole minutes, of which the last may be cut, so that ten are not shown as eleven.
	const minutes = range === "minute" ? 1 : Math.max(1, known < 10 ? Math.ceil(known) : Math.floor(known));

	return typeof range === "object" ? range : { from: now - MINUTE * minutes, to: now };
}

/** @param {Stretch} axis @returns {Stretch | null} */
function selectionOn(axis) {
	const { grabbed, pointed } = state.charts;

	if (grabbed === null || pointed === null || Math.abs(pointed - grabbed) < SLIP * lengthOf(axis))
		return null;
	return { from: Math.min(grabbed, pointed), to: Math.max(grabbed, pointed) };
}

/**
 * The tuner's changes of size come as decisions that were applied.
 * @param {import("../model/api").Event[]} events
 */
function marksOf(events) {
	return events.filter(event => event.kind === "change" || event.applied).map(event => ({
		time: event.time, by: event.applied || event.source === "tuner" ? "tuner" : "change",
		text: event.kind === "change" ? `${event.key} ${event.old} → ${event.new}` : messageOf(event),
	}));
}

/**
 * @param {import("../model/address").PoolAddress} address
 * @param {Points} history
 * @param {import("../model/api").Event[]} events
 * @param {number} now
 * @returns {Axis}
 */
export function axisFor({ range, at }, history, events, now) {
	const stretch = stretchOf(range, history.time[0] ?? now, now);
	const { time, span, late, alarms, slowest } = within(history, stretch);
	const points = time.map((end, i) => {
		const followsGap = late[i] > MOST_LATE;

		return {
			time: end, seen: span[i] - (followsGap ? late[i] : 0), followsGap,
			alarms: alarms[i], slowest: slowest[i],
		};
	});
	const moment = state.charts.pointed ?? at;

	return {
		...stretch, points, moment, selection: selectionOn(stretch),
		reading: moment === null ? points.length - 1 : pointFor(points, moment),
		cursors: [...new Set([at, moment])].flatMap(each => each && covers(stretch, each) ? [each] : []),
		marks: marksOf(events).filter(mark => covers(stretch, mark.time)),
	};
}

/**
 * The marks of the point at this time. If it has none, those of the nearest mark's point, since a
 * point may be narrower than a pixel.
 * @param {Axis} axis
 * @param {number} time
 */
export function marksNear(axis, time) {
	const { points, marks } = axis;
	const closest = marks[nearest(marks, time)];
	/** @param {number} other */
	const marksAt = other => marks.filter(mark => nearest(points, mark.time) === nearest(points, other));

	if (axis.reading >= 0 && marksAt(time).length)
		return marksAt(time);
	return closest && Math.abs(closest.time - time) <= NEAR * lengthOf(axis) ? marksAt(closest.time) : [];
}

/** @param {number | null} pointed */
function point(pointed, grabbed = /** @type {number | null} */ (null)) {
	state.charts = { pointed, grabbed };
	changed();
}

/**
 * To whole seconds, which make a tidy address.
 * @param {Stretch} stretch
 */
function zoom({ from, to }) {
	const margin = Math.max(0, SHORTEST_STRETCH - (to - from)) / 2;

	amendCharts({ range: { from: Math.floor(from - margin), to: Math.ceil(to + margin) } });
}

/** @param {Axis} axis @param {number} time */
function pin({ points }, time) {
	amendCharts({ at: Math.round(10 * (points[pointFor(points, time)]?.time ?? time)) / 10 });
}

/** @param {Axis} axis @returns {import("./dom").Attributes} */
export function pointerHandlers(axis) {
	/** @param {PointerEvent} event */
	const timeAt = ({ currentTarget, clientX }) => {
		const { left, width } = /** @type {Element} */ (currentTarget).getBoundingClientRect();

		return axis.from + lengthOf(axis) * Math.min(Math.max((clientX - left) / width, 0), 1);
	};

	return {
		onpointerdown: event => {
			if (event.button)
				return;
			event.currentTarget.setPointerCapture(event.pointerId);
			point(timeAt(event), timeAt(event));
		},
		onpointermove: event => point(timeAt(event), state.charts.grabbed),
		onpointerup: event => {
			if (axis.selection)
				zoom(axis.selection);
			else if (state.charts.grabbed !== null)
				pin(axis, timeAt(event));
			point(null);
		},
		onpointerleave: () => point(null),
	};
}

/** @param {Axis} axis @returns {import("./dom").Attributes} */
export function keyHandlers(axis) {
	const { points } = axis;
	const moment = axis.moment ?? points.at(-1)?.time ?? axis.to;
	/** @param {number} by */
	const step = by =>
		point(points[Math.min(Math.max(nearest(points, moment) + by, 0), points.length - 1)]?.time ?? null);
	/** @param {number} factor */
	const scale = factor => zoom({
		from: moment - (moment - axis.from) * factor, to: moment + (axis.to - moment) * factor,
	});

	return {
		onkeydown: event => {
			const stride = event.shiftKey ? 10 : 1;
			const action = new Map([
				["ArrowLeft", () => step(-stride)], ["ArrowRight", () => step(stride)],
				["Enter", () => pin(axis, moment)], ["+", () => scale(1 / 2)], ["-", () => scale(2)],
			]).get(event.key);

			// With these, the keys are the browser's.
			if (!event.altKey && !event.ctrlKey && !event.metaKey)
				action?.();
		},
		onblur: () => point(null),
	};
}
