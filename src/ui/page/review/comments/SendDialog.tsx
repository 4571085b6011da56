/** All the comments, and the button that sends them to the agent as one message. */
import { batch } from "@preact/signals";
import { Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button, Callout, count, Dialog, Field, messageOf, openDialog, Text, toastError } from "../../parts";
import type { Session } from "../state/session";
import { Path } from "../view/marks";
import { describeLines, type Note } from "./note";
import { askToDelete, Quote } from "./NoteView";

interface Props {
	session: Session;
	close: () => void;
}

function Listed({ session, note, close }: Props & { note: Note }): JSX.Element {
	const file = session.files.value.find(({ change }) => session.notebook.on(change)?.includes(note));
	const show = async (): Promise<void> => {
		close();
		if (!file) return;
		await session.opened.value?.load([file]);
		batch(() => {
			file.folded.value = false;
			session.cursor.go(note.key, "center");
		});
	};
	return (
		<li class="rv-note">
			<div class="row">
				<span class="rv-title grow">
					<Path path={note.anchor.path} />
					<span class="muted">{describeLines(note.anchor)}</span>
				</span>
				{file && (
					<Button small kind="quiet" onClick={show}>
						Show
					</Button>
				)}
				<Button
					small
					kind="quiet"
					icon={Trash2}
					label="Delete the comment"
					onClick={() => askToDelete(session, note)}
				/>
			</div>
			<Quote note={note} />
			<p>
				<Text lines>{note.text.value}</Text>
			</p>
		</li>
	);
}

function SendDialog({ session, close }: Props): JSX.Element {
	const { notebook } = session;
	const [busy, setBusy] = useState(false);
	const [failure, setFailure] = useState<string>();
	const unsent = notebook.unsent.value;
	const sent = notebook.notes.value.filter((note) => note.sent.value);
	const list = (notes: readonly Note[]): JSX.Element => (
		<ul class="stack">
			{notes.map((note) => (
				<Listed key={note.key} session={session} note={note} close={close} />
			))}
		</ul>
	);
	const send = async (): Promise<void> => {
		const { turns } = session.box.value;
		setBusy(true);
		try {
			await session.markRead();
			await notebook.send();
			session.awaited.value = turns;
			close();
		} catch (error) {
			setFailure(messageOf(error));
		}
		setBusy(false);
	};
	return (
		<Dialog
			wide
			title={unsent.length ? `Send ${count(unsent.length, "comment")} to the agent` : "Comments"}
			onClose={close}
			onSubmit={send}
			actions={
				<>
					<Button onClick={close}>Keep for later</Button>
					<Button
						type="submit"
						kind="primary"
						busy={busy}
						disabled={!unsent.length && !notebook.message.value.trim()}
					>
						Send as one message
					</Button>
				</>
			}
		>
			{failure && (
				<Callout tone="bad">
					<Text lines>{failure}</Text>
				</Callout>
			)}
			<Field label="Message">
				<textarea
					autofocus
					rows={2}
					placeholder="Anything about the change as a whole"
					value={notebook.message.value}
					onInput={({ currentTarget }) => (notebook.message.value = currentTarget.value)}
				/>
			</Field>
			{unsent.length ? (
				list(unsent)
			) : (
				<p class="muted">
					To comment on a line, click its number or press <kbd>c</kbd>. Drag over the numbers for several
					lines.
				</p>
			)}
			{sent.length > 0 && (
				<details class="rv-details">
					<summary>{count(sent.length, "comment")} sent earlier</summary>
					<div class="stack">
						{list(sent)}
						<div>
							<Button small onClick={() => notebook.remove(sent).catch(toastError)}>
								Clear these
							</Button>
						</div>
					</div>
				</details>
			)}
		</Dialog>
	);
}

export function showComments(session: Session): Promise<void> {
	void session.notebook.load();
	return openDialog((close) => <SendDialog session={session} close={close} />);
}
