/** The row between two hunks, which reveals the lines that it stands for. */
import { ArrowDownFromLine, ArrowUpFromLine, UnfoldVertical } from "lucide-preact";
import type { JSX } from "preact";
import { Tick } from "../../apply/Tick";
import { Button, count, Text, type LucideIcon } from "../../parts";
import { reveal } from "../actions";
import type { RowOf } from "../row";
import { CONTEXT_STEP, type End } from "../state/file";
import type { Session } from "../state/session";

export function GapRow({ session, row }: { session: Session; row: RowOf<"gap"> }): JSX.Element {
	const { file, hunk, hidden, header } = row;
	const button = (end: End, icon: LucideIcon, label: string): JSX.Element => (
		<Button small kind="quiet" icon={icon} label={label} onClick={() => reveal(session, file, [hunk, end])} />
	);
	const isLong = hidden > CONTEXT_STEP;
	return (
		<div class="rv-gap row">
			<span class="rv-gap-buttons">
				{isLong && hunk > 0 && button("top", ArrowDownFromLine, `Show the next ${CONTEXT_STEP} lines`)}
				{isLong && header && button("bottom", ArrowUpFromLine, `Show the previous ${CONTEXT_STEP} lines`)}
				{!isLong && hidden > 0 && button("all", UnfoldVertical, "Show the hidden lines")}
			</span>
			<Tick session={session} change={file.change} part={hunk} />
			<span class="mono ellipsis grow">
				<Text>{header}</Text>
			</span>
			{hidden > 0 && (
				<Button small kind="quiet" data-main onClick={() => reveal(session, file, [hunk, "all"])}>
					Show {count(hidden, "line")}
				</Button>
			)}
		</div>
	);
}
