// Landing from the page: apply, undo and sync.
import assert from "node:assert/strict";
import { gone, mainTest, shows, test } from "./harness.mjs";
import { becomes, button, changes, choose, dialog, edits, notices, press, prompts, startApply } from "./reviewing.mjs";

const log = (t, ref = "") => t.sh(`git log --format=%s ${ref}`);
const apply = (page) => button(dialog(page), "Apply").click();

mainTest("an apply takes edited messages and a check, shows its output, and is undone", async (t) => {
	await t.newBox("fix", "echo one >>a.txt; git commit -qam One; echo two >>a.txt");
	const page = await t.open("fix/review");
	await becomes(() => edits(page), ["+one", "+two"]);
	await startApply(page);
	await dialog(page).getByLabel("Message of").first().fill("Add one");
	await dialog(page).getByLabel("Message of").last().fill("Add two");
	await dialog(page).getByLabel("Check").fill("echo no $(tail -n1 a.txt); exit 3");
	await apply(page);
	await shows(dialog(page), "| no two", "the check failed with status 3");
	assert.equal(await log(t), "First commit");

	await dialog(page).getByLabel("Check").fill("grep two a.txt");
	await apply(page);
	await shows(notices(page), "Landed 2 commits on main", "The check has passed");
	await shows(page.getByRole("main"), "Nothing to review");
	assert.equal(await log(t), "Add two\nAdd one\nFirst commit");
	await button(page, "Undo").click();
	await becomes(() => edits(page), ["+one", "+two"]);
	assert.equal(await t.sh("git log --format=%s; git status --short"), "First commit");
});

mainTest("if the agent changes a file between the showing and the click, nothing lands", async (t) => {
	await t.newBox("fix", "echo seen >>a.txt");
	const page = await t.open("fix/review");
	await becomes(() => edits(page), ["+seen"]);
	await startApply(page);
	await dialog(page).getByLabel("Message of").fill("My words");
	await t.inBox("fix", "echo unseen >>a.txt");
	await apply(page);
	await shows(dialog(page), "nothing has landed");
	assert.equal(await t.sh("git log --format=%s; git status --short"), "First commit");
	assert.deepEqual(await edits(page), ["+seen"]);

	await button(dialog(page), "Show the new review").click();
	await becomes(() => edits(page), ["+seen", "+unseen"]);
	await startApply(page);
	await apply(page);
	await shows(notices(page), "Landed 1 commit");
	assert.equal(await t.sh("git log -1 --format=%s; tail -n2 a.txt"), "My words\nseen\nunseen");
});

mainTest("only the chosen files and hunks land, and what changes meanwhile is not chosen", async (t) => {
	await t.newBox(
		"fix",
		"sed -i 's/^2$/two/; s/^19$/nineteen/' a.txt; echo '// one' >>src/main.c; echo b >>.gitignore",
	);
	const page = await t.open("fix/review");
	await shows(changes(page), "nineteen");
	await choose(page, "Choose files and hunks");
	await page.getByLabel("Land .gitignore").uncheck();
	await page.getByLabel("Land hunk 1 of a.txt").uncheck();
	await shows(notices(page), "2 of 3 files chosen, 1 in part");
	await t.inBox("fix", "echo '// two' >>src/main.c; echo new >new.txt; git add new.txt");
	await button(page, "Show the new review").click();
	await shows(notices(page), "1 of 4 files chosen, 1 in part");
	await startApply(page);
	await apply(page);
	await shows(notices(page), "Landed 1 commit on main (1 file)");
	assert.equal(await t.sh("git show --format= -U0 | grep '^[-+][^-+]'"), "-19\n+nineteen");
	await shows(changes(page), "// two");
});

test("hunks land without the rename and the mode that came with them", async (t) => {
	await t.newBox("fix", "git mv a.txt b.txt; chmod +x b.txt; echo more >>b.txt");
	const page = await t.open("fix/review");
	await shows(changes(page), "more");
	await choose(page, "Choose files and hunks");
	await page.getByLabel("Land the new name of b.txt").uncheck();
	await page.getByLabel("Land the new mode of b.txt").uncheck();
	await startApply(page);
	await apply(page);
	await shows(notices(page), "Landed");
	assert.equal(await t.sh("stat -c %A *.txt | grep -c x || true; ls *.txt; tail -n1 a.txt"), "0\na.txt\nmore");
});

