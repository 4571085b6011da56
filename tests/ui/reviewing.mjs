// What the tests of a review look for, and do.
import assert from "node:assert/strict";
import { eventually } from "./harness.mjs";

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const changes = (page) => page.getByRole("region", { name: "Changes" });
export const card = (page, path) => changes(page).getByRole("group", { name: path, exact: true });
export const dialog = (page) => page.getByRole("dialog").last();
export const notices = (page) => page.locator(".rv-notices");
export const comments = (within) => within.getByRole("group", { name: "Comment", exact: true });
export const lineNumber = (within, kind, line) => button(within, `Comment on ${kind} line ${line}`);

/** Waits until `read` gives that. */
export const becomes = (read, expected) => eventually(async () => assert.deepEqual(await read(), expected));

/** The paths of the files that are in the page. */
export const paths = (page) => changes(page).getByRole("heading").allTextContents();

/** The lines of code in the page, each after "+", "-" or " ". */
export function lines(within, selector = ".rv-code") {
	return within
		.locator(selector)
		.evaluateAll((all) => all.map((code) => (code.dataset.sign.replace("−", "-") || " ") + code.textContent));
}
export const edits = (within) => lines(within, ":is(.rv-added, .rv-removed) .rv-code");

export async function press(page, ...keys) {
	for (const key of keys) await page.keyboard.press(key);
}

export async function choose(page, item) {
	await button(page, "More for this review").click();
	await page.getByRole("menuitem", { name: item }).click();
}

/** Opens the dialog, and waits until it says what would land. */
export async function startApply(page) {
	await button(page, "Apply…").click();
	await dialog(page)
		.getByText(/^Would land/)
		.waitFor();
}

/** Each prompt that the agent has had. */
export async function prompts(t) {
	return (await t.sh('cat "$JOURNAL"')).split("\n").map((line) => JSON.parse(line).prompt);
}

/** The box "big", with 1,000 files of which 50 lines each have changed. */
export async function newBigBox(t) {
	const line = (file, at) => `int value_${file}_${at} = compute(${at}, "before");\n`;
	for (let file = 0; file < 1000; file++)
		t.write(
			`lib/part${Math.floor(file / 50)}/file${file}.c`,
			Array.from({ length: 80 }, (_, at) => line(file, at)).join(""),
		);
	await t.sh("git add -A; git commit -qm Library; git gc -q");
	await t.newBox("big", "git ls-files lib | xargs sed -i '21,45s/before/after/'");
}
