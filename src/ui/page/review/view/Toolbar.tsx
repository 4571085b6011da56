/** The bar above the review. */
import {
	Ellipsis,
	FoldVertical,
	GitMerge,
	ListChecks,
	Lock,
	MessageSquare,
	PanelLeft,
	RefreshCw,
	Search,
	Undo2,
	UnfoldVertical,
} from "lucide-preact";
import { batch } from "@preact/signals";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { View } from "../../api/types";
import { askToSync, askToUndo } from "../../apply/OutcomeBar";
import { Button, count, Menu, Segmented, Spinner, type MenuItem } from "../../parts";
import { startChoosing } from "../actions";
import { showComments } from "../comments/SendDialog";
import { narrow, prefersSplit, showTree, treeShown } from "../state/layout";
import type { Session } from "../state/session";
import { Counts } from "./marks";
import { ViewPicker } from "./ViewPicker";

const layouts = [
	{ value: "unified", label: "Unified" },
	{ value: "split", label: "Split" },
] as const;

function menuItems(session: Session): MenuItem[] {
	const { untracked, include } = session.released.value;
	const foldAll = (folded: boolean) => () =>
		batch(() => session.files.value.forEach((file) => (file.folded.value = folded)));
	const holdAgain = { label: "Hold all that you released", icon: Lock, run: () => session.holdAgain() };
	return [
		{ label: "Look at the box again", icon: RefreshCw, run: () => session.reload() },
		{ label: "Find in the changes", icon: Search, run: () => (session.search.shown.value = true) },
		{ label: "Fold all files", icon: FoldVertical, run: foldAll(true) },
		{ label: "Unfold all files", icon: UnfoldVertical, run: foldAll(false) },
		...(untracked || include.length ? [holdAgain] : []),
		{ label: "Choose files and hunks", icon: ListChecks, run: () => startChoosing(session) },
		{ label: "Sync with the project…", icon: GitMerge, run: () => askToSync(session) },
		{ label: "Undo the last apply…", icon: Undo2, run: () => askToUndo(session) },
	];
}

export function Toolbar({ session, view }: { session: Session; view: View }): JSX.Element {
	const opened = session.opened.value;
	const changes = opened?.review.partial ? [] : session.allFiles.value.map((file) => file.change);
	const total = (of: "added" | "removed"): number => changes.reduce((sum, change) => sum + change[of], 0);
	const unsent = session.notebook.unsent.value.length;
	const comments = unsent ? `Send ${count(unsent, "comment")}` : "Comments";
	const byPointer = useRef(false);
	const mayLand = opened && (opened.review.shown !== null || view.kind === "turn" || view.kind === "against");
	return (
		<div
			class="rv-toolbar"
			onPointerDown={() => (byPointer.current = true)}
			onKeyDown={() => (byPointer.current = false)}
			// A list that kept the focus after a click would take the review's keys for itself.
			onChange={({ target }) => byPointer.current && (target as HTMLElement).blur()}
		>
			<Button
				kind="quiet"
				icon={PanelLeft}
				label="File tree"
				aria-expanded={treeShown.value}
				disabled={!session.allFiles.value.length}
				onClick={() => showTree(!treeShown.value)}
			/>
			<ViewPicker session={session} view={view} />
			<span class="rv-totals row grow muted" role="status">
				{changes.length > 0 && <span class="ellipsis">{count(changes.length, "file")}</span>}
				<Counts added={total("added")} removed={total("removed")} />
				{session.loading.value && opened && <Spinner />}
			</span>
			<div class="rv-acts row">
				{!narrow.value && (
					<Segmented
						label="Layout"
						options={layouts}
						value={prefersSplit.value ? "split" : "unified"}
						onChange={(layout) => (prefersSplit.value = layout === "split")}
					/>
				)}
				<Button icon={MessageSquare} label={comments} onClick={() => showComments(session)}>
					{narrow.value ? unsent || undefined : comments}
				</Button>
				<Button
					kind="primary"
					disabled={!mayLand || session.loading.value || session.failure.value !== null}
					onClick={() => session.landing.open()}
				>
					Apply…
				</Button>
				<Menu kind="quiet" icon={Ellipsis} label="More for this review" items={menuItems(session)} />
			</div>
		</div>
	);
}
