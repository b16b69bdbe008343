// SPDX-License-Identifier: MIT
// The view of one pool.

import { setPaused, trim } from "../model/actions.js";
import { concernsOf, toneOf } from "../model/concerns.js";
import { limitAllows } from "../model/draft.js";
import { describeTrim, whyNoTrim } from "../model/effects.js";
import { backToOverview } from "../model/navigation.js";
import { clock, counted, duration } from "../model/words.js";
import { charts } from "./charts.js";
import { button, find, h } from "./dom.js";
import { eventList } from "./events.js";
import { figures, runningTasks } from "./figures.js";
import { settingsForm } from "./settings.js";
import { axisFor } from "./timeline.js";
import { labelTable, tenantTable } from "./usage.js";

/** @typedef {import("../model/api").Pool} Pool */

/**
 * Two buttons, since one that did both would be undone by a double click.
 * @param {Pool} pool @param {"pool" | "tuner"} what @param {boolean} writable
 */
function pauseControl(pool, what, writable) {
	const key = what === "pool" ? "paused" : "tune.paused";
	/** @param {string} label @param {boolean} paused */
	const choice = (label, paused) => {
		const allowed = limitAllows(pool, key, paused);
		const usable = writable && allowed && pool.settings[key] !== paused;

		return button(`${label} ${what}`, usable && (() => setPaused(pool, what, paused)), {
			id: `${label.toLowerCase()}-${what}`, title: !allowed && "The program does not allow this",
		});
	};

	return h("div", { class: "joined" }, choice("Pause", true), choice("Resume", false));
}

/** @param {Pool} pool @param {import("../model/api").Tuner} tuner */
function describeTuner(pool, { mode, decision, target_wait: target }) {
	if (mode === "paused")
		return ["Tuner paused", "The threads stay as they are until it is resumed."];
	if (pool.settings.paused)
		return ["Tuner", "Waiting while the pool is paused."];
	return [mode === "advising" ? "Tuner advises" : "Tuner", decision ?
		`${counted(decision.threads, "thread")} for a wait under ${duration(target)}: ${decision.message}.` :
		"Measuring the load."];
}

/** @param {Pool} pool @param {boolean} writable */
function tunerStrip(pool, writable) {
	if (!pool.tuner)
		return null;
	const [title, text] = describeTuner(pool, pool.tuner);

	return h("div", { id: "tuner", class: `strip ${pool.tuner.mode === "paused" ? "warn" : "info"}` },
		h("p", { class: "live" }, h("b", {}, title), ` ${text}`), pauseControl(pool, "tuner", writable));
}

/** @param {Pool} pool */
function trimHint(pool) {
	const obstacle = whyNoTrim(pool);

	return obstacle ? `Nothing can leave now: ${obstacle}` : `Retire ${describeTrim(pool)}`;
}

/** @param {string} name @param {import("./dom").Child[]} rest */
function heading(name, ...rest) {
	return h("div", { class: "title" }, h("h1", { tabindex: -1 }, h("bdi", {}, name)), rest);
}

/** @param {string} name @param {import("../model/api").Overview} status */
function missing(name, { waiting }) {
	const awaited = waiting.some(({ pool }) => pool.toLowerCase() === name.toLowerCase());

	return h("section", { key: "missing", id: "missing", class: "card" }, heading(name),
		h("p", {}, "The program has no pool of this name now. ",
			awaited && "A section is waiting for it to be added. ",
			h("a", { href: backToOverview() }, "See the pools that it has.")));
}

/**
 * @param {import("../model/address").PoolAddress} address
 * @param {import("../model/state").Answer} answer
 */
export function poolView(address, answer) {
	const { status, events, detail } = answer;

	if (!detail)
		return missing(address.name, status);
	const { pool, keys, history } = detail;
	const [row] = status.rows;
	const { writable } = status;
	const concerns = concernsOf(row);
	const axis = axisFor(address, history.points, events, status.time);

	return h("div", { key: `pool ${pool.name}`, id: "pool" },
		heading(pool.name,
			h("span", { id: "state", class: `badge live ${row.state === "running" ? "" : "warn"}` },
				row.state),
			row.troubled_at !== null && !concerns.some(({ rank }) => rank) &&
				h("small", { id: "troubled" }, `Last in trouble at ${clock(row.troubled_at)}`),
			h("div", { class: "actions" }, pauseControl(pool, "pool", writable),
				button("Trim", writable && (() => trim(pool)), { id: "trim", title: trimHint(pool) }),
				button("Settings", () => find("#settings")?.focus(), { class: "when-narrow" }))),
		h("div", { class: "watch" },
			tunerStrip(pool, writable),
			h("ul", { id: "concerns", class: "live" }, concerns.map(({ id, rank, text }) =>
				h("li", { key: id, class: `strip ${toneOf(rank)}` }, text))),
			figures(pool, row),
			charts(address, history.points, pool, events, axis),
			labelTable(pool, axis),
			h("div", { class: "lists" }, eventList("Changes and alarms", answer), runningTasks(pool)),
			tenantTable(pool)),
		settingsForm(pool, keys, status));
}
