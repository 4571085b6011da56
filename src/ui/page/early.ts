// A script of its own, which runs while the browser still reads main.js. It posts the first calls of a new address:
// for the key, and with that for the boxes and the review that the address names. `call` takes them over.
import { post, type Posted } from "./api/post";
import type { Api } from "./api/types";

const posted: Posted[] = [];
let isOver = false;

/** No more are posted after this. */
export function handOver(): Posted[] {
	isOver = true;
	return posted;
}

function start<Name extends keyof Api>(name: Name, request: Api[Name]["request"], key: Promise<string> | null): Posted {
	const body = JSON.stringify(request);
	const stop = new AbortController();
	// The answer with the key is read here too, so nothing cuts it short.
	const response = key ? key.then((known) => post(name, body, known, stop.signal)) : post(name, body, null);
	// Whoever takes it over hears of the failure.
	response.catch(() => undefined);
	const call = { name, body, response, stop };
	posted.push(call);
	return call;
}

async function keyIn(response: Promise<Response>): Promise<string> {
	const { result } = (await (await response).clone().json()) as { result?: Api["key"]["result"] };
	if (!result) throw new Error("The token was refused.");
	return result.key;
}

/** The call keeps the lock of api/watch.ts for as long as it lasts, and ends if another tab takes that. */
async function watch(patient: boolean, key: Promise<string>): Promise<void> {
	let stop: AbortController | undefined;
	const whileHeld = (lock: Lock | null): Promise<unknown> | null => {
		if (!lock || isOver) return null;
		const { signal } = (stop = start("watch", { patient }, key).stop);
		return new Promise((release) => signal.addEventListener("abort", release));
	};
	await navigator.locks.request("watch", { ifAvailable: true }, whileHeld).catch(() => stop?.abort());
}

const given = new URLSearchParams(location.hash.startsWith("#/") ? "" : location.hash.slice(1));
const token = given.get("token");
const box = given.get("box");
if (token !== null) {
	const key = keyIn(start("key", { token }, null).response);
	key.catch(() => undefined);
	if (box)
		start("review", { box, view: { kind: "all" }, select: { untracked: false, include: [] }, partial: true }, key);
	void watch(Boolean(box), key);
}
