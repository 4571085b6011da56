/** The box that takes or leaves a file, or a part of one. */
import type { JSX } from "preact";
import type { FileChange } from "../api/types";
import { visible } from "../parts";
import type { Session } from "../review/state/session";
import type { Part } from "./choice";

export function Tick(props: { session: Session; change: FileChange; part?: Part }): JSX.Element | null {
	const { session, change, part } = props;
	const { choice } = session;
	if (!session.choosing.value || (part !== undefined && !choice.offers(change, part))) return null;
	const amount = part === undefined ? choice.amount(change) : choice.has(change, part) ? "all" : "none";
	const what = part === undefined ? "" : typeof part === "number" ? `hunk ${part + 1} of ` : `the new ${part} of `;
	return (
		<input
			type="checkbox"
			aria-label={`Land ${what}${visible(change.path)}`}
			title="Ticked changes land"
			checked={amount === "all"}
			indeterminate={amount === "some"}
			onChange={() => choice.toggle(change, part)}
		/>
	);
}
