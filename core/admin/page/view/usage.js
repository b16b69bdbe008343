// SPDX-License-Identifier: MIT
// Who uses a pool: its labels, with the worst of each in the stretch that the charts show, and its tenants.

import { amendCharts } from "../model/navigation.js";
import { clock, count, duration, percent } from "../model/words.js";
import { button, h } from "./dom.js";

/** @typedef {import("../model/api").Pool} Pool */
/** @typedef {import("../model/api").Label} Label */
/** @typedef {{ run: number, time: number }} Worst */

/**
 * @param {string} id
 * @param {string} title
 * @param {string} note
 * @param {string[]} columns
 * @param {import("./dom").Description[]} rows
 */
function usageCard(id, title, note, columns, rows) {
	return h("section", { class: "card" },
		h("div", { class: "heading" }, h("h2", {}, title), h("p", {}, note)),
		h("div", { class: "usage live", tabindex: 0, role: "group", "aria-label": title },
			h("table", { id },
				h("thead", {}, h("tr", {}, columns.map(column => h("th", { scope: "col" }, column)))),
				h("tbody", {}, rows))));
}

/** @param {import("./timeline").Axis} axis */
function worstOfEachLabel({ points }) {
	/** @type {Map<string, Worst>} */
	const worst = new Map();

	for (const { time, slowest } of points) {
		for (const { label, run } of slowest) {
			if (run > (worst.get(label)?.run ?? 0))
				worst.set(label, { run, time });
		}
	}
	return worst;
}

/** @param {Worst | undefined} worst */
function worstCell(worst) {
	if (!worst)
		return h("td", {}, "–");
	return h("td", {}, h("b", {}, duration(worst.run)), " ",
		button(clock(worst.time), () => amendCharts({ at: worst.time }), { title: "Pin this moment" }));
}

/** @param {string} name @param {Worst | undefined} worst @param {Label | undefined} totals */
function labelRow(name, worst, totals) {
	const { completed = 0, dropped = 0, refused = 0, run_time: run = 0, wait_time: wait = 0 } = totals ?? {};
	const times = [run / completed, totals?.longest_run ?? 0, wait];

	return h("tr", { key: name }, h("th", { scope: "row" }, h("bdi", {}, name)), worstCell(worst),
		times.map(time => h("td", {}, time ? duration(time) : "–")),
		[completed, dropped, refused].map(tasks => h("td", {}, count(tasks))));
}

/** @param {Pool} pool @param {import("./timeline").Axis} axis */
export function labelTable(pool, axis) {
	const worst = worstOfEachLabel(axis);
	const totals = new Map(pool.labels.map(each => [each.label, each]));
	// The history is fetched apart from the totals, and may already have a label that they lack.
	const names = [...new Set([...totals.keys(), ...worst.keys()])]
		.sort((a, b) => (worst.get(b)?.run ?? 0) - (worst.get(a)?.run ?? 0));

	return names.length > 0 && usageCard("labels", "Labels",
		"The slowest run is of the time that the charts show. The rest are totals.",
		["Label", "Slowest run", "Mean run", "Longest", "Waited", "Completed", "Dropped", "Refused"],
		names.map(name => labelRow(name, worst.get(name), totals.get(name))));
}

/** @param {Pool} pool */
export function tenantTable({ tenants }) {
	const all = tenants.reduce((sum, each) => sum + each.recent_time, 0);
	const byTime = [...tenants].sort((a, b) => b.recent_time - a.recent_time);

	return tenants.length > 0 && usageCard("tenants", "Tenants",
		"Those that hold the most places, and have lately used the most time.",
		["Tenant", "Places", "Share of their time", "Weight"],
		byTime.map(({ tenant, places, recent_time: time, weight }) => h("tr", { key: tenant },
			h("th", { scope: "row" }, tenant), h("td", {}, count(places)),
			h("td", {}, all ? percent(time, all) : "–"), h("td", {}, weight ? count(weight) : "–"))));
}
