// SPDX-License-Identifier: MIT
// One chart: lines over time, and marks for events.

import { clock } from "../model/words.js";
import { h } from "./dom.js";
import { pointerHandlers } from "./timeline.js";

/**
 * @typedef {import("./timeline").Axis} Axis
 * @typedef {{ label: string, ink: string, values: (number | null)[], isLimit?: boolean }} Line
 *
 * @typedef {object} Chart
 * @property {string} title
 * @property {(value: number) => string} format
 * @property {number} least the lowest top that its scale takes
 * @property {Line[]} lines
 */

// A limit or a threshold that is further than this above the values would flatten them, and is left
// off the top.
const LIMIT_REACH = 3;

/**
 * The next round number whose half is round too.
 * @param {number} value
 */
function roundUp(value) {
	const power = 10 ** Math.floor(Math.log10(value));

	return power * ([1, 1.2, 1.6, 2, 4, 6, 8].find(step => step * power >= value) ?? 10);
}

/** @param {Chart} chart */
function topOf({ least, lines }) {
	/** @param {Line} line */
	const numbers = line => line.values.map(value => value ?? 0);
	const needed = Math.max(least, ...lines.filter(line => !line.isLimit).flatMap(numbers));

	return roundUp(Math.max(needed, ...lines.flatMap(numbers).filter(each => each <= LIMIT_REACH * needed)));
}

/** @param {Axis} axis @param {number} time */
const xOf = ({ from, to }, time) =>
	(100 * Math.min(Math.max((time - from) / (to - from), 0), 1)).toFixed(2);

/** @param {number} value @param {number} top */
const yOf = (value, top) => (100 - 100 * value / top).toFixed(1);

/**
 * The line breaks where it has no value, and where nothing was recorded.
 * @param {Line} line
 * @param {Axis} axis
 * @param {number} top
 */
function trace({ values }, axis, top) {
	let joined = false;

	return values.map((value, i) => {
		const continues = joined && !axis.points[i].followsGap;

		joined = value !== null && value <= top;
		if (value === null || !joined)
			return "";
		const point = `${xOf(axis, axis.points[i].time)} ${yOf(value, top)}`;

		return continues ? `L${point}` : `M${point}h0`;
	}).join("");
}

/** @param {Chart} chart @param {Axis} axis @param {number} top */
function drawing(chart, axis, top) {
	/** @param {string} ink @param {number[]} times */
	const uprights = (ink, times) => h("path", {
		class: ink, d: times.map(time => `M${xOf(axis, time)} 0V100`).join(""),
	});
	/** @param {string} ink @param {import("../model/address").Stretch[]} stretches */
	const bands = (ink, stretches, upper = 0, lower = 100) => h("path", {
		class: `band ${ink}`,
		d: stretches.map(({ from, to }) =>
			`M${xOf(axis, from)} ${upper}H${xOf(axis, to)}V${lower}H${xOf(axis, from)}Z`).join(""),
	});

	return h("svg", {
		viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true, ...pointerHandlers(axis),
	},
	h("path", { class: "grid", d: "M0 0H100M0 50H100M0 100H100" }),
	bands("alarm", axis.points.filter(point => point.alarms.length)
		.map(({ time, seen }) => ({ from: time - seen, to: time })), -7, -3),
	["change", "tuner"].map(by =>
		uprights(`mark ${by}`, axis.marks.filter(mark => mark.by === by).map(mark => mark.time))),
	h("g", {}, [...chart.lines].reverse().map(line =>
		h("path", { class: `line ${line.ink}`, d: trace(line, axis, top) }))),
	bands("selection", axis.selection ? [axis.selection] : []),
	uprights("cursor", axis.cursors));
}

/** @param {Chart} chart @param {Axis} axis */
export function plot(chart, axis) {
	const top = topOf(chart);
	/** @param {Line} line */
	const entry = ({ ink, label, values }) => {
		const value = values[axis.reading] ?? null;

		return h("li", { class: ink }, `${label} `, h("b", {}, value === null ? "–" : chart.format(value)),
			value !== null && value > top && h("span", { title: "Above the top of the chart" }, " ↑"));
	};

	return h("figure", { class: "chart", "aria-label": chart.title },
		h("figcaption", {}, chart.title),
		h("div", { class: "scale", "aria-hidden": true },
			[chart.format(top), chart.format(top / 2), "0"].map(text => h("span", {}, text))),
		drawing(chart, axis, top),
		h("div", { class: "times", "aria-hidden": true },
			h("span", {}, clock(axis.from)), h("span", {}, clock(axis.to))),
		h("ul", { class: "legend" }, chart.lines.map(entry)));
}
