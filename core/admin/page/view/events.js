// SPDX-License-Identifier: MIT
// A list of events, newest first.

import { BY, clock, count, joined } from "../model/words.js";
import { h } from "./dom.js";

/** @typedef {import("../model/api").Event} Event */

/** @param {Event} event */
export const messageOf = ({ pool, message }) => pool ? message.replace(`${pool}: `, "") : message;

/** @param {Event} event */
function describe(event) {
	if (event.kind !== "change" || !event.source)
		return [messageOf(event)];
	const from = joined(" ", event.undo && "undone", BY[event.source], event.client && `from ${event.client}`,
		event.forwarded_for && `for ${event.forwarded_for}`);

	return [
		h("code", {}, event.key), ` ${event.old} → `, h("b", {}, String(event.new)), " ",
		h("small", {}, from), " ",
		event.note && h("q", {}, h("bdi", {}, event.note)),
	];
}

/** @param {string} title @param {import("../model/state").Answer} answer */
export function eventList(title, { events, total }) {
	return h("section", { class: "card" },
		h("div", { class: "heading" }, h("h2", {}, title), h("p", { id: "events-cut" },
			total > events.length && `${count(events.length)} of ${count(total)}: the latest of each kind`)),
		h("ol", { id: "events", class: "list", tabindex: 0, "aria-label": `${title}, newest first` },
			// Ids start again when the program does.
			[...events].reverse().map(event => h("li", { key: `${event.id} ${event.time}` },
				h("time", {}, clock(event.time)), " ",
				h("span", { class: `kind ${event.kind}` }, event.kind.replace(/.*_/, "")), " ",
				h("span", {}, describe(event)))),
			!events.length && h("li", { class: "empty" }, "None yet.")));
}
