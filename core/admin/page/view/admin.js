// SPDX-License-Identifier: MIT
// The view of what belongs to no pool: the files, the webhooks and the admin's own settings.

import { isFailing } from "../model/notices.js";
import { count, duration } from "../model/words.js";
import { h } from "./dom.js";
import { eventList } from "./events.js";

/** @typedef {import("../model/api").Overview} Overview */

const WAITS_IN = new Map([
	["file", "in the config file"], ["program", "from the program"],
	["http", "among the stored changes"], ["limits", "among the program's limits"],
]);

/**
 * @param {string} id
 * @param {string} title
 * @param {import("./dom").Description[]} items
 * @param {string} otherwise
 */
function card(id, title, items, otherwise) {
	return h("section", { id, class: "card" }, h("h2", {}, title),
		h("ul", { class: "facts live" }, items, !items.length && h("li", { class: "empty" }, otherwise)));
}

/** @param {string} name @param {import("./dom").Child[]} value */
const fact = (name, ...value) => h("li", {}, h("bdi", {}, name), " ", h("div", {}, value));

/** @param {string} tone @param {string} word */
const badge = (tone, word) => h("span", { class: `badge ${tone}` }, word);

/** @param {Overview} status */
function files({ file, store }) {
	const verdict = file?.error ? badge("bad", "refused") :
		file?.warning ? badge("warn", file.starts ? "lost a section" : "would not start") :
		badge("good", "applied");

	return [
		file ? fact("Config file", verdict, " ", h("code", {}, file.path),
			h("p", {}, file.error ?? file.warning)) :
			fact("Config file", "None is watched."),
		store ? fact("Stored changes", store.error ? badge("bad", "failing") : badge("good", "kept"), " ",
			h("code", {}, store.path), h("p", {}, store.error)) :
			fact("Stored changes", "None: a restart forgets the changes made over HTTP."),
	];
}

/** @param {import("../model/api").Webhook} hook */
function webhook(hook) {
	const tone = isFailing(hook) ? "bad" : hook.state === "ok" ? "good" : "";

	return fact(hook.name, badge(tone, hook.state),
		` ${count(hook.sent)} sent, ${count(hook.waiting)} waiting, ${count(hook.lost)} lost`,
		h("p", {}, isFailing(hook) && hook.error,
			hook.retry_in !== null && ` · next try in ${duration(Math.ceil(hook.retry_in))}`),
		h("small", {}, [hook.format, hook.events.join(", "), hook.pools?.join(", ") ?? "every pool"]
			.join(" · ")));
}

/** @param {import("../model/state").Answer} answer */
export function adminView(answer) {
	const { status } = answer;

	return h("div", { key: "admin", id: "admin" },
		h("div", { class: "title" }, h("h1", { tabindex: -1 }, "Admin"),
			h("small", {}, `tidepool ${status.version}, ${status.backend} backend`)),
		h("div", { class: "watch" },
			card("files", "Files", files(status), ""),
			card("webhooks", "Webhooks", status.webhooks.map(webhook),
				"None: alarms reach only this page, the metrics and the program."),
			card("waiting", "Sections that wait for their pool",
				status.waiting.map(({ pool, from }) => fact(pool, WAITS_IN.get(from) ?? from)), "None."),
			card("own-settings", "Settings under [admin]",
				Object.entries(status.admin).map(([key, value]) => fact(key, String(value))), "")),
		eventList("Changes and errors", answer));
}
