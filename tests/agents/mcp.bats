#!/usr/bin/env bats
# box mcp with real clients, through tests/agents/run.
load common

# calls_every_tool CLIENT-MODULE TRANSPORT-MODULE OPTIONS. The client checks each result against the tool's schema.
calls_every_tool() {
	printf '%s\n' '[agent fake]' 'command = sh' 'first-turn = -c {prompt}' 'next-turn = -c {prompt}' >"$HOME/.config/box/config"
	ln -s "$BOX_TEST_MODULES" "$T/node_modules"
	cat >"$T/client.mjs" <<-END
		import assert from "node:assert/strict";
		import { Client } from "@modelcontextprotocol/$1";
		import { StdioClientTransport } from "@modelcontextprotocol/$2";

		const client = new Client({ name: "test", version: "1" }, $3);
		const args = ["mcp", "--agent", "fake", "--net", "off", "--allow-apply"];
		client.onerror = (error) => assert.fail(error);
		await client.connect(new StdioClientTransport({ command: "box", args, env: process.env }));
		const uncalled = new Set((await client.listTools()).tools.map((tool) => tool.name));
		const box = "fix";

		async function call(name, given, options) {
			const request = { name: "box_" + name, arguments: given };
			const result = await ("$1" === "client" ? client.callTool(request, options) : client.callTool(request, undefined, options));
			assert.equal(result.isError, false, JSON.stringify(result));
			uncalled.delete(request.name);
			return result.structuredContent;
		}

		await call("new", { box, prompt: "echo one >>a.txt; git commit -qam One; echo first" });
		assert.equal((await call("wait", { boxes: [box] })).boxes[0].untrusted.answer, "first");
		await call("checkpoint", { box, label: "good" });
		await call("tell", { box, message: "rm a.txt; echo second" });
		await call("wait", { boxes: [box] });
		assert.equal((await call("answer", { box })).untrusted.text, "second");
		assert.match((await call("output", { box })).untrusted.text, /first[^]*second/);
		await call("restore", { box, label: "good" });
		assert.match((await call("read", { box, path: "a.txt" })).untrusted.text, /one/);
		await call("fork", { box: "other", from: box });
		assert.equal((await call("run", { box: "other", command: "sleep 1000", detach: true })).exit_status, null);

		const waiting = new AbortController();
		const options = { signal: waiting.signal, onprogress: () => waiting.abort("seen enough") };
		await assert.rejects(call("wait", { boxes: ["other"], timeout: 1000 }, options), /seen enough/);
		await call("stop", { box: "other" });
		assert.equal((await call("list", {})).boxes.length, 2);
		assert.equal((await client.callTool({ name: "box_destroy", arguments: { box: "other" } })).isError, true);
		await call("destroy", { box: "other", force: true });
		assert.equal((await call("status", { box })).untrusted.commits[0].subject, "One");
		const { shown } = await call("diff", { box });
		assert.equal((await call("apply", { box, shown })).landed, true);
		assert.deepEqual([...uncalled], []);
		console.log(client.getNegotiatedProtocolVersion?.() ?? "done");
		await client.close();
	END
	run -0 node "$T/client.mjs"
	equal "$(subjects)" 'One|First commit'
}

@test "the official client lists and calls every tool, in revision 2026-07-28" {
	calls_every_tool client client/stdio '{ versionNegotiation: { mode: "auto" } }'
	equal "$output" 2026-07-28
}

@test "the earlier official client lists and calls every tool, after a handshake" {
	calls_every_tool sdk/client/index.js sdk/client/stdio.js '{}'
	equal "$output" 'done'
}

# register AGENT: by the line in docs/mcp.md.
register() {
	eval "$(grep "^$1 mcp add " "$BOX_TEST_SOURCE/docs/mcp.md")"
}

# A step of the outer agent's script. The steps of an inner one are in its JSON, where they must not look like steps.
step() {
	local arguments=${2//</\\u003c}
	printf 'CALL<<%s %s>> ' "$1" "${arguments//>/\\u003e}"
}

# The script of an outer agent that gives two boxes a task each, and then one of them a second.
two_boxes() {
	step box_new '{"box":"left","prompt":"RUN<<echo left | tee -a a.txt; git commit -qam Left>> SAY<<Left is done.>>"}'
	step box_new '{"box":"right","prompt":"RUN<<echo right | tee -a src/main.c; git commit -qam Right>> SAY<<Right is done.>>"}'
	step box_wait '{"boxes":["left","right"],"timeout":400}'
	step box_tell '{"box":"left","message":"RUN<<echo more | tee -a a.txt; git commit -qam More>> SAY<<More is done.>>"}'
	step box_wait '{"boxes":["left"],"timeout":400}'
	step box_diff '{"box":"left"}'
	echo 'SAY<<Both are ready.>>'
}

drove_two_boxes() {
	has "$output" 'Both are ready.'
	outer=$(grep box_diff "$T/requests" | tail -1)
	for words in {Left,Right,More}' is done.' +more; do
		has "$outer" "$words" 2>/dev/null || fail "the outer agent never read '$words', but: $(jq -r .body <<<"$outer" | jq -c '.. | select(.type? == "tool_result").content')"
	done
	equal "$(box ls --json | jq -c 'map([.name, .turns, .answer])')" '[["left",2,"More is done."],["right",1,"Right is done."]]'
	equal "$(subjects)" 'First commit'
	box apply left
	box apply right
	equal "$(subjects)" 'Right|More|Left|First commit'
}

@test "Claude Code drives two boxes through the server" {
	use claude
	register claude
	# The stand-in calls only the tools that a request lists.
	ENABLE_TOOL_SEARCH=false run -0 claude --allowedTools mcp__box -p "$(two_boxes)"
	drove_two_boxes
}

@test "Codex takes the server by the line in the manual" {
	register codex
	equal "$(codex mcp get box --json | jq -r '.transport | [.command] + .args | join(" ")')" "box mcp $PROJECT --agent codex"
}
