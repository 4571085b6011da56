/** The review as one list of rows, of which the page holds only those near the screen. */
import { computed, type ReadonlySignal } from "@preact/signals";
import type { Hunk } from "../api/types";
import { locate, type Note } from "./comments/note";
import { contextLines, findGaps, remainder, toPairs, type Line, type Pair } from "./diff/lines";
import { overviewRows } from "./overview";
import { remarksOn } from "./remarks";
import { GAP_HEIGHT, HEAD_HEIGHT, ITEM_HEIGHT, LINE_HEIGHT, noteRow, SPACE_HEIGHT, type Row } from "./row";
import type { ChangedFile } from "./state/file";
import { split } from "./state/layout";
import type { Session } from "./state/session";

function codeRows(file: ChangedFile, lines: Line[], above: number, below: number): Row[] {
	let changing = false;
	return toPairs(lines, split.value).map((pair) => {
		const starts = !changing && pair.old !== pair.new;
		const key = pair.old ? `${file.serial}-${pair.old.old}` : `${file.serial}+${pair.new?.new}`;
		changing = pair.old !== pair.new;
		return { kind: "code", key, height: LINE_HEIGHT, file, pair, above, below, starts };
	});
}

/** With `headed`, every hunk has a row above it, even where no line is hidden. */
function hunkRows(file: ChangedFile, hunks: Hunk[], headed: boolean): Row[] {
	return findGaps(hunks, file.change.new_lines).flatMap((gap, i) => {
		const revealed = file.revealed.value.get(i);
		const { from, count } = remainder(gap, revealed);
		const header = hunks[i]?.header ?? "";
		const key = `${file.serial}@${i}`;
		const divider: Row = { kind: "gap", key, height: GAP_HEIGHT, file, hunk: i, hidden: count, header };
		return [
			...codeRows(file, contextLines(revealed?.top ?? [], gap.from, gap.shift), i, i),
			...(count > 0 || (headed && header) ? [divider] : []),
			...codeRows(file, contextLines(revealed?.bottom ?? [], from + count, gap.shift), i, i),
			...codeRows(file, file.lines.value[i] ?? [], i, i + 1),
		];
	});
}

/** Each note goes below its last line. One whose lines are not there goes above them all. */
function withNotes(file: ChangedFile, rows: Row[], notes: readonly Note[]): Row[] {
	const pairs = rows.flatMap((row) => (row.kind === "code" ? row.pair : []));
	const below = new Map<Pair | null, Row[]>();
	for (const note of notes) {
		const pair = locate(note.anchor, file.change, pairs);
		below.set(pair, [...(below.get(pair) ?? []), noteRow(note, file, pair !== null)]);
	}
	const placed = rows.flatMap((row) => [row, ...((row.kind === "code" && below.get(row.pair)) || [])]);
	return [...(below.get(null) ?? []), ...placed];
}

/** `body` is called only once the lines have come, so the many files that have none yet depend on little. */
function fileRows(file: ChangedFile, body: (hunks: Hunk[]) => Row[]): Row[] {
	const { change, serial } = file;
	const folded = file.folded.value;
	const rows: Row[] = [{ kind: "head", key: `${serial}`, height: HEAD_HEIGHT, file }];
	for (const remark of remarksOn(change))
		if (!folded || (remark.tone === "warn" && !file.viewed.value))
			rows.push({ kind: "remark", key: `${serial}r${rows.length - 1}`, height: ITEM_HEIGHT, file, remark });
	const space: Row = { kind: "space", key: `${serial}s`, height: SPACE_HEIGHT, file };
	if (folded) return [...rows, space];
	if (change.image) rows.push({ kind: "image", key: `${serial}i`, height: 300, file });
	const hunks = file.hunks.value;
	const gaps = change.old_mode && change.new_mode ? change.hunks + 1 : 0;
	const height = file.failure.value ? ITEM_HEIGHT : change.rows * LINE_HEIGHT + gaps * GAP_HEIGHT;
	return rows.concat(hunks ? body(hunks) : { kind: "pending", key: `${serial}p${height}`, height, file }, space);
}

export class Rows {
	private readonly ofFile = new WeakMap<ChangedFile, ReadonlySignal<Row[]>>();

	readonly list = computed(() => {
		const rows = overviewRows(this.session);
		for (const file of this.session.files.value) for (const row of this.rowsOf(file)) rows.push(row);
		return rows;
	});

	/** The indexes of the spaces, and so the ends of the cards. */
	private readonly spaces = computed(() => {
		const spaces: number[] = [];
		this.list.value.forEach((row, i) => row.kind === "space" && spaces.push(i));
		return spaces;
	});

	constructor(private readonly session: Session) {}

	private rowsOf(file: ChangedFile): Row[] {
		let rows = this.ofFile.get(file);
		if (!rows) {
			const { notebook, choosing } = this.session;
			let notes: ReadonlySignal<Note[] | undefined> | undefined;
			const body = (hunks: Hunk[]): Row[] => {
				const lines = hunks.length ? hunkRows(file, hunks, choosing.value && file.change.divisible) : [];
				notes ??= computed(() => notebook.on(file.change));
				return notes.value ? withNotes(file, lines, notes.value) : lines;
			};
			rows = computed(() => fileRows(file, body));
			this.ofFile.set(file, rows);
		}
		return rows.value;
	}

	/** -1 if it is not there. */
	indexOf(key: string | null): number {
		return key === null ? -1 : this.list.value.findIndex((row) => row.key === key);
	}

	/** The heading of the card that has this row, and the space after it. */
	cardAt(index: number): { head: number; space: number } {
		const spaces = this.spaces.value;
		const card = spaces.findIndex((space) => space >= index);
		return { head: (spaces[card - 1] ?? -1) + 1, space: spaces[card] ?? index };
	}
}
