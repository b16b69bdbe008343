// SPDX-License-Identifier: MIT
// Keeps the state in step with the address bar.

import { chartsLink, overviewLink, parseAddress, splitToken } from "./address.js";
import { poll } from "./poll.js";
import { setToken } from "./server.js";
import { changed, state } from "./state.js";

let lastOverview = "#/";

/** The overview, as it was last sorted and filtered. */
export const backToOverview = () => lastOverview;

/** @param {string} fragment */
function rewrite(fragment) {
	history.replaceState(null, "", location.pathname + location.search + fragment);
}

/**
 * Sort or filter the overview, which is no step for Back.
 * @param {import("./address").Listing} listing
 */
export function amend(listing) {
	state.address = { ...listing, view: "overview" };
	lastOverview = overviewLink(listing);
	changed();
	rewrite(lastOverview);
}

/**
 * Zoom or pin the charts, which is no step for Back either.
 * @param {Partial<import("./address").PoolAddress>} change
 */
export function amendCharts(change) {
	if (state.address.view !== "pool")
		return;
	rewrite(chartsLink(Object.assign(state.address, change)));
	changed();
}

/** A token leaves the address bar at once, so that it is not passed on by mistake. */
export function followAddress() {
	const { rest, tokens } = splitToken(location.hash);

	if (tokens.length) {
		setToken(tokens);
		state.token.asking = false;
		rewrite(rest);
	}
	state.address = parseAddress(rest);
	if (state.address.view === "overview")
		lastOverview = overviewLink(state.address);
	state.outcome = null;
	state.helpOn = "";
	state.charts = { pointed: null, grabbed: null };
	changed();
	poll();
}
