// SPDX-License-Identifier: MIT
// The user's place in the document: the scroll position and the focus.

import { find } from "./dom.js";

let arrivedAt = "";

/** Where the overview was when it was left. */
let overview = { top: 0, link: "" };

/**
 * Call this before the document changes.
 * @param {string} subject the one about to be shown
 */
export function leave(subject) {
	if (arrivedAt === "overview" && subject !== arrivedAt) {
		overview = { top: scrollY, link: subject };
		arrivedAt = "";
	}
}

/**
 * Call this once the document shows a subject.
 * @param {string} subject
 */
export function arrive(subject) {
	if (subject === arrivedAt)
		return;
	const returning = subject === "overview";
	const row = returning ? find(`#pools a[href="${CSS.escape(overview.link)}"]`) : null;

	arrivedAt = subject;
	scrollTo(0, returning ? overview.top : 0);
	if (!document.activeElement?.closest("#dock"))
		(row ?? find("h1"))?.focus({ preventScroll: true });
}

/**
 * A browser takes the focus from an element that is moved, as a row is when the order changes.
 * @param {() => void} redraw
 */
export function keepingFocus(redraw) {
	const focused = document.activeElement;

	redraw();
	if (focused instanceof HTMLElement && focused !== document.activeElement)
		focused.focus({ preventScroll: true });
}

/** Keep the header and the dock from covering the focus, or the end of the document. */
export function makeRoomForBars() {
	const observer = new ResizeObserver(bars => {
		for (const { target } of bars)
			document.documentElement.style.setProperty(`--${target.id}`, `${target.clientHeight}px`);
		const field = document.activeElement?.closest(".field");
		const box = field?.getBoundingClientRect();

		// Unless the user has scrolled away from it.
		if (box && box.bottom > 0 && box.top < innerHeight)
			field?.scrollIntoView({ block: "nearest" });
	});

	history.scrollRestoration = "manual";
	document.querySelectorAll("#header, #dock").forEach(bar => observer.observe(bar));
}
