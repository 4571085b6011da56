// An extension for pi, which reports its turns and gives it the note. It runs in the box.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const NOTE = "/run/box/agent/note.md";

/**
 * @param {string} event
 * @param {{ sessionManager: { getSessionId: () => string } }} context
 * @param {string} input
 */
function report(event, context, input) {
	spawnSync("/run/box/report", [event, context.sessionManager.getSessionId()], { input });
}

/** @param {{ role: string, errorMessage?: string, content: { type: string, text?: string }[] }[]} messages */
function answerIn(messages) {
	const last = messages.findLast((message) => message.role === "assistant");
	const texts = last?.content.filter((part) => part.type === "text").map((part) => part.text);
	return texts?.join("\n") || last?.errorMessage || "";
}

/** @param {{ on: (name: string, handler: (event: any, context: any) => unknown) => void }} pi */
export default function (pi) {
	// A shell in the box may start it too.
	const note = existsSync(NOTE) ? readFileSync(NOTE, "utf8") : "";

	pi.on("session_start", (_event, context) => report("ready", context, ""));
	pi.on("before_agent_start", (event, context) => {
		report("start", context, event.prompt);
		return { systemPrompt: `${event.systemPrompt}\n\n${note}` };
	});
	// It starts again by itself after an error of the API.
	pi.on("agent_start", (_event, context) => report("start", context, ""));
	pi.on("agent_end", (event, context) => report("end", context, answerIn(event.messages)));
}
