// SPDX-License-Identifier: MIT
// Asking for the token, and forgetting it.

import { poll } from "../model/poll.js";
import { hasToken, setToken, tokenWasRefused } from "../model/server.js";
import { askForToken, changed, state } from "../model/state.js";
import { button, find, h } from "./dom.js";

const isLocked = () => state.failure?.status === 401;
const isReadOnly = () => !isLocked() && state.answer?.status.writable === false;

/**
 * What had the focus when the token was asked for.
 * @type {Element | null}
 */
let asker = null;

/** Call this once the document is drawn. */
export function focusTokenIfWanted() {
	const wanted = state.token.wantsFocus && find("#token");

	state.token.wantsFocus = false;
	if (wanted) {
		asker = document.activeElement;
		wanted.focus();
	}
}

/** @param {string[]} readings */
async function use(readings) {
	setToken(readings);
	state.token = { asking: false, typed: "", wantsFocus: false };
	changed();
	if (asker instanceof HTMLElement)
		asker.focus({ preventScroll: true });
	asker = null;
	await poll();
	// Its field is there again if the token was refused.
	state.token.wantsFocus = true;
	changed();
}

function ask() {
	askForToken();
	changed();
}

export function accessControl() {
	if (isReadOnly())
		return h("p", { id: "access", title: "The program has set no token" }, "Read-only");
	return hasToken() ? button("Forget token", () => use([]), { id: "access" }) :
		button("Enter token", ask, { id: "access" });
}

export function tokenForm() {
	if (hasToken() || isReadOnly() || !(state.token.asking || tokenWasRefused() || isLocked()))
		return null;
	return h("form", {
		id: "unlock", class: `strip ${tokenWasRefused() ? "warn" : "info"}`,
		onsubmit: event => {
			event.preventDefault();
			use([state.token.typed.trim()]);
		},
	},
	h("label", { for: "token", role: "alert" },
		tokenWasRefused() ? "The token was refused. Enter it again." : "Enter the token."),
	h("input", {
		id: "token", type: "password", autocomplete: "off", required: true, value: state.token.typed,
		pattern: "\\s*[!-~]+\\s*", title: "Visible ASCII characters, without spaces",
		oninput: event => {
			state.token.typed = event.target.value;
		},
	}),
	h("button", { class: "primary" }, "Unlock"),
	!isLocked() && button("Not now", () => use([])));
}
