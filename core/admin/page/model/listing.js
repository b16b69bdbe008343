// SPDX-License-Identifier: MIT
// Which rows the overview has, and in what order.

import { concernsOf } from "./concerns.js";
import { joined } from "./words.js";

/**
 * @typedef {import("./concerns").Concern} Concern
 * @typedef {import("./api").Row & { position: number, rank: number, trouble: Concern[] }} Entry
 */

const TUNER_MODES = ["steering", "advising", "paused"];

const collator = new Intl.Collator([], { numeric: true });

/**
 * Each puts the highest first, and then goes by name.
 * @type {[string, (entry: Entry) => number][]}
 */
const MEASURES = [
	["name", () => 0],
	["state", entry => entry.rank],
	["troubled", entry => entry.rank ? Number.MAX_VALUE : entry.troubled_at ?? 0],
	["tuner", entry => entry.tuner ? TUNER_MODES.indexOf(entry.tuner.mode) : -1],
	["threads", entry => entry.threads],
	["queue", entry => entry.queued],
	["wait", entry => entry.wait ?? -1],
	["refused", entry => entry.rejected + entry.dropped],
];

/** @param {import("./api").Row[]} rows @returns {Entry[]} */
export function entriesOf(rows) {
	return rows.map((row, position) => {
		const trouble = concernsOf(row).filter(concern => concern.rank);

		return { ...row, position, trouble, rank: trouble[0]?.rank ?? 0 };
	});
}

/**
 * Neither letter case nor accents count.
 * @param {string} text
 */
const fold = text => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

/** @param {Entry[]} entries @param {import("./address").Listing} listing */
export function arrange(entries, { filter, sort, reversed, onlyTrouble }) {
	const words = fold(filter).split(/\s+/).filter(word => word);
	const measure = new Map(MEASURES).get(sort) ?? (() => 0);
	/** @param {Entry} entry */
	const matches = ({ name, trouble, tuner }) => {
		const text = fold(joined(" ", name, ...trouble.map(concern => concern.label), !trouble.length && "ok",
			tuner && `tuner ${tuner.mode}`));

		return words.every(word => text.includes(word));
	};

	return entries.filter(entry => (entry.rank || !onlyTrouble) && matches(entry)).sort((a, b) =>
		(measure(b) - measure(a) || collator.compare(a.name, b.name)) * (reversed ? -1 : 1));
}

/**
 * The names in an order that is being held: those that were shown stay where they are, even if
 * they no longer belong, and others join at the end.
 * @param {string[]} shown
 * @param {string[]} wanted
 */
export const holdOrder = (shown, wanted) => [...new Set([...shown, ...wanted])];
