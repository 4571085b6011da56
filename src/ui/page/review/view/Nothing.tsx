/** What stands in for the files when there are none to show. */
import { CheckCheck, Equal, FileDiff, Lock, SearchX } from "lucide-preact";
import type { JSX } from "preact";
import { Button, EmptyState } from "../../parts";
import type { Opened } from "../state/opened";
import type { Session } from "../state/session";

export function Nothing({ session, opened: { view, review } }: { session: Session; opened: Opened }): JSX.Element {
	const showAll = <Button onClick={() => session.show({ kind: "all" })}>Show all changes</Button>;
	const unfilter = (): void => {
		session.filter.value = "";
		session.hideViewed.value = false;
	};
	if (session.allFiles.value.length)
		return (
			<EmptyState
				icon={session.filter.value ? SearchX : CheckCheck}
				title={session.filter.value ? "No file matches the filter" : "You have viewed every file"}
				action={<Button onClick={unfilter}>Show all files</Button>}
			/>
		);
	if (view.kind === "since" && review.was_reviewed)
		return (
			<EmptyState icon={CheckCheck} title="Nothing new since your last review" action={showAll}>
				You have read all that would land.
			</EmptyState>
		);
	if (view.kind === "turn")
		return <EmptyState icon={Equal} title={`Turn ${view.turn} changed no file`} action={showAll} />;
	if (view.kind === "against")
		return <EmptyState icon={Equal} title="The two have the same files" action={showAll} />;
	if (review.steps.length)
		return <EmptyState icon={Equal} title="This step changes no file that lands" action={showAll} />;
	if (review.held.some((held) => held.releasable))
		return (
			<EmptyState icon={Lock} title="All of the work is held">
				Release a path to read it and to let it land.
			</EmptyState>
		);
	return (
		<EmptyState icon={FileDiff} title="Nothing to review">
			{session.box.value.activity === "working" ? (
				"The box is working. This page will say when it has changed something."
			) : (
				<>
					The box has no changes that your project lacks. Tell its agent what to do, or work in it with{" "}
					<code>box run {session.name}</code>.
				</>
			)}
		</EmptyState>
	);
}
