/** What an apply, an undo or a sync is doing or has done, and the questions that start the last two. */
import { CircleCheck, LoaderCircle, X } from "lucide-preact";
import type { JSX } from "preact";
import { Button, Callout, confirm, Dialog, openDialog, Text } from "../parts";
import type { Session } from "../review/state/session";
import { Output } from "./Output";

const doings = { apply: "Applying…", undo: "Undoing the apply…", sync: "Syncing…" };
const tones = { landed: "good", done: "good", conflicts: "warn", failed: "bad" } as const;

export async function askToUndo(session: Session): Promise<void> {
	const body = "Your files, index and branch go back to how they were before it. The work stays in the box.";
	if (await confirm({ title: "Undo the last apply?", body, verb: "Undo" })) await session.landing.undo();
}

export async function askToSync(session: Session): Promise<void> {
	const resolve = await openDialog<boolean | null>((close) => (
		<Dialog
			title="Sync with the project?"
			onClose={() => close(null)}
			onSubmit={() => close(false)}
			actions={
				<>
					<Button onClick={() => close(true)}>Sync, and hand conflicts to the agent</Button>
					<Button type="submit" kind="primary" autofocus>
						Sync
					</Button>
				</>
			}
		>
			The box's work moves onto your project as it is now. Your project does not change, and a checkpoint keeps
			the box as it was.
		</Dialog>
	));
	if (resolve !== null) await session.landing.sync(resolve);
}

export function OutcomeBar({ session: { landing } }: { session: Session }): JSX.Element | null {
	const running = landing.running.value;
	const outcome = landing.outcome.value;
	if (running && !landing.shown.value)
		return (
			<Callout
				tone="accent"
				icon={LoaderCircle}
				action={
					running === "apply" && (
						<Button small onClick={() => (landing.shown.value = true)}>
							Show the output
						</Button>
					)
				}
			>
				{doings[running]} <Text>{landing.doing.value}</Text>
			</Callout>
		);
	if (!outcome) return null;
	const { kind, text, details } = outcome;
	return (
		<Callout
			tone={tones[kind]}
			icon={tones[kind] === "good" ? CircleCheck : undefined}
			action={
				<>
					{kind === "landed" && (
						<Button small onClick={() => landing.undo()}>
							Undo
						</Button>
					)}
					{kind === "conflicts" && (
						<Button small onClick={() => landing.sync(true)}>
							Hand them to the agent
						</Button>
					)}
					<Button
						small
						kind="quiet"
						icon={X}
						label="Dismiss"
						onClick={() => (landing.outcome.value = null)}
					/>
				</>
			}
		>
			<Text lines>{text}</Text>
			{details.length > 0 && (
				<details
					class="rv-details"
					open={tones[kind] !== "good" || details.some((line) => line.startsWith("warning: "))}
				>
					<summary>Details</summary>
					<Output lines={details} />
				</details>
			)}
		</Callout>
	);
}
