// SPDX-License-Identifier: MIT
// The user's unsent edits of a pool, and how they stand against its present settings.

import { state } from "./state.js";

/**
 * @typedef {import("./api").Pool} Pool
 * @typedef {import("./api").Fault} Fault
 *
 * @typedef {object} Edit
 * @property {string | null} text null undoes the value that was set over HTTP
 * @property {string} base the value in force, as the user last knew it
 *
 * @typedef {object} Draft
 * @property {Map<string, Edit>} edits
 * @property {string} note
 * @property {(Fault & { grounds: string })[]} faults from the last refusal
 */

const NOTE_BYTES = 200;

/** The names of the pools that have edits. */
export const editedPools = () =>
	[...state.drafts].filter(([, { edits }]) => edits.size).map(([name]) => name);

/**
 * By how many bytes the note is longer than the server takes.
 * @param {Draft} draft
 */
export const noteExcess = ({ note }) => Math.max(0, new Blob([note.trim()]).size - NOTE_BYTES);

/** @param {Pool} pool */
export function draftOf({ name }) {
	const draft = state.drafts.get(name) ?? { edits: new Map(), note: "", faults: [] };

	state.drafts.set(name, draft);
	return draft;
}

/** @param {Pool} pool @param {string} key */
export const inForce = (pool, key) => String(pool.settings[key]);

/** @param {Pool} pool @param {string} key @param {boolean} value */
export function limitAllows({ limits }, key, value) {
	return !limits[key]?.fixed && (limits[key]?.values?.includes(value) ?? true);
}

/** @param {Pool} pool @param {string} key @param {Edit} change */
function makesADifference(pool, key, { text }) {
	if (text === null)
		return Boolean(pool.http[key]);
	// Typing the size that the tuner chose takes it over.
	return text !== inForce(pool, key) || (pool.sources[key] === "tuner" && key.endsWith("_threads"));
}

/**
 * Drop the edits that the settings have caught up with, and the faults that no longer hold. A note
 * goes with the last edit, or it would be recorded against the next change.
 * @param {Pool} pool
 */
export function settle(pool) {
	const draft = draftOf(pool);

	for (const [key, change] of draft.edits) {
		if (!(key in pool.settings) || !makesADifference(pool, key, change))
			draft.edits.delete(key);
	}
	draft.faults = draft.faults.filter(fault => fault.grounds === groundsOf(pool, fault));
	if (!draft.edits.size)
		Object.assign(draft, { note: "", faults: [] });
}

/** @param {Pool} pool @param {string} key @param {string | null} text */
export function edit(pool, key, text) {
	const { edits } = draftOf(pool);

	edits.set(key, { text, base: edits.get(key)?.base ?? inForce(pool, key) });
}

/**
 * What the field shows, and what the setting will be after Apply.
 * @param {Pool} pool
 * @param {string} key
 */
export function intended(pool, key) {
	const text = draftOf(pool).edits.get(key)?.text;

	return text === null ? String(pool.http[key]?.undo) : text ?? inForce(pool, key);
}

/**
 * The keys that someone else has changed since their edits began. The tuner does so all the time.
 * @param {Pool} pool
 */
export function conflictsOf(pool) {
	return [...draftOf(pool).edits].filter(([key, { base }]) =>
		base !== inForce(pool, key) && pool.sources[key] !== "tuner").map(([key]) => key);
}

/** @param {Pool} pool @param {string} key */
export function keepEdit(pool, key) {
	const { edits } = draftOf(pool);

	edits.set(key, { text: edits.get(key)?.text ?? null, base: inForce(pool, key) });
}

/**
 * The values that a refusal rests on. It is forgotten when one of them changes.
 * @param {Pool} pool
 * @param {Fault} fault
 */
function groundsOf(pool, { field, error }) {
	const named = [field, ...error.split(/[^\w.]+/).filter(word => Object.hasOwn(pool.settings, word))];

	return JSON.stringify([pool.limits[field], named.map(key => intended(pool, key))]);
}

/** @param {Pool} pool @param {Fault[]} faults */
export function noteFaults(pool, faults) {
	draftOf(pool).faults = faults.map(fault => ({ ...fault, grounds: groundsOf(pool, fault) }));
}
