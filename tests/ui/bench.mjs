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

/** From the call of `findAddress` until the frame that has `selector` has been drawn. */
async function timeUntil(t, findAddress, selector) {
	const page = await t.tab();
	await page.addInitScript((selector) => {
		window.drawn = new Promise((resolve) => {
			// Looking at each frame would have the browser draw frames that the page does not need.
			const watcher = new MutationObserver(() => {
				if (!document.querySelector(selector)) return;
				watcher.disconnect();
				requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
			});
			watcher.observe(document, { childList: true, subtree: true });
		});
	}, selector);
	await sleep(500);
	const start = performance.now();
	const address = await findAddress();
	const waited = performance.now() - start;
	await page.goto(address, { waitUntil: "commit" });
	const time = await page.evaluate(() => window.drawn);
	await page.close();
	await sleep(500);
	return waited + time;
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
	const blank = createServer(({ url }, reply) => {
		// For this header, which the page has, the browser starts a process, as it does for any new tab. Without it a
		// blank page gets the process that the tab has ready, whose start is not on the clock.
		if (url !== "/ready") reply.setHeader("Cross-Origin-Opener-Policy", "same-origin");
		reply.setHeader("Content-Type", "text/html").end("<!doctype html><p>");
	});
	await once(blank.listen(0, "127.0.0.1").unref(), "listening");
	const blankAddress = () => `http://127.0.0.1:${blank.address().port}/`;
	const times = { page: [], diff: [], blank: [], ready: [] };
	// After a write, box remembers nothing of its last scan.
	const write = () => t.sh("box run -q big -- touch lib/part0/file0.c; sleep 0.3");
	for (let round = 0; round < rounds; round++) {
		await write();
		// A new server each time, as when `box ui big` is typed: it has no review yet, and the browser no file of it.
		times.page.push(await timeUntil(t, () => t.serve("big").address(), ".rv-code"));
		await t.server.stop();
		await write();
		times.diff.push(await timeDiff(t));
		times.blank.push(await timeUntil(t, blankAddress, "p"));
		times.ready.push(await timeUntil(t, () => `${blankAddress()}ready`, "p"));
	}
	const [ours, diff, empty, ready] = Object.values(times).map((each) => Math.round(median(each)));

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
	const harsher = (ours / (diff + ready)).toFixed(2);
	t.note(`In a process that is there already, a blank page takes ${ready} ms, which makes the ratio ${harsher}.`);
	assert.ok(results.every((row) => row.at(-1)));
});
