// SPDX-License-Identifier: MIT
// All that the page knows. The views draw the document from it afresh after each change, so nothing
// on the screen can outlive the facts that it came from.

/**
 * @typedef {object} Detail what is known of the pool that is being shown
 * @property {import("./api").Pool} pool
 * @property {import("./api").Key[]} keys
 * @property {import("./api").History} history
 *
 * @typedef {object} Answer
 * @property {string} subject of the address that it was fetched for
 * @property {number} heardAt by performance.now()
 * @property {import("./api").Overview} status
 * @property {import("./api").Event[]} events
 * @property {number} total how many events there have been, of which those are the ones still kept
 * @property {Detail} [detail]
 *
 * @typedef {object} Outcome what came of the user's last action
 * @property {string} text
 * @property {string} tone
 * @property {number} until by performance.now()
 * @property {() => boolean} holds it goes sooner if this turns false
 */

export const state = {
	address: /** @type {import("./address").Address} */ ({ view: "admin" }),

	// From the server.
	answer: /** @type {Answer | null} */ (null),
	failure: /** @type {import("./server").RequestError | null} */ (null),
	outcome: /** @type {Outcome | null} */ (null),
	sending: false,

	// From the user.
	drafts: /** @type {Map<string, import("./draft").Draft>} */ (new Map()),
	token: { asking: false, typed: "", wantsFocus: false },
	hiddenNotices: /** @type {Set<string>} */ (new Set()),
	helpOn: "", // the setting that last had the focus
	// The times at which the pointer is, and at which it was pressed if it still is.
	charts: /** @type {Record<"pointed" | "grabbed", number | null>} */ ({ pointed: null, grabbed: null }),
};

const OUTCOME_MS = { good: 6000, info: 6000, bad: 15000 };

/** @type {() => void} */
let draw;
let drawing = false;

/** @param {() => void} listener */
export function onChange(listener) {
	draw = listener;
}

/** Call this after changing the state. On return, the document shows it. */
export function changed() {
	// Drawing can move the focus, and the handlers of that may call here.
	if (drawing) {
		queueMicrotask(changed);
		return;
	}
	if (state.outcome && (performance.now() > state.outcome.until || !state.outcome.holds()))
		state.outcome = null;
	drawing = true;
	try {
		draw();
	} finally {
		drawing = false;
	}
}

export function askForToken() {
	state.token.asking = state.token.wantsFocus = true;
}

/** @param {string} text @param {keyof OUTCOME_MS} tone */
export function report(text, tone, holds = () => true) {
	state.outcome = { text, tone, holds, until: performance.now() + OUTCOME_MS[tone] };
}
