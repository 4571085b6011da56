/** One changed file of an open review, and what has been fetched of it. */
import { computed, signal, type Signal } from "@preact/signals";
import { call } from "../../api/client";
import type { FileChange, Hunk, Side, Text } from "../../api/types";
import { findGaps, firstLine, parseHunk, remainder, sideOf, undoHunks, type Revealed } from "../diff/lines";
import type { Mark } from "../diff/segments";
import { reasonToFold } from "../folding";
import { colour } from "../syntax/colour";

export const CONTEXT_STEP = 20;
/** The most that the server gives at once. */
const MOST_LINES = 20_000;
const LARGEST_COLOURED = 1 << 20;

/** Which end of a gap to reveal. */
export type End = "top" | "bottom" | "all";

const noneRevealed: ReadonlyMap<number, Revealed> = new Map();
const serials = new Map<string, number>();

/** A short name for a path, the same in every review, so that rows keep their place when one replaces another. */
export function serialOf(key: string): number {
	if (!serials.has(key)) serials.set(key, serials.size);
	return serials.get(key) ?? 0;
}

export class ChangedFile {
	readonly serial: number;
	/** null until they have come. */
	readonly hunks: Signal<Hunk[] | null>;
	readonly lines = computed(() => this.hunks.value?.map(parseHunk) ?? []);
	readonly failure = signal<string | null>(null);
	readonly revealed: Signal<ReadonlyMap<number, Revealed>>;
	readonly viewed: Signal<boolean>;
	readonly folded: Signal<boolean>;
	/** By side and line number. */
	readonly colours = signal<Record<Side, Mark[][]> | null>(null);
	/** It is not as in the review that this one has replaced. */
	fresh = false;
	private colouring = false;

	/** `earlier` is the very same change in that review. `given` are the hunks that came with the list. */
	constructor(
		readonly change: FileChange,
		readonly review: string,
		earlier?: ChangedFile,
		given?: Hunk[],
	) {
		this.serial = serialOf(change.key);
		this.hunks = signal(earlier?.hunks.peek() ?? given ?? (change.hunks && !change.too_large ? null : []));
		this.revealed = signal(earlier?.revealed.peek() ?? noneRevealed);
		this.viewed = signal(change.viewed);
		this.folded = signal(earlier?.folded.peek() ?? (change.viewed || reasonToFold(change) !== null));
	}

	private async read(from: number, count: number): Promise<Text[]> {
		if (count <= 0) return [];
		return (await call("lines", { review: this.review, file: this.change.id, side: "new", from, count })).lines;
	}

	async reveal(index: number, end: End): Promise<void> {
		const gap = findGaps(this.hunks.peek() ?? [], this.change.new_lines)[index];
		const before = this.revealed.peek().get(index);
		if (!gap) return;
		const hidden = remainder(gap, before);
		const count = Math.min(hidden.count, end === "all" ? MOST_LINES : CONTEXT_STEP);
		const lines = await this.read(end === "bottom" ? hidden.from + hidden.count - count : hidden.from, count);
		// A second click, before the first was answered, has asked for the same lines.
		if (this.revealed.peek().get(index) !== before) return;
		const { top = [], bottom = [] } = before ?? {};
		const after = end === "bottom" ? { top, bottom: [...lines, ...bottom] } : { top: [...top, ...lines], bottom };
		this.revealed.value = new Map(this.revealed.peek()).set(index, after);
	}

	async revealAll(): Promise<void> {
		for (let index = 0; index <= this.change.hunks; index++) await this.reveal(index, "all");
	}

	/** The text of each version. Of a large file, only that of its hunks. */
	private async versions(hunks: Hunk[]): Promise<Record<Side, { from: number; lines: Text[] }[]>> {
		const { new_lines, old_size, new_size } = this.change;
		const isWhole = findGaps(hunks, new_lines).every((gap) => !gap.count);
		if (!isWhole && new_lines <= MOST_LINES && Math.max(old_size, new_size) <= LARGEST_COLOURED) {
			const lines = await this.read(1, new_lines);
			return { old: [{ from: 1, lines: undoHunks(lines, hunks) }], new: [{ from: 1, lines }] };
		}
		const runs = (side: Side) =>
			hunks.map((hunk) => ({ from: firstLine(hunk, side), lines: sideOf(hunk, side).slice(0, MOST_LINES) }));
		return { old: runs("old"), new: runs("new") };
	}

	/** From the whole file where that is not too much, since a hunk may start inside a comment or a string. */
	async colour(): Promise<void> {
		const hunks = this.hunks.peek();
		if (this.colouring || !hunks?.length) return;
		this.colouring = true;
		const versions = await this.versions(hunks);
		const colours: Record<Side, Mark[][]> = { old: [], new: [] };
		for (const side of ["old", "new"] as const) {
			const runs = versions[side];
			const numbers = runs.flatMap(({ from, lines }) => lines.map((_, i) => from + i));
			const marks = await colour(
				this.change.path,
				runs.flatMap((run) => run.lines),
			);
			marks.forEach((line, i) => (colours[side][numbers[i] ?? 0] = line));
		}
		this.colours.value = colours;
	}
}
