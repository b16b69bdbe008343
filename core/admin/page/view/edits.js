// SPDX-License-Identifier: MIT
// The bar that shows while there are edits: what stands in their way, and Apply.

import { apply, pauseTunerInstead } from "../model/actions.js";
import {
	conflictsOf, draftOf, inForce, intended, keepEdit, limitAllows, noteExcess,
} from "../model/draft.js";
import { pausesTuner, shrinkWarning } from "../model/effects.js";
import { changed, state } from "../model/state.js";
import { BY, counted, listed } from "../model/words.js";
import { button, find, h } from "./dom.js";

/** @typedef {import("../model/api").Pool} Pool */

/** @param {string} key */
const goTo = key => document.getElementsByName(key)[0]?.focus();

/** @param {Pool} pool */
async function applyAndShowFaults(pool) {
	await apply(pool);
	const [first] = draftOf(pool).faults;

	if (first)
		goTo(first.field);
}

/**
 * A question in the bar must be answered by its own buttons.
 * @param {Pool} pool
 */
export function submit(pool) {
	const question = find("#edits .question");

	if (question)
		question.focus();
	else if (draftOf(pool).edits.size)
		applyAndShowFaults(pool);
}

/** @param {() => unknown} change */
const andShow = change => () => {
	change();
	changed();
};

/** @param {Pool} pool @param {string} key */
function conflict(pool, key) {
	const { edits } = draftOf(pool);

	return h("div", { key, class: "strip warn question conflict", tabindex: -1 },
		h("p", {}, `While you were editing it, ${key} was changed from ${edits.get(key)?.base} to ${
			inForce(pool, key)} ${BY[pool.sources[key]]}.`),
		button(`Keep my ${intended(pool, key)}`, andShow(() => keepEdit(pool, key)), { class: "keep" }),
		button(`Take ${inForce(pool, key)}`, andShow(() => edits.delete(key)), { class: "take" }));
}

/** @param {Pool} pool */
function questions(pool) {
	// The user's own change is no conflict, though a poll may see it before its answer comes.
	const conflicts = state.sending ? [] : conflictsOf(pool);
	const warning = shrinkWarning(pool);
	const excess = noteExcess(draftOf(pool));

	if (excess) {
		return [h("p", { key: "long-note", id: "long-note", class: "strip bad question", tabindex: -1 },
			`The note is ${counted(excess, "byte")} too long. A character beyond ASCII takes two to four.`)];
	}
	if (conflicts.length || !warning)
		return conflicts.map(key => conflict(pool, key));
	return [h("div", { key: "shrink", id: "shrink", class: "strip warn question", tabindex: -1 },
		h("p", {}, warning),
		limitAllows(pool, "tune.paused", true) &&
			button("Pause the tuner instead", () => pauseTunerInstead(pool), { class: "primary" }),
		button("Apply anyway", () => applyAndShowFaults(pool), { class: "anyway" }))];
}

/** @param {Pool} pool */
export function editBar(pool) {
	const draft = draftOf(pool);
	const asked = questions(pool);

	if (!draft.edits.size)
		return null;
	return h("form", {
		id: "edits", "aria-label": "Edits",
		onsubmit: event => {
			event.preventDefault();
			submit(pool);
		},
	},
	h("div", { class: "messages", role: "alert" },
		draft.faults.length > 0 && h("div", { id: "faults", class: "strip bad" },
			h("ul", {}, draft.faults.map(({ error }) => h("li", {}, error)))),
		h("div", {}, asked)),
	h("div", { class: "strip" },
		h("p", {}, `Not applied: ${listed([...draft.edits.keys()])}.`,
			pausesTuner(pool) && " Applying it pauses the tuner."),
		h("input", {
			id: "note", value: draft.note, autocomplete: "off",
			placeholder: "Note (optional)", "aria-label": "A note for the record of this change",
			oninput: event => {
				draft.note = event.target.value;
				changed();
			},
		}),
		h("button", { id: "apply", class: "primary", "aria-disabled": state.sending || asked.length > 0 },
			"Apply"),
		button("Discard", andShow(() => state.drafts.delete(pool.name)), { id: "discard" })));
}
