// SPDX-License-Identifier: MIT
// One row for each pool.

import { overviewLink, poolLink } from "../model/address.js";
import { toneOf, whyUntimed } from "../model/concerns.js";
import { arrange, entriesOf, holdOrder } from "../model/listing.js";
import { amend } from "../model/navigation.js";
import { changed } from "../model/state.js";
import { ago, brief, clock, count, counted, duration, joined, percent } from "../model/words.js";
import { button, find, h } from "./dom.js";

/** @typedef {import("../model/listing").Entry} Entry */
/** @typedef {import("../model/address").Listing} Listing */

const BADGES = 2;
const HOLD_MS = 10000;

const COLUMNS = [
	["name", "Pool", "By name"],
	["state", "State", "Trouble first"],
	["troubled", "Last trouble", "When it was last in trouble"],
	["tuner", "Tuner", "Its mode, and the wait that it aims for"],
	["threads", "Threads", "Workers, the most allowed, and those that are busy"],
	["queue", "Queue", "Tasks that wait, and the capacity"],
	["wait", "Wait", "The 95th percentile, or the age of the oldest queued task if that is more"],
	["refused", "Refused", "Tasks refused, discarded or expired in the last minute"],
];

/** The names of the rows in the document, and the listing that they are of. */
let shown = { names: /** @type {string[]} */ ([]), link: "" };

/**
 * The order is held while the user aims at a row, until this time by performance.now(). It must run
 * out: a finger never leaves as a mouse does, and a mouse or the focus may be left there for hours.
 */
let heldUntil = 0;

function hold() {
	heldUntil = performance.now() + HOLD_MS;
}

/** @param {PointerEvent} event */
function release(event) {
	// A finger leaves before its click arrives, which must find the same row.
	if (event.pointerType !== "touch")
		heldUntil = 0;
	changed();
}

const rowLinks = () => /** @type {HTMLElement[]} */ ([...document.querySelectorAll("#pools tbody a")]);

/** The positions, in the server's list, of the rows that are on the screen or near it. */
export function rowsInSight() {
	return [...document.querySelectorAll("#pools [data-position]")].filter(row => {
		const { top } = row.getBoundingClientRect();

		return top > -innerHeight / 2 && top < 1.5 * innerHeight;
	}).map(row => Number(row.getAttribute("data-position"))).sort((a, b) => a - b);
}

/** @param {KeyboardEvent} event */
function moveWithArrows(event) {
	const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
	const stops = [find("#filter"), ...rowLinks()];

	if (!step)
		return;
	event.preventDefault();
	stops[stops.findIndex(stop => stop === event.target) + step]?.focus();
}

/** @param {Entry} entry */
function trend({ trend: values, queue_capacity: capacity }) {
	if (!values?.length)
		return null;
	// A few tasks in a long queue is no mountain.
	const top = Math.max(...values, Math.min(capacity ?? Infinity, 100), 1);
	const left = 30 - values.length;
	const line = [values[0], ...values].map((value, i) =>
		`${left + i} ${(100 - 100 * value / top).toFixed(1)}`).join("L");

	return h("svg", {
		viewBox: "0 0 30 100", preserveAspectRatio: "none", role: "img",
		"aria-label": `The queue went from ${count(values[0])} to ${count(values.at(-1) ?? 0)}`,
	}, h("path", { class: "area", d: `M${left} 100L${line}V100Z` }), h("path", { d: `M${line}` }));
}

/** @param {Entry} entry */
function queueDetail({ queued, queue_capacity: capacity }) {
	if (capacity === null)
		return "unbounded";
	if (!capacity)
		return "no queue";
	return `of ${brief(capacity)}${queued ? ` · ${percent(queued, capacity)}` : ""}`;
}

/** @param {string} column @param {string} main @param {string} detail @param {string} [title] */
function figure(column, main, detail, title) {
	return h("td", { class: column, title }, h("b", {}, main), " ", h("small", {}, detail));
}

/** @param {string} name */
const nameCell = name => h("th", { scope: "row", class: "name" },
	h("a", { href: poolLink(name), onkeydown: moveWithArrows }, h("bdi", {}, name)));

/** @param {Entry["trouble"]} trouble */
function badges(trouble) {
	const more = trouble.length - BADGES;

	if (!trouble.length)
		return [h("span", { class: "calm" }, "ok")];
	return [
		...trouble.slice(0, BADGES).flatMap(({ rank, label }) =>
			[h("span", { class: `badge ${toneOf(rank)}` }, label), " "]),
		more > 0 && h("small", {}, `+${more}`),
	];
}

