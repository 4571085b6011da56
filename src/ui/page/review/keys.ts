/** The review's keys. */
import { useShortcuts } from "../parts";
import {
	commentOn,
	commentOnFile,
	fold,
	revealAround,
	revealFile,
	stepBy,
	toggleChosen,
	toggleViewed,
} from "./actions";
import { showComments } from "./comments/SendDialog";
import type { Row } from "./row";
import type { ChangedFile } from "./state/file";
import { prefersSplit, showTree, treeShown } from "./state/layout";
import type { Session } from "./state/session";

const isChange = (row: Row): boolean => (row.kind === "code" && row.starts) || row.kind === "image";

/** Once it has appeared. */
function focusField(id: string): void {
	const focus = (): void => (document.getElementById(id) as HTMLInputElement | null)?.focus();
	if (document.getElementById(id)) focus();
	else setTimeout(focus);
}

/** The browser scrolls whatever has the focus. */
function scroll(): false {
	const list = document.querySelector<HTMLElement>(".rv-changes");
	if (!document.activeElement?.closest(".rv-changes, .rv-notices")) list?.focus({ preventScroll: true });
	return false;
}

export function useReviewKeys(session: Session): void {
	const { cursor } = session;
	const onFile = (act: (session: Session, file: ChangedFile) => unknown) => () =>
		cursor.currentFile && act(session, cursor.currentFile);
	const line = (by: 1 | -1) => (): void => {
		cursor.span.value = null;
		void cursor.move(by, () => true);
	};
	const comment = (): void => {
		if (cursor.lines) commentOn(session, cursor.lines);
		else if (cursor.currentFile) commentOnFile(session, cursor.currentFile);
	};
	const press = (): boolean => {
		const button = document.querySelector<HTMLElement>(".rv-row:focus [data-main]");
		button?.click();
		return button !== null;
	};

	useShortcuts("Move", [
		{ keys: ["j"], does: "Next line", run: line(1) },
		{ keys: ["k"], does: "Previous line", run: line(-1) },
		{ keys: ["n"], does: "Next change", run: () => cursor.move(1, isChange, "center") },
		{ keys: ["p"], does: "Previous change", run: () => cursor.move(-1, isChange, "center") },
		{ keys: ["]"], does: "Next file", run: () => cursor.moveFile(1) },
		{ keys: ["["], does: "Previous file", run: () => cursor.moveFile(-1) },
		{ keys: ["."], does: "Next commit or turn", run: () => stepBy(session, 1) },
		{ keys: [","], does: "Previous commit or turn", run: () => stepBy(session, -1) },
		{
			keys: ["h", "l"],
			does: "Old or new side",
			run: ({ key }) => (cursor.side.value = key === "h" ? "old" : "new"),
		},
		{ keys: ["ArrowDown", "ArrowUp", "PageDown", "PageUp"], does: "Scroll", run: scroll },
		{ keys: ["t"], does: "Filter the files", run: () => (showTree(true), focusField("rv-filter")) },
		{
			keys: ["/", "Ctrl+f"],
			does: "Find in the changes",
			run: () => ((session.search.shown.value = true), focusField("rv-find")),
		},
	]);
	useShortcuts("Read", [
		{
			keys: ["v"],
			does: "Viewed, and on to the next file",
			run: onFile((_, file) => toggleViewed(session, file, true)),
		},
		{ keys: ["o"], does: "Fold or unfold the file", run: onFile(fold) },
		{ keys: ["e"], does: "More context", run: () => revealAround(session, cursor.row) },
		{ keys: ["E"], does: "The whole file", run: onFile(revealFile) },
		{ keys: ["Enter"], does: "Press the row's button", run: press },
		{ keys: ["s"], does: "Split or unified", run: () => void (prefersSplit.value = !prefersSplit.value) },
		{ keys: ["f"], does: "Show or hide the tree", run: () => showTree(!treeShown.value) },
		{ keys: ["w"], does: "Show only what has changed", run: () => session.showWhatChanged() },
		{ keys: ["r"], does: "Look at the box again", run: () => session.reload() },
	]);
	useShortcuts("Comment and apply", [
		{ keys: ["J", "K"], does: "Select lines", run: ({ key }) => cursor.extend(key === "J" ? 1 : -1) },
		{
			keys: ["Escape"],
			does: "Drop the selection",
			run: () => cursor.span.value !== null && (cursor.span.value = null),
		},
		{ keys: ["c"], does: "Comment on the lines", run: comment },
		{ keys: ["C"], does: "Comment on the file", run: onFile(commentOnFile) },
		{ keys: ["m"], does: "Send the comments", run: () => showComments(session) },
		{ keys: ["x"], does: "Take or leave the hunk", run: () => toggleChosen(session, false) },
		{ keys: ["X"], does: "Take or leave the file", run: () => toggleChosen(session, true) },
		{ keys: ["a"], does: "Apply", run: () => session.landing.open() },
	]);
}
