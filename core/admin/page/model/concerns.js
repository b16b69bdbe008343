// SPDX-License-Identifier: MIT
// What is wrong with a pool, worst first.

import { clock, count, counted, duration } from "./words.js";

/**
 * @typedef {object} Concern
 * @property {string} id
 * @property {number} rank higher is worse; 0 is no trouble yet
 * @property {string} label for the overview
 * @property {string} text for the pool's own view
 */

const FIRING = 3, LOSING = 2, WARNING = 1;

/** @param {number} rank */
export const toneOf = rank => ["info", "warn", "bad", "bad"][rank];

const STATES = new Map([
	["paused", "The pool starts no task until it is resumed."],
	["stopping", "The program has shut the pool down, and tasks or workers remain."],
	["terminated", "The program has shut the pool down, and nothing remains."],
]);

const TUNER_EXCUSES = {
	steering: "", advising: " The tuner only advises, so it adds no threads.",
	paused: " The tuner is paused, so it adds no threads.",
};

/** @param {import("./api").Row} row */
function describeState({ state, queued, queue_capacity: capacity }) {
	const room = queued < (capacity ?? Infinity) ? "New tasks wait in its queue." : "Its queue is full.";

	return state === "paused" ? `${STATES.get(state)} ${room}` : STATES.get(state) ?? "";
}

/** @param {import("./api").Row} row */
function describeMiss({ wait, tuner }) {
	if (!tuner || wait === null || wait <= tuner.target_wait)
		return "";
	return `Tasks wait ${duration(wait)}, against a target of ${duration(tuner.target_wait)}.${
		TUNER_EXCUSES[tuner.mode]}`;
}

/** @param {import("./api").Row} row */
export function whyUntimed(row) {
	return row.timing ? "the waiting tasks were submitted while timing was off" : "timing is off";
}

/** @param {import("./api").Row} row @returns {Concern[]} */
export function concernsOf(row) {
	const waiting = row.queued - row.parked;
	const miss = describeMiss(row);
	const unbounded = row.queue_capacity === null;
	const remedy = unbounded ?
		`It is unbounded, so alarm.queue_usage never fires: set alarm.queue_age${
			row.timing ? "" : " and turn timing on"}, or a queue_capacity.` :
		"Set alarm.queue_usage.";
	/** @type {[unknown, number, string, string][]} */
	const rules = [
		[row.thread_failures, LOSING, "starts fail",
			`${counted(row.thread_failures, "attempt")} to start a worker failed in the last minute.`],
		[row.rejected, LOSING, "refusing",
			`In the last minute, the pool refused ${counted(row.rejected, "task")} for lack of room.`],
		[row.dropped, LOSING, "dropping",
			`In the last minute, ${counted(row.dropped, "accepted task")} expired or got discarded.`],
		[STATES.has(row.state), WARNING, row.state, describeState(row)],
		[miss, WARNING, "over target", miss],
		[!row.watched, waiting > row.threads ? WARNING : 0, "unwatched",
			`No alarm watches this queue${waiting > 0 ? `, which holds ${count(waiting)}` : ""}. ${remedy}`],
		[row.wait === null, waiting > 0 ? WARNING : 0, "wait unknown",
			`How long tasks wait is unknown, since ${whyUntimed(row)}. No alarm can time a stall.`],
	];

	return [
		...row.alarms.map(({ alarm, message, since }) => ({
			id: `alarm ${alarm}`, rank: FIRING, label: alarm,
			text: `${message}. Firing since ${clock(since)}.`,
		})),
		...rules.filter(([holds]) => holds)
			.map(([, rank, label, text]) => ({ id: label, rank, label, text })),
	].sort((a, b) => b.rank - a.rank);
}
