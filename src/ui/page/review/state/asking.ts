/** Opens a review. The one that the address names is opened early, while the page still builds itself. */
import { call, key, type Request } from "../../api/client";
import type { Review, Selection, View } from "../../api/types";
import { route } from "../../router";
import { Opened } from "./opened";
import { viewOf } from "./views";

type Wanted = Request<"review"> & { view: View; select: Selection };

let early: { request: string; opened: Promise<Opened | null> } | null = null;

async function open(review: Review, { view, select }: Wanted, heard: string, earlier: Opened | null): Promise<Opened> {
	const opened = new Opened(review, view, select, heard, earlier);
	await opened.loadScreen(opened.files(0));
	return opened;
}

export function askEarly(): void {
	let asked = false;
	key.subscribe((known) => {
		const { box, tab, query } = route.peek();
		if (asked || known === null) return;
		asked = true;
		if (box === null || tab !== "review") return;
		const request = { box, view: viewOf(query), select: { untracked: false, include: [], ref: query.ref } };
		// A stamp that the page hears of later may be newer than this review, so none but its own counts as known.
		const opened = call("review", request).then((review) => open(review, request, review.stamp, null));
		early = { request: JSON.stringify(request), opened: opened.catch(() => null) };
	});
}

/** It comes with the lines of its first screen. `heard` and `earlier` are as for Opened. */
export async function ask(
	request: Wanted,
	heard: string,
	earlier: Opened | null,
	signal: AbortSignal,
): Promise<Opened> {
	const waiting = early?.request === JSON.stringify(request) ? early.opened : null;
	early = null;
	return (await waiting) ?? open(await call("review", request, { signal }), request, heard, earlier);
}
