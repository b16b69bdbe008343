// SPDX-License-Identifier: MIT
// What is wrong beyond any one pool: with the connection, the files or the webhooks.

import { isStale } from "./poll.js";
import { state } from "./state.js";
import { clock, listed } from "./words.js";

/** @typedef {{ id: string, tone: string, text: string }} Notice */

/** A word for the header, and unless all is well a sentence. */
export function connection() {
	const { failure, answer } = state;
	const age = answer ? ` The figures are from ${clock(answer.status.time)}.` : "";

	if (failure?.status === 401)
		return { word: "Locked", text: `This server needs the token for reading too.${age}` };
	if (failure) {
		const word = failure.status >= 400 && failure.status < 500 ? "Refused" : "Disconnected";

		return { word, text: `No update: ${failure.message}.${age} Trying again.` };
	}
	if (isStale())
		return { word: "Waiting", text: `The program is slow to answer.${age}` };
	return { word: answer ? "Live" : "Connecting", text: "" };
}

/** @param {import("./api").Webhook} hook */
export const isFailing = hook => hook.state === "failing" || hook.state === "retrying";

/** @param {import("./api").Webhook[]} hooks */
function describeFailing(hooks) {
	if (hooks.length > 1)
		return `The webhooks ${listed(hooks.map(hook => hook.name))} are failing.`;
	return hooks.length > 0 && `The webhook ${hooks[0].name} ${hooks[0].error}.`;
}

/** @param {import("./api").Overview} status @returns {Notice[]} */
export function noticesOf({ file, store, webhooks }) {
	/** @type {[string, string, string | false | null | undefined][]} */
	const all = [
		["file-error", "bad", file?.error && `${file.path} was not applied: ${file.error}`],
		["file-warning", "warn",
			file?.warning && `${file.path} was applied, but ${
				file.starts ? "" : "would fail at the next start: "}${file.warning}`],
		["store-error", "bad", store?.error && `The stored changes: ${store.error}`],
		["webhook-error", "bad", describeFailing(webhooks.filter(isFailing))],
	];

	return all.flatMap(([id, tone, text]) => text ? [{ id, tone, text }] : []);
}
