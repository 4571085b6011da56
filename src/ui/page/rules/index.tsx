// What a box may touch. The options and their words come from the server, as those of `box set`.
import "./rules.css";

import type { JSX } from "preact";
import { call } from "../api/client";
import { useLoaded } from "../api/hooks";
import type { Box, Rule } from "../api/types";
import { Awaiting } from "../frame/LinkState";
import { ErrorState } from "../parts";
import { RuleRow } from "./RuleRow";

const sections: Record<string, readonly string[]> = {
	Network: ["net", "allow", "deny", "publish", "host-port"],
	Files: ["home", "strict", "with", "ro", "rw", "hide", "show", "skip"],
	Programs: ["agent", "env", "audit", "deny-exec", "allow-exec", "root", "containers"],
	Limits: ["memory", "cpus", "pids", "disk"],
	Other: [],
};

function sectionOf({ name }: Rule): string {
	return Object.keys(sections).find((title) => sections[title]?.includes(name)) ?? "Other";
}

export function RulesScreen({ box }: { box: Box }): JSX.Element {
	const loaded = useLoaded((signal) => call("rules", { box: box.name }, { signal }), [box.name]);
	if (loaded.value === null)
		return loaded.error ? (
			<ErrorState title="The rules cannot be read" error={loaded.error} retry={loaded.reload} />
		) : (
			<Awaiting>Reading the rules…</Awaiting>
		);
	const { rules } = loaded.value;
	return (
		<div class="rules">
			{Object.keys(sections).map((title) => {
				const members = rules.filter((rule) => sectionOf(rule) === title);
				return (
					members.length > 0 && (
						<section key={title} aria-label={title}>
							<h2>{title}</h2>
							<ul>
								{members.map((rule) => (
									<RuleRow key={rule.name} box={box} rule={rule} onSaved={loaded.set} />
								))}
							</ul>
						</section>
					)
				);
			})}
		</div>
	);
}
