// Reading a box's changes.
import assert from "node:assert/strict";
import {
	assertAccessible,
	assertInert,
	controls,
	eventually,
	gone,
	mainTest,
	markup,
	shows,
	test,
} from "./harness.mjs";
import {
	becomes,
	button,
	card,
	changes,
	dialog,
	edits,
	lines,
	newBigBox,
	notices,
	paths,
	press,
	startApply,
} from "./reviewing.mjs";

const show = (page, label) => page.getByLabel("What to show").selectOption({ label });
const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("");

mainTest("a change reads as git shows it, unified and split, with colours, words and more context", async (t) => {
	t.write("long.c", `/*\n${numbered(60)}*/\nint total = 1;\n`);
	await t.sh("git add -A; git commit -qm Long");
	await t.newBox(
		"fix",
		"sed -i 's/^line 30$/line thirty/; s/total = 1/total = 2/' long.c; sed -i 2d a.txt; echo {} >yarn.lock; git add -A",
	);
	const page = await t.open("fix/review");
	const file = card(page, "long.c");
	const patch = (await t.box("diff", "-q", "fix", "--", "long.c")).split("\n").slice(4);
	await becomes(
		() => lines(file),
		patch.filter((line) => !line.startsWith("@@")),
	);
	assert.deepEqual(await file.locator(".rv-word").allTextContents(), ["30", "thirty", "1", "2"]);
	// The hunk does not have the start of the comment that it is in.
	await shows(file.locator(".hljs-comment"), "line 29");
	await shows(file.locator(".hljs-type"), "int");

	await button(file, "Show the previous 20 lines").first().click();
	await becomes(async () => (await lines(file))[0], " line 7");
	await button(file, "Show 7 lines").click();
	await becomes(async () => (await lines(file)).slice(0, 2), [" /*", " line 1"]);

	await button(page, "Split").click();
	await becomes(() => lines(file.locator(".rv-pair", { hasText: "thirty" })), ["-line 30", "+line thirty"]);
	await page.getByLabel("Filter files").fill("LOCK");
	await becomes(() => paths(page), ["yarn.lock"]);
	await shows(card(page, "yarn.lock"), "Lock file");
	assert.deepEqual(await lines(page), []);
	await button(card(page, "yarn.lock"), "Unfold").click();
	await becomes(() => lines(page), ["+{}"]);
});

test("every line of a file, once revealed, has its text and its two numbers", async (t) => {
	t.write("b.txt", numbered(24));
	await t.sh("git add -A; git commit -qm More");
	await t.newBox("fix", "sed -i '1d; 2d; 11a one\\ntwo\\nthree\n20d' b.txt");
	const page = await t.open("fix/review");
	await button(page, "Show the whole file").click();
	const versions = [await t.sh("cat b.txt"), await t.inBox("fix", "cat b.txt")];
	for (const layout of ["Unified", "Split"]) {
		await button(page, layout).click();
		for (const [side, text] of versions.entries())
			await becomes(
				() =>
					page.locator(".rv-row-code").evaluateAll(
						(rows, side) =>
							rows.flatMap((row) => {
								const half = row.querySelector(".rv-pair")?.children[side];
								const number =
									half?.querySelector(".rv-number") ??
									(!half && row.querySelectorAll(".rv-number")[side]);
								return number?.dataset?.number
									? `${number.dataset.number} ${(half ?? row).textContent}`
									: [];
							}),
						side,
					),
				text.split("\n").map((line, index) => `${index + 1} ${line}`),
			);
	}
});

mainTest("viewed is remembered by content, and the view stays as it is until the reader asks", async (t) => {
	await t.newBox("fix", "echo one >>a.txt; echo '// one' >>src/main.c");
	const page = await t.open("fix/review");
	for (const path of ["src/main.c", "a.txt"]) {
		const saved = page.waitForResponse("**/api/viewed");
		await page.getByLabel(`Viewed ${path}`).check();
		await (await saved).finished();
	}
	await page.reload();
	await shows(page.getByRole("navigation", { name: "Files" }), "2 of 2 viewed");
	assert.deepEqual(await lines(page), []);

	await t.inBox("fix", "echo two >>a.txt");
	await shows(notices(page), "has changed since you opened");
	assert.equal(t.calls.filter((name) => name === "review").length, 2);
	assert.ok(await page.getByLabel("Viewed a.txt").isChecked());
	await button(page, "Show the new review").click();
	await becomes(() => edits(page), ["+one", "+two"]);
	await shows(card(page, "a.txt"), "Changed");
	assert.equal(await page.getByLabel("Viewed a.txt").isChecked(), false);
	assert.ok(await page.getByLabel("Viewed src/main.c").isChecked());
	await gone(notices(page).getByText("has changed since you opened"));
});