test("one commit, a branch, files only, and the config's check", async (t) => {
	await t.newBox("fix", "echo one >>a.txt; git commit -qam One; echo two >>a.txt; git commit -qam Two");
	t.configure("check = false");
	const page = await t.open("fix/review");
	await startApply(page);
	assert.equal(await dialog(page).getByLabel("Check").inputValue(), "false");
	await button(page, "Files only").click();
	await shows(dialog(page), "with no commit");
	await apply(page);
	await shows(dialog(page), "the check failed");
	await dialog(page).getByLabel("Check").fill("");
	await apply(page);
	await shows(notices(page), "with no commit");
	assert.equal(await t.sh("git status --short"), " M a.txt");
	await choose(page, "Undo the last apply");
	await button(dialog(page), "Undo").click();
	await becomes(() => edits(page), ["+one", "+two"]);

	await startApply(page);
	assert.equal(await dialog(page).getByLabel("Check").inputValue(), "false");
	await dialog(page).getByLabel("Check").fill("true");
	await button(page, "As one commit").click();
	await dialog(page).getByLabel("Branch").fill("topic");
	await shows(dialog(page), "Would land 1 commit on topic");
	await dialog(page).getByLabel("Message of").fill("Both");
	await apply(page);
	await shows(notices(page), "Landed 1 commit on topic");
	assert.equal(await log(t, "topic"), "Both\nFirst commit");
	assert.equal(await log(t), "First commit");
});

test("a conflict is synced and handed to the agent, and then lands", async (t) => {
	await t.newBox("fix", "sed -i 1cagent a.txt; git commit -qam Agent");
	await t.sh("sed -i 1cuser a.txt; git commit -qam User");
	const page = await t.open("fix/review");
	await button(page, "Apply…").click();
	await shows(dialog(page).getByRole("alert"), "a.txt");
	await button(dialog(page), "Sync").click();
	await shows(notices(page), "with conflicts", "a.txt");
	await shows(changes(page), "conflict markers");
	await button(page, "Hand them to the agent").click();
	await shows(notices(page), "the agent has been asked");
	await becomes(async () => /conflicts:\s+.*a\.txt/.test((await prompts(t))[1]), true);
	await shows(notices(page), "The agent's turn has failed");
	await t.box("tell", "fix", "--wait", "sed -i '/^[<=>]\\{7\\}/d' a.txt; git commit -qam Both");
	await button(page, "Show what changed").click();
	await becomes(() => edits(page), ["+agent"]);
	await startApply(page);
	await apply(page);
	await shows(notices(page), "Landed");
	assert.equal(await t.sh("head -n2 a.txt"), "user\nagent");
});

test("the operations' own questions and refusals are shown", async (t) => {
	await t.newBox("fix", "echo one >>a.txt");
	await t.box("run", "fix", "-d", "--", "sleep", "600");
	const page = await t.open("fix/review");
	await choose(page, "Undo the last apply");
	await button(dialog(page), "Undo").click();
	const refusal = await t.box("undo", "fix").catch((error) => error.stderr.split("\n")[0].replace("box: ", ""));
	await shows(notices(page), refusal);

	for (const [answer, state] of [
		["Cancel", "live"],
		["Stop it", "idle"],
	]) {
		await choose(page, "Sync with the project");
		await button(dialog(page), "Sync").click();
		await button(dialog(page), answer).click();
		await gone(notices(page).getByText("Syncing"));
		assert.equal((await t.status("fix")).state, state);
	}
	await shows(notices(page), "Synced");

	t.write("../.config/box/hooks/pre-apply", "#!/bin/sh\necho not today; exit 1\n");
	await t.sh("chmod +x ../.config/box/hooks/pre-apply");
	await startApply(page);
	await apply(page);
	await shows(dialog(page), "not today", "pre-apply");
	assert.equal(await log(t), "First commit");
});

test("a check's output shows as it comes, and the apply goes on behind a closed dialog", async (t) => {
	t.write("../gate/keep", "");
	await t.newBox("fix", "echo one >>a.txt", "--ro", `${t.home}/gate`);
	const page = await t.open("fix/review");
	await startApply(page);
	await dialog(page).getByLabel("Check").fill("echo started; until [ -e ../gate/open ]; do sleep 0.1; done");
	await apply(page);
	await shows(dialog(page).getByRole("log"), "| started");
	await press(page, "Escape");
	await shows(notices(page), "Applying");
	t.write("../gate/open", "");
	await shows(notices(page), "Landed 1 commit");
});

test("an apply asks about a file that has not been on the screen, and one left unread is still new", async (t) => {
	await t.newBox("fix", "echo one >>a.txt; seq 200 >b.txt; echo last >z.txt; git add -A");
	const page = await t.open("fix/review");
	await shows(changes(page), "one");
	await startApply(page);
	await shows(dialog(page), "1 file has not been on your screen");
	await apply(page);
	await shows(dialog(page), "You have not seen all of it", "z.txt");
	await button(dialog(page), "Cancel").click();
	await button(page, "Choose files and hunks").waitFor();
	await button(dialog(page), "Cancel").click();
	assert.equal(await log(t), "First commit");

	await press(page, "w");
	await becomes(() => edits(page), ["+last"]);
	await startApply(page);
	await apply(page);
	await shows(notices(page), "Landed 1 commit on main (3 files)");
});
