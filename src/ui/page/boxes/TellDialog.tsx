import type { JSX } from "preact";
import { call, that } from "../api/client";
import { useAct } from "../api/hooks";
import type { Box, Delivery } from "../api/types";
import { Button, Failure, Dialog, Field, openDialog, Text, toast } from "../parts";
import { useDraft } from "./drafts";

const deliveries: Record<Delivery, string> = { started: "Started a turn in", sent: "Sent to", queued: "Queued for" };

function whenItArrives(box: Box): string | undefined {
	if (box.question !== null)
		return `It is queued until you have answered the agent's question, with 'box attach ${box.name}'.`;
	return box.activity === "working" ? "It is queued until this turn has ended." : undefined;
}

function TellDialog({ box, close }: { box: Box; close: () => void }): JSX.Element {
	const { text: message, setText: setMessage, spend } = useDraft(`tell ${box.id}`);
	const act = useAct();

	async function send(): Promise<void> {
		const { delivery } = await call("tell", { ...that(box), message });
		spend();
		close();
		toast(`${deliveries[delivery]} ${box.name}`);
	}

	return (
		<Dialog
			title={`Tell ${box.name}`}
			onClose={close}
			onSubmit={() => act.run(send)}
			actions={
				<>
					<span class="grow muted">
						<kbd>Ctrl+Enter</kbd> sends
					</span>
					<Button onClick={close}>Cancel</Button>
					<Button type="submit" kind="primary" busy={act.busy} disabled={!message.trim()}>
						Send
					</Button>
				</>
			}
		>
			{box.answer && (
				<blockquote class="last-answer" tabIndex={0} aria-label="The last answer">
					<Text lines>{box.answer.trim()}</Text>
				</blockquote>
			)}
			<Field label="Message" hint={whenItArrives(box)}>
				<textarea
					autofocus
					rows={5}
					value={message}
					onInput={(event) => setMessage(event.currentTarget.value)}
				/>
			</Field>
			<Failure error={act.error} />
		</Dialog>
	);
}

export function tell(box: Box): Promise<void> {
	return openDialog((close) => <TellDialog box={box} close={close} />);
}
