// The token, the key, and a server that goes and comes back.
import assert from "node:assert/strict";
import { eventually, gone, mainTest, shows, test } from "./harness.mjs";

mainTest("an address works once, the key outlasts a reload, and the page says when the server has gone", async (t) => {
	await t.box("new", "-q", "fix", "--no-run");
	const address = await t.serve("fix").address();
	const page = await t.tab();
	await page.goto(address);
	await page.getByRole("heading", { name: "fix", exact: true }).waitFor();
	assert.doesNotMatch(page.url(), /token/);
	await page.reload();
	await page.getByRole("heading", { name: "fix", exact: true }).waitFor();
	assert.deepEqual(await t.profile.cookies(), []);

	const second = await t.tab();
	await second.goto(address);
	await shows(second.getByRole("main"), "This tab needs a new address");
	await t.picture(second, "locked");
	await second.close();

	const { port } = t.server;
	await t.server.stop();
	const banner = page.getByRole("alert").filter({ hasText: "The server has gone" });
	await banner.waitFor();
	assert.match(await page.title(), /^Disconnected/);
	await t.picture(page, "gone");

	const fresh = await t.serve("--port", port).address();
	await shows(page.getByRole("alert"), "This tab needs a new address");
	await page.goto(fresh);
	await eventually(async () => assert.equal(await page.title(), "Boxes · box"));
	await gone(page.getByRole("alert"));
});

test("the address of a box asks for the key, the review and the boxes before the page's code has come, and only once", async (t) => {
	await t.newBox("fix", "echo fresh >new.txt; git add new.txt");
	const page = await t.tab();
	const calls = [];
	page.on("request", (request) =>
		calls.push(...(/\/api\/(key|review|watch|hunks)$/.exec(request.url())?.slice(1) ?? [])),
	);
	const held = new Promise((resolve) => void page.route("**/main.js", resolve));
	await page.goto(await t.serve("fix").address(), { waitUntil: "commit" });
	await eventually(() => assert.deepEqual(calls.sort(), ["key", "review", "watch"]));
	await (await held).continue();
	await shows(page.locator(".rv-code"), "fresh");
	assert.deepEqual(calls, ["key", "review", "watch"]);
});

test("a used address works again in its own tab, and a second tab takes over the list when the first has gone", async (t) => {
	await t.newBox("fix", "echo fresh >new.txt; git add new.txt");
	const [page, address] = await Promise.all([t.tab(), t.serve("fix").address()]);
	await page.goto(address);
	await shows(page.locator(".rv-code"), "fresh");
	await page.goto("about:blank");
	await page.goto(address);
	await shows(page.locator(".rv-code"), "fresh");
	await page.close();

	const [first, second] = [await t.open(), await t.open()];
	assert.equal(t.calls.filter((name) => name === "watch").length, 1);
	await first.close();
	await second.keyboard.press("b");
	await t.box("new", "-q", "meanwhile", "--no-run");
	await shows(second.locator("main"), "meanwhile");
});

test("the page comes back by itself when the link does, with what happened meanwhile", async (t) => {
	await t.newBox("fix", "true");
	const page = await t.open();
	// Ends the open calls and refuses new ones, as a tunnel that has ended does.
	await page.route("**/api/*", (route) => route.abort("connectionrefused"));
	await page.evaluate(() => window.stop());
	await shows(page.getByRole("alert"), "The server has gone");
	await page.getByRole("button", { name: "Tell fix" }).click();
	await page.getByLabel("Message").fill("echo back$((1+1))");
	await page.getByRole("button", { name: "Send" }).click();
	await shows(page.getByRole("dialog"), "The server did not answer");

	await t.box("new", "-q", "meanwhile", "--no-run");
	await page.unroute("**/api/*");
	await shows(page.locator("main"), "meanwhile");
	await page.getByRole("button", { name: "Send" }).click();
	await shows(page.getByRole("main"), "back2");
	await gone(page.getByRole("alert"));
});
