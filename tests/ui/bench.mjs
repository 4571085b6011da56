// The page's rows of `make bench`: a change of 1,000 files and 50,000 lines, beside `box diff` and a blank page.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { mainTest } from "./harness.mjs";
import { changes, newBigBox } from "./reviewing.mjs";

const rounds = 9;
const idleSeconds = 20;
const mostRows = 150;
const median = (times) => times.sort((a, b) => a - b)[Math.floor(times.length / 2)];

/** From the start of the navigation until the frame that has `selector` has been drawn, by the page's own clock. */
async function timeUntil(t, address, selector) {
	const page = await t.tab();
	await page.addInitScript((selector) => {
		window.drawn = new Promise((resolve) => {
			const look = () =>
				document.querySelector(selector)
					? setTimeout(() => resolve(performance.now()))
					: requestAnimationFrame(look);
			requestAnimationFrame(look);
		});
	}, selector);
	await sleep(500);
	await page.goto(address, { waitUntil: "commit" });
	const time = await page.evaluate(() => window.drawn);
	await page.close();
	await sleep(500);
	return time;
}

async function timeDiff(t) {
	return 1000 * Number(await t.sh("TIMEFORMAT=%R; { time box diff -q big >/dev/null; } 2>&1"));
}

async function countRows(page) {
	let most = 0;
	for (let part = 0; part <= 20; part++) {
		await changes(page).evaluate((list, part) => list.scrollTo(0, (list.scrollHeight * part) / 20), part);
		await sleep(300);
		await page.locator(".rv-code").first().waitFor();
		most = Math.max(most, await page.locator(".rv-row, .rv-node").count());
	}
	return most;
}

mainTest("the page's speed", async (t) => {
	// It keeps the window open. A new one would load parts of the browser while the page is timed.
	await t.tab();
	await newBigBox(t);
	assert.match(await t.sh("box diff big --stat 2>&1"), /1,?000 files changed, \+25,?000 -25,?000/);
	const blank = createServer((_, reply) => reply.setHeader("Content-Type", "text/html").end("<!doctype html><p>"));
	await once(blank.listen(0, "127.0.0.1").unref(), "listening");
	const times = { page: [], diff: [], blank: [] };
	for (let round = 0; round < rounds; round++) {
		// A new server each time, as when `box ui big` is typed: it has no review yet, and the browser no file of it.
		times.page.push(await timeUntil(t, await t.serve("big").address(), ".rv-code"));
		await t.server.stop();
		times.diff.push(await timeDiff(t));
		times.blank.push(await timeUntil(t, `http://127.0.0.1:${blank.address().port}/`, "p"));
	}
	const [ours, diff, empty] = Object.values(times).map((each) => Math.round(median(each)));

	t.serve();
	const page = await t.open("big/review");
	const rows = await countRows(page);
	await sleep(2000);
	const asked = t.calls.length;
	const ticks = () => t.sh(`cut -d' ' -f16,17 /proc/${t.server.process.pid}/stat`);
	const spent = await ticks();
	await sleep(idleSeconds * 1000);
	const idle = t.calls.length - asked + Number((await ticks()) !== spent);

	const ratio = ours / (diff + empty);
	const results = [
		[
			"its first file is drawn",
			`${ours} ms`,
			`\`box diff\`: ${diff} ms, a blank page: ${empty} ms`,
			ratio.toFixed(2),
			2,
			ratio <= 2,
		],
		["most rows in the page, with the tree's", rows, "", "", mostRows, rows <= mostRows],
		[`calls and server's children in ${idleSeconds} idle seconds`, idle, "", "", 0, idle === 0],
	];
	t.note("| 1,000 files and 50,000 lines | box ui | peer | ratio | target |");
	for (const row of results) t.note(`| ${row.slice(0, -1).join(" | ")} |${row.at(-1) ? "" : " MISSED"}`);
	assert.ok(results.every((row) => row.at(-1)));
});
