/** The kinds of row in a review. */
import type { Commit, Held, Root } from "../api/types";
import type { Tone } from "../parts";
import type { Note } from "./comments/note";
import type { Pair } from "./diff/lines";
import type { ChangedFile } from "./state/file";

export const LINE_HEIGHT = 20;
export const HEAD_HEIGHT = 38;
export const GAP_HEIGHT = 28;
export const ITEM_HEIGHT = 34;
export const SPACE_HEIGHT = 12;
export const NOTE_HEIGHT = 96;

export interface Remark {
	tone: Tone;
	text: string;
	/** The part of the change that it stands for, if that can be chosen. */
	part?: "name" | "mode";
}

type OfFile =
	| { kind: "head" | "pending" | "image" }
	| { kind: "remark"; remark: Remark }
	/** The lines that are hidden before the hunk `hunk`, which may be one past the last. */
	| { kind: "gap"; hunk: number; hidden: number; header: string }
	/**
	 * It lies between the gaps `above` and `below`: so in the hunk `above`, unless the two are one gap, of which it
	 * was revealed. `starts` marks the first line of a run of changes.
	 */
	| { kind: "code"; pair: Pair; above: number; below: number; starts: boolean };

export type OfOverview =
	| { kind: "group"; group: "commits" | "held" | "flagged" | "others" | "notes"; size: number; open: boolean }
	| { kind: "commit"; commit: Commit; linked: boolean }
	| { kind: "held"; held: Held }
	| { kind: "flagged"; target: ChangedFile }
	| { kind: "other"; other: Root["other_refs"][number] }
	| { kind: "aside"; text: string };

/** `placed` is false for a note whose lines are not in the view. */
type Anywhere = { kind: "space" } | { kind: "note"; note: Note; placed: boolean };

/** A card is a run of rows that starts with a heading and ends before a space. `height` is a first guess. */
export type Row = { key: string; height: number } & (
	({ file: ChangedFile } & OfFile) | ({ file: null } & OfOverview) | ({ file: ChangedFile | null } & Anywhere)
);
export type RowOf<Kind extends Row["kind"]> = Row & { kind: Kind };

export function noteRow(note: Note, file: ChangedFile | null, placed: boolean): Row {
	return { kind: "note", key: note.key, height: NOTE_HEIGHT, file, note, placed };
}
