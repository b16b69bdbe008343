// SPDX-License-Identifier: MIT
// The admin page. What the server sends reaches the document as text, never as markup.

const POLL_MS = 1000;
const TIMEOUT_MS = 5000;
const CHART_SECONDS = 120;
const GAP_SECONDS = 5; // samples further apart are not joined by a line

// The document

const find = (selector, root = document) => root.querySelector(selector);
const clone = id => document.importNode(find(`template#${id}`).content.firstElementChild, true);

// Writing the same text again would drop a selection, and make a screen reader repeat it.
function setText(element, text) {
	if (element.textContent !== text)
		element.textContent = text;
}

function setStatus(element, text, tone) {
	setText(element, text);
	element.classList.toggle("good", tone === "good");
	element.classList.toggle("bad", tone === "bad");
}

// Make these the children of a parent. Those already in place stay, and so keep the focus.
function setChildren(parent, children) {
	for (const child of [...parent.children].filter(child => !children.includes(child)))
		child.remove();
	children.forEach((child, i) => {
		if (parent.children[i] !== child)
			parent.insertBefore(child, parent.children[i] ?? null);
	});
}

// A list that keeps one view, which has an `element`, for each key.
class Views {
	#views = new Map();

	constructor(parent, keyOf, create) {
		Object.assign(this, { parent, keyOf, create });
	}

	// Returns the views, in the order of the items.
	show(items) {
		this.#views = new Map(items.map(item => {
			const key = this.keyOf(item);
			return [key, this.#views.get(key) ?? this.create(item)];
		}));
		const views = [...this.#views.values()];
		setChildren(this.parent, views.map(view => view.element));
		return views;
	}
}

// Units

const rounded = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const count = value => value.toLocaleString("en");
const percent = ratio => `${Math.round(ratio * 100)}%`;
const perSecond = rate => `${rounded.format(rate)}/s`;

function duration(seconds) {
	if (seconds >= 1 || seconds === 0)
		return `${count(Number(seconds.toPrecision(3)))} s`;
	if (seconds >= 1e-3)
		return `${rounded.format(seconds * 1e3)} ms`;
	return `${rounded.format(seconds * 1e6)} µs`;
}

function clock(time) {
	const date = new Date(time * 1000);
	const day = date.toDateString() === new Date().toDateString() ?
		{} : { month: "short", day: "numeric" };

	return date.toLocaleString([], {
		...day, hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23",
	});
}

// The server

const token = {
	get: () => sessionStorage.getItem("token"),
	set: value => sessionStorage.setItem("token", value),
	forget: () => sessionStorage.removeItem("token"),
};

// Its status is 0 if the server gave no answer.
class RequestError extends Error {
	constructor(status, message, field) {
		super(message);
		Object.assign(this, { status, field });
	}
}

async function request(path, method = "GET", body = undefined) {
	const headers = {};

	if (token.get())
		headers.Authorization = `Bearer ${encodeHeader(token.get())}`;
	if (body)
		headers["Content-Type"] = "application/json";

	const response = await fetch(path, {
		method, headers, body: JSON.stringify(body), cache: "no-store",
		signal: AbortSignal.timeout(TIMEOUT_MS),
	}).catch(() => {
		throw new RequestError(0, "the program does not answer");
	});
	const answer = await response.json().catch(() => null);

	if (!response.ok || !answer)
		throw new RequestError(response.status,
			answer?.error ?? `unexpected answer (HTTP ${response.status})`, answer?.field);
	return answer;
}

// fetch() throws on other characters, which would pass a wrong token off as a lost connection.
const encodeHeader = text => text.replace(/[^!-~]/g, "?");

// Charts. A sample is a pool as the server sent it, with its `time` and the `rates` of its counters.

const threshold = key => ({
	label: "alarm at", ink: "limit", optional: true,
	value: sample => sample.settings[key] === "off" ? null : parseFloat(sample.settings[key]) / 100,
});

