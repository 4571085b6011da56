/** A file's heading, and the rows that speak about it. */
import {
	ChevronDown,
	ChevronRight,
	Copy,
	Info,
	LockOpen,
	MessageSquare,
	MessageSquarePlus,
	TriangleAlert,
	UnfoldVertical,
} from "lucide-preact";
import type { JSX } from "preact";
import { Tick } from "../../apply/Tick";
import { Badge, Button, count, Icon, Spinner, Text, toast, toastError, visible } from "../../parts";
import { commentOnFile, fold, revealFile, toggleViewed } from "../actions";
import { reasonToFold } from "../folding";
import type { RowOf } from "../row";
import type { ChangedFile } from "../state/file";
import type { Session } from "../state/session";
import { Counts, Path, Status } from "./marks";

export function FileHead({ session, file }: { session: Session; file: ChangedFile }): JSX.Element {
	const { change } = file;
	const folded = file.folded.value;
	const notes = session.notebook.on(change)?.length ?? 0;
	const reason = folded && !file.viewed.value && reasonToFold(change);
	const copy = (): Promise<void> =>
		navigator.clipboard.writeText(change.path).then(() => toast("Copied the path."), toastError);
	return (
		<div class="rv-head row">
			<Button
				small
				kind="quiet"
				data-main
				icon={folded ? ChevronRight : ChevronDown}
				label={folded ? "Unfold" : "Fold"}
				aria-expanded={!folded}
				onClick={() => fold(session, file)}
			/>
			<Tick session={session} change={change} />
			<Status status={change.status} />
			<div class="rv-title grow">
				<h2>
					<Path path={change.path} />
				</h2>

				{reason && <Badge>{reason}</Badge>}
				{file.fresh && <Badge tone="accent">Changed</Badge>}
				{notes > 0 && (
					<Badge icon={MessageSquare} title={count(notes, "comment")}>
						{notes}
					</Badge>
				)}
				<Button small kind="quiet" class="rv-extra" icon={Copy} label="Copy the path" onClick={copy} />
			</div>
			<Counts added={change.added} removed={change.removed} />
			{change.hunks > 0 && change.old_mode && change.new_mode && (
				<Button
					small
					kind="quiet"
					class="rv-extra"
					icon={UnfoldVertical}
					label="Show the whole file"
					onClick={() => revealFile(session, file)}
				/>
			)}
			<Button
				small
				kind="quiet"
				icon={MessageSquarePlus}
				label="Comment on the file"
				onClick={() => commentOnFile(session, file)}
			/>
			<label class="rv-viewed row">
				<input
					type="checkbox"
					aria-label={`Viewed ${visible(change.path)}`}
					checked={file.viewed.value}
					onChange={() => toggleViewed(session, file)}
				/>
				<span>Viewed</span>
			</label>
		</div>
	);
}

export function RemarkRow({ session, row }: { session: Session; row: RowOf<"remark"> }): JSX.Element {
	const { tone, text, part } = row.remark;
	const { change } = row.file;
	const releasedAlone = tone === "accent" && session.released.value.include.includes(change.key);
	return (
		<div class={`rv-item rv-remark row tone-${tone}`}>
			<Icon of={tone === "warn" ? TriangleAlert : tone === "accent" ? LockOpen : Info} />
			{part && <Tick session={session} change={change} part={part} />}
			<span class="grow">
				<Text>{text}</Text>
			</span>
			{releasedAlone && (
				<Button small data-main onClick={() => session.holdAgain(change.key)}>
					Hold again
				</Button>
			)}
		</div>
	);
}

export function PendingRow({ file, height }: { file: ChangedFile; height: number }): JSX.Element {
	const failure = file.failure.value;
	return failure ? (
		<div class="rv-item rv-remark row tone-bad" role="alert">
			<span class="grow">
				<Text lines>{failure}</Text>
			</span>
			<Button small data-main onClick={() => (file.failure.value = null)}>
				Try again
			</Button>
		</div>
	) : (
		<div class="rv-pending" style={{ height }}>
			<Spinner />
			<span class="spoken">Loading</span>
		</div>
	);
}
