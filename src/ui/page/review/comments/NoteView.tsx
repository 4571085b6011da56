/** A comment among the lines, and its editor. */
import { Pencil, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { ago, Badge, Button, confirm, Text, toastError } from "../../parts";
import type { RowOf } from "../row";
import type { Session } from "../state/session";
import { Path } from "../view/marks";
import { describeLines, sideWith, type Note } from "./note";

export function Quote({ note }: { note: Note }): JSX.Element | null {
	const lines = note.anchor.quote.map((line) => (line.length > 200 ? `${line.slice(0, 200)}…` : line));
	return lines.length ? (
		<pre class="rv-quote">
			<Text lines>{lines.join("\n")}</Text>
		</pre>
	) : null;
}

export async function askToDelete(session: Session, note: Note): Promise<boolean> {
	const body = <Text lines>{note.text.value}</Text>;
	const mayGo = note.isEmpty || note.sent.value !== null;
	if (!mayGo && !(await confirm({ title: "Delete this comment?", body, verb: "Delete", danger: true }))) return false;
	await session.notebook.remove([note]).catch(toastError);
	return true;
}

function Editor({ session, note, leave }: { session: Session; note: Note; leave: () => void }): JSX.Element {
	const { notebook } = session;
	const input = useRef<HTMLTextAreaElement>(null);
	const trouble = note.trouble.value;
	useLayoutEffect(() => {
		if (note.wantsFocus) input.current?.focus({ preventScroll: true });
		note.wantsFocus = false;
	});
	const finish = (): void => {
		leave();
		notebook.finish(note).catch(toastError);
	};
	return (
		<>
			<textarea
				ref={input}
				rows={3}
				aria-label={`Comment on ${describeLines(note.anchor)}`}
				placeholder="What should the agent do here?"
				value={note.text.value}
				onInput={({ currentTarget }) => notebook.type(note, currentTarget.value)}
				onKeyDown={(event) => {
					const ends = event.key === "Escape" || (event.key === "Enter" && (event.ctrlKey || event.metaKey));
					if (!ends || event.isComposing) return;
					event.preventDefault();
					finish();
				}}
			/>
			<div class="row">
				<span class="muted grow">{note.isEmpty || trouble ? "" : note.isSaved ? "Saved" : "Saving…"}</span>
				<kbd class="rv-extra">Ctrl+Enter</kbd>
				<Button small kind="primary" onClick={finish}>
					Done
				</Button>
			</div>
		</>
	);
}

export function NoteView({ session, row }: { session: Session; row: RowOf<"note"> }): JSX.Element {
	const { note, placed, file } = row;
	const { anchor } = note;
	const sent = note.sent.value;
	const outdated = file && anchor.line > 0 && !sideWith(anchor, file.change);
	const hasSides = placed && file?.change.old_mode && file.change.new_mode;
	const side = hasSides ? (sideWith(anchor, file.change) ?? anchor.side) : "across";
	const backToLine = (): void => {
		const before = session.rows.list.value.slice(0, session.rows.indexOf(row.key));
		const line = before.findLast((other) => other.kind !== "note");
		if (line) session.cursor.go(line.key);
	};
	return (
		<div class={`rv-note rv-note-${side}${sent ? " rv-note-sent" : ""}`} role="group" aria-label="Comment">
			<div class="row">
				<span class="rv-title grow">
					{!file && <Path path={anchor.path} />}
					<span class="muted">On {describeLines(anchor)}</span>
					{sent ? <Badge tone="good">Sent {ago(sent)}</Badge> : <Badge tone="warn">Not sent yet</Badge>}
					{outdated && <Badge>The file has changed since</Badge>}
				</span>
				{!sent && !note.editing.value && (
					<Button
						small
						kind="quiet"
						data-main
						icon={Pencil}
						label="Edit the comment"
						onClick={() => session.notebook.edit(note)}
					/>
				)}
				<Button
					small
					kind="quiet"
					icon={Trash2}
					label="Delete the comment"
					onClick={() => askToDelete(session, note)}
				/>
			</div>
			{!placed && <Quote note={note} />}
			{note.editing.value ? (
				<Editor session={session} note={note} leave={backToLine} />
			) : (
				<p>
					<Text lines>{note.text.value}</Text>
				</p>
			)}
			{note.trouble.value && (
				<p class="rv-unsaved" role="alert">
					<Text lines>{`Only this tab has it. ${note.trouble.value}`}</Text>
				</p>
			)}
		</div>
	);
}