test("commit by commit, turn by turn, against another attempt, and another branch", async (t) => {
	await t.newBox(
		"fix",
		"echo one >>a.txt; git commit -qam First -m 'Its body'; echo two >>a.txt; git commit -qam Second",
	);
	await t.box("new", "-q", "other", "--from", "fix", "--", "sh", "-c", "echo theirs >>a.txt");
	await t.box(
		"tell",
		"fix",
		"--wait",
		"git switch -qc side; echo aside >>a.txt; git commit -qam Aside; git switch -q -; echo three >>a.txt",
	);
	const page = await t.open("fix/review");
	await shows(changes(page), "2 commits", "Its body");
	await show(page, "Commit by commit");
	await becomes(() => edits(page), ["+one"]);
	await button(page, "Next commit").click();
	await becomes(() => edits(page), ["+two"]);
	await page.reload();
	await becomes(() => edits(page), ["+two"]);
	await press(page, ".");
	await becomes(() => edits(page), ["+three"]);

	await show(page, "Turn by turn");
	await shows(page.getByLabel("Which turn"), "Turn 2 of 2");
	await button(page, "Previous turn").click();
	await becomes(() => edits(page), ["+one", "+two"]);
	await page.goBack();
	await becomes(() => edits(page), ["+three"]);

	await show(page, "Compare with…");
	await becomes(() => edits(page), ["-theirs", "+three"]);
	await button(page, "Apply…").click();
	await becomes(() => edits(page), ["+one", "+two", "+three"]);
	assert.equal(await page.getByRole("dialog").count(), 0);

	await button(page, "Review side").click();
	await becomes(() => edits(page), ["+one", "+two", "+aside"]);
	await button(page, "Back to the box's files").click();
	await becomes(() => edits(page), ["+one", "+two", "+three"]);
});

mainTest("held and flagged paths show their reason, and one that is released lands", async (t) => {
	await t.newBox(
		"fix",
		"echo 'export A=1' >.envrc; git add .envrc; echo new >new.txt; printf '\\0' >data.bin; mkfifo pipe",
	);
	const page = await t.open("fix/review");
	await shows(
		changes(page).locator(".rv-item"),
		/data\.bin.*binary file/,
		/new\.txt.*untracked/,
		/pipe.*Never lands/,
	);
	await shows(card(page, ".envrc"), "direnv runs it");
	await button(page, "Release new.txt").click();
	await becomes(() => lines(card(page, "new.txt")), ["+new"]);
	await button(page, "Release data.bin").click();
	await shows(card(page, "data.bin"), "Released", "A binary file, 1 B");
	await button(card(page, "data.bin"), "Hold again").click();
	await button(page, "Release data.bin").waitFor();
	await startApply(page);
	await shows(dialog(page), "Check .envrc: direnv runs it");
	await button(dialog(page), "Apply").click();
	await shows(notices(page), "Landed 1 commit");
	assert.equal(await t.sh("git show --name-only --format="), ".envrc\nnew.txt");
});

test("renames, modes, links, empty files, line ends and very long lines", async (t) => {
	const script = `git mv a.txt b.txt; chmod +x src/main.c; ln -s b.txt link; : >empty; printf 'a\\r\\nb\\nc' >dos.txt
		head -c 300000 /dev/zero | tr '\\0' x >wide.js; echo END >>wide.js; git rm -q .gitignore; git add -A`;
	await t.newBox("fix", script);
	const page = await t.open("fix/review");
	await page.setViewportSize({ width: 1280, height: 1600 });
	await shows(card(page, "b.txt"), "Renamed from a.txt", "Its content is the same");
	await shows(card(page, "src/main.c"), "is now an executable file (100755)");
	await shows(card(page, "link"), "A symbolic link");
	await shows(card(page, "empty"), "An empty file");
	await becomes(() => lines(card(page, "link")), ["+b.txt"]);
	await becomes(() => lines(card(page, ".gitignore")), ["-*.log"]);
	await becomes(() => lines(card(page, "dos.txt")), ["+a^M", "+b", "+cno newline at the end"]);
	await button(page, "299,003 more characters").click();
	await button(page, "295,003 more characters").waitFor();
	assert.ok(await changes(page).evaluate((list) => list.scrollWidth <= list.clientWidth));
});

