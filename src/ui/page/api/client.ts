// Calls to the server. types.ts has the protocol.
import { signal } from "@preact/signals";
import { toast } from "../parts";
import { post, type Posted } from "./post";
import { askUser } from "./question";
import type { Api, Box, Failure, Message, OfThatBox } from "./types";

export type Request<Name extends keyof Api> = Api[Name]["request"];
export type Result<Name extends keyof Api> = Api[Name]["result"];
export type Update<Name extends keyof Api> = Api[Name]["update"];

/** Its message is the server's, with the hint on a second line. "gone" means that no answer came. */
export class CallError extends Error {
	constructor(
		readonly kind: Failure["kind"] | "gone",
		message: string,
		/** The operation asked, and the user said no. */
		readonly declined = false,
	) {
		super(message);
	}
}

export interface CallOptions<Name extends keyof Api> {
	/** Aborting rejects the call with the signal's reason. */
	signal?: AbortSignal;
	/** Notices, and what hooks print. Without this, warnings become toasts. */
	onNotice?: (text: string) => void;
	onProgress?: (text: string) => void;
	onUpdate?: (update: Update<Name>) => void;
	/** Any line, the empty ones too. */
	onSignOfLife?: () => void;
}

/** Kept for the tab alone, and never in a cookie, which other ports of this host would be sent. */
export const key = signal(sessionStorage.getItem("key"));
key.subscribe((value) => (value === null ? sessionStorage.removeItem("key") : sessionStorage.setItem("key", value)));

/** Names a box in a request, so that it cannot reach a later one of the same name. */
export const that = ({ name, id }: Box): OfThatBox => ({ box: name, box_id: id });

const largestRequest = 1 << 20;
const gone = (): CallError => new CallError("gone", "The server did not answer.\nCheck that 'box ui' still runs.");

let posted: Posted[] = [];

/** The first call of the same name reads its answer, if it asks the same. Those that nobody has taken are ended. */
export function takeOver(calls: Posted[]): void {
	for (const { stop } of posted) stop.abort();
	posted = calls;
}

export const isPosted = (name: keyof Api): boolean => posted.some((other) => other.name === name);

function takePosted(name: string, body: string): Posted | undefined {
	const named = posted.find((other) => other.name === name);
	posted = posted.filter((other) => other !== named);
	if (named?.body === body) return named;
	named?.stop.abort();
	return undefined;
}

async function* answerLines(name: string, body: string, signal?: AbortSignal): AsyncGenerator<string> {
	signal?.throwIfAborted();
	const early = takePosted(name, body);
	const stop = early?.stop ?? new AbortController();
	const abort = (): void => stop.abort();
	signal?.addEventListener("abort", abort);
	try {
		const response = await (early?.response ?? post(name, body, key.peek(), stop.signal));
		const reader = response.body?.getReader();
		const decoder = new TextDecoder();
		let unfinished = "";
		for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
			const lines = decoder.decode(part.value, { stream: true }).split("\n");
			lines[0] = unfinished + lines[0];
			unfinished = lines.pop() ?? "";
			yield* lines;
		}
	} catch {
		signal?.throwIfAborted();
		throw gone();
	} finally {
		signal?.removeEventListener("abort", abort);
		abort();
	}
}

function parse<Name extends keyof Api>(line: string): Message<Result<Name>, Update<Name>> {
	try {
		return JSON.parse(line) as Message<Result<Name>, Update<Name>>;
	} catch {
		throw gone();
	}
}

/** Runs an operation. Its questions open a dialog, with the notices that came before them. */
export async function call<Name extends keyof Api>(
	name: Name,
	request: Request<Name>,
	options: CallOptions<Name> = {},
): Promise<Result<Name>> {
	const body = JSON.stringify(request);
	if (new TextEncoder().encode(body).length > largestRequest)
		throw new CallError("request", "That is more than the 1 MiB that the server takes.\nShorten it.");
	const ended = new AbortController();
	let notices: string[] = [];
	let declined = false;
	let last: { result: Result<Name> } | { error: Failure } | undefined;
	try {
		// Read to the end, so that the browser can use the connection again.
		for await (const line of answerLines(name, body, options.signal)) {
			options.signal?.throwIfAborted();
			options.onSignOfLife?.();
			if (!line) continue;
			const message = parse<Name>(line);
			if ("result" in message || "error" in message) last = message;
			else if ("update" in message) options.onUpdate?.(message.update);
			else if ("doing" in message) options.onProgress?.(message.doing);
			else if ("question" in message) {
				const { question } = message;
				// Not awaited: the dialog closes if the operation ends first.
				void askUser(question, notices, ended.signal).then(async (yes) => {
					if (ended.signal.aborted) return;
					declined = !yes;
					// If the answer is lost, this call fails too, and says why.
					await call("answer", { question: question.id, yes }).catch(() => undefined);
				});
				notices = [];
			} else {
				const text = "notice" in message ? message.notice : message.printed;
				notices.push(text);
				options.onNotice?.(text);
			}
		}
	} catch (error) {
		if (!last) throw error;
	} finally {
		ended.abort();
	}
	if (!options.onNotice) {
		for (const text of notices)
			if (text.startsWith("warning: ")) toast(text.slice("warning: ".length), { tone: "warn" });
	}
	if (!last) throw gone();
	if ("result" in last) return last.result;
	throw new CallError(last.error.kind, [last.error.message, last.error.hint].filter(Boolean).join("\n"), declined);
}
