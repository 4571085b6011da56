// What one test has: a home, a project, boxes, the real server and tabs of the browser.
//
// The project is a repository on main with a.txt (lines 1 to 20), src/main.c and .gitignore (*.log). The usual agent
// is tests/cli/fake-agent, whose prompts are shell scripts. The network is off unless a box is given another mode.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

export const patienceMs = 30000;

class Server {
	errors = "";

	constructor(args, options) {
		this.process = spawn("box", ["ui", "--no-open", ...args], options);
		this.process.stderr.on("data", (data) => (this.errors += data));
		this.ended = once(this.process, "exit");
		this.lines = createInterface(this.process.stdout)[Symbol.asyncIterator]();
	}

	/** An address with a token that has not been used. */
	async address() {
		if (this.origin) this.process.stdin.write("\n");
		const { value } = await this.lines.next();
		assert.ok(value, `box ui printed no address: ${this.errors}`);
		this.origin = new URL(value).origin;
		this.port = new URL(value).port;
		return value;
	}

	async stop() {
		this.process.kill();
		await this.ended;
	}
}

export class Scene {
	/** Uncaught errors, breaches of the content security policy, and requests to other origins. A test ends with none. */
	faults = [];
	/** The names of the calls that its tabs have made. */
	calls = [];
	servers = [];
	pages = [];

	constructor(browser, context) {
		this.browser = browser;
		this.skip = (why) => context.skip(why);
		this.note = (text) => context.diagnostic(text);
		this.dir = mkdtempSync(`${process.env.BOX_TEST_TMP}/t.`);
		this.home = `${this.dir}/home`;
		this.project = `${this.home}/shop`;
		/** The host and every box can write here. */
		this.shared = `${this.dir}/shared`;
		this.env = {
			...process.env,
			HOME: this.home,
			SHELL: "/bin/bash",
			BOX_HOME: `${this.home}/.local/state/box`,
			JOURNAL: `${this.shared}/journal`,
			GIT_CONFIG_NOSYSTEM: "1",
			GIT_CEILING_DIRECTORIES: this.dir,
		};
	}

	async begin() {
		this.write("a.txt", Array.from({ length: 20 }, (_, index) => `${index + 1}\n`).join(""));
		this.write("src/main.c", "int main(void) { return 0; }\n");
		this.write(".gitignore", "*.log\n");
		this.write(this.env.JOURNAL, "");
		this.write(
			"../.gitconfig",
			"[user]\nname = Test User\nemail = user@example.com\n[maintenance]\nauto = false\n",
		);
		copyFileSync(`${process.env.BOX_TEST_SOURCE}/tests/cli/fake-agent`, `${this.home}/fake-agent`);
		this.configure();
		await this.sh("git init -q -b main --template= && git add -A && git commit -qm 'First commit'");
	}

	/** Writes the user's config, with more lines at the end of its [box]. */
	configure(more = "") {
		const lines = [
			"[agent fake]",
			`command = ${this.home}/fake-agent`,
			"first-turn = --once -- {prompt}",
			"next-turn = --once --resume {conversation} -- {prompt}",
			"open = -- {prompt}",
			"resume = --resume {conversation}",
			"model = --model {model}",
			"reports = ready start ask end",
			"[box]",
			"agent = fake",
			"net = off",
			`rw = ${this.shared}`,
		];
		this.write("../.config/box/config", `${lines.join("\n")}\n${more}\n`);
	}

	/** A relative path starts at the project. */
	write(path, content) {
		const file = resolve(this.project, path);
		mkdirSync(dirname(file), { recursive: true });
		writeFileSync(file, content);
	}

	/** Runs a program in the project, and gives its output. It throws if the program fails. */
	async run(program, ...args) {
		const running = promisify(execFile)(program, args, { cwd: this.project, env: this.env, maxBuffer: 1 << 28 });
		running.child.stdin.end();
		return (await running).stdout.trimEnd();
	}

	sh(script) {
		return this.run("bash", "-euo", "pipefail", "-c", script);
	}

	box(...args) {
		return this.run("box", ...args);
	}

	inBox(name, script) {
		return this.box("run", name, "--", "bash", "-euo", "pipefail", "-c", script);
	}

	/** Makes a box whose agent has done one turn. */
	newBox(name, script, ...options) {
		return this.box("new", "-q", name, ...options, "--prompt", script);
	}

	async status(name) {
		return JSON.parse(await this.box("status", name, "--json"));
	}

	/** A script that waits for `go(name)`. */
	untilGo(name) {
		return `until [ -e ${this.shared}/${name} ]; do sleep 0.1; done`;
	}

	go(name) {
		this.write(`${this.shared}/${name}`, "");
	}

	/** Starts `box ui` with these arguments. It becomes `this.server`. */
	serve(...args) {
		this.server = new Server(args, { cwd: this.project, env: this.env });
		this.servers.push(this.server);
		return this.server;
	}

	/** A blank tab. All of a scene's tabs are in one profile. */
	async tab() {
		this.profile ??= await this.browser.newContext({
			viewport: { width: 1280, height: 800 },
			reducedMotion: "reduce",
		});
		const page = await this.profile.newPage();
		page.setDefaultTimeout(patienceMs);
		this.pages.push(page);
		return page;
	}

	/** A tab with the page: the list of boxes, or a place such as "fix/review?file=a.txt". */
	async open(place = "") {
		const server = this.server ?? this.serve();
		const [page, address] = await Promise.all([this.tab(), server.address()]);
		page.on("pageerror", (error) => this.faults.push(error.stack));
		page.on(
			"console",
			(message) => /Content.Security.Policy/.test(message.text()) && this.faults.push(message.text()),
		);
		page.on("request", (request) => {
			const { origin, protocol, pathname } = new URL(request.url());
			if (protocol !== "data:" && origin !== server.origin) this.faults.push(`a request for ${request.url()}`);
			if (pathname.startsWith("/api/")) this.calls.push(pathname.slice("/api/".length));
		});
		await page.goto(address);
		await page.locator(".app[data-link=up]").waitFor();
		if (place) await page.evaluate((hash) => (location.hash = hash), `#/${place}`);
		return page;
	}

	/** Saves NAME.png, if pictures are wanted. */
	async picture(page, name) {
		const dir = process.env.BOX_TEST_PICTURES;
		if (dir) await page.screenshot({ path: `${dir}/${name}.png` });
	}

	/** Says what the tabs showed when a test failed. */
	async explain(name) {
		for (const text of [...this.faults, ...this.servers.map(({ errors }) => errors)]) this.note(text);
		for (const page of this.pages.filter((each) => !each.isClosed())) {
			const text = await page.locator("body").innerText({ timeout: 5000 }).catch(String);
			this.note(`${page.url()}: ${text.replace(/\s+/g, " ").slice(0, 2000)}`);
			await this.picture(page, `failed-${name.replace(/\W+/g, "-").slice(0, 40)}`).catch(String);
		}
	}

	async end() {
		await this.profile?.close();
		await Promise.all(this.servers.map((server) => server.stop()));
		if (!existsSync(`${this.env.BOX_HOME}/box.db`)) return;
		await this.sh(`sqlite3 -cmd '.timeout 30000' "$BOX_HOME/box.db" 'SELECT name FROM box' | xargs -r box stop -q`);
	}
}
