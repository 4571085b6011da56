// An operation's question, in the words that the command line uses.
import { Button, Dialog, openDialog, Text } from "../parts";
import type { Question } from "./types";

const answers: Partial<Record<string, { title: string; yes: string; no?: string; danger?: boolean }>> = {
	"stop-box": { title: "The box is live", yes: "Stop it" },
	"lose-work": { title: "This would lose work", yes: "Lose the work", danger: true },
	"land-untracked": { title: "Untracked files", yes: "Land them", no: "Leave them" },
	"land-unseen": { title: "You have not seen all of it", yes: "Land it unseen", danger: true },
	"take-messages": { title: "The commits' messages", yes: "Use them" },
} satisfies Record<Question["kind"], unknown>;

/** Resolves to false if `ended` comes first. */
export function askUser(question: Question, notices: readonly string[], ended: AbortSignal): Promise<boolean> {
	const { title, yes, no = "Cancel", danger } = answers[question.kind] ?? { title: "A question", yes: "Yes" };
	return openDialog<boolean>((close) => {
		ended.addEventListener("abort", () => close(false));
		return (
			<Dialog
				title={title}
				onClose={() => close(false)}
				actions={
					// It comes unannounced, so a key that was meant for something else must not say yes.
					<>
						<Button autofocus onClick={() => close(false)}>
							{no}
						</Button>
						<Button kind={danger ? "danger" : "primary"} onClick={() => close(true)}>
							{yes}
						</Button>
					</>
				}
			>
				{notices.length > 0 && (
					<pre class="printed" tabIndex={0}>
						<Text lines>{notices.join("\n")}</Text>
					</pre>
				)}
				<p>
					<Text lines>{question.text}</Text>
				</p>
			</Dialog>
		);
	});
}