// `least` is the lowest top that the scale takes.
const CHARTS = [{
	title: "Threads", format: count, least: 2,
	detail: ({ stats }) => `core ${count(stats.core_threads)}, peak ${count(stats.peak_threads)}`,
	series: [
		{ label: "threads", ink: "first", value: s => s.stats.threads },
		{ label: "busy", ink: "second", value: s => s.stats.active },
		{ label: "max", ink: "limit", value: s => s.stats.max_threads },
	],
}, {
	title: "Activity", format: percent, least: 1,
	detail: ({ timing }) => timing.longest_running ?
		`longest task ${duration(timing.longest_running)}` : "",
	series: [
		{ label: "activity", ink: "first", value: s => s.stats.activity },
		threshold("alarm.activity"),
	],
}, {
	title: "Queue usage", format: percent, least: 1,
	detail: ({ stats }) => (stats.queue_capacity ?
		`${count(stats.queued)} of ${count(stats.queue_capacity)}` :
		`${count(stats.queued)} queued, ${stats.queue_capacity === 0 ? "direct handoff" : "unbounded"}`) +
		(stats.parked ? `, ${count(stats.parked)} parked` : ""),
	series: [
		{ label: "usage", ink: "first", value: s => s.stats.queue_usage },
		threshold("alarm.queue_usage"),
	],
}, {
	title: "Throughput", format: perSecond, least: 2,
	detail: () => "tasks per second",
	series: [
		{ label: "completed", ink: "first", value: s => s.rates?.completed },
		{ label: "accepted", ink: "second", value: s => s.rates?.accepted },
	],
}, {
	title: "Wait time", format: duration, least: 1e-3,
	detail: ({ tuner }) => tuner ? `target ${duration(tuner.target_wait)}` : "in the queue",
	series: [
		{ label: "p95", ink: "first", value: s => s.timing.wait.p95 },
		{ label: "p50", ink: "second", value: s => s.timing.wait.p50 },
		{ label: "oldest", ink: "limit", value: s => s.timing.oldest_queued },
	],
}, {
	title: "Rejections", format: perSecond, least: 2,
	detail: ({ stats }) => stats.blocked_submitters ?
		`${count(stats.blocked_submitters)} blocked` : "tasks per second",
	series: [
		{ label: "rejected", ink: "loss", value: s => s.rates?.rejected },
		{ label: "dropped", ink: "second", value: s => s.rates && s.rates.discarded + s.rates.expired },
		{ label: "overflowed", ink: "limit", value: s => s.rates?.overflowed },
	],
}];

const COUNTERS = ["accepted", "completed", "rejected", "overflowed", "discarded", "expired"];

// Null if a counter fell, as when the program has restarted.
function ratesBetween(before, after) {
	const rates = COUNTERS.map(key =>
		[key, (after.stats[key] - before.stats[key]) / (after.time - before.time)]);

	return rates.every(([, rate]) => rate >= 0) ? Object.fromEntries(rates) : null;
}

// The next round number whose half is round too.
function roundUp(value) {
	const power = 10 ** Math.floor(Math.log10(value));

	return power * [1, 2, 4, 6, 8, 10].find(step => step * power >= value);
}

class Chart {
	element = clone("chart");
	#samples = [];
	#pointer = null; // from 0 at the left edge to 100 at the right

	constructor(kind) {
		const svg = find("svg", this.element);

		this.kind = kind;
		setText(find("h3", this.element), kind.title);
		this.series = kind.series.map(series => this.#addSeries(series));

		svg.addEventListener("pointermove", event => {
			const box = svg.getBoundingClientRect();

			this.#pointer = 100 * (event.clientX - box.left) / box.width;
			this.#showReading();
		});
		svg.addEventListener("pointerleave", () => {
			this.#pointer = null;
			this.#showReading();
		});
	}

	#addSeries({ label, ink, value, optional = false }) {
		const lines = find("g", this.element);
		const line = document.createElementNS(lines.namespaceURI, "path");
		const legend = clone("series");

		line.classList.add(ink);
		lines.prepend(line);
		legend.classList.add(ink);
		setText(find("span", legend), label);
		find(".legend", this.element).append(legend);
		return { value, optional, line, legend };
	}

