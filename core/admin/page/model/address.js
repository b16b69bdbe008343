// SPDX-License-Identifier: MIT
// What the page shows is named in the fragment of its address, which no proxy has to know of:
//
//   #/?filter=mail&sort=queue   the overview
//   #/pools/NAME                a pool
//   #/pools/NAME?from=T&to=T    its charts zoomed to a stretch, in seconds since 1970; or ?minute=1
//   #/pools/NAME?at=T           with a moment pinned
//   #/admin                     the file, the webhooks and the admin's own settings
//
// Any of them, or none, may be followed by #token=TOKEN.

import { joined } from "./words.js";

/**
 * @typedef {{ filter: string, sort: string, reversed: boolean, onlyTrouble: boolean }} Listing
 * @typedef {{ from: number, to: number }} Stretch
 * @typedef {{ view: "pool", name: string, range: Stretch | "minute" | "all", at: number | null }} PoolAddress
 * @typedef {{ view: "overview" } & Listing | PoolAddress | { view: "admin" }} Address
 */

export const ADMIN_LINK = "#/admin";

/** In seconds. Any less would have too few points to draw. */
export const SHORTEST_STRETCH = 4;

/** @param {string} name */
export const poolLink = name => `#/pools/${encodeURIComponent(name)}`;

/** @param {string} path @param {Record<string, unknown>} values those that are empty or false are left out */
function withQuery(path, values) {
	const given = Object.entries(values).filter(([, value]) => value);

	return joined("?", path, String(new URLSearchParams(given.map(([key, value]) => [key, String(value)]))));
}

/** @param {Partial<Listing>} listing */
export function overviewLink({ filter, sort, reversed, onlyTrouble }) {
	return withQuery("#/",
		{ filter, sort: sort !== "state" && sort, reversed: reversed && 1, trouble: onlyTrouble && 1 });
}

/** @param {PoolAddress} address */
export function chartsLink({ name, range, at }) {
	const shown = typeof range === "object" ? range : { minute: range === "minute" && 1 };

	return withQuery(poolLink(name), { ...shown, at });
}

/**
 * A text that is not well encoded was not encoded at all.
 * @param {string} text
 */
function decode(text) {
	try {
		return decodeURIComponent(text);
	} catch {
		return text;
	}
}

/** @param {string} name @param {URLSearchParams} query @returns {PoolAddress} */
function poolAddress(name, query) {
	// What is no date is left out.
	const [from, to, at] = ["from", "to", "at"].map(key => Number(query.get(key)))
		.map(time => time > 0 && time < 1e11 ? time : null);

	if (from && to && to - from >= SHORTEST_STRETCH)
		return { view: "pool", name, range: { from, to }, at };
	return { view: "pool", name, range: query.has("minute") ? "minute" : "all", at };
}

/** @param {string} fragment @returns {Address} */
export function parseAddress(fragment) {
	const name = /^#\/pools\/([^?]+)/.exec(fragment)?.[1];
	const query = new URLSearchParams(fragment.split("?")[1]);

	if (name)
		return poolAddress(decode(name), query);
	if (fragment === ADMIN_LINK)
		return { view: "admin" };
	return {
		view: "overview", filter: query.get("filter") ?? "", sort: query.get("sort") ?? "state",
		reversed: query.has("reversed"), onlyTrouble: query.has("trouble"),
	};
}

/**
 * Split a link's token from the rest. Only the server can tell whether the token was encoded, so
 * this gives each reading: as typed; as typed, but for what a browser itself encodes; and decoded.
 * @param {string} fragment
 */
export function splitToken(fragment) {
	const [, rest = fragment, token] = /^(.*?)#token=(.*)$/.exec(fragment) ?? [];
	const readings = token ? [token, token.replace(/%(22|3C|3E|60)/g, decode), decode(token)] : [];

	return { rest, tokens: [...new Set(readings)] };
}

/**
 * The same for addresses that need the same answers.
 * @param {Address} address
 */
export const subjectOf = address => address.view === "pool" ? poolLink(address.name) : address.view;
