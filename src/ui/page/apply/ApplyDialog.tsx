/** Says what an apply would do, takes its messages and its check, and shows how it goes. */
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { CallError } from "../api/client";
import type { ApplyResult } from "../api/types";
import { Button, Callout, count, Dialog, Field, Segmented, Spinner, Text, visible } from "../parts";
import { startChoosing } from "../review/actions";
import type { Session } from "../review/state/session";
import { describeChoice } from "./ChoiceBar";
import type { Landing } from "./landing";
import { Output } from "./Output";

const TYPING_PAUSE_MS = 350;
const MESSAGES_AT_ONCE = 20;
const MOST_NAMED = 5;

const ways = [
	{ value: "commits", label: "As commits" },
	{ value: "squash", label: "As one commit" },
	{ value: "files", label: "Files only" },
] as const;

function Message({ landing, wording }: { landing: Landing; wording: ApplyResult["messages"][number] }): JSX.Element {
	const { messages } = landing.options.value;
	const text = messages[wording.key]?.typed ?? wording.text.trimEnd();
	const hint = visible(text, true) !== text && (
		<>
			It has characters that do not show: <Text lines>{text}</Text>
		</>
	);
	return (
		<Field label={`Message of ${visible(wording.title)}`} hint={hint}>
			<textarea
				class="mono rv-message"
				rows={Math.min(8, text.split("\n").length)}
				value={text}
				onInput={({ currentTarget }) =>
					landing.set({
						messages: { ...messages, [wording.key]: { typed: currentTarget.value, over: wording.text } },
					})
				}
			/>
		</Field>
	);
}

function Form({ landing }: { landing: Landing }): JSX.Element {
	const { way, branch, check, verify } = landing.options.value;
	const plan = landing.plan.value;
	const messages = plan?.messages ?? [];
	const [listed, setListed] = useState(MESSAGES_AT_ONCE);
	return (
		<fieldset class="stack" disabled={landing.running.value !== null}>
			<div>
				<Segmented label="How it lands" options={ways} value={way} onChange={(way) => landing.set({ way })} />
			</div>
			{messages.slice(0, listed).map((wording) => (
				<Message key={wording.key} landing={landing} wording={wording} />
			))}
			{messages.length > listed && (
				<Button onClick={() => setListed(listed * 5)}>{count(messages.length - listed, "more message")}</Button>
			)}
			<div class="rv-fields">
				<Field label="Check" hint="Runs on the result, in a throwaway box. Nothing lands unless it passes.">
					<input
						class="mono"
						placeholder="None"
						value={check ?? plan?.check ?? ""}
						onInput={({ currentTarget }) => landing.set({ check: currentTarget.value })}
					/>
				</Field>
				<Field label="Branch" hint="A branch of its own leaves your checkout as it is.">
					<input
						class="mono"
						placeholder="The current one"
						disabled={way === "files"}
						value={branch}
						onInput={({ currentTarget }) => landing.set({ branch: currentTarget.value })}
					/>
				</Field>
			</div>
			<label class="row">
				<input
					type="checkbox"
					checked={verify}
					disabled={way === "files"}
					onChange={() => landing.set({ verify: !verify })}
				/>
				Run the project's commit hooks first, in a throwaway box
			</label>
		</fieldset>
	);
}

function Refusal({ session, error }: { session: Session; error: CallError }): JSX.Element {
	const { landing } = session;
	const isStale = error.kind === "stale" || error.kind === "closed";
	const leaveFor = (next: () => unknown) => (): void => {
		landing.shown.value = false;
		next();
	};
	return (
		<Callout tone={isStale ? "warn" : "bad"}>
			{isStale && <h3>The box is no longer as you saw it, so nothing has landed.</h3>}
			<Text lines>{error.message}</Text>
			{isStale && (
				<div class="rv-offers row">
					<Button kind="primary" onClick={leaveFor(() => session.reload())}>
						Show the new review
					</Button>
					<Button onClick={leaveFor(() => session.showWhatChanged())}>Show only what changed</Button>
				</div>
			)}
			{error.kind === "conflict" && (
				<div class="rv-offers row">
					<Button onClick={leaveFor(() => landing.sync(false))}>Sync</Button>
					<Button onClick={leaveFor(() => landing.sync(true))}>Sync, and hand conflicts to the agent</Button>
					<Button onClick={() => landing.set({ branch: session.name, way: "commits" })}>Use a branch</Button>
				</div>
			)}
		</Callout>
	);
}

