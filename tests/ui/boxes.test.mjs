// The list of boxes, and what can be done with one.
import assert from "node:assert/strict";
import { assertAccessible, eventually, gone, mainTest, shows, test } from "./harness.mjs";
import { button, press } from "./reviewing.mjs";

const row = (within, name) => within.getByRole("listitem", { name, exact: true });
const group = (page, name) => page.getByRole("region", { name });
const hasTitle = (page, title) => eventually(async () => assert.equal(await page.title(), title));

async function choose(page, box, item) {
	await button(page, `More for ${box}`).click();
	await page.getByRole("menuitem", { name: item }).click();
}

mainTest("a task that is started in the page works, waits in the title too, and takes a message", async (t) => {
	const page = await t.open();
	await shows(page.getByRole("main"), "No boxes yet");
	await button(page, "Start a task").click();
	await page
		.getByLabel("Task", { exact: true })
		.fill(`# Fix the cart total\n${t.untilGo("cart")}; echo 21 >>a.txt; echo Fixed$((1+1)).`);
	await page.keyboard.press("Control+Enter");
	await shows(row(group(page, "Working"), "fix-cart-total"), "Fix the cart total");
	await hasTitle(page, "Boxes · box");

	t.go("cart");
	await shows(row(group(page, "Waiting for you"), "fix-cart-total"), "To review", "Fixed2.", "1 file");
	await hasTitle(page, "(1) Boxes · box");

	await button(page, "Tell fix-cart-total").click();
	await page.getByLabel("Message").fill("git commit -qam More; echo Committed$((1+2)).");
	await button(page, "Send").click();
	await shows(row(page, "fix-cart-total"), "Committed3.", "1 commit", "2 turns");
});

mainTest(
	"a box is forked, stopped and destroyed, and work is lost only after the command's own question",
	async (t) => {
		await t.newBox("fix", "echo 21 >>a.txt");
		const page = await t.open();
		await choose(page, "fix", "Fork");
		await page
			.getByLabel("Task", { exact: true })
			.fill(`echo 22 >>a.txt; touch ${t.shared}/begun; ${t.untilGo("never")}`);
		await button(page, "Fork").click();
		await row(group(page, "Working"), "fix-2").waitFor();
		await t.sh(t.untilGo("begun"));

		await choose(page, "fix-2", "Stop");
		await shows(row(page, "fix-2"), "Failed");
		assert.equal(await t.inBox("fix-2", "tail -2 a.txt"), "21\n22");

		const question = page.getByRole("dialog", { name: "This would lose work" });
		await choose(page, "fix-2", "Destroy");
		await button(page, "Destroy").click();
		await shows(question, "fix-2");
		await t.picture(page, "question");
		await page.keyboard.press("Enter");
		await gone(question);
		await page.locator("[aria-label='More for fix-2']:not([aria-disabled])").waitFor();
		assert.equal(await t.box("ls", "--names"), "fix\nfix-2");

		await choose(page, "fix-2", "Destroy");
		await button(page, "Destroy").click();
		await button(question, "Lose the work").click();
		await gone(row(page, "fix-2"));
		assert.equal(await t.box("ls", "--names"), "fix");
	},
);

test("a question of the agent stands out, and says how to answer it", async (t) => {
	await t.box("new", "-q", "ask", "-d");
	await t.box("wait", "ask", "--turn");
	const page = await t.open();
	await shows(row(group(page, "Waiting for you"), "ask"), "Waiting");
	await t.box("tell", "ask", "echo ASK");
	await shows(row(page, "ask"), "Asks you", "May I?");
	await page.getByRole("link", { name: "ask", exact: true }).click();
	await shows(page.getByRole("main"), "box attach ask", "May I?");
	await hasTitle(page, "(1) ask · box");
});

test("an answer with nothing to land waits until its box has been opened", async (t) => {
	await t.newBox("talk", "echo one");
	const page = await t.open();
	await shows(row(group(page, "Idle"), "talk"), "Nothing to land");
	await t.box("tell", "talk", "--wait", "echo two");
	await row(group(page, "Waiting for you"), "talk").getByRole("link").click();
	await hasTitle(page, "talk · box");
	await page.goBack();
	await row(group(page, "Idle"), "talk").waitFor();
});

test("a refused name keeps the dialog and its task, which also outlasts Escape and a reload", async (t) => {
	const page = await t.open();
	await page.keyboard.press("N");
	await page.keyboard.type("echo kept");
	await page.getByLabel("Name").fill("no name");
	await page.keyboard.press("Enter");
	await shows(page.getByRole("dialog").getByRole("alert"), "letters, digits");
	await page.keyboard.press("Escape");
	await page.reload();
	await button(page, "Start a task").click();
	assert.equal(await page.getByLabel("Task", { exact: true }).inputValue(), "echo kept");
	await page.getByLabel("Model").fill("big");
	await button(page, "Start").click();
	await shows(row(page, "echo-kept"), "Done");
	assert.equal((await t.status("echo-kept")).model, "big");
});

test("a task can be typed before the server has said which project is its own", async (t) => {
	const page = await t.tab();
	const held = new Promise((resolve) => void page.route("**/api/about", resolve, { times: 1 }));
	await page.goto(await t.serve().address());
	await shows(page.getByRole("main"), "No boxes yet");
	await page.keyboard.press("N");
	await page.keyboard.type("echo early");
	await (await held).continue();
	await page.getByRole("option", { name: "The usual one, fake" }).waitFor({ state: "attached" });
	assert.equal(await page.getByRole("dialog").locator("textarea").inputValue(), "echo early");
});

