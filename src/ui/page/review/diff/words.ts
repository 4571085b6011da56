/** Which words of a changed line differ from its partner's. */
import { diffArrays } from "diff";
import type { Line } from "./lines";

export type Range = [start: number, end: number];

const LONGEST = 20_000;
const MOST_EDITS = 200;
/** Lines that have less than this in common were rewritten, and marks would only be noise. */
const LEAST_SHARED = 0.3;
const TOKEN = /<U\+[0-9A-F]+>|[\p{L}\p{M}\p{N}_]+|\s+|./gsu;
/** The same for plain text. It spares the first screen the milliseconds that TOKEN takes to compile. */
const PLAIN_TOKEN = /<U\+[0-9A-F]+>|\w+|\s+|./g;

function extend(ranges: Range[], text: string, start: number, length: number): void {
	const last = ranges.at(-1);

	if (last && !text.slice(last[1], start).trim()) last[1] = start + length;
	else ranges.push([start, start + length]);
}

export function changedWords(before: string, after: string): [Range[], Range[]] {
	const removed: Range[] = [];
	const added: Range[] = [];
	let [from, to, shared] = [0, 0, 0];

	if (before.length + after.length > 2 * LONGEST) return [[], []];
	const tokens = (text: string): string[] => text.match(/^[\t -~]*$/.test(text) ? PLAIN_TOKEN : TOKEN) ?? [];

	for (const part of diffArrays(tokens(before), tokens(after), { maxEditLength: MOST_EDITS }) ?? []) {
		const text = part.value.join("");

		if (part.removed) extend(removed, before, from, text.length);
		else if (part.added) extend(added, after, to, text.length);
		else shared += text.trim().length;
		if (!part.added) from += text.length;
		if (!part.removed) to += text.length;
	}
	const shorter = Math.min(before.trim().length, after.trim().length);

	return shared < LEAST_SHARED * shorter ? [[], []] : [removed, added];
}

const known = new WeakMap<Line, Range[]>();

/** Worked out when a line first comes near the screen. */
export function wordsOf(line: Line): Range[] {
	if (line.partner && !known.has(line)) {
		const [before, after] = line.kind === "removed" ? [line, line.partner] : [line.partner, line];
		const [removed, added] = changedWords(before.text, after.text);

		known.set(before, removed).set(after, added);
	}
	return known.get(line) ?? [];
}
