// SPDX-License-Identifier: MIT
// Numbers, times and lists as the page writes them.

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const precise = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @type {Intl.DateTimeFormatOptions} */
const TIME = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" };
const today = new Intl.DateTimeFormat([], TIME);
const otherDay = new Intl.DateTimeFormat([], { ...TIME, month: "short", day: "numeric" });

/** @param {number} value */
export const count = value => whole.format(value);

/**
 * For where there is little room.
 * @param {number} value
 */
export const brief = value => value < 1e5 ? count(value) : compact.format(value);

/** @param {number} rate */
export const perSecond = rate => `${compact.format(rate)}/s`;

/** @param {number} value @param {string} noun */
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/**
 * Only what is full is 100%, and only what is empty 0%.
 * @param {number} part
 * @param {number} all
 */
export function percent(part, all) {
	const share = Math.floor(100 * part / all);

	return part && !share ? "<1%" : `${count(share)}%`;
}

/** @param {number} seconds */
export function duration(seconds) {
	if (seconds >= 7200)
		return `${precise.format(seconds / 3600)} h`;
	if (seconds >= 120)
		return `${precise.format(seconds / 60)} min`;
	if (seconds >= 1 || seconds === 0)
		return `${precise.format(seconds)} s`;
	if (seconds >= 1e-3)
		return `${precise.format(seconds * 1e3)} ms`;
	return `${precise.format(seconds * 1e6)} µs`;
}

/** @param {number} seconds */
export function ago(seconds) {
	const unit = seconds >= 7200 ? 3600 : seconds >= 120 ? 60 : 1;

	return `${duration(Math.max(1, Math.floor(seconds / unit)) * unit)} ago`;
}

/** @param {number} time in seconds since 1970 */
export function clock(time) {
	const date = new Date(time * 1000);

	return (date.toDateString() === new Date().toDateString() ? today : otherDay).format(date);
}

/**
 * Parts that are empty, false or 0 are left out.
 * @param {string} separator
 * @param {unknown[]} parts
 */
export const joined = (separator, ...parts) => parts.filter(part => part).join(separator);

/**
 * The first few, and how many more there are.
 * @param {string[]} items
 */
export function listed(items, most = 4) {
	if (items.length > most)
		return `${items.slice(0, most - 1).join(", ")} and ${count(items.length - most + 1)} more`;
	return items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items.join();
}

/** @type {Record<import("./api").Source | "quota", string>} */
export const BY = {
	program: "by the program", file: "by the file", http: "over HTTP", tuner: "by the tuner",
	quota: "by the CPU quota",
};

const SCALES = new Map([["ns", 1e-9], ["us", 1e-6], ["ms", 1e-3], ["s", 1], ["%", 0.01], ["", 1]]);

/**
 * A setting, as the server writes it, in seconds or as a ratio or a count; null for a word.
 * @param {import("./api").Value | undefined} value
 */
export function amount(value) {
	const [, number, unit] = /^([\d.]+)(.*)$/.exec(String(value)) ?? [];
	const scale = SCALES.get(unit);

	return scale ? Number(number) * scale : null;
}
