// Comments: kept whatever happens, and sent as one message.
import assert from "node:assert/strict";
import { gone, mainTest, shows, test } from "./harness.mjs";
import {
	becomes,
	button,
	card,
	changes,
	comments,
	dialog,
	edits,
	lineNumber,
	notices,
	press,
	prompts,
} from "./reviewing.mjs";

async function write(page, text) {
	await page.locator("textarea:focus").fill(text);
	await shows(comments(page).filter({ has: page.locator("textarea:focus") }), "Saved");
	await press(page, "Control+Enter");
}

mainTest("comments survive a reload and go as one message, and then only the answer to them is shown", async (t) => {
	await t.newBox("fix", "sed -i 's/^2$/two/; s/^3$/three/' a.txt; echo '// end' >>src/main.c");
	const page = await t.open("fix/review");
	await lineNumber(card(page, "a.txt"), "added", 2).dragTo(lineNumber(card(page, "a.txt"), "new", 4));
	await write(page, "Use digits");
	await lineNumber(card(page, "src/main.c"), "added", 2).click();
	await page.keyboard.type("Half a thou");
	await page.reload();
	await shows(comments(card(page, "a.txt")), "lines 2–4", "Use digits");
	await becomes(() => page.getByLabel("Comment on line 2").inputValue(), "Half a thou");
	await page.getByLabel("Comment on line 2").fill("Half a thought");

	await button(page, "Send 2 comments").click();
	await dialog(page)
		.getByLabel("Message")
		.fill(`${t.untilGo("answer")}; sed -i s/three/3/ a.txt; echo Mended; exit`);
	await button(page, "Send as one message").click();
	await shows(notices(page), "The agent is working");
	t.go("answer");
	await shows(notices(page), "The agent has answered", "Mended");
	const [, message, ...more] = await prompts(t);
	assert.match(message, /a\.txt\D+2\D+4[^]*two[^]*Use digits[^]*src\/main\.c\D+2[^]*Half a thought/);
	assert.deepEqual(more, []);
	assert.deepEqual(await edits(card(page, "a.txt")), ["-2", "-3", "+two", "+three"]);

	await button(page, "Show what changed").click();
	await becomes(() => edits(page), ["-three", "+3"]);
	await shows(comments(page), /Sent.*Use digits/);
});

test("a comment follows its line through a change, and is kept when the line or the file is gone", async (t) => {
	await t.newBox("fix", "sed -i 's/^5$/five/; s/^7$/seven/' a.txt; echo '// end' >>src/main.c");
	const page = await t.open("fix/review");
	for (const [path, line, text] of [
		["src/main.c", 2, "Dropped"],
		["a.txt", 5, "Moved"],
		["a.txt", 7, "Rewritten"],
	]) {
		await lineNumber(card(page, path), "added", line).click();
		await write(page, text);
	}
	await lineNumber(card(page, "a.txt"), "removed", 5).click();
	await page.keyboard.type("Still typing");
	await t.inBox("fix", "sed -i '1i zero\ns/seven/VII/' a.txt; git checkout -q src");
	await button(page, "Show the new review").click();
	await shows(comments(card(page, "a.txt")).first(), "seven", "Rewritten", "has changed since");
	await shows(card(page, "a.txt").locator(".rv-row-code:has-text('five') + .rv-row-note"), "Moved");
	await shows(changes(page), "on files that are not in this view", "Dropped");
	assert.equal(await page.getByLabel("Comment on old line 5").inputValue(), "Still typing");
	await button(page, "Send 4 comments").click();
	await button(page, "Send as one message").click();

	await becomes(async () => (await prompts(t))[1]?.match(/Dropped|Moved|Rewritten|Still typing/g).length, 4);
});

test("a half-typed comment outlasts its tab and its server, and can be edited and deleted", async (t) => {
	await t.newBox("fix", "echo one >>a.txt");
	const first = await t.open("fix/review");
	await button(first, "Comment on the file").click();
	await first.keyboard.type("Not finish");
	await shows(comments(first), "Saved");
	await t.server.stop();
	await first.keyboard.type("ed");
	await shows(comments(first), "Only this tab has it");
	assert.equal(await first.getByLabel("Comment on the file").last().inputValue(), "Not finished");

	t.serve();
	const page = await t.open("fix/review");
	await shows(comments(page), "Not finish");
	await button(page, "Edit the comment").click();
	await write(page, "Finished");
	await page.reload();
	await shows(comments(page), "Finished");
	await button(page, "Delete the comment").click();
	await button(dialog(page), "Delete").click();
	await gone(comments(page));
	await page.reload();
	await button(page, "Comments").click();
	await shows(dialog(page), "To comment on a line");
});

test("comments that cannot be sent stay, and the page says why", async (t) => {
	await t.box("new", "-q", "fix", "--", "sh", "-c", "echo one >>a.txt");
	t.write("../.config/box/config", "[box]\nnet = off\n");
	const page = await t.open("fix/review");
	await lineNumber(page, "added", 21).click();
	await write(page, "Keep me");
	await press(page, "m");
	await button(page, "Send as one message").click();
	await shows(dialog(page).getByRole("alert"), "agent");
	await page.reload();
	await shows(comments(page), /Not sent yet.*Keep me/);
});

test("a comment that is begun before its file changes, and typed after, is saved with its old lines", async (t) => {
	await t.newBox("fix", "echo one >>a.txt");
	const page = await t.open("fix/review");
	await lineNumber(page, "added", 21).click();
	await t.inBox("fix", "sed -i s/one/two/ a.txt");
	await button(page, "Show the new review").click();
	await becomes(() => edits(page), ["+two"]);
	await page.getByLabel("Comment on line 21").focus();
	await write(page, "Late");
	await shows(comments(await t.open("fix/review")), /has changed since.*one.*Late/);
});
