// The link to the server: gets the key, keeps the list of boxes current, and tries again when the link breaks.
import { batch, signal } from "@preact/signals";
import { messageOf } from "../parts";
import { go, href, route } from "../router";
import { call, CallError, key, takeOver, type Result } from "./client";
import type { WatchedBox } from "./types";
import { watchBoxes } from "./watch";

/** locked: the page has no key that the server takes. failed: the server answers, but cannot list the boxes. */
export const link = signal<"connecting" | "up" | "gone" | "locked" | "failed">("connecting");
export const linkError = signal("");
/** Null until the first list has come. While the link is down, the last one. */
export const boxes = signal<readonly WatchedBox[] | null>(null);
export const about = signal<Result<"about"> | null>(null);

const retryMs = 2000;
/** The server writes every 15 s. A tunnel that has died says nothing at all. */
const silenceMs = 40000;

let token: string | null = null;
let attempt = new AbortController();
let timer: number | undefined;
let wasSilent = false;
let asking: Promise<unknown> | null = null;

/** Sets `about`, once for each link. If that fails, the next try asks again. */
export function learnAbout(): Promise<unknown> {
	return (asking ??= call("about", {}).then(
		(result) => (about.value = result),
		() => (asking = null),
	));
}

/** Takes a token out of the address, and so out of the history. */
function takeToken(): boolean {
	const given = new URLSearchParams(location.hash.slice(1));
	if (location.hash.startsWith("#/") || !given.has("token")) return false;
	token = given.get("token");
	go(href(given.get("box")), { replace: true });
	return true;
}

async function redeemToken(): Promise<void> {
	if (token === null) return;
	try {
		key.value = (await call("key", { token })).key;
	} catch (error) {
		takeOver([]);
		// A used address, opened again in its own tab, leaves the key that it gave.
		if (!(error instanceof CallError) || error.kind !== "key") throw error;
	}
	token = null;
}

function later(run: () => void, ms: number): void {
	clearTimeout(timer);
	timer = setTimeout(run, ms);
}

function hear(news: readonly WatchedBox[] | null): void {
	later(lost, silenceMs);
	if (!news) return;
	batch(() => {
		boxes.value = news;
		link.value = "up";
	});
}

async function follow(signal: AbortSignal): Promise<void> {
	const steal = wasSilent;
	const patient = route.peek().box !== null;
	wasSilent = false;
	await redeemToken();
	if (key.value === null) throw new CallError("key", "");
	asking = null;
	if (!patient) void learnAbout();
	await watchBoxes({ key: key.value, steal, patient, signal, hear });
}

function lost(): void {
	link.value = "gone";
	wasSilent = true;
	reconnect();
}

export function reconnect(): void {
	attempt.abort();
	attempt = new AbortController();
	const { signal } = attempt;
	later(lost, silenceMs);
	follow(signal).catch((error: unknown) => {
		if (signal.aborted) return;
		attempt.abort();
		const kind = error instanceof CallError ? error.kind : "failed";
		linkError.value = messageOf(error);
		link.value = kind === "key" ? "locked" : kind === "gone" ? "gone" : "failed";
		if (kind === "key") clearTimeout(timer);
		else later(reconnect, retryMs);
	});
}

export function connect(): void {
	// A new address that is pasted into this tab differs only in its fragment, and loads nothing.
	addEventListener("hashchange", () => takeToken() && reconnect());
	takeToken();
	reconnect();
}
