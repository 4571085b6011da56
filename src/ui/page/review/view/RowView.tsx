/** Draws a row by its kind. */
import type { JSX } from "preact";
import { NoteView } from "../comments/NoteView";
import type { Row } from "../row";
import type { Session } from "../state/session";
import { CodeRow } from "./CodeRow";
import { FileHead, PendingRow, RemarkRow } from "./FileRows";
import { GapRow } from "./GapRow";
import { Images } from "./Images";
import { OverviewRow } from "./OverviewRow";

export function RowView({ session, row }: { session: Session; row: Row }): JSX.Element | null {
	switch (row.kind) {
		case "space":
			return null;
		case "head":
			return <FileHead session={session} file={row.file} />;
		case "remark":
			return <RemarkRow session={session} row={row} />;
		case "pending":
			return <PendingRow file={row.file} height={row.height} />;
		case "image":
			return <Images key={row.file.change.id} file={row.file} />;
		case "gap":
			return <GapRow session={session} row={row} />;
		case "code":
			return <CodeRow session={session} row={row} />;
		case "note":
			return <NoteView session={session} row={row} />;
		default:
			return <OverviewRow session={session} row={row} />;
	}
}
