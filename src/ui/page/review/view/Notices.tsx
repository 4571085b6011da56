/** What has happened since the review was opened. The review itself stays as it is until the user says so. */
import { Bot, GitBranch, GitCompareArrows, RefreshCw, X } from "lucide-preact";
import type { JSX } from "preact";
import { Button, Callout, Text } from "../../parts";
import { href } from "../../router";
import type { Opened } from "../state/opened";
import type { Session } from "../state/session";
import { showView } from "../state/views";

function Awaited({ session, turns }: { session: Session; turns: number }): JSX.Element {
	const box = session.box.value;
	const ended = box.turns > turns && box.activity !== "working" && !box.queued;
	const stalled = !ended && box.state === "idle" && box.activity === "failed";
	const dismiss = (): unknown => (session.awaited.value = null);
	const words = box.question ?? (ended && box.activity !== "failed" ? box.answer : null);
	const title = box.question
		? "The agent asks you something."
		: stalled || (ended && box.activity === "failed")
			? "The agent's turn has failed."
			: ended
				? "The agent has answered."
				: box.queued
					? "Your message is queued, until the agent's turn has ended."
					: "The agent is working on your message.";
	return (
		<Callout
			icon={Bot}
			tone={box.question || box.activity === "failed" ? "warn" : ended ? "good" : "accent"}
			action={
				<>
					{ended && (
						<Button small kind="primary" onClick={() => session.showWhatChanged()}>
							Show what changed
						</Button>
					)}
					<Button small kind="quiet" icon={X} label="Dismiss" onClick={dismiss} />
				</>
			}
		>
			<b>{title}</b> <a href={href(box.name, "activity")}>See its activity</a>
			{words && (
				<p class="rv-answer" tabIndex={0}>
					<Text lines>{words}</Text>
				</p>
			)}
		</Callout>
	);
}

function Behind({ session, opened }: { session: Session; opened: Opened }): JSX.Element {
	const closed = opened.closed.value;
	const working = session.box.value.activity === "working";
	return (
		<Callout
			tone="accent"
			icon={RefreshCw}
			action={
				<>
					{!closed && opened.view.kind !== "against" && (
						<Button small onClick={() => session.showWhatChanged()}>
							Show only what changed
						</Button>
					)}
					<Button small onClick={() => session.reload()}>
						Show the new review
					</Button>
				</>
			}
		>
			{closed
				? "The server has closed this review, to make room for newer ones."
				: `The box or your project has changed since you opened this review.${working ? " The box is still working." : ""}`}
		</Callout>
	);
}

function AboutView({
	session,
	opened: { view, select, review },
}: {
	session: Session;
	opened: Opened;
}): JSX.Element | null {
	if (view.kind === "against")
		return (
			<Callout icon={GitCompareArrows}>
				Removed lines are those of{" "}
				<b>
					<Text>{view.other}</Text>
				</b>
				, and added lines those of <b>{session.name}</b>.
			</Callout>
		);
	if (select.ref)
		return (
			<Callout
				icon={GitBranch}
				action={
					<Button small onClick={() => showView({ kind: "all" })}>
						Back to the box's files
					</Button>
				}
			>
				This is other work of the box. An apply lands this, and not the box's current branch.
			</Callout>
		);
	if (view.kind === "since" && !review.was_reviewed && review.files.length)
		return <Callout>There is no earlier review to start from, so all of the work is shown.</Callout>;
	return null;
}

export function Notices({ session }: { session: Session }): JSX.Element {
	const opened = session.opened.value;
	const awaited = session.awaited.value;
	const unloaded = session.notebook.failure.value;
	const busy = session.loading.value || session.landing.running.value !== null;
	const changed = awaited === null && opened?.view.kind !== "turn" && opened?.isBehind(session.box.value.stamp);
	return (
		<>
			{awaited !== null && <Awaited session={session} turns={awaited} />}
			{opened && !busy && (changed || opened.closed.value) && <Behind session={session} opened={opened} />}
			{opened && !session.failure.value && <AboutView session={session} opened={opened} />}
			{unloaded && (
				<Callout
					tone="bad"
					action={
						<Button small onClick={() => session.notebook.load()}>
							Try again
						</Button>
					}
				>
					<Text lines>{`Your comments could not be loaded: ${unloaded}`}</Text>
				</Callout>
			)}
		</>
	);
}