	show(samples) {
		const values = this.series.flatMap(({ value }) => samples.map(s => value(s) ?? 0));
		const top = roundUp(Math.max(this.kind.least, ...values));
		const [topLabel, halfLabel] = find(".scale", this.element).children;

		this.#samples = samples;
		setText(topLabel, this.kind.format(top));
		setText(halfLabel, this.kind.format(top / 2));
		for (const { value, line } of this.series)
			line.setAttribute("d", this.#trace(value, top));
		this.#showReading();
	}

	// The seconds shown. A page that has just been opened has too few samples to fill them all.
	get #span() {
		const known = this.#samples.at(-1).time - this.#samples[0].time;

		return [CHART_SECONDS / 4, CHART_SECONDS / 2].find(span => span >= known) ?? CHART_SECONDS;
	}

	#x(sample) {
		return 100 - 100 * (this.#samples.at(-1).time - sample.time) / this.#span;
	}

	#trace(value, top) {
		let last = -Infinity;

		return this.#samples.map(sample => {
			const y = value(sample) ?? null;
			const joined = sample.time - last <= GAP_SECONDS;

			last = y === null ? -Infinity : sample.time;
			if (y === null)
				return "";
			const point = `${this.#x(sample).toFixed(2)} ${(100 - 100 * y / top).toFixed(2)}`;
			return joined ? `L${point}` : `M${point}h0`;
		}).join("");
	}

	// The figures are those of the sample under the pointer, or else of the latest.
	#showReading() {
		const pointing = this.#pointer !== null;
		const distance = sample => Math.abs(this.#x(sample) - (this.#pointer ?? 100));
		const sample = this.#samples.reduce((a, b) => distance(a) < distance(b) ? a : b);
		const [from, to] = find(".times", this.element).children;

		setText(from, pointing ? "" : `−${this.#span} s`);
		setText(to, `${pointing ? "reading at " : ""}${clock(sample.time)}`);
		setText(find(".detail", this.element), this.kind.detail(sample));
		find(".cursor", this.element).setAttribute("d", pointing ? `M${this.#x(sample)} 0V100` : "");
		for (const { value, optional, legend } of this.series) {
			const reading = value(sample) ?? null;

			legend.hidden = optional && reading === null;
			setText(find("b", legend), reading === null ? "–" : this.kind.format(reading));
		}
	}
}

// The settings form. The server lists the keys and parses the values.

const GROUP_TITLES = new Map([["", "Settings"], ["alarm", "Alarms"], ["tune", "Tuner"]]);
const EXAMPLES = new Map([["duration", "250ms or 30s"], ["percent", "80%"]]);

function helpFor({ type, choices, help }) {
	const example = EXAMPLES.has(type) ? `, such as ${EXAMPLES.get(type)}` : "";
	const words = choices.length ? `; or ${choices.join(", or ")}` : "";

	if (type === "choice" || type === "boolean")
		return `${help}.`;
	return `${help}. A ${type}${example}${words}.`;
}

class Field {
	static #made = 0;

	element = clone("field");
	edited = false;
	#inForce = "";
	#error = "";

	constructor(setting) {
		const id = `field-${Field.#made++}`;
		const label = find("label", this.element);

		this.key = setting.key;
		this.help = helpFor(setting);
		this.control = find("input", this.element);
		if (setting.type === "choice" || setting.type === "boolean")
			this.#offer(setting.type === "choice" ? setting.choices : ["true", "false"]);

		setText(label, this.key);
		setText(find(".help", this.element), this.help);
		label.htmlFor = this.control.id = id;
		find(".note", this.element).id = `${id}-note`;
		find(".help", this.element).id = `${id}-help`;
		this.control.name = this.key;
		this.control.setAttribute("aria-describedby", `${id}-note ${id}-help`);
		for (const type of ["input", "change"])
			this.control.addEventListener(type, () => this.#noteEdit());
	}

	#offer(choices) {
		const select = document.createElement("select");

		select.append(...choices.map(choice => new Option(choice)));
		this.control.replaceWith(select);
		this.control = select;
	}

