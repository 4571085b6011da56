// What a box writes stays text, and a page that it serves gets nothing of the server.
import assert from "node:assert/strict";
import { assertInert, controls, eventually, mainTest, markup, shows, test } from "./harness.mjs";

const hostile = `${markup}${controls.raw}`;

mainTest("markup and control characters in tasks, answers, output, programs and hosts show as text", async (t) => {
	t.write(`${t.shared}/text`, `${hostile}\n`);
	const text = `"$(cat ${t.shared}/text)"`;
	const toProxy = `printf 'CONNECT %s:443 HTTP/1.1\\r\\n\\r\\n' "$host" | socat - "TCP:\${http_proxy#http://}" >/dev/null`;
	const hosts = `for host in '<svg/onload=window.ran=1>' ${text} site.test; do ${toProxy}; done`;
	const script = `# ${hostile}\n/bin/echo ${text}; ${hosts}`;
	await t.box("new", "-q", "fix", "--net", "allow", "--audit", "-d", "--prompt", script);
	await t.box("wait", "fix");
	const page = await t.open();
	const row = page.getByRole("listitem", { name: "fix" });
	await shows(row.getByRole("paragraph").first(), markup + controls.spelled);
	await shows(row.getByRole("paragraph").last(), markup + controls.spelled);
	await assertInert(page);

	await page.getByRole("button", { name: "Tell fix" }).click();
	await shows(page.getByRole("dialog"), markup + controls.spelled);
	await assertInert(page);
	await page.keyboard.press("Escape");

	// A terminal takes the colour and the bell out of the output. The gateway logs no host that cannot be one.
	for (const [log, expected] of Object.entries({
		output: `${markup}abc<U+202E>d`,
		programs: markup + controls.spelled,
		connections: "site.test",
	})) {
		await page.goto(`${t.server.origin}/#/fix/activity?log=${log}`);
		await shows(page.getByRole("region", { name: log }), expected);
		await assertInert(page);
		await t.picture(page, `hostile-${log}`);
	}
});

test("so they do in a project's name, a rule, a refusal and the agent's question", async (t) => {
	await t.run("git", "clone", "-q", ".", `../${hostile}`);
	t.write("../text", hostile);
	t.write("../asker", "/run/box/report start </dev/null; /run/box/report ask <~/text; sleep 300");
	t.configure(`[agent asker]\ncommand = sh ${t.home}/asker\nreports = start ask`);
	await t.run(
		"env",
		"-C",
		`../${hostile}`,
		"box",
		"new",
		"-q",
		"fix",
		"-d",
		"--agent",
		"asker",
		"--hide",
		`${t.home}/x${hostile}`,
	);
	const page = await t.open();
	await shows(page.locator(".box-facts"), markup + controls.spelled);
	await shows(page.locator(".box-asks"), markup + controls.spelled);
	await page.keyboard.press("N");
	await shows(page.getByLabel("Project"), markup + controls.spelled);
	await page.getByLabel("Name").fill(markup);
	await page.keyboard.press("Enter");
	await shows(page.getByRole("alert"), markup);
	await assertInert(page);
	await page.keyboard.press("Escape");

	await page.goto(`${t.server.origin}/#/fix/rules`);
	await shows(page.getByRole("listitem", { name: "hide" }), markup + controls.spelled);
	await assertInert(page);
	await page.goto(`${t.server.origin}/#/${encodeURIComponent(hostile)}`);
	await shows(page.getByRole("main"), "There is no box named");
	await assertInert(page);
});

test("the page spells out such text by itself, whatever the server lets through", async (t) => {
	await t.box("new", "-q", "fix", "--no-run");
	const page = await t.open();
	const entry = {
		time: "2026-01-31T09:30:00Z",
		text: hostile,
		verdict: "blocked",
		host: hostile,
		reason: hostile,
		rule: hostile,
	};
	const body = `${JSON.stringify({ update: { entries: [entry] } })}\n{"result":{}}\n`;
	await page.route("**/api/log", (route) => route.fulfill({ body }));
	await page.goto(`${t.server.origin}/#/fix/activity?log=connections`);
	await shows(page.getByRole("region", { name: "Connections" }), `${markup}a<U+001B>[31mb<U+0007>c<U+202E>d`);
	await assertInert(page);
});

