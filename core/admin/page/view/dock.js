// SPDX-License-Identifier: MIT
// All that must be seen wherever the user has scrolled to. It lies over the foot of the window, so
// that a message which comes or goes moves nothing else.

import { poolLink } from "../model/address.js";
import { editedPools } from "../model/draft.js";
import { connection, noticesOf } from "../model/notices.js";
import { isStale } from "../model/poll.js";
import { changed, state } from "../model/state.js";
import { button, h } from "./dom.js";
import { editBar } from "./edits.js";
import { tokenForm } from "./token.js";

/** @param {string} id @param {string} tone @param {string} text @param {import("./dom").Child} [action] */
function message(id, tone, text, action) {
	return h("div", { key: id, id, class: `strip ${tone}` }, h("p", {}, text), action);
}

function notices() {
	const all = state.answer ? noticesOf(state.answer.status) : [];

	// One that was hidden shows again if it goes and comes back.
	state.hiddenNotices = new Set(all.map(({ text }) => text).filter(text => state.hiddenNotices.has(text)));
	if (isStale())
		return [message("problem", "bad", connection().text)];
	return all.filter(({ text }) => !state.hiddenNotices.has(text)).map(({ id, tone, text }) =>
		message(id, tone, text, button("Hide", () => {
			state.hiddenNotices.add(text);
			changed();
		})));
}

/** @param {import("../model/api").Pool | undefined} shown */
function editsElsewhere(shown) {
	const names = editedPools().filter(name => name !== shown?.name);

	return names.length > 0 && h("div", { id: "elsewhere", class: "strip info" },
		h("p", {}, "Edits that have not been applied: ", names.flatMap(name =>
			[h("a", { href: poolLink(name) }, h("bdi", {}, name)), " "])),
		button("Discard them", () => {
			names.forEach(name => state.drafts.delete(name));
			changed();
		}));
}

/** @param {import("../model/api").Pool | undefined} pool the one that is shown */
export function dock(pool) {
	const { outcome } = state;

	return [
		h("div", { class: "messages" },
			h("div", { role: "alert" }, notices()),
			editsElsewhere(pool),
			h("div", { role: "status" }, outcome && message("outcome", outcome.tone, outcome.text))),
		tokenForm() ?? "",
		pool && editBar(pool) || "",
	];
}
