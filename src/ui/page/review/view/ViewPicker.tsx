/** Chooses what the review shows: all of the work, or one commit, turn or comparison. */
import { ChevronLeft, ChevronRight } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call } from "../../api/client";
import { boxes } from "../../api/feed";
import type { Review, View } from "../../api/types";
import { Button, toastError, visible } from "../../parts";
import { showStep, stepBy } from "../actions";
import type { Session } from "../state/session";

const names: Record<View["kind"], string> = {
	all: "All changes",
	since: "Since your last review",
	commits: "Commit by commit",
	turn: "Turn by turn",
	against: "Compare with…",
};

interface StepperProps {
	session: Session;
	noun: string;
	/** From 0. */
	at: number;
	titles: string[];
	choose: (index: number) => void;
}

function Stepper({ session, noun, at, titles, choose }: StepperProps): JSX.Element {
	return (
		<div class="rv-stepper row">
			<Button
				icon={ChevronLeft}
				label={`Previous ${noun}`}
				disabled={at <= 0}
				onClick={() => stepBy(session, -1)}
			/>
			<select
				aria-label={`Which ${noun}`}
				value={at}
				onChange={(event) => choose(Number(event.currentTarget.value))}
			>
				{titles.map((title, i) => (
					<option key={i} value={i}>
						{title}
					</option>
				))}
			</select>
			<Button
				icon={ChevronRight}
				label={`Next ${noun}`}
				disabled={at >= titles.length - 1}
				onClick={() => stepBy(session, 1)}
			/>
		</div>
	);
}

function stepTitles({ steps, commits, roots }: Review): string[] {
	const subjects = new Map(commits.map(({ id, message }) => [id, message.slice(0, 100).split("\n")[0]]));
	return steps.map(({ commit, root }, i) => {
		const place = roots[root]?.place;
		const title = commit ? subjects.get(commit) : "Not committed";
		return visible(`${i + 1}/${steps.length} · ${place ? `${place}: ` : ""}${title}`);
	});
}

function siblings(session: Session): string[] {
	const { id, project } = session.box.value;
	return (boxes.value ?? []).filter((box) => box.id !== id && box.project === project).map((box) => box.name);
}

async function checkpointsOf(box: string): Promise<string[]> {
	return (await call("status", { box })).checkpoints.map((label) => `@${label}`);
}

function Against({ session, other }: { session: Session; other: string }): JSX.Element {
	const [checkpoints, setCheckpoints] = useState<string[]>([]);
	useEffect(() => void checkpointsOf(session.name).then(setCheckpoints, toastError), [session]);
	const others = siblings(session);
	const options = (list: string[]): ComponentChildren =>
		list.map((name) => (
			<option key={name} value={name}>
				{visible(name)}
			</option>
		));
	return (
		<select
			aria-label="Compare with"
			value={other}
			onChange={(event) => session.show({ kind: "against", other: event.currentTarget.value })}
		>
			{options([...others, ...checkpoints].includes(other) ? [] : [other])}
			{others.length > 0 && <optgroup label="Boxes">{options(others)}</optgroup>}
			{checkpoints.length > 0 && <optgroup label="Checkpoints">{options(checkpoints)}</optgroup>}
		</select>
	);
}

async function choose(session: Session, kind: View["kind"]): Promise<void> {
	if (kind === "turn") return session.show({ kind, turn: session.box.value.turns });
	if (kind !== "against") return session.show({ kind });
	const other = siblings(session)[0] ?? (await checkpointsOf(session.name)).at(-1);
	if (!other) throw new Error("There is no other attempt to compare with.\nFork this box, or make a checkpoint.");
	session.show({ kind, other });
}

export function ViewPicker({ session, view }: { session: Session; view: View }): JSX.Element {
	const { turns } = session.box.value;
	const review = session.opened.value?.review;
	return (
		<>
			<select
				aria-label="What to show"
				value={view.kind}
				onChange={({ currentTarget }) => {
					const kind = currentTarget.value as View["kind"];
					choose(session, kind).catch((error) => {
						currentTarget.value = view.kind;
						toastError(error);
					});
				}}
			>
				{Object.entries(names).map(([kind, name]) => (
					<option key={kind} value={kind} disabled={kind === "turn" && !turns}>
						{name}
					</option>
				))}
			</select>
			{view.kind === "commits" && review && review.steps.length > 0 && (
				<Stepper
					session={session}
					noun="commit"
					at={session.step.value}
					titles={stepTitles(review)}
					choose={(index) => showStep(session, index)}
				/>
			)}
			{view.kind === "turn" && (
				<Stepper
					session={session}
					noun="turn"
					at={view.turn - 1}
					titles={Array.from({ length: turns }, (_, i) => `Turn ${i + 1} of ${turns}`)}
					choose={(index) => session.show({ kind: "turn", turn: index + 1 })}
				/>
			)}
			{view.kind === "against" && <Against session={session} other={view.other} />}
		</>
	);
}
