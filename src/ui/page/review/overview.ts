/** The cards above the files: the commits, what stays in the box, what is flagged, and the box's other work. */
import type { Review } from "../api/types";
import { count } from "../parts";
import { HEAD_HEIGHT, ITEM_HEIGHT, noteRow, SPACE_HEIGHT, type OfOverview, type Row, type RowOf } from "./row";
import type { Session } from "./state/session";
import { matchesFilter } from "./tree";

/** A longer group starts closed, so that the first file is still in sight. */
const MOST_OPEN = 4;

function item(key: string, row: OfOverview): Row {
	return { key, height: ITEM_HEIGHT, file: null, ...row };
}

function asides(review: Review): string[] {
	return review.roots.flatMap(({ place, upstream, trouble }) =>
		[
			upstream && `${count(upstream.commits, "commit")} of ${upstream.name} would come along.`,
			trouble && `The work lands as one commit: ${trouble}`,
		].flatMap((text) => (text ? (place ? `${place}: ${text}` : text) : [])),
	);
}

function commitRows(session: Session, review: Review, stepwise: boolean): Row[] {
	const current = review.steps[session.step.value];
	return review.commits.flatMap((commit, i) => {
		if (stepwise && (commit.id !== current?.commit || commit.root !== current.root)) return [];
		return item(`commit${i}`, { kind: "commit", commit, linked: !stepwise });
	});
}

export function overviewRows(session: Session): Row[] {
	const opened = session.opened.value;
	if (!opened) return [];
	const { review, view } = opened;
	// Whoever asks for only what is new has seen these before.
	const isKnown = (group: string): boolean => view.kind === "since" && (group === "commits" || group === "others");
	const card = (group: RowOf<"group">["group"], rows: Row[], size = rows.length): Row[] => {
		const open =
			session.groups.value[group] ??
			(rows.length <= (isKnown(group) ? 0 : MOST_OPEN) || !session.files.value.length);
		const head: Row = { kind: "group", key: group, height: HEAD_HEIGHT, file: null, group, size, open };
		const space: Row = { kind: "space", key: `${group}.`, height: SPACE_HEIGHT, file: null };
		return rows.length ? [head, ...(open ? rows : []), space] : [];
	};
	const lands = view.kind !== "turn" && view.kind !== "against";
	const commits = lands ? commitRows(session, review, view.kind === "commits") : [];
	const remarks = lands ? asides(review).map((text, i) => item(`aside${i}`, { kind: "aside", text })) : [];
	const held = review.held.filter(({ path }) => matchesFilter(path, session.filter.value));
	const flagged = session.files.value.filter(({ change }) => change.flags.length);
	const others = review.roots.flatMap((root) => root.other_refs);
	const inView = new Set(session.allFiles.value.map(({ change }) => change.key));
	const notes = (review.partial ? [] : session.notebook.notes.value).filter(
		(note) => !note.sent.value && !inView.has(note.anchor.key),
	);
	return [
		...card(
			"notes",
			notes.map((note) => noteRow(note, null, false)),
		),
		...card("commits", [...remarks, ...commits], commits.length),
		...card(
			"held",
			held.map((held) => item(`held:${held.key}:${held.reason}`, { kind: "held", held })),
		),
		...card(
			"flagged",
			flagged.map((target) => item(`flagged${target.serial}`, { kind: "flagged", target })),
		),
		...card("others", lands ? others.map((other, i) => item(`other${i}`, { kind: "other", other })) : []),
	];
}
