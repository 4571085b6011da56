/** A file's hunks and the context revealed around them, as the lines of a unified or a split view. */
import type { Hunk, Side, Text } from "../../api/types";

export interface Line {
	kind: "context" | "added" | "removed";
	/** Its number in each version, from 1; 0 where it is not in that version. */
	old: number;
	new: number;
	text: Text;
	/** The file ends here, without a newline. */
	unended: boolean;
	/** The line that takes its place, or whose place it takes. */
	partner: Line | null;
}

/** One row of code. In a unified view both sides are the same line, or one is missing. */
export type Pair = Record<Side, Line | null>;

/** The unchanged lines before a hunk, or after the last. */
export interface Gap {
	/** The first of them in the new version. */
	from: number;
	count: number;
	/** From a line's new number to its old one. */
	shift: number;
}

/** What has been revealed at the two ends of a gap. */
export interface Revealed {
	top: Text[];
	bottom: Text[];
}

/** A patch numbers an empty range by the line before it. */
export function firstLine(hunk: Hunk, side: Side): number {
	return hunk[`${side}_start`] + (hunk[`${side}_lines`] ? 0 : 1);
}

function pairUp(removed: Line[], added: Line[]): void {
	removed.forEach((line, i) => {
		line.partner = added[i] ?? null;
		if (line.partner) line.partner.partner = line;
	});
}

export function parseHunk(hunk: Hunk): Line[] {
	const lines: Line[] = [];
	let old = firstLine(hunk, "old");
	let next = firstLine(hunk, "new");
	let run: Record<"removed" | "added", Line[]> = { removed: [], added: [] };

	for (const raw of hunk.lines) {
		if (raw.startsWith("\\")) {
			const last = lines.at(-1);
			if (last) last.unended = true;
			continue;
		}
		const kind = raw.startsWith("+") ? "added" : raw.startsWith("-") ? "removed" : "context";
		const line: Line = {
			kind,
			old: kind === "added" ? 0 : old++,
			new: kind === "removed" ? 0 : next++,
			text: raw.slice(1),
			unended: false,
			partner: null,
		};
		lines.push(line);
		if (kind !== "context") {
			run[kind].push(line);
		} else {
			pairUp(run.removed, run.added);
			run = { removed: [], added: [] };
		}
	}
	pairUp(run.removed, run.added);
	return lines;
}

export function toPairs(lines: Line[], split: boolean): Pair[] {
	const pairs: Pair[] = [];

	for (const line of lines) {
		const partner = split ? line.partner : null;

		if (line.kind === "context") pairs.push({ old: line, new: line });
		else if (line.kind === "removed") pairs.push({ old: line, new: partner });
		else if (!partner) pairs.push({ old: null, new: line });
	}
	return pairs;
}

/** One more than there are hunks. `total` is the new version's number of lines. */
export function findGaps(hunks: Hunk[], total: number): Gap[] {
	const gaps: Gap[] = [];
	let from = 1;
	let shift = 0;

	for (const hunk of hunks) {
		gaps.push({ from, count: firstLine(hunk, "new") - from, shift });
		from = firstLine(hunk, "new") + hunk.new_lines;
		shift += hunk.old_lines - hunk.new_lines;
	}
	return [...gaps, { from, count: total + 1 - from, shift }];
}

/** The part of the gap that is still hidden. */
export function remainder(gap: Gap, revealed?: Revealed): Gap {
	const top = revealed?.top.length ?? 0;

	return { ...gap, from: gap.from + top, count: gap.count - top - (revealed?.bottom.length ?? 0) };
}

export function contextLines(texts: Text[], from: number, shift: number): Line[] {
	return texts.map((text, i) => ({
		kind: "context",
		old: from + i + shift,
		new: from + i,
		text,
		unended: false,
		partner: null,
	}));
}

/** The lines of one side of a hunk. */
export function sideOf(hunk: Hunk, side: Side): Text[] {
	const mark = side === "old" ? "-" : "+";

	return hunk.lines.filter((raw) => raw.startsWith(" ") || raw.startsWith(mark)).map((raw) => raw.slice(1));
}

/** The whole old version, from the whole new one. */
export function undoHunks(lines: Text[], hunks: Hunk[]): Text[] {
	return findGaps(hunks, lines.length).flatMap((gap, i) => {
		const hunk = hunks[i];

		return [...lines.slice(gap.from - 1, gap.from - 1 + gap.count), ...(hunk ? sideOf(hunk, "old") : [])];
	});
}
