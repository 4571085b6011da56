/** Says how much is chosen, for as long as not simply everything is to land. */
import { ListChecks } from "lucide-preact";
import type { JSX } from "preact";
import { Button, Callout, count, grouped } from "../parts";
import type { Session } from "../review/state/session";

export function describeChoice({ choice, opened }: Session): string {
	const amounts = (opened.value?.review.files ?? []).map((change) => choice.amount(change));
	const taken = amounts.filter((amount) => amount !== "none").length;
	const partly = amounts.filter((amount) => amount === "some").length;
	return `${grouped(taken)} of ${count(amounts.length, "file")} chosen${partly ? `, ${partly} in part` : ""}.`;
}

export function ChoiceBar({ session }: { session: Session }): JSX.Element | null {
	const { choice } = session;
	if (!session.choosing.value) return null;
	return (
		<Callout
			icon={ListChecks}
			action={
				<>
					<Button small onClick={() => choice.only(session.files.value.map((file) => file.change))}>
						{session.files.value.length < session.allFiles.value.length ? "Only those listed" : "All"}
					</Button>
					<Button small onClick={() => choice.only([])}>
						None
					</Button>
					<Button small onClick={() => choice.end()}>
						Stop choosing
					</Button>
				</>
			}
		>
			<b>{describeChoice(session)}</b> What you leave out stays in the box.
		</Callout>
	);
}
