import { Check } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, that } from "../api/client";
import { reportFailure } from "../api/hooks";
import type { Box } from "../api/types";
import { Button, confirm, Icon, Text, toast, visible } from "../parts";

/** The gateway offers a port or a number only where a plain name would not do, as for a private address. */
function mayBePrivate(rule: string): boolean {
	return rule.includes(":") || /^[\d.]+$/.test(rule);
}

interface Props {
	box: Box;
	rule: string;
	/** The box has that rule by now. */
	allowed: boolean;
	onAllowed: () => void;
}

export function AllowButton({ box, rule, allowed, onAllowed }: Props): JSX.Element {
	const [busy, setBusy] = useState(false);

	async function allow(): Promise<void> {
		const title = (
			<>
				Allow <Text>{rule}</Text>?
			</>
		);
		const body = (
			<p>
				A rule with a port or a number can open your own machine or your local network to {box.name}. What the
				box does there is not reviewed.
			</p>
		);
		if (mayBePrivate(rule) && !(await confirm({ title, body, verb: "Allow", danger: true }))) return;
		await call("allow", { ...that(box), hosts: [rule] });
		toast(`Allowed ${rule} for ${box.name}`);
		onAllowed();
	}

	if (allowed)
		return (
			<span class="log-allowed row">
				<Icon of={Check} size={13} />
				Now allowed
			</span>
		);
	return (
		<Button
			small
			busy={busy}
			label={`Allow ${visible(rule)}`}
			onClick={() => {
				setBusy(true);
				allow()
					.catch(reportFailure)
					.finally(() => setBusy(false));
			}}
		>
			Allow
		</Button>
	);
}
