// SPDX-License-Identifier: MIT
// What a pool is doing now: its figures, its totals and its running tasks.

import { whyUntimed } from "../model/concerns.js";
import { count, counted, duration, joined, percent } from "../model/words.js";
import { h } from "./dom.js";

/** @typedef {import("../model/api").Pool} Pool */
/** @typedef {import("../model/api").Row} Row */

const TASKS_SHOWN = 50;

/**
 * @param {string} id
 * @param {string} label
 * @param {string} value
 * @param {string} unit
 * @param {(string | 0)[]} details
 */
function tile(id, label, value, unit, details) {
	return h("div", { id }, h("dt", {}, label),
		h("dd", {}, h("b", {}, value), ` ${unit}`),
		h("dd", {}, joined(", ", ...details)));
}

/** @param {Pool} pool */
function queueTile({ stats }) {
	const { queued, queue_capacity: capacity } = stats;
	const size = capacity ? `of ${count(capacity)} · ${percent(queued, capacity)}` :
		capacity === 0 ? "queued, direct handoff" : "queued, unbounded";

	return tile("queue", "Queue", count(queued), size, [
		`${count(stats.parked)} parked`,
		stats.blocked_submitters && `${counted(stats.blocked_submitters, "submitter")} blocked`,
	]);
}

/** @param {Pool} pool @param {Row} row */
function waitTile({ timing, stats }, row) {
	const { p95 } = timing.wait;

	if (row.wait === null)
		return tile("wait", "Wait", "unknown", "", [whyUntimed(row)]);
	return tile("wait", "Wait", p95 === null ? "–" : duration(p95), p95 === null ? "no task started" : "p95",
		[stats.queued > stats.parked ? `oldest ${duration(timing.oldest_queued)}` : "none is waiting"]);
}

/**
 * Every task that was accepted has ended in one of five ways, or is still there.
 * @param {Pool} pool
 */
function totals({ stats }) {
	const ends = /** @type {const} */ (["completed", "discarded", "expired", "cancelled", "abandoned"]);
	const ended = ends.reduce((sum, end) => sum + stats[end], 0);
	// The counters are not read at one instant.
	const accepted = Math.max(stats.accepted, ended);
	const parts = ends.filter(end => stats[end] || end === "completed")
		.map(end => `${count(stats[end])} ${end}`);

	return h("p", { id: "totals" }, joined(" · ",
		`${count(accepted)} accepted = ${parts.join(" + ")} + ${count(accepted - ended)} in the pool`,
		`${count(stats.rejected)} refused`,
		stats.caller_ran && `${count(stats.caller_ran)} run by their submitters`,
		stats.thread_failures && counted(stats.thread_failures, "failed start")));
}

/** @param {Pool} pool @param {Row} row */
export function figures(pool, row) {
	const { stats } = pool;

	return h("section", { class: "card live", "aria-label": "Figures" },
		h("dl", { class: "tiles" },
			tile("threads", "Threads", count(stats.threads), `of at most ${count(stats.max_threads)}`, [
				`${count(stats.active)} busy`, `${count(stats.blocked_workers)} blocked`,
				`core ${count(stats.core_threads)}`, `peak ${count(stats.peak_threads)}`,
			]),
			queueTile(pool),
			waitTile(pool, row),
			tile("refused", "Refused", count(row.rejected), "in the last minute",
				[`${count(row.dropped)} dropped`])),
		totals(pool));
}

/** @param {Pool} pool */
function whyNoTasks({ settings, stats }) {
	if (!stats.active)
		return "None.";
	return settings.timing ? "None that began with timing on." : "Unknown, since timing is off.";
}

/** @param {Pool} pool */
export function runningTasks(pool) {
	const running = pool.workers.flatMap(({ running_for: time, ...worker }) =>
		time === null ? [] : [{ ...worker, time }]).sort((a, b) => b.time - a.time);

	return h("section", { class: "card" },
		h("div", { class: "heading" }, h("h2", {}, "Running tasks"), h("p", { id: "tasks-cut" },
			running.length > TASKS_SHOWN && `${TASKS_SHOWN} of ${count(running.length)}: the longest`)),
		h("ol", { id: "tasks", class: "list live", tabindex: 0, "aria-label": "Longest first" },
			running.slice(0, TASKS_SHOWN).map(({ number, tid, label, time }) => h("li", { key: number },
				label ? h("bdi", {}, label) : h("small", {}, "no label"), " ",
				h("small", {}, `tid ${tid}`), " ", h("span", {}, duration(time)))),
			!running.length && h("li", { class: "empty" }, whyNoTasks(pool))));
}