test("images show before and after, and an SVG runs nothing", async (t) => {
	const svg = (width) =>
		`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="10" onload="top.ran=1"><script>top.ran=1</script></svg>\n`;
	const camera = await t.tab();
	const png = (width) => camera.screenshot({ clip: { x: 0, y: 0, width, height: 10 } });
	t.write("logo.svg", svg(30));
	t.write("logo.png", await png(10));
	t.write(`${t.shared}/logo.svg`, svg(40));
	t.write(`${t.shared}/logo.png`, await png(20));
	await t.sh("git add -A; git commit -qm Logos");
	await t.newBox("fix", `cp ${t.shared}/logo.* .`);
	const page = await t.open("fix/review");
	await button(page, "Release logo.png").click();
	await shows(card(page, "logo.png"), "Before 10 × 10", "After 20 × 10");
	await shows(card(page, "logo.svg"), "Before 30 × 10", "After 40 × 10", "<script>");
	await assertInert(page);
});

test("each of a box's repositories is reviewed, and lands", async (t) => {
	await t.sh("git clone -q . ../lib");
	await t.newBox("fix", "echo here >>a.txt; echo there >>../lib/a.txt", "--with", "../lib");
	const page = await t.open("fix/review");
	await becomes(() => paths(page), ["a.txt", "../lib/a.txt"]);
	await becomes(() => edits(page), ["+here", "+there"]);
	await startApply(page);
	await button(dialog(page), "Apply").click();
	await shows(notices(page), /Landed.*shop.*Landed.*lib/);
	assert.equal(await t.sh("tail -qn1 a.txt ../lib/a.txt"), "here\nthere");
});

mainTest("hostile names, contents and messages are text in a review, a comment and an apply", async (t) => {
	const text = `${markup}${controls.raw}`;
	const spelled = `${markup}${controls.spelled}`;
	t.write(`${t.shared}/text`, text);
	const script = `t=$(cat ${t.shared}/text); mkdir "$t"; echo "$t" >"$t/$t.html"; git add -A
		git commit -qm "$t" -m "$t" --author="a${controls.raw}z <a@b>"; echo >"$t.held"; echo ok >"$(printf '\\377\\n*')"; git add '*[*]'`;
	await t.newBox("fix", script);
	const page = await t.open("fix/review");
	const file = card(page, `${spelled}/${spelled}.html`);
	await becomes(() => lines(file), [`+${spelled}`]);
	await shows(file.locator(".hljs-name"), "img");
	await shows(changes(page).locator(".rv-commit"), spelled, controls.spelled);
	await shows(changes(page).locator(".rv-item"), `${spelled}.held`);
	await shows(page.getByRole("tree"), spelled, "<FF>");
	await button(file, "Comment on added line 1").click();
	await page.keyboard.insertText(`${markup}\u202E`);
	await press(page, "Escape");
	await shows(file, `${markup}<U+202E>`);
	await press(page, "m");
	await shows(dialog(page), spelled);
	await assertInert(page);
	await press(page, "Escape");
	await startApply(page);
	await shows(dialog(page), "characters that do not show");
	await assertInert(page);
	await button(dialog(page), "Apply").click();
	await shows(notices(page), "Landed 2 commits");
	assert.equal(await t.sh("git log -1 --format=%s HEAD~"), text);
});

test("a whole round works from the keyboard", async (t) => {
	await t.newBox("fix", "sed -i 's/^2$/two/; s/^19$/nineteen/' a.txt; echo '// end' >>src/main.c; echo new >new.txt");
	const page = await t.open("fix/review");
	const focus = page.locator(".rv-row:focus");
	const step = async (key, text) => (await press(page, key), shows(focus, text));
	await shows(changes(page), "nineteen");
	await step("j", "1 path held");
	await step("j", "new.txt");
	await press(page, "Enter");
	await card(page, "new.txt").waitFor();
	await shows(focus, "int main");
	await step("]", "a.txt");
	await step("[", "src/main.c");
	await step("v", "a.txt");
	await step("n", /^2$/);
	await step("n", /^19$/);
	await press(page, "x", "e");
	await shows(notices(page), "3 of 3 files chosen, 1 in part");
	await shows(card(page, "a.txt").locator(".rv-code"), /^10$/);
	await step("p", /^2$/);
	await step("j", "two");
	await step("J", /^3$/);
	await press(page, "c");
	await page.getByLabel("Comment on lines 2–3").waitFor();
	await page.keyboard.type("jk stay letters");
	await step("Control+Enter", /^3$/);
	await press(page, "/");
	await page.getByRole("search").waitFor();
	await page.keyboard.type("// end");
	await press(page, "Enter");
	await shows(page.getByRole("search"), "1 of 1 line");
	await step("Escape", "// end");
	await press(page, "t", "ArrowDown", "End");
	await step("Enter", "new.txt");
	await press(page, "a");
	await shows(dialog(page), /Would land/, "1 comment has not been sent");
	await press(page, "Control+Enter");
	await shows(notices(page), "Landed 1 commit");
	assert.equal(await t.sh("sed -n '2p; 19p' a.txt; cat new.txt"), "two\n19\nnew");
});

