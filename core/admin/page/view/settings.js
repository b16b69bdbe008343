// SPDX-License-Identifier: MIT
// The form of a pool's settings. The server lists the keys, and judges the values.

import { conflictsOf, draftOf, edit, inForce, intended } from "../model/draft.js";
import { changed, state } from "../model/state.js";
import { BY, joined } from "../model/words.js";
import { button, h } from "./dom.js";
import { submit } from "./edits.js";

/** @typedef {import("../model/api").Pool} Pool */
/** @typedef {import("../model/api").Key} Key */

const GROUPS = new Map([["", "Pool"], ["alarm", "Alarms"], ["tune", "Tuner"]]);
const EXAMPLES = new Map([["duration", "250ms or 30s"], ["percent", "80%"], ["size", "256KiB"]]);

/** @param {Pool} pool @param {Key} key */
function helpFor(pool, { key, type, choices, help }) {
	const limit = pool.limits[key];
	const example = EXAMPLES.has(type) ? `, such as ${EXAMPLES.get(type)}` : "";
	const words = choices.length ? `; or ${choices.join(", or ")}` : "";

	// A limit takes the place of every other value that is named, such as "; 0 hands off directly".
	if (limit) {
		return `${help.replace(/; \d.*/, "")}. The program ${
			limit.fixed ? "has fixed it" : `allows ${limit.text}`}.`;
	}
	return joined(" ", `${help}.`, type !== "choice" && type !== "boolean" && `A ${type}${example}${words}.`);
}

/**
 * The values to choose from, or null if the value is typed.
 * @param {Pool} pool
 * @param {Key} key
 */
function choicesFor(pool, { key, type, choices }) {
	if (key === "overflow")
		return pool.overflows;
	if (type !== "choice" && type !== "boolean")
		return null;
	return pool.limits[key]?.values?.map(String) ?? choices;
}

/** @param {Pool} pool @param {Key} setting @param {import("./dom").Attributes} more */
function control(pool, setting, more) {
	const { key } = setting;
	const value = intended(pool, key);
	const choices = choicesFor(pool, setting);
	/** @param {{ target: HTMLInputElement }} event */
	const take = event => {
		edit(pool, key, event.target.value);
		changed();
	};
	const attributes = { id: `set-${key}`, name: key, value, disabled: pool.limits[key]?.fixed, ...more };

	if (!choices) {
		return h("input", {
			...attributes, oninput: take, autocomplete: "off", autocapitalize: "off", spellcheck: "false",
		});
	}
	// The program is not held to its own limits, so the value in force may be none of the choices.
	const shown = [...new Set([...choices, inForce(pool, key), value])];

	return h("select", { ...attributes, onchange: take },
		shown.map(choice => h("option", { key: choice, disabled: !choices.includes(choice) }, choice)));
}

/** @param {Pool} pool @param {string} key */
function undoButton(pool, key) {
	const { edits } = draftOf(pool);
	const stored = pool.http[key];
	const undoing = edits.get(key)?.text === null;

	return stored && button("Undo", () => {
		if (undoing)
			edits.delete(key);
		else
			edit(pool, key, null);
		changed();
	}, {
		class: "undo", "aria-pressed": undoing, "aria-label": `Undo ${key}`,
		title: `Remove the value that was set over HTTP, and return to ${stored.undo}`,
	});
}

/** @param {Pool} pool @param {Key} setting @param {string[]} conflicts */
function field(pool, setting, conflicts) {
	const { key } = setting;
	const { edits, faults } = draftOf(pool);
	const source = pool.sources[key], limit = pool.limits[key], stored = pool.http[key];
	const fault = faults.find(each => each.field === key);
	const skipped = stored?.skipped && `The stored value ${stored.value} is not in force: ${stored.skipped}`;
	const classes = joined(" ", "field", edits.has(key) && "edited", conflicts.includes(key) && "conflicted");

	return h("div", { key, class: classes },
		h("label", { for: `set-${key}`, title: helpFor(pool, setting) }, key),
		control(pool, setting, {
			"aria-invalid": Boolean(fault), "aria-describedby": `fault-${key} about-${key} help`,
			onfocus: () => {
				state.helpOn = key;
				changed();
			},
		}),
		h("p", { id: `about-${key}`, class: "about" },
			h("span", { class: `source ${source}`, title: `Set ${BY[source]}` },
				edits.has(key) ? `now ${inForce(pool, key)}` : source), " ",
			limit && h("span", { title: limit.text }, limit.fixed ? "fixed" : `limit ${limit.text}`)),
		undoButton(pool, key),
		h("p", { id: `fault-${key}`, class: "fault" }, fault?.error ?? skipped));
}

/**
 * Keys are grouped by what precedes their dot.
 * @param {Key} key
 */
const groupOf = ({ key }) => key.split(".").slice(0, -1).join(".");

/** @param {Pool} pool @param {Key[]} keys @param {import("../model/api").Overview} status */
export function settingsForm(pool, keys, { writable, store }) {
	const conflicts = state.sending ? [] : conflictsOf(pool);
	const helped = keys.find(({ key }) => key === state.helpOn);
	const lifetime = store ? "Changes made here outlast a restart." : "A restart forgets changes made here.";

	return h("form", {
		id: "settings", class: "card", "aria-label": "Settings", tabindex: -1,
		onsubmit: event => {
			event.preventDefault();
			submit(pool);
		},
	},
	h("div", { class: "heading" }, h("h2", {}, "Settings"),
		h("p", { id: "help" }, helped ? [h("code", {}, helped.key), ` ${helpFor(pool, helped)}`] :
			writable ? lifetime : "Read-only: the program has set no token.")),
	[...new Set(keys.map(groupOf))].map(group =>
		h("fieldset", { key: group, disabled: !writable }, h("legend", {}, GROUPS.get(group) ?? group),
			keys.filter(key => groupOf(key) === group).map(key => field(pool, key, conflicts)))),
	// Without a button of its own, Enter would not submit the form.
	h("button", { hidden: true }));
}
