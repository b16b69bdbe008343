// SPDX-License-Identifier: MIT
// Fetches what the present view shows, once a second.

import { subjectOf } from "./address.js";
import { asRequestError, poolPath, request } from "./server.js";
import { changed, report, state } from "./state.js";

/** @typedef {import("./state").Answer} Answer */
/** @typedef {import("./api").History} History */
/** @typedef {import("./api").Event} Event */

const POLL_MS = 1000;
const LATE_MS = 4000;
const EVENTS_OF_A_KIND = 100;

let timer = 0;
let started = 0;

/** @type {() => number[]} */
let trendsWanted;

/** @param {History | undefined} known @param {History} news @returns {History} */
function extendHistory(known, news) {
	if (!known || !news.continues)
		return news;
	const points = Object.entries(known.points).map(([name, values]) =>
		[name, [...values, ...Reflect.get(news.points, name)].slice(-news.kept)]);

	return { ...news, points: Object.fromEntries(points) };
}

/** @param {Event[]} events */
function latestOfEachKind(events) {
	const seen = new Map();

	return [...events].reverse().filter(({ kind }) =>
		seen.set(kind, (seen.get(kind) ?? 0) + 1).get(kind) <= EVENTS_OF_A_KIND).reverse();
}

/** @param {string} name @param {Answer | null} last */
async function fetchDetail(name, last) {
	const path = poolPath(name);
	const [pool, news] = await Promise.all([
		request(path), request(`${path}/history?after=${last?.detail?.history.cursor ?? ""}`),
	]);
	// A history that goes on shows that this is the same run of the program, with the same ids.
	const known = news.continues ? last : null;
	const [{ events, total }, keys] = await Promise.all([
		request(`${path}/events?after=${known?.events.at(-1)?.id ?? 0}`),
		known?.detail?.keys ?? request("settings").then(answer => answer.settings),
	]);

	return {
		events: latestOfEachKind([...known?.events ?? [], ...events]), total,
		detail: { pool, keys, history: extendHistory(known?.detail?.history, news) },
	};
}

/** @param {import("./address").Address} address @returns {Promise<Omit<Answer, "subject" | "heardAt">>} */
async function fetchFor(address) {
	const none = { events: [], total: 0 };

	if (address.view === "overview")
		return { status: await request(`overview?trends=${trendsWanted().join()}`), ...none };
	if (address.view === "admin") {
		const [status, events] = await Promise.all([request("overview?pool="), request("events?pool=")]);

		return { status, ...events };
	}
	const status = await request(`overview?pool=${encodeURIComponent(address.name)}`);
	const last = state.answer?.subject === subjectOf(address) ? state.answer : null;

	return { status, ...status.rows.length ? await fetchDetail(address.name, last) : none };
}

/**
 * These belong to no pool, so no view of one would tell of them.
 * @param {Answer["status"]} now
 */
function reportAdminChanges(now) {
	const before = state.answer?.status.admin ?? now.admin;
	const keys = Object.keys(now.admin).filter(key => now.admin[key] !== before[key]);
	const changes = keys.map(key => `${key} changed from ${before[key]} to ${now.admin[key]}`);

	if (keys.length) {
		report(`Under [admin], ${changes.join(", and ")}.`, "info",
			() => keys.every(key => state.answer?.status.admin[key] === now.admin[key]));
	}
}

/** A new poll supersedes one under way, whose answers may predate a change or a new token. */
export async function poll() {
	const turn = ++started;
	const { address } = state;

	clearTimeout(timer);
	const result = await fetchFor(address).catch(asRequestError);

	if (turn !== started)
		return;
	if (result instanceof Error) {
		if (result.status === 401 && state.failure?.status !== 401)
			state.token.wantsFocus = true;
		state.failure = result;
	} else {
		reportAdminChanges(result.status);
		state.answer = { ...result, subject: subjectOf(address), heardAt: performance.now() };
		state.failure = null;
	}
	timer = setTimeout(poll, POLL_MS);
	changed();
}

/** Whether the figures are no longer those of now. */
export function isStale() {
	return Boolean(state.failure) || performance.now() - (state.answer?.heardAt ?? Infinity) > LATE_MS;
}

/** @param {() => number[]} trends gives the positions of the rows whose trends are to be fetched */
export function startPolling(trends) {
	trendsWanted = trends;
	// Answers and outcomes also grow old while a request hangs.
	setInterval(() => {
		if (isStale() || state.outcome)
			changed();
	}, POLL_MS / 2);
	// A browser slows the timers of a hidden tab to as little as one a minute.
	document.addEventListener("visibilitychange", () => document.hidden || poll());
}
