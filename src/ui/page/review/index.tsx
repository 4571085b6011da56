/** The review of one box. */
import "./styles/screen.css";
import "./styles/cards.css";
import "./styles/code.css";

import type { JSX } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { WatchedBox } from "../api/types";
import { ApplyDialog } from "../apply/ApplyDialog";
import { ChoiceBar } from "../apply/ChoiceBar";
import { OutcomeBar } from "../apply/OutcomeBar";
import { Button, ErrorState, Loading } from "../parts";
import { route } from "../router";
import { useReviewKeys } from "./keys";
import { treeShown } from "./state/layout";
import { sessionOf, type Session } from "./state/session";
import { viewOf } from "./state/views";
import { Changes } from "./view/Changes";
import { FindBar } from "./view/FindBar";
import { Nothing } from "./view/Nothing";
import { Notices } from "./view/Notices";
import { Toolbar } from "./view/Toolbar";
import { Tree } from "./view/Tree";

function Body({ session }: { session: Session }): JSX.Element {
	const opened = session.opened.value;
	const { untracked, include } = session.released.value;
	if (session.failure.value)
		return (
			<div class="rv-main">
				<ErrorState
					title="This review could not be made"
					error={session.failure.value}
					retry={() => session.reload()}
				/>
				{(untracked || include.length > 0) && (
					<Button class="rv-way-out" onClick={() => session.holdAgain()}>
						Hold all that you released, and try again
					</Button>
				)}
			</div>
		);
	if (!opened) return <Loading>Reading the box's changes…</Loading>;
	return (
		<>
			{treeShown.value && session.allFiles.value.length > 0 && <Tree session={session} />}
			<div class="rv-main">
				{session.search.shown.value && <FindBar session={session} />}
				{session.rows.list.value.length > 0 && <Changes session={session} />}
				{!session.files.value.length && <Nothing session={session} opened={opened} />}
			</div>
		</>
	);
}

export function ReviewScreen({ box }: { box: WatchedBox }): JSX.Element {
	const session = useMemo(() => sessionOf(box), [box.id]);
	const { query } = route.value;
	const view = viewOf(query);
	useLayoutEffect(() => void (session.box.value = box), [box]);
	useLayoutEffect(() => session.enter(view, query.ref), [JSON.stringify(view), query.ref]);
	useLayoutEffect(() => {
		if (session.stepName.value !== query.step) session.cursor.toTop();
		session.stepName.value = query.step;
	}, [query.step]);
	useLayoutEffect(() => {
		// Another tab may have changed them.
		const loadComments = (): void => void session.notebook.load();
		loadComments();
		addEventListener("focus", loadComments);
		return () => {
			removeEventListener("focus", loadComments);
			session.landing.shown.value = false;
		};
	}, []);
	useReviewKeys(session);
	return (
		<div class="rv">
			<Toolbar session={session} view={view} />
			<div class="rv-body" aria-busy={session.loading.value}>
				<Body session={session} />
			</div>
			{/* Below the code, so that nothing moves under the reader when one of them appears. */}
			<div class="rv-notices">
				<OutcomeBar session={session} />
				<Notices session={session} />
				<ChoiceBar session={session} />
			</div>
			{session.landing.shown.value && <ApplyDialog session={session} />}
		</div>
	);
}