test("in a large change the page holds few rows, and any file or line can be reached", async (t) => {
	await newBigBox(t);
	const page = await t.open("big/review");
	const top = (path) =>
		card(page, path).evaluate((one) =>
			Math.round(one.getBoundingClientRect().top - one.closest(".rv-changes").getBoundingClientRect().top),
		);
	await shows(card(page, "lib/part0/file0.c"), "value_0_20");
	await press(page, "PageDown");
	await eventually(async () => assert.ok(await changes(page).evaluate((list) => list.scrollTop > 400)));
	await page.getByRole("tree").press("End");
	await press(page, "ArrowUp", "Enter");
	await shows(card(page, "lib/part19/file998.c"), "value_998_20");
	await becomes(() => top("lib/part19/file998.c"), 0);
	await page.reload();
	await shows(card(page, "lib/part19/file998.c"), "value_998_20");
	await becomes(() => top("lib/part19/file998.c"), 0);
	await press(page, "/");
	await page.getByLabel("Find in the changes").fill("value_512_44 ");
	await press(page, "Enter");
	await shows(page.getByRole("search"), "1 of 2 lines");
	await eventually(async () => assert.ok((await page.locator(".rv-found").first().boundingBox()).y < 800));
	assert.ok((await page.locator(".rv-row, .rv-node").count()) < 150);
	await startApply(page);
	await shows(dialog(page), /99\d files have not been on your screen/);
});

test("the first screen of a long list comes before the rest, and nothing is chosen or applied until that has", async (t) => {
	await t.newBox("fix", "mkdir lib; for n in $(seq 60); do seq 80 >lib/$n.c; done; echo x >.envrc; git add .");
	const page = await t.open();
	const held = new Promise((resolve) => void page.route("**/api/list", resolve));
	await page.getByRole("link", { name: "fix", exact: true }).click();
	const first = card(page, "lib/1.c");
	await shows(first, "17");
	await shows(changes(page), ".envrc");
	const place = await first.boundingBox();
	await press(page, "j", "X", "a");
	assert.ok(await button(page, "Apply…").isDisabled());
	assert.equal(await page.locator(".rv-totals").textContent(), "");
	await (await held).continue();
	await shows(page.locator(".rv-totals"), "61 files", "+4,801");
	assert.deepEqual(await first.boundingBox(), place);
	assert.equal(await page.locator("dialog[open], .rv-dot, .rv-left").count(), 0);
	await startApply(page);
	await shows(dialog(page), "61 files", "60 files have not been on your screen");
});

test("the review has labels and contrast, fits a narrow window, and says when there is nothing", async (t) => {
	await t.box("new", "-q", "fix", "--no-run");
	const page = await t.open("fix/review");
	await shows(page.getByRole("main"), "Nothing to review", "box run fix");
	assert.ok(await button(page, "Apply…").isDisabled());
	await t.inBox(
		"fix",
		`sed -i 's/return 0/return puts("1") + 2/' src/main.c; git commit -qam One; echo 1 >.envrc; git add -A; echo >new`,
	);
	await button(page, "Show the new review").click();
	await button(page, "Comment on added line 1").first().click();
	await page.keyboard.type("Why?");
	await shows(changes(page).locator(".hljs-string"), "1");
	await assertAccessible(page);
	await press(page, "Escape", "s", "X");
	await assertAccessible(page);
	await page.setViewportSize({ width: 380, height: 700 });
	await gone(page.getByRole("tree"));
	assert.ok(await page.locator(".rv").evaluate((screen) => screen.scrollWidth <= 380));
	await startApply(page);
	await assertAccessible(page);
});