	get value() {
		return this.control.value.trim();
	}

	#noteEdit() {
		this.edited = this.value !== this.#inForce;
		this.#render();
	}

	// What the operator has typed, or is about to, is left alone.
	show(value) {
		this.#inForce = String(value);
		if (!this.edited && document.activeElement !== this.control)
			this.control.value = this.#inForce;
		this.#render();
	}

	revert() {
		this.control.value = this.#inForce;
		this.edited = false;
		this.setError("");
	}

	setError(message) {
		this.#error = message;
		this.control.ariaInvalid = message ? "true" : null;
		this.#render();
	}

	#render() {
		const differs = this.value !== this.#inForce;

		this.element.classList.toggle("edited", this.edited);
		setText(find(".note", this.element), this.#error || (differs ? `now ${this.#inForce}` : ""));
	}
}

class SettingsForm {
	#busy = false;

	constructor(element, name, settings) {
		this.element = element;
		this.path = `pools/${encodeURIComponent(name)}`;
		this.fields = settings.map(setting => new Field(setting));
		element.ariaLabel = `Settings of ${name}`;
		this.#layOut();

		element.addEventListener("submit", event => {
			event.preventDefault();
			this.#act(() => this.#apply());
		});
		element.addEventListener("focusin", ({ target }) => {
			const field = this.fields.find(field => field.control === target);

			setText(find(".hint", element), field?.help ?? "");
		});
		element.addEventListener("input", () => this.#report(""));
		find(".trim", element).addEventListener("click", () => this.#act(() => this.#trim()));
		find(".revert", element).addEventListener("click", () => {
			this.fields.forEach(field => field.revert());
			this.#report("");
		});
	}

	// Keys are grouped by what precedes their dot.
	#layOut() {
		const groups = new Map();

		for (const field of this.fields) {
			const prefix = field.key.split(".").slice(0, -1).join(".");

			if (!groups.has(prefix)) {
				groups.set(prefix, clone("group"));
				setText(find("legend", groups.get(prefix)), GROUP_TITLES.get(prefix) ?? prefix);
			}
			groups.get(prefix).append(field.element);
		}
		find(".groups", this.element).append(...groups.values());
	}

	show(settings) {
		for (const field of this.fields)
			field.show(settings[field.key]);
	}

	setWritable(writable) {
		for (const control of this.element.querySelectorAll("fieldset, button"))
			control.disabled = !writable;
	}

	#report(text, tone) {
		setStatus(find(".outcome", this.element), text, tone);
	}

	// Run one action at a time, and report the sentence that it returns or why it failed.
	async #act(action) {
		if (this.#busy)
			return;
		this.#busy = true;
		this.#report("Sending…");
		this.fields.forEach(field => field.setError(""));
		try {
			this.#report(await action());
		} catch (error) {
			this.#showFailure(error);
		}
		this.#busy = false;
		poll();
	}

	#showFailure(error) {
		const field = this.fields.find(field => field.key === error.field);

		if (field) {
			field.setError(error.message);
			field.control.focus();
			this.#report(`Nothing was changed: see ${field.key}.`, "bad");
		} else if (error.status === 401) {
			this.#report("Nothing was changed: enter the right token at the top of the page.", "bad");
		} else if (error.status >= 400 && error.status < 500) {
			this.#report(`Nothing was changed: ${error.message}.`, "bad");
		} else {
			this.#report(`The change is not confirmed: ${error.message}.`, "bad");
		}
	}

	async #apply() {
		const edited = this.fields.filter(field => field.edited);
		const sent = Object.fromEntries(edited.map(field => [field.key, field.value]));

		if (!edited.length)
			return "Nothing has been edited.";
		this.show((await request(this.path, "PATCH", sent)).settings);
		// The operator may have typed on while the request was under way.
		edited.filter(field => field.value === sent[field.key]).forEach(field => field.revert());
		return `Applied ${Object.keys(sent).join(", ")}.`;
	}

	pauseTuner(paused) {
		this.#act(async () => {
			this.show((await request(this.path, "PATCH", { "tune.paused": paused })).settings);
			return paused ? "The tuner is paused." : "The tuner is resumed.";
		});
	}

	async #trim() {
		await request(`${this.path}/trim`, "POST");
		return "Trimmed. Busy workers leave after their task.";
	}
}

