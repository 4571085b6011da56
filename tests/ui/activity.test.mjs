// A box's logs, and its rules. site.test and other.test are servers of tests/net.
import assert from "node:assert/strict";
import { eventually, gone, mainTest, shows, test } from "./harness.mjs";
import { button } from "./reviewing.mjs";

const log = (page, name) => page.getByRole("region", { name });
const rows = (page, name) => log(page, name).getByRole("listitem");
const fetchStatus = (host) => `curl -so /dev/null -w '%{http_code}\\n' http://${host}/`;

mainTest("output and connections show live, and a refused host is allowed with a click", async (t) => {
	const script = `seq 5000; ${fetchStatus("site.test")}; ${t.untilGo("again")}; echo second $(${fetchStatus("site.test")})`;
	await t.box("new", "-q", "fix", "--net", "allow", "--audit", "-d", "--", "sh", "-c", script);
	const page = await t.open("fix/activity");
	await shows(rows(page, "Output").last(), /^403$/);
	assert.ok((await rows(page, "Output").count()) < 100);

	await button(page, "Connections").click();
	await shows(rows(page, "Connections"), /Refused.*site\.test/);
	await button(page, "Allow site.test").first().click();
	await shows(rows(page, "Connections"), "Now allowed");
	t.go("again");
	await shows(rows(page, "Connections"), /Allowed.*site\.test:80/);

	await button(page, "Output").click();
	await shows(rows(page, "Output").last(), "second 200");
	await button(page, "Programs").click();
	await page.getByLabel("Filter").fill("SEQ 5000");
	await shows(rows(page, "Programs"), "/seq 5000");
	await gone(rows(page, "Programs").filter({ hasText: "/sleep" }));
});

test("a long log keeps its last rows, follows its end, and stays where the user has scrolled to", async (t) => {
	await t.box("new", "-q", "fix", "-d", "--", "sh", "-c", `seq 60000; ${t.untilGo("more")}; seq -f 'more %g' 100`);
	const page = await t.open("fix/activity");
	await shows(rows(page, "Output").last(), "60000");
	await shows(page.getByRole("main"), "the last 50,000 lines");
	await log(page, "Output").hover();
	await page.mouse.wheel(0, -19000);
	await button(page, "Latest").waitFor();
	const inSight = () =>
		log(page, "Output").evaluate(
			(element) => document.elementFromPoint(30, element.getBoundingClientRect().top + 100).textContent,
		);
	const before = await eventually(async () => {
		const line = await inSight();
		assert.match(line, /^589\d\d$/);
		return line;
	});
	t.go("more");
	await page
		.getByText(before, { exact: true })
		.and(page.locator(`[aria-posinset="${before - 10100}"] *`))
		.waitFor();
	await eventually(async () => assert.equal(await inSight(), before));
	await page.keyboard.press("G");
	await shows(rows(page, "Output").last(), "more 100");
	assert.ok((await rows(page, "Output").count()) < 100);
});

test("an idle box's log is read once, and again when a new turn has written to it", async (t) => {
	await t.box("new", "-q", "fix", "--no-run");
	const page = await t.open("fix/activity");
	await shows(page.getByRole("main"), "No output yet");
	assert.equal(t.calls.filter((name) => name === "log").length, 1);
	await t.box("tell", "fix", "--wait", "echo one");
	await t.box("tell", "fix", "--wait", "echo two");
	await eventually(async () => assert.deepEqual(await rows(page, "Output").allInnerTexts(), ["one", "two"]));
});

test("a private address is allowed only after a question, and refusals can be shown alone", async (t) => {
	await t.newBox("fix", `${fetchStatus("site.test")}; ${fetchStatus("10.9.0.10")}`, "--net", "public");
	const page = await t.open("fix/activity?log=connections");
	await shows(rows(page, "Connections"), "site.test");
	await button(page, "1 refused").click();
	await gone(rows(page, "Connections").filter({ hasText: "site.test" }));
	await page.getByRole("button", { name: "Allow 10.9.0.10" }).click();
	await shows(page.getByRole("dialog"), "your local network");
	assert.deepEqual((await t.status("fix")).protections.allow, []);
	await button(page.getByRole("dialog"), "Allow").click();
	await shows(rows(page, "Connections"), "Now allowed");
	assert.equal(await t.inBox("fix", fetchStatus("10.9.0.10")), "200");
});

test("a box that logs no programs offers to", async (t) => {
	await t.newBox("fix", "true");
	const page = await t.open("fix/activity?log=programs");
	await button(page, "Log programs").click();
	await shows(page.getByRole("main"), "No programs yet");
	await t.inBox("fix", "uname 'a b' || true");
	await shows(rows(page, "Programs"), "/uname 'a b'");
});

mainTest("rules are edited, and a bad one is refused in the command's words", async (t) => {
	await t.box("new", "-q", "fix", "--no-run");
	const page = await t.open("fix/rules");
	const rule = (name) => page.getByRole("listitem", { name, exact: true });
	const protections = async () => (await t.status("fix")).protections;
	async function add(name, value) {
		await rule(name).getByRole("textbox").fill(value);
		await page.keyboard.press("Enter");
	}
	await button(rule("net"), "allow").click();
	await shows(rule("net"), "Saved");
	await rule("audit").getByRole("switch").click();
	await rule("audit").getByRole("switch", { checked: true }).waitFor();
	await add("allow", " site.test ");
	await button(page, "Remove site.test from allow").waitFor();
	const { net, audit, allow } = await protections();
	assert.deepEqual({ net, audit, allow }, { net: "allow", audit: true, allow: ["site.test"] });

	await add("allow", "no host");
	const refusal = await t.box("set", "fix", "--allow", "no host").then(assert.fail, ({ stderr }) => stderr);
	await shows(rule("allow").getByRole("alert"), refusal.split("\n")[0].replace("box: ", ""));
	await button(page, "Remove site.test from allow").click();
	await shows(rule("allow"), "Saved");
	assert.deepEqual((await protections()).allow, []);
});

test("a program that a rule refuses is marked, with the rule", async (t) => {
	await t.newBox("fix", "tar --version || true", "--deny-exec", "tar");
	const page = await t.open("fix/activity?log=programs");
	await shows(rows(page, "Programs"), /Refused.*tar --version.*by deny-exec=tar/);
});
