/** Asks for a review. The one that the address names is asked for early, while the page still builds itself. */
import { call, key, type Request } from "../../api/client";
import type { Review } from "../../api/types";
import { route } from "../../router";
import { viewOf } from "./views";

let early: { request: string; review: Promise<Review | null> } | null = null;

export function askEarly(): void {
	let asked = false;
	key.subscribe((known) => {
		const { box, tab, query } = route.peek();
		if (asked || known === null) return;
		asked = true;
		if (box === null || tab !== "review") return;
		const select = { untracked: false, include: [], ref: query.ref };
		const request = { box, view: viewOf(query), select, partial: true };
		early = { request: JSON.stringify(request), review: call("review", request).catch(() => null) };
	});
}

export async function ask(
	request: Request<"review">,
	signal: AbortSignal,
): Promise<{ review: Review; isEarly: boolean }> {
	const waiting = early?.request === JSON.stringify(request) ? early.review : null;
	early = null;
	const review = await waiting;
	return { review: review ?? (await call("review", request, { signal })), isEarly: review !== null };
}
