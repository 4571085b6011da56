/** What the user can do in a review, by a key or by a click. */
import { batch } from "@preact/signals";
import { route, setQuery } from "../router";
import type { Row } from "./row";
import type { Span } from "./state/cursor";
import type { ChangedFile, End } from "./state/file";
import type { Session } from "./state/session";
import { stepName, viewOf } from "./state/views";

const MOST_QUOTED = 6;

export function commentOn(session: Session, span: Span): void {
	const { file, side } = span;
	const [line, end_line] = [Math.min(span.start, span.end), Math.max(span.start, span.end)];
	const { key, path, [`${side}_version` as const]: version } = file.change;
	const quote = session.rows.list.value.flatMap((row) => {
		const at = row.kind === "code" && row.file === file ? row.pair[side] : null;
		return at && at[side] >= line && at[side] <= Math.min(end_line, line + MOST_QUOTED - 1) ? at.text : [];
	});
	batch(() => {
		const note = session.notebook.start({ key, path, side, version, line, end_line, quote });
		file.folded.value = false;
		session.cursor.span.value = null;
		session.cursor.go(note.key, "auto", false);
	});
}

export function commentOnFile(session: Session, file: ChangedFile): void {
	commentOn(session, { file, side: file.change.new_mode ? "new" : "old", start: 0, end: 0 });
}

/** A file that folds while its heading is stuck at the top would leave the reader far below it. */
export function fold(session: Session, file: ChangedFile): void {
	batch(() => {
		file.folded.value = !file.folded.value;
		session.cursor.toFile(file, "auto");
	});
}

export function toggleViewed(session: Session, file: ChangedFile, advance = false): void {
	const files = session.files.value;
	const viewed = !file.viewed.value;
	const leaves = viewed && (advance || session.hideViewed.value);
	const next = leaves && files.slice(files.indexOf(file) + 1).find((other) => !other.viewed.value);
	batch(() => {
		void session.opened.value?.setViewed(file, viewed);
		session.cursor.toFile(next || file, next ? "start" : "auto");
	});
}

export async function reveal(session: Session, file: ChangedFile, ...gaps: [index: number, end: End][]): Promise<void> {
	await Promise.all(gaps.map((gap) => file.reveal(...gap))).catch(session.opened.value?.report);
}

/** On a gap, next to its hunk; on a line, at the gaps above and below. */
export function revealAround(session: Session, row: Row | undefined): void {
	if (row?.kind === "gap") void reveal(session, row.file, [row.hunk, row.header ? "bottom" : "top"]);
	if (row?.kind !== "code") return;
	const end = row.above === row.file.change.hunks ? "top" : "bottom";
	if (row.above === row.below) void reveal(session, row.file, [row.above, end]);
	else void reveal(session, row.file, [row.above, "bottom"], [row.below, "top"]);
}

export async function revealFile(session: Session, file: ChangedFile): Promise<void> {
	file.folded.value = false;
	await session.opened.value?.load([file]);
	await file.revealAll().catch(session.opened.value?.report);
}

export function startChoosing(session: Session): void {
	const opened = session.opened.value;
	if (opened?.view.kind !== "all") session.show({ kind: "all" });
	else if (!session.choice.active.value && !opened.review.partial) session.choice.only(opened.review.files);
}

/** The hunk, name or mode at the cursor, and otherwise its file. */
export function toggleChosen(session: Session, wholeFile: boolean): void {
	const { row, currentFile } = session.cursor;
	const hunk = row?.kind === "gap" && row.header ? row.hunk : row?.kind === "code" ? row.above : undefined;
	const part = wholeFile ? undefined : row?.kind === "remark" ? row.remark.part : hunk;
	if (row?.kind === "code" && row.above === row.below && !wholeFile) return;
	startChoosing(session);
	if (currentFile && session.choosing.value) session.choice.toggle(currentFile.change, part);
}

/** To another commit, or another turn. */
export function stepBy(session: Session, by: 1 | -1): void {
	const view = viewOf(route.value.query);
	if (view.kind === "turn") {
		const turn = view.turn + by;
		if (turn >= 1 && turn <= session.box.value.turns) session.show({ kind: "turn", turn });
	} else if (session.opened.value?.review.steps[session.step.value + by]) {
		showStep(session, session.step.value + by);
	}
}

/** The address names the commit, so that it still means the same one when the box has made more. */
export function showStep(session: Session, index: number): void {
	const step = session.opened.value?.review.steps[index];
	if (step) setQuery({ step: stepName(step) });
}
