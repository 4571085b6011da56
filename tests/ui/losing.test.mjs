// Ways in which the page could lose what was typed, act on the wrong box, or land what was not shown.
import assert from "node:assert/strict";
import { gone, shows, test } from "./harness.mjs";
import {
	becomes,
	button,
	card,
	changes,
	choose,
	comments,
	dialog,
	edits,
	lineNumber,
	notices,
	press,
	prompts,
	startApply,
} from "./reviewing.mjs";

const log = (t) => t.sh("git log --format=%s");
const apply = (page) => button(dialog(page), "Apply").click();
const stored = async (t) => JSON.parse(await t.sh('cat $(find "$BOX_HOME" -name comments)')).map(({ text }) => text);

/** Playwright gives every tab the focus at all times. */
const returnTo = (page) => page.evaluate(() => dispatchEvent(new Event("focus")));

test("a dialog that is open for a box does nothing to a new box of that name", async (t) => {
	await t.box("new", "-q", "fix", "--no-run");
	const [first, second] = [await t.open(), await t.open()];
	await button(first, "More for fix").click();
	await first.getByRole("menuitem", { name: "Destroy" }).click();
	await button(second, "Tell fix").click();
	await second.getByLabel("Message").fill("echo told");
	await t.box("destroy", "fix");
	await t.newBox("fix", "true");

	await button(dialog(first), "Destroy").click();
	await shows(first.locator("body"), /another box of that name|Destroyed fix/);
	assert.equal((await t.status("fix")).turns, 1);
	await button(dialog(second), "Send").click();
	await shows(dialog(second), "another box of that name");
	assert.equal(await second.getByLabel("Message").inputValue(), "echo told");
	assert.deepEqual(await prompts(t), ["true"]);
});

test("the browser's Back does not put another review under the apply's dialog", async (t) => {
	await t.newBox("fix", "echo seen >>a.txt");
	const page = await t.open("fix/review?view=since");
	await becomes(() => edits(page), ["+seen"]);
	await choose(page, "Choose files and hunks");
	await page.waitForURL((url) => !url.hash.includes("since"));
	await startApply(page);
	await t.inBox("fix", "echo unseen >>a.txt");
	await page.goBack();
	await becomes(() => edits(page), ["+seen", "+unseen"]);
	assert.equal(await page.getByRole("dialog").count(), 0);
});

test("a file that is ticked, and has not been on the screen, is asked about", async (t) => {
	await t.newBox("fix", "sed -i 's/^2$/two/; s/^19$/x/' a.txt; seq 200 >b.txt; echo last >z.txt; git add -A");
	const page = await t.open("fix/review");
	await shows(changes(page), "two");
	await choose(page, "Choose files and hunks");
	await page.getByLabel("Land hunk 2 of a.txt").uncheck();
	await startApply(page);
	await apply(page);
	await shows(page.locator("body"), /You have not seen all of it|Landed/);
	assert.equal(await log(t), "First commit");
	assert.match(await dialog(page).innerText(), /would land in z\.txt;/);
	await button(dialog(page), "Land it unseen").click();
	await shows(notices(page), "Landed 1 commit on main (3 files)");
});

test("an apply asks if nothing at all was read, and a script is no lock file", async (t) => {
	await t.newBox("fix", "seq 3001 >big.txt; git add -A");
	await t.newBox("lock", "echo 'rm -r x' | tee take-lock >take.lock; chmod +x take.lock; git add -A");
	const page = await t.open("fix/review");
	await shows(changes(page), "Large change");
	await startApply(page);
	await apply(page);
	await shows(page.locator("body"), /You have not seen all of it|Landed/);
	assert.equal(await log(t), "First commit");

	const other = await t.open("lock/review");
	await becomes(() => edits(other), ["+rm -r x", "+rm -r x"]);
});

test("of two tabs that edit one comment, both texts are kept, and they share the message", async (t) => {
	await t.newBox("fix", "echo one >>a.txt");
	const first = await t.open("fix/review");
	await lineNumber(first, "added", 21).click();
	await first.keyboard.type("Why");
	await shows(comments(first), "Saved");
	const second = await t.open("fix/review");
	await button(second, "Edit the comment").click();
	await first.getByLabel("Comment on line 21").fill("Why, at length");
	await becomes(() => stored(t), ["Why, at length"]);
	await second.getByLabel("Comment on line 21").fill("Why not");
	await shows(comments(second), "Saved");
	assert.deepEqual(await stored(t), ["Why, at length", "Why not"]);
	await returnTo(first);
	await shows(comments(first), "Why not");

	await button(first, "Send 2 comments").click();
	await dialog(first).getByLabel("Message").fill("On the whole");
	await button(second, "Send 2 comments").click();
	await becomes(() => dialog(second).getByLabel("Message").inputValue(), "On the whole");
});

test("a comment is saved while it is typed with no pause", async (t) => {
	await t.newBox("fix", "echo one >>a.txt");
	const page = await t.open("fix/review");
	await lineNumber(page, "added", 21).click();
	await page.clock.install();
	await page.clock.pauseAt(Date.now() + 60000);
	for (const letter of "abcdefghij") {
		await page.keyboard.type(letter);
		await page.clock.runFor(200);
	}
	await becomes(async () => (await stored(t))[0].startsWith("abcdefgh"), true);
});