test("a task starts in another box's project, and a fork from a checkpoint", async (t) => {
	await t.sh("git clone -q . ../other && cd ../other && box new -q there --no-run && box checkpoint there clean");
	await t.inBox("there", "echo 21 >>a.txt");
	const page = await t.open();
	await page.keyboard.press("N");
	await page.getByLabel("Project").selectOption({ label: `other, in ${t.home}` });
	await button(page, "Make the box").click();
	await shows(row(page, "task"), "other");
	await gone(page.getByRole("dialog"));

	await choose(page, "there", "Fork");
	await page.getByLabel("Start from").selectOption("there@clean");
	await button(page, "Fork").click();
	await gone(page.getByRole("dialog"));
	assert.equal(await t.inBox("there-2", "tail -1 a.txt"), "20");
});

test("the keyboard filters, opens, tells and reaches the menu, and ? lists the keys", async (t) => {
	for (const name of ["one", "two"]) await t.newBox(name, `echo ${name}`);
	const page = await t.open();
	await press(page, "/", "o", "n", "e", "Enter");
	await gone(row(page, "two"));
	await press(page, "j", "Tab", "Tab", "Enter", "ArrowDown", "Enter");
	await page.getByRole("dialog", { name: "Destroy one?" }).waitFor();
	await press(page, "Escape", "k", "Enter");
	await hasTitle(page, "one · box");
	await press(page, "3");
	await page.getByRole("region", { name: "Network" }).waitFor();
	await press(page, "T");
	await page.getByRole("dialog", { name: "Tell one" }).waitFor();
	await page.keyboard.type("echo b 1 2");
	await press(page, "Control+Enter");
	await shows(page.getByRole("main"), "b 1 2");
	await press(page, "?");
	await shows(page.getByRole("dialog"), "Tell the agent");
	await press(page, "Escape", "b");
	await row(page, "two").waitFor();
});

test("a box that is destroyed while it is open says so", async (t) => {
	await t.newBox("fix", "true");
	const page = await t.open("fix/activity");
	await shows(page.getByRole("heading"), "fix");
	await t.box("destroy", "fix");
	await shows(page.getByRole("main"), "There is no box named fix");
});

test("each screen and dialog is accessible in both themes, and fits a narrow window", async (t) => {
	const page = await t.open();
	async function check(name) {
		await assertAccessible(page);
		await t.picture(page, name);
		await page.setViewportSize({ width: 380, height: 700 });
		await page.emulateMedia({ colorScheme: "dark" });
		await eventually(async () => {
			const beyond = await page.evaluate(() =>
				[...document.querySelectorAll("a, button, input, select, textarea")]
					.filter((element) => element.getBoundingClientRect().right > innerWidth)
					.map((element) => element.outerHTML),
			);
			assert.deepEqual(beyond, []);
		});
		await t.picture(page, `${name}-narrow`);
		await page.setViewportSize({ width: 1280, height: 800 });
	}
	await check("empty");
	const fetches = "curl -s http://site.test/ >/dev/null; curl -s http://other.test/ >/dev/null";
	await t.newBox(
		"cart",
		`# Round each line of the cart\n${fetches}; echo 21 >>a.txt; touch new; echo Each line is now rounded before the sum.`,
		"--net",
		"allow",
		"--allow",
		"site.test",
		"--audit",
	);
	await t.box("new", "-q", "docs", "-d", "--prompt", `# Describe the checkout\n${t.untilGo("never")}`);
	await t.box("new", "-q", "spare", "--no-run");
	await t.box("new", "-q", "schema", "-d");
	await t.box("tell", "schema", "echo ASK");
	await shows(row(page, "schema"), "Asks you");
	await shows(row(page, "cart"), "To review");
	await check("boxes");
	for (const [key, name] of [
		["N", "start"],
		["?", "keys"],
	]) {
		await page.keyboard.press(key);
		await check(name);
		await page.keyboard.press("Escape");
	}
	for (const [place, text] of [
		["cart/activity?log=connections", "other.test"],
		["cart/activity?log=programs", "/curl"],
		["cart/activity?log=events", "status 0"],
		["schema/activity?log=output", "fake>"],
		["cart/rules", "site.test"],
	]) {
		await page.goto(`${t.server.origin}/#/${place}`);
		await shows(page.locator(".screen"), text);
		await check(place.replace(/.*\W/, ""));
	}
});

test("the theme that is chosen beats the system's, and outlasts a reload", async (t) => {
	const page = await t.open();
	const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
	const light = await background();
	await page.emulateMedia({ colorScheme: "dark" });
	assert.notEqual(await background(), light);
	await button(page, "Theme").click();
	await page.getByRole("menuitem", { name: "Light" }).click();
	await page.reload();
	assert.equal(await background(), light);
});

test("a box's use shows against its limit as it grows, and so does reaching it", async (t) => {
	const script = `head -c 3M /dev/urandom >a.log; ${t.untilGo("more")}; head -c 9M /dev/urandom >b.log; sleep 300`;
	await t.box("new", "-q", "fix", "--disk", "10M", "-d", "--", "sh", "-c", script);
	const page = await t.open("fix/activity");
	await shows(page.getByRole("meter", { name: "Disk" }), /3(\.\d)? MiB of 10 MiB/);
	t.go("more");
	await shows(page.getByRole("alert"), "The disk limit of 10M");
	await assertAccessible(page);
	await t.picture(page, "limit");
	await page.keyboard.press("3");
	await shows(page.getByRole("listitem", { name: "disk" }), "10M");
	await page.getByRole("textbox", { name: "disk" }).fill("1G");
	await page.keyboard.press("Enter");
	await shows(page.getByRole("meter", { name: "Disk" }), "of 1 GiB");
});