// A pool

const SOURCES = new Map([["http", "over HTTP"], ["file", "by the file"], ["program", "by the program"]]);

function eventView(event) {
	const element = clone(event.kind === "change" ? "change" : "event");

	element.dataset.kind = event.kind;
	setText(find("time", element), clock(event.time));
	if (event.kind === "change") {
		setText(find("code", element), event.key);
		setText(find("del", element), String(event.old));
		setText(find("ins", element), String(event.new));
		setText(find("small", element), SOURCES.get(event.source) ?? `by the ${event.source}`);
	} else {
		setText(find(".kind", element), event.kind);
		setText(find(".message", element), event.message.replace(`${event.pool}: `, ""));
	}
	return { element };
}

function describeTuner({ mode, decision }, poolPaused) {
	if (mode === "paused")
		return ["Tuner paused", "The threads stay as they are until it is resumed."];
	if (poolPaused)
		return ["Tuner", "Waiting while the pool is paused."];
	if (!decision)
		return ["Tuner", "Measuring the load."];
	const size = `${count(decision.threads)} ${decision.threads === 1 ? "thread" : "threads"}`;

	return [mode === "advising" ? "Tuner advises" : "Tuner", `${size}: ${decision.message}.`];
}

class TunerView {
	constructor(element, form) {
		this.element = element;
		this.button = find("button", element);
		this.button.addEventListener("click", () => form.pauseTuner(element.dataset.mode !== "paused"));
	}

	show(tuner, poolPaused) {
		this.element.hidden = !tuner;
		if (!tuner)
			return;
		const [title, text] = describeTuner(tuner, poolPaused);

		this.element.dataset.mode = tuner.mode;
		setText(find("strong", this.element), title);
		setText(find(".plan", this.element), text);
		setText(this.button, tuner.mode === "paused" ? "Resume" : "Pause");
	}
}

class PoolView {
	element = clone("pool");
	#samples = [];
	#charts = CHARTS.map(kind => new Chart(kind));
	#alarms = new Views(find(".alarms", this.element), alarm => alarm.alarm,
		() => ({ element: clone("alarm") }));
	// Ids start again when the program does.
	#history = new Views(find(".history ol", this.element), event => `${event.id} ${event.time}`,
		eventView);

	constructor(name, settings) {
		this.element.ariaLabel = `Pool ${name}`;
		setText(find("h2 bdi", this.element), name);
		find(".charts", this.element).append(...this.#charts.map(chart => chart.element));
		this.form = new SettingsForm(find(".settings", this.element), name, settings);
		this.tuner = new TunerView(find(".tuner", this.element), this.form);
	}

	show(sample, alarms, events) {
		const { state, completed, rejected } = sample.stats;
		const paused = sample.settings.paused;

		setText(find(".state", this.element), state !== "running" ? state : paused ? "paused" : "");
		setText(find(".totals", this.element),
			`${count(completed)} completed, ${count(rejected)} rejected`);
		this.#record(sample);
		this.#charts.forEach(chart => chart.show(this.#samples));
		this.#showAlarms(alarms);
		this.tuner.show(sample.tuner, paused);
		this.#history.show([...events].reverse());
		this.form.show(sample.settings);
	}

	#record(sample) {
		const kept = this.#samples.filter(({ time }) =>
			time < sample.time && time >= sample.time - CHART_SECONDS);
		// The poll that follows an action can come too soon after the last to give a fair rate.
		const before = kept.filter(({ time }) => sample.time - time >= POLL_MS / 2000).at(-1);

		this.#samples = [...kept, { ...sample, rates: before ? ratesBetween(before, sample) : null }];
	}

	#showAlarms(alarms) {
		this.element.classList.toggle("firing", alarms.length > 0);
		this.#alarms.show(alarms).forEach(({ element }, i) => {
			setText(find("span", element), alarms[i].message);
			setText(find("time", element), `since ${clock(alarms[i].since)}`);
		});
	}
}