mainTest(
	"the control: that markup runs where it is parsed, and the check sees it, as it does a control character",
	async (t) => {
		const page = await t.tab();
		await page.setContent(`<p>${controls.raw}</p>`);
		await assert.rejects(assertInert(page));
		await page.setContent(markup);
		await page.waitForFunction(() => window.ran);
		await assert.rejects(assertInert(page));
	},
);

test("the policy stops that markup even if it does get into the page", async (t) => {
	const page = await t.open();
	await page.evaluate((html) => document.body.insertAdjacentHTML("beforeend", html), markup);
	await eventually(() => assert.match(t.faults.join(), /inline event handler/));
	assert.equal(await page.evaluate(() => window.ran), undefined);
	await page.close();
	t.faults.length = 0;
});

/** In a page: each way that a browser has to read from `origin`, or to have it destroy the box `spare`. */
async function tryServer({ origin, key }) {
	const body = JSON.stringify({ box: "spare" });
	const read = (answer) => answer.then((response) => response.text()).catch(() => "");
	const headers = { "Content-Type": "application/json", "X-Box-Key": key };
	const frame = Object.assign(document.createElement("iframe"), { name: "frame" });
	const loaded = (start) => new Promise((resolve) => ((frame.onload = resolve), start()));
	const status = await read(fetch(`${origin}/api/status`, { method: "POST", headers, body }));
	await read(fetch(`${origin}/api/destroy`, { method: "POST", headers, body }));
	if (origin === location.origin) return { status };

	await read(
		fetch(`${origin}/api/destroy`, { method: "POST", headers, body, mode: "no-cors", credentials: "include" }),
	);
	await loaded(() => document.body.append(Object.assign(frame, { src: origin })));
	const form = Object.assign(document.createElement("form"), {
		method: "POST",
		action: `${origin}/api/destroy`,
		enctype: "text/plain",
		target: "frame",
	});
	form.append(Object.assign(document.createElement("input"), { name: '{"box":"spare","x":"', value: '"}' }));
	document.body.append(form);
	await loaded(() => form.submit());
	return {
		status,
		kept: [document.cookie, ...Object.values(localStorage), ...Object.values(sessionStorage)].join(""),
	};
}

mainTest(
	"a page that a box serves on a published port can neither read from the server nor act through it",
	async (t) => {
		await t.box("new", "-q", "spare", "--no-run");
		await t.box("new", "-q", "site", "--publish", "0:3000", "-d", "--", "python3", "-m", "http.server", "3000");
		const page = await t.open();
		const { origin } = t.server;
		// It is even given the key, which it has no way to get.
		const key = await page.evaluate(() => sessionStorage.getItem("key"));
		const [port] = (await t.status("site")).ports[0].match(/\d{4,5}/);
		const served = await t.tab();
		await eventually(() => served.goto(`http://127.0.0.1:${port}/`));
		await shows(served.locator("body"), "a.txt");

		assert.deepEqual(await served.evaluate(tryServer, { origin, key }), { status: "", kept: "" });
		await served.evaluate(
			(src) =>
				new Promise((onload) =>
					document.body.append(Object.assign(document.createElement("iframe"), { src, onload })),
				).then(() => null),
			origin,
		);
		for (const frame of served.frames()) assert.equal(await frame.locator(".app").count(), 0);
		const [opened] = await Promise.all([
			served.waitForEvent("popup"),
			served.evaluate((address) => void open(address), origin),
		]);
		await shows(opened.getByRole("main"), "This tab needs a new address");
		assert.equal(await t.box("ls", "--names"), "site\nspare");

		assert.match((await page.evaluate(tryServer, { origin, key })).status, /"name": ?"spare"/);
		assert.equal(await t.box("ls", "--names"), "site");
	},
);
