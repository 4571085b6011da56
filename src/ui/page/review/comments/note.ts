/** A comment as the page has it, from before its first letter until after it was sent. */
import { signal, type Signal } from "@preact/signals";
import type { Comment, FileChange, Review, Side } from "../../api/types";
import type { Pair } from "../diff/lines";

export type Anchor = Pick<Comment, "key" | "path" | "side" | "version" | "line" | "end_line" | "quote">;

let made = 0;

export class Note {
	readonly key = `note${++made}`;
	readonly text: Signal<string>;
	readonly sent = signal<string | null>(null);
	readonly editing = signal(false);
	/** The text that the server has; null if it has none. */
	readonly stored = signal<string | null>(null);
	/** Why the last attempt to save it failed. */
	readonly trouble = signal<string | null>(null);
	/** The server's name for it, once it has one. */
	id: string | null = null;
	/** The text that the server was last asked to take. */
	posted: string | null = null;
	/** The review in which it was started, which may be the only one that has its lines. */
	origin: Review | undefined;
	/** Its editor takes the focus when it next appears. */
	wantsFocus = false;

	constructor(
		readonly anchor: Anchor,
		text = "",
	) {
		this.text = signal(text);
	}

	get isEmpty(): boolean {
		return !this.text.value.trim();
	}

	get isSaved(): boolean {
		return this.isEmpty || this.text.value === this.stored.value;
	}
}

/** "line 4", "old lines 4–9", "the file". */
export function describeLines({ side, line, end_line }: Anchor): string {
	const old = side === "old" ? "old " : "";
	return !line ? "the file" : end_line > line ? `${old}lines ${line}–${end_line}` : `${old}line ${line}`;
}

/** The side of this change that is the version which the comment is about. */
export function sideWith(anchor: Anchor, change: FileChange): Side | undefined {
	const sides = anchor.side === "old" ? (["old", "new"] as const) : (["new", "old"] as const);
	return sides.find((side) => anchor.version !== null && change[`${side}_version`] === anchor.version);
}

/** The row of its last line. In another version of the file, that of the one place which has the lines that it quotes. */
export function locate(anchor: Anchor, change: FileChange, pairs: Pair[]): Pair | null {
	const { line, end_line, quote } = anchor;
	const side = sideWith(anchor, change);
	if (!line) return null;
	if (side) return pairs.find((pair) => pair[side]?.[side] === end_line) ?? null;
	if (!/[\p{L}\p{N}]/u.test(quote.join(""))) return null;
	const rows = pairs.filter((pair) => pair[anchor.side]);
	const places = rows.filter((_, last) =>
		quote.every((text, i) => rows[last - quote.length + 1 + i]?.[anchor.side]?.text === text),
	);
	return places.length === 1 ? (places[0] ?? null) : null;
}
