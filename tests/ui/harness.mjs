// Declares and runs the browser tests. Each gets a Scene (scene.mjs) of its own.
//
//   FILTER=REGEX              only the tests whose names match
//   BOX_TEST_ALL=1            those of `test` too, and not only those of `mainTest`
//   BOX_TEST_BROWSER=PATH     another Chromium than the one on PATH
//   BOX_TEST_PICTURES=DIR     keeps pictures there, of each failure too; the tests' user must be able to write to it
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import nodeTest from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { patienceMs, Scene } from "./scene.mjs";

const declared = [];

/** One that `make test` runs. */
export function mainTest(name, body) {
	declared.push({ name, body, main: true });
}

/** One that only `make test-ui` runs, or a FILTER that names it. */
export function test(name, body) {
	declared.push({ name, body, main: false });
}

export async function runTests() {
	const { FILTER, BOX_TEST_ALL, BOX_TEST_BROWSER } = process.env;
	const chosen = declared.filter(({ name, main }) => (FILTER ? new RegExp(FILTER).test(name) : main || BOX_TEST_ALL));
	const browser = await chromium.launch({
		executablePath: BOX_TEST_BROWSER,
		args: ["--disable-gpu", "--disable-quic"],
	});
	try {
		for (const { name, body } of chosen)
			await nodeTest(name, { timeout: 300000 }, async (context) => {
				const scene = new Scene(browser, context);
				try {
					await scene.begin();
					await body(scene);
					assert.deepEqual(scene.faults, []);
				} catch (error) {
					await scene.explain(name);
					throw error;
				} finally {
					await scene.end();
				}
			});
	} finally {
		await browser.close();
	}
}

/** Tries until `check` no longer throws, and gives what it returns. */
export async function eventually(check) {
	for (const deadline = Date.now() + patienceMs; ; await sleep(50)) {
		try {
			return await check();
		} catch (error) {
			if (Date.now() > deadline) throw error;
		}
	}
}

/** Waits until what `locator` finds has each of these texts or patterns. */
export async function shows(locator, ...parts) {
	for (const hasText of parts) await locator.filter({ hasText }).first().waitFor();
}

export function gone(locator) {
	return locator.waitFor({ state: "hidden" });
}

/** Markup that sets `window.ran` if it is ever parsed. It has no slash, so that it can be a file's name. */
export const markup = "<img src=x onerror=window.ran=1><svg onload=window.ran=1>";
/** An escape sequence, a bell and a right-to-left override, and how the page spells them. */
export const controls = { raw: "a\x1b[31mb\x07c\u202Ed", spelled: "a^[[31mb^Gc<U+202E>d" };

/** No markup has become an element or has run, and no control or bidi character is in the page. */
export async function assertInert(page) {
	const found = await page.evaluate(() => {
		const elements = [...document.querySelectorAll("*")];
		const texts = elements.flatMap((element) => [...element.attributes].map(({ value }) => value));
		return {
			ran: window.ran ?? false,
			handlers: elements.filter((element) => element.getAttributeNames().some((name) => name.startsWith("on")))
				.length,
			controls: [document.documentElement.textContent, ...texts]
				.join("")
				.match(/(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu),
		};
	});
	assert.deepEqual(found, { ran: false, handlers: 0, controls: null });
}

/** axe-core finds no breach of WCAG 2.1 AA, in the light theme or the dark. */
export async function assertAccessible(page) {
	if (!(await page.evaluate(() => "axe" in window)))
		await page.evaluate(readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8"));
	for (const colorScheme of ["dark", "light"]) {
		await page.emulateMedia({ colorScheme });
		const { violations } = await page.evaluate(() =>
			window.axe.run({ runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], preload: false }),
		);
		assert.deepEqual(
			violations.flatMap(({ id, nodes }) =>
				nodes.map(({ html, failureSummary }) => `${id}: ${html}: ${failureSummary}`),
			),
			[],
		);
	}
}