/** @param {Entry} entry @param {number} now */
function lastTrouble({ rank, troubled_at: time }, now) {
	if (rank || time === null)
		return figure(rank ? "troubled" : "troubled none", rank ? "now" : "–", "");
	return figure("troubled", ago(now - time), "", clock(time));
}

/** @param {Entry} entry @param {number} now */
function poolRow(entry, now) {
	const { name, trouble, rank, wait, tuner } = entry;
	const refused = entry.rejected + entry.dropped;

	return h("tr", { key: name, class: rank > 0 && toneOf(rank), "data-position": entry.position },
		nameCell(name),
		h("td", { class: "state", title: trouble.map(concern => concern.text).join("\n") }, badges(trouble)),
		lastTrouble(entry, now),
		tuner ? figure(`tuner ${tuner.mode}`, tuner.mode, duration(tuner.target_wait)) :
			figure("tuner none", "off", ""),
		figure("threads", count(entry.threads),
			joined(" · ", `of ${brief(entry.max_threads)}`, entry.active && `${count(entry.active)} busy`)),
		figure("queue", brief(entry.queued), queueDetail(entry)),
		wait === null ? figure("wait", "unknown", "", `Unknown, since ${whyUntimed(entry)}`) :
			figure("wait", duration(wait), ""),
		figure(refused ? "refused some" : "refused", brief(refused), ""),
		h("td", { class: "trend" }, trend(entry)));
}

/**
 * It keeps the place of a pool that was removed while the order was held.
 * @param {string} name
 */
function vacancy(name) {
	return h("tr", { key: name }, nameCell(name),
		h("td", { class: "state" }, h("span", { class: "calm" }, "removed")),
		COLUMNS.slice(2).map(([column]) => figure(column, "–", "")), h("td", { class: "trend" }));
}

/** @param {Listing} listing */
function headings(listing) {
	return h("tr", {}, COLUMNS.map(([sort, label, title]) => {
		const chosen = listing.sort === sort;
		const choose = () => amend({ ...listing, sort, reversed: chosen && !listing.reversed });
		const rises = (sort === "name") !== listing.reversed;

		return h("th", {
			scope: "col", class: sort, "aria-sort": chosen ? rises ? "ascending" : "descending" : null,
		}, button(label, choose, { title }), sort === "refused" && h("small", {}, " /min"));
	}), h("th", { scope: "col", class: "trend" }, "Queue trend"));
}

/** @param {Listing} listing @param {string} tally */
function toolbar(listing, tally) {
	return h("form", {
		class: "toolbar", role: "search",
		onsubmit: event => {
			event.preventDefault();
			rowLinks()[0]?.click();
		},
	},
	h("h1", { tabindex: -1 }, "Pools"),
	h("input", {
		id: "filter", type: "search", value: listing.filter, autocomplete: "off",
		placeholder: "Name or state", "aria-label": "Filter by name or state",
		oninput: event => amend({ ...listing, filter: event.target.value }),
		onkeydown: moveWithArrows,
	}),
	button("Only trouble", () => amend({ ...listing, onlyTrouble: !listing.onlyTrouble }),
		{ id: "only-trouble", "aria-pressed": listing.onlyTrouble }),
	h("p", { id: "tally" }, tally));
}

/** @param {import("../model/api").Overview} status @param {Listing} listing */
export function overview({ rows, time }, listing) {
	const entries = entriesOf(rows);
	const byName = new Map(entries.map(entry => [entry.name, entry]));
	const wanted = arrange(entries, listing).map(entry => entry.name);
	const link = overviewLink(listing);
	const isHeld = performance.now() < heldUntil && shown.link === link;
	const names = isHeld ? holdOrder(shown.names, wanted) : wanted;
	const tally = joined(" · ",
		(names.length < rows.length ? `${count(names.length)} of ` : "") + counted(rows.length, "pool"),
		`${count(entries.filter(entry => entry.rank).length)} in trouble`,
		names.some((name, i) => name !== wanted[i]) && "order held");

	shown = { names, link };
	return h("section", { key: "overview", id: "pools", class: "card" },
		toolbar(listing, tally),
		h("table", { class: "live" },
			h("thead", {}, headings(listing)),
			h("tbody", {
				onpointermove: hold, onpointerdown: hold, onkeyup: hold, onpointerleave: release,
			}, names.map(name => {
				const entry = byName.get(name);

				return entry ? poolRow(entry, time) : vacancy(name);
			}))),
		!names.length && h("p", { class: "empty" },
			rows.length ? "No pool matches." : "The program has added no pools."));
}