// The page

let settings = null; // the keys of the form
let lastHeard = null;
let pollTimer = null;
let pollsStarted = 0;

const poolViews = new Views(find("#pools"), pool => pool.name,
	pool => new PoolView(pool.name, settings));

function showAccess(text, askForToken) {
	setText(find("#access"), text);
	find("#unlock").hidden = !askForToken;
	find("#lock").hidden = !token.get();
}

function showFiring(alarms) {
	const names = [...new Set(alarms.map(alarm => alarm.pool))].join(", ");

	if (alarms.length)
		setStatus(find("#firing"), `${alarms.length} firing: ${names}`, "bad");
	else
		setStatus(find("#firing"), "No alarms", "good");
	document.title = `${alarms.length ? `(${alarms.length} firing) ` : ""}tidepool at ${location.host}`;
}

function showState({ time, version, backend, writable, file, pools }, { alarms }, { events }) {
	lastHeard = time;
	document.body.classList.remove("stale");
	setStatus(find("#connection"), "Live", "good");
	setText(find("#problem"), "");
	setText(find("#build"), `${version}, ${backend}`);
	setText(find("#file-error"), file?.error ? `${file.path} was not applied: ${file.error}` : "");
	showFiring(alarms);
	if (!writable)
		showAccess("Read-only: the program has set no token.", false);
	else
		showAccess(token.get() ? "Changes are allowed." : "Changes need the token.", !token.get());

	find("#no-pools").hidden = pools.length > 0;
	poolViews.show(pools).forEach((view, i) => {
		const own = ({ pool }) => pool === pools[i].name;

		view.show({ ...pools[i], time }, alarms.filter(own), events.filter(own));
		view.form.setWritable(writable);
		view.tuner.button.disabled = !writable;
	});
}

function showFailure(error) {
	const age = lastHeard ? ` The figures below are from ${clock(lastHeard)}.` : "";
	const locked = error.status === 401;
	const state = locked ? "Locked" : "Disconnected";
	let problem = `No update: ${error.message}. Trying again.`;

	if (locked) {
		problem = token.get() ? "The token was refused." : "Enter the token to see the pools.";
		showAccess("", true);
	}
	document.body.classList.add("stale");
	document.title = `(${state}) tidepool at ${location.host}`;
	setStatus(find("#connection"), state, "bad");
	setStatus(find("#firing"), "");
	setText(find("#problem"), problem + age);
}

// A new poll supersedes one under way, whose answers may predate a change or a new token.
async function poll() {
	const turn = ++pollsStarted;

	clearTimeout(pollTimer);
	try {
		settings ??= (await request("settings")).settings;
		const answers = await Promise.all(["pools", "alarms", "events"].map(path => request(path)));

		if (turn !== pollsStarted)
			return;
		showState(...answers);
	} catch (error) {
		if (turn !== pollsStarted)
			return;
		showFailure(error);
	}
	pollTimer = setTimeout(poll, POLL_MS);
}

// A link may end in #token=TOKEN. It leaves the address bar, so that it is not passed on by mistake.
function start() {
	const linked = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");

	if (linked) {
		token.set(linked);
		history.replaceState(null, "", location.pathname + location.search);
	}
	poll();
}

find("#unlock").addEventListener("submit", event => {
	event.preventDefault();
	token.set(find("#token").value.trim());
	event.target.reset();
	poll();
});
find("#lock").addEventListener("click", () => {
	token.forget();
	poll();
});
addEventListener("hashchange", start);
start();
