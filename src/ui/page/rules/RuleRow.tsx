// One option of `box set`. Each change is saved as it is made.
import { Check, X } from "lucide-preact";
import type { JSX } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import { call, that, type Result } from "../api/client";
import { useAct } from "../api/hooks";
import type { Box, Moment, Rule, RuleChange } from "../api/types";
import { Button, Failure, Icon, Segmented, Text, visible } from "../parts";

const moments: Record<Moment, string> = {
	now: "It holds now.",
	"next-command": "It holds from the next command.",
	"next-start": "It holds from the box's next start.",
	"next-reset": "It holds from the next reset or sync.",
};

/** In place of the help of `net`, which only lists them. */
const netModes: Partial<Record<string, string>> = {
	public: "the box reaches any public address, but not this machine or your network",
	allow: "the box reaches only the hosts below, and those that its agent needs",
	off: "the box reaches nothing but the ports below",
	host: "the box reaches all that this machine does, with no rules and no log",
};

/** Resolves to whether it was saved. */
type Change = (change: RuleChange) => Promise<boolean>;

function Values({ rule, change }: { rule: Rule; change: Change }): JSX.Element {
	const { name, kind, values, placeholder } = rule;
	const [typed, setTyped] = useState("");
	const input = useRef<HTMLInputElement>(null);
	const verb = kind === "list" ? "Add" : "Set";

	async function add(event: Event): Promise<void> {
		event.preventDefault();
		if (typed.trim() && (await change({ name, value: typed.trim() })))
			setTyped((now) => (now === typed ? "" : now));
	}

	async function remove(unset: string): Promise<void> {
		if (await change({ unset })) input.current?.focus();
	}

	return (
		<>
			{values.length > 0 && (
				<ul class="rule-values">
					{values.map(({ text, unset }) => (
						<li key={unset} class="mono">
							<Text>{text}</Text>
							<Button
								small
								kind="quiet"
								icon={X}
								label={`Remove ${visible(text)} from ${name}`}
								onClick={() => remove(unset)}
							/>
						</li>
					))}
				</ul>
			)}
			<form class="row" onSubmit={(event) => void add(event)}>
				<input
					ref={input}
					class="grow mono"
					aria-label={name}
					placeholder={placeholder ?? ""}
					spellcheck={false}
					autocapitalize="off"
					value={typed}
					onInput={(event) => setTyped(event.currentTarget.value)}
				/>
				<Button type="submit" label={`${verb} ${name}`} disabled={!typed.trim()}>
					{verb}
				</Button>
			</form>
		</>
	);
}

function Control({ rule, change }: { rule: Rule; change: Change }): JSX.Element {
	const { name, kind, choices } = rule;
	const value = rule.values[0]?.text ?? "";
	if (kind === "flag") {
		const on = value === "true";
		return (
			<button
				type="button"
				class="switch"
				role="switch"
				aria-label={name}
				aria-checked={on}
				onClick={() => void change({ name, value: String(!on) })}
			/>
		);
	}
	if (kind === "choice") {
		const options = choices.map((choice) => ({ value: choice, label: choice }));
		return (
			<Segmented
				label={name}
				value={value}
				options={options}
				onChange={(choice) => void change({ name, value: choice })}
			/>
		);
	}
	return <Values rule={rule} change={change} />;
}

export function RuleRow({
	box,
	rule,
	onSaved,
}: {
	box: Box;
	rule: Rule;
	onSaved: (result: Result<"set">) => void;
}): JSX.Element {
	const act = useAct();
	const [saved, setSaved] = useState("");
	const heading = useId();

	async function change(wanted: RuleChange): Promise<boolean> {
		let done = false;
		setSaved("");
		await act.run(async () => {
			const result = await call("set", { ...that(box), changes: [wanted] });
			const moment = result.effects.find((effect) => effect.moment !== "now")?.moment ?? "now";
			setSaved(result.live || moment === "next-reset" ? `Saved. ${moments[moment]}` : "Saved.");
			onSaved(result);
			done = true;
		});
		return done;
	}

	return (
		<li class="rule" aria-labelledby={heading}>
			<div>
				<h3 id={heading} class="mono">
					{rule.name}
				</h3>
				<p class="rule-help muted">
					<Text>{(rule.name === "net" && netModes[rule.values[0]?.text ?? ""]) || rule.help}</Text>
				</p>
			</div>
			<div class="rule-control">
				<Control rule={rule} change={change} />
				<p class="rule-saved row" role="status">
					{saved && <Icon of={Check} size={13} />}
					{saved || null}
				</p>
				<Failure error={act.error} />
			</div>
		</li>
	);
}
