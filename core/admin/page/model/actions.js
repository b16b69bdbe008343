// SPDX-License-Identifier: MIT
// The changes that the user sends to a pool, and what the page says of them.

import { draftOf, edit, noteFaults } from "./draft.js";
import { describeTrim, whyNoTrim, wouldShrink } from "./effects.js";
import { poll } from "./poll.js";
import { asRequestError, hasToken, poolPath, request } from "./server.js";
import { askForToken, changed, report, state } from "./state.js";
import { listed } from "./words.js";

/** @typedef {import("./api").Pool} Pool */

/**
 * The latest that is known of a pool, if it is still the one shown.
 * @param {Pool} pool
 */
function latest({ name }) {
	const shown = state.answer?.detail?.pool;

	return shown?.name === name ? shown : null;
}

/** @param {import("./server").RequestError} error */
function reportFailure({ status, message }) {
	if (status === 401) {
		askForToken();
		report("Nothing was changed: that needs the token.", "bad", () => !hasToken());
	} else if (status === 0 || status === 502 || status === 504) {
		report("No answer came to the change, so it may or may not have been made.", "bad");
	} else {
		report(`Nothing was changed: ${message.replace(/^nothing was changed: /, "")}.`, "bad");
	}
}

/**
 * One at a time.
 * @param {() => Promise<void>} action
 */
async function act(action) {
	if (state.sending)
		return;
	state.sending = true;
	state.outcome = null;
	changed();
	await action().catch(error => reportFailure(asRequestError(error)));
	state.sending = false;
	poll();
	changed();
}

/**
 * @param {Pool} pool
 * @param {Record<string, string | boolean | null>} settings
 * @param {string} note
 * @param {string} success
 */
async function send(pool, settings, note, success) {
	const query = note ? `?${new URLSearchParams({ note })}` : "";
	/** @type {Pool} */
	const after = await request(poolPath(pool.name) + query, "PATCH", settings);

	Object.assign(latest(pool) ?? {}, after);
	report(success, "good", () =>
		Object.keys(settings).every(key => latest(pool)?.settings[key] === after.settings[key]));
}

/** @param {Pool} pool */
export function apply(pool) {
	const draft = draftOf(pool);
	const sent = [...draft.edits];
	const settings = Object.fromEntries(sent.map(([key, { text }]) => [key, text]));
	// The user may type on while the request is under way.
	/** @param {string} key */
	const isAsSent = key => draft.edits.get(key)?.text === settings[key];

	return act(async () => {
		try {
			await send(pool, settings, draft.note.trim(), `Applied ${listed(Object.keys(settings))}.`);
		} catch (error) {
			const { faults } = asRequestError(error);

			if (!faults.length)
				throw error;
			noteFaults(pool, faults.filter(({ field }) => isAsSent(field)));
			return;
		}
		for (const [key] of sent) {
			const later = draft.edits.get(key);

			if (isAsSent(key))
				draft.edits.delete(key);
			else if (later)
				later.base = String(latest(pool)?.settings[key]);
		}
		draft.note = "";
	});
}

/** @param {Pool} pool @param {"pool" | "tuner"} what @param {boolean} paused */
export function setPaused(pool, what, paused) {
	// As an edit, it comes with its warning.
	if (what === "tuner" && !paused && pool.settings["tune.advise_only"] && wouldShrink(pool)) {
		edit(pool, "tune.paused", "false");
		changed();
		return;
	}
	act(() => send(pool, { [what === "pool" ? "paused" : "tune.paused"]: paused }, "",
		`The ${what} is ${paused ? "paused" : "resumed"}.`));
}

/**
 * In place of the edits that would have turned the tuner off, or to advice.
 * @param {Pool} pool
 */
export function pauseTunerInstead(pool) {
	const draft = draftOf(pool);

	return act(async () => {
		await send(pool, { "tune.paused": true }, draft.note.trim(), "The tuner is paused.");
		for (const key of ["tune.advise_only", "tune.target_wait", "tune.paused"])
			draft.edits.delete(key);
		draft.note = "";
	});
}

/** @param {Pool} pool */
export function trim(pool) {
	const path = poolPath(pool.name);

	return act(async () => {
		// The answer to the trim itself may or may not count the workers that it sent away.
		const before = await request(path);
		const after = whyNoTrim(before) ? before : await request(`${path}/trim`, "POST");
		// Workers may have turned busy in between.
		const obstacle = after.stats.threads >= before.stats.threads && whyNoTrim(after);

		if (obstacle)
			report(`Nothing was trimmed: ${obstacle}.`, "info");
		else
			report(`Trimmed ${describeTrim(before)}.`, "good");
	});
}