/** What the user may want to know before they land it. */
function cautions(session: Session): string[] {
	const opened = session.opened.value;
	if (!opened) return [];
	const { files, steps, held } = opened.review;
	const all = opened.view.kind === "commits" ? steps.map((_, i) => opened.files(i)).flat() : opened.files(0);
	const landing = all.filter(({ change }) => !files.length || session.choice.amount(change) !== "none");
	const unseen = landing.filter((file) => !file.viewed.value && !session.seen.has(file.change));
	const flags = new Set(
		landing.flatMap(({ change }) => change.flags.map((flag) => `Check ${change.path}: ${flag.text}`)),
	);
	const unsent = session.notebook.unsent.value.length;
	return [
		...[...flags].slice(0, MOST_NAMED),
		flags.size > MOST_NAMED && `${count(flags.size - MOST_NAMED, "more flag")} above the files.`,
		unseen.length > 0 && `${count(unseen.length, "file has", "files have")} not been on your screen.`,
		unsent > 0 && `${count(unsent, "comment has", "comments have")} not been sent.`,
		held.length > 0 && `${count(held.length, "held path stays", "held paths stay")} in the box.`,
	].filter((line) => line !== false);
}

export function ApplyDialog({ session }: { session: Session }): JSX.Element {
	const { landing, choice } = session;
	const { way, branch } = landing.options.value;
	const [plan, refusal, running] = [landing.plan.value, landing.refusal.value, landing.running.value !== null];
	const picks = session.choosing.value ? choice.picks(session.opened.value?.review.files ?? []) : undefined;
	const isEmpty = picks?.length === 0;
	const end = useRef<HTMLDivElement>(null);
	const close = (): unknown => (landing.shown.value = false);
	useLayoutEffect(() => {
		if (running || isEmpty) return;
		landing.planning.value = true;
		const timer = setTimeout(() => void landing.rehearse(), branch ? TYPING_PAUSE_MS : 0);
		return () => clearTimeout(timer);
	}, [way, branch]);
	useEffect(() => {
		if (refusal || running) end.current?.scrollIntoView({ block: "end" });
	}, [refusal, running, landing.output.value.length > 0]);
	const planning = landing.planning.value && !isEmpty;
	const isStale = refusal?.kind === "stale" || refusal?.kind === "closed";
	const notes = cautions(session);
	return (
		<Dialog
			wide
			title={`Apply ${session.name}`}
			onClose={close}
			onSubmit={() => landing.apply()}
			actions={
				<>
					{!running && (
						<Button kind="quiet" class="rv-first" onClick={() => (close(), startChoosing(session))}>
							Choose files and hunks
						</Button>
					)}
					<Button onClick={close}>{running ? "Hide" : "Cancel"}</Button>
					<Button type="submit" kind="primary" busy={running} disabled={!plan || planning || isStale}>
						Apply
					</Button>
				</>
			}
		>
			<div class="rv-plan" role="status" tabIndex={-1} autofocus>
				<p class="row">
					{planning && <Spinner />}
					<b>
						<Text lines>
							{plan?.summary ??
								(planning
									? "Working out what would land…"
									: refusal
										? "It cannot land as it is."
										: running
											? "Applying…"
											: "Nothing would land.")}
						</Text>
					</b>
				</p>
				{picks && <p>{describeChoice(session)} They land as one commit, and the rest stays in the box.</p>}
				{notes.length > 0 && (
					<ul class="muted">
						{notes.map((line) => (
							<li key={line}>
								<Text>{line}</Text>
							</li>
						))}
					</ul>
				)}
			</div>
			{!isStale && <Form landing={landing} />}
			<div ref={end} class="rv-result stack">
				{landing.output.value.length > 0 && <Output lines={landing.output.value} />}
				{refusal && <Refusal session={session} error={refusal} />}
			</div>
		</Dialog>
	);
}
