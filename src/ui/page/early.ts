// A script of its own, which runs while the browser still reads main.js. It posts the first calls of a new address:
// for the key, and with that for the review of the box that the address names. `call` takes them over.
import { post, type Posted } from "./api/post";
import type { Api } from "./api/types";

export const posted: Posted[] = [];

function start<Name extends keyof Api>(
	name: Name,
	request: Api[Name]["request"],
	key: Promise<string> | null,
): Promise<Response> {
	const body = JSON.stringify(request);
	const response = key ? key.then((known) => post(name, body, known)) : post(name, body, null);
	// Whoever takes it over hears of the failure.
	response.catch(() => undefined);
	posted.push({ name, body, response });
	return response;
}

async function keyIn(response: Promise<Response>): Promise<string> {
	const { result } = (await (await response).clone().json()) as { result?: Api["key"]["result"] };
	if (!result) throw new Error("The token was refused.");
	return result.key;
}

const given = new URLSearchParams(location.hash.startsWith("#/") ? "" : location.hash.slice(1));
const token = given.get("token");
const box = given.get("box");
if (token !== null) {
	const answer = start("key", { token }, null);
	if (box)
		void start("review", { box, view: { kind: "all" }, select: { untracked: false, include: [] } }, keyIn(answer));
}
