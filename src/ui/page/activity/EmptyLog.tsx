// Why a log is empty, and what would fill it.
import { Cpu, Globe, History, SquareTerminal } from "lucide-preact";
import type { JSX } from "preact";
import { call, that } from "../api/client";
import { reportFailure, type Loaded } from "../api/hooks";
import type { Box, Rule } from "../api/types";
import { tell } from "../boxes/TellDialog";
import { Button, EmptyState, toast } from "../parts";
import { go, href } from "../router";
import { valuesOf } from "../rules/values";
import type { LogKind } from "./log";

export function EmptyLog({
	box,
	kind,
	rules,
}: {
	box: Box;
	kind: LogKind;
	rules: Loaded<{ rules: Rule[] }>;
}): JSX.Element {
	const [net] = valuesOf(rules.value, "net");
	const unaudited = rules.value !== null && !valuesOf(rules.value, "audit").includes("true");

	async function audit(): Promise<void> {
		rules.set(await call("set", { ...that(box), changes: [{ name: "audit", value: "true" }] }));
		toast(`Programs are logged from the next start of ${box.name}`);
	}

	switch (kind) {
		case "output":
			return (
				<EmptyState
					icon={SquareTerminal}
					title="No output yet"
					action={box.state === "idle" && <Button onClick={() => tell(box)}>Tell the agent</Button>}
				>
					What the agent and detached commands write shows here as it comes.
				</EmptyState>
			);
		case "programs":
			return unaudited ? (
				<EmptyState
					icon={Cpu}
					title="This box does not log its programs"
					action={<Button onClick={() => audit().catch(reportFailure)}>Log programs</Button>}
				>
					Only refused ones show here. With <code>audit</code>, so does each program that starts.
				</EmptyState>
			) : (
				<EmptyState icon={Cpu} title="No programs yet">
					Each program that starts in the box shows here, with its arguments.
				</EmptyState>
			);
		case "connections":
			return (
				<EmptyState
					icon={Globe}
					title="No connections yet"
					action={<Button onClick={() => go(href(box.name, "rules"))}>Edit the rules</Button>}
				>
					{net === "host"
						? "This box shares the host's network, so its connections are not logged."
						: net === "off"
							? "This box's network is off."
							: "Each connection shows here, and one that is refused has a button that allows it."}
				</EmptyState>
			);
		case "events":
			return (
				<EmptyState icon={History} title="No events yet">
					Each run, apply, sync and checkpoint shows here.
				</EmptyState>
			);
	}
}