test("what is typed while a message is on its way is kept", async (t) => {
	await t.newBox("fix", "echo one >>a.txt");
	const page = await t.open("fix/review");
	for (const [opens, sends] of [
		["Tell fix", "Send"],
		["Comments", "Send as one message"],
	]) {
		const held = new Promise((resolve) => void page.route("**/api/tell", resolve, { times: 1 }));
		await button(page, opens).click();
		await dialog(page).getByLabel("Message").fill("true");
		await button(dialog(page), sends).click();
		const route = await held;
		await dialog(page).getByLabel("Message").fill("true; one more thing");
		await route.continue();
		await gone(page.getByRole("dialog"));
		await button(page, opens).click();
		assert.equal(await dialog(page).getByLabel("Message").inputValue(), "true; one more thing");
		await press(page, "Escape");
	}
});

test("a commit's edited message outlasts a sync, which gives the commit another id", async (t) => {
	await t.newBox("fix", "echo one >>a.txt; git commit -qam wip");
	await t.sh("git commit -q --allow-empty -m User; echo >>src/main.c; git commit -qam More");
	const page = await t.open("fix/review");
	await startApply(page);
	await dialog(page).getByLabel("Message of").fill("My words");
	await press(page, "Escape");
	await choose(page, "Sync with the project");
	await button(dialog(page), "Sync").click();
	await shows(notices(page), "Synced");
	await startApply(page);
	assert.equal(await dialog(page).getByLabel("Message of").inputValue(), "My words");
});

test("a review of an earlier server is not taken for one of the next", async (t) => {
	await t.newBox("fix", "echo one >>a.txt");
	const page = await t.open("fix/review");
	await shows(changes(page), "one");
	const { port } = t.server;
	await t.server.stop();
	const address = await t.serve("--port", port, "fix").address();
	await page.goto(address);
	await page.locator(".app[data-link=up]").waitFor();
	const closed = page.waitForResponse("**/api/close");
	await choose(page, "Look at the box again");
	await closed;
	await lineNumber(page, "added", 21).click();
	await page.keyboard.type("x");
	await shows(comments(page), /Saved|Only this tab/);
	assert.doesNotMatch(await comments(page).innerText(), /Only this tab/);
});

test("more tabs than a browser has connections all work, also once the first is closed", async (t) => {
	await t.newBox("fix", "echo one >>a.txt");
	const pages = [];
	while (pages.length < 7) pages.push(await t.open());
	await pages[0].close();
	await t.box("new", "-q", "later", "--no-run");
	for (const page of pages.slice(1)) await shows(page.getByRole("main"), "later");
});

test("an apply goes on when the server is killed in its check, and the page says so", async (t) => {
	t.write("../gate/keep", "");
	await t.newBox("fix", "echo one >>a.txt", "--ro", `${t.home}/gate`);
	const page = await t.open("fix/review");
	await startApply(page);
	await dialog(page).getByLabel("Message of").fill("My words");
	await dialog(page).getByLabel("Check").fill("echo started; until [ -e ../gate/open ]; do sleep 0.1; done; echo ok");
	await apply(page);
	await shows(dialog(page).getByRole("log"), "| started");
	t.server.process.kill("SIGKILL");
	await shows(dialog(page), "The server did not answer");
	t.write("../gate/open", "");
	await becomes(() => t.sh("git log --format=%s; git status --short"), "My words\nFirst commit");
	assert.match(await dialog(page).innerText(), /goes on without/);
});

test("chosen hunks land as git has them, with CRLF, a filter, and a name that is not UTF-8", async (t) => {
	await t.sh(`seq 20 | sed 's/$/\\r/' | tee dos.txt >auto.txt; seq 20 >$'\\xff.txt'; seq 20 | sed s/^/a/ >rot.txt
		printf 'auto.txt text eol=crlf\\nrot.txt filter=rot\\n' >.gitattributes
		git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m'
		git add -A; git commit -qm Odd`);
	await t.newBox("fix", "sed -i '2s/2/b/; 19s/19/s/' dos.txt auto.txt rot.txt ?.txt");
	const page = await t.open("fix/review");
	await page.setViewportSize({ width: 1280, height: 2600 });
	await shows(card(page, "<FF>.txt"), "b");
	await choose(page, "Choose files and hunks");
	for (const path of ["a.txt", "dos.txt", "auto.txt", "rot.txt", "<FF>.txt"])
		await page.getByLabel(`Land hunk 1 of ${path}`).uncheck();
	await startApply(page);
	await apply(page);
	await shows(notices(page), "Landed 1 commit on main (5 files)");
	assert.equal(
		await t.sh(
			"git status --short; sed -sn '2p; 19p' dos.txt auto.txt rot.txt $'\\xff.txt'; git show @:rot.txt | sed -n 19p",
		),
		"2\r\ns\r\n2\r\ns\r\na2\nas\n2\ns\nnf",
	);
});
