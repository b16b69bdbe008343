// SPDX-License-Identifier: MIT
// The admin page. model/ keeps the state: the server's latest answer, and the user's unsent edits.
// view/ describes the document for a state, and this file joins the two.

import { subjectOf } from "./model/address.js";
import { editedPools, settle } from "./model/draft.js";
import { followAddress } from "./model/navigation.js";
import { isStale, poll, startPolling } from "./model/poll.js";
import { onChange, state } from "./model/state.js";
import { adminView } from "./view/admin.js";
import { dock } from "./view/dock.js";
import { find, h, patch } from "./view/dom.js";
import { header, title } from "./view/header.js";
import { overview, rowsInSight } from "./view/overview.js";
import { arrive, keepingFocus, leave, makeRoomForBars } from "./view/place.js";
import { poolView } from "./view/pool.js";
import { focusTokenIfWanted } from "./view/token.js";

const TRENDS_MS = 150;

let trendsTimer = 0;

/** @param {import("./model/state").Answer | null} answer */
function mainView(answer) {
	const { address } = state;

	if (!answer)
		return h("p", { class: "empty" }, state.failure ? "Nothing to show." : "Loading…");
	if (address.view === "overview")
		return overview(answer.status, address);
	return address.view === "pool" ? poolView(address, answer) : adminView(answer);
}

/** Rows that have just come into sight need not wait for the next poll. */
function fetchMissingTrends() {
	clearTimeout(trendsTimer);
	trendsTimer = setTimeout(() => {
		if (!isStale() && rowsInSight().some(position => !state.answer?.status.rows[position]?.trend))
			poll();
	}, TRENDS_MS);
}

function draw() {
	const subject = subjectOf(state.address);
	const answer = state.answer?.subject === subject ? state.answer : null;
	const pool = answer?.detail?.pool;

	if (pool && !state.sending)
		settle(pool);
	leave(subject);
	keepingFocus(() => patch(document.body, [
		h("header", { id: "header" }, header()),
		h("main", { class: isStale() && "stale" }, mainView(answer)),
		h("footer", { id: "dock" }, dock(pool)),
	]));
	document.title = title();
	if (answer)
		arrive(subject);
	focusTokenIfWanted();
	fetchMissingTrends();
}

/** @param {KeyboardEvent} event */
function focusFilter(event) {
	const filter = find("#filter");

	if (event.key === "/" && filter && !(event.target instanceof HTMLInputElement)) {
		event.preventDefault();
		filter.focus();
	}
}

onChange(draw);
startPolling(rowsInSight);
addEventListener("hashchange", followAddress);
addEventListener("scroll", fetchMissingTrends);
addEventListener("keydown", focusFilter);
addEventListener("beforeunload", event => editedPools().length && event.preventDefault());
followAddress();
makeRoomForBars();
