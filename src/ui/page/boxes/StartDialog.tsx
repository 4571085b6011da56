// Makes a box, from a project or as a fork, and gives its agent a task.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { call } from "../api/client";
import { about, boxes, learnAbout } from "../api/feed";
import { useAct, useLoaded } from "../api/hooks";
import type { Box } from "../api/types";
import { Button, Callout, Failure, Dialog, Field, openDialog, Text, toast, toastError, visible } from "../parts";
import { go, href, route } from "../router";
import { useDraft } from "./drafts";
import { freeName, nameForTask } from "./names";

interface Choice {
	value: string;
	label: string;
}

function projectLabel(path: string): string {
	const slash = path.lastIndexOf("/");
	return `${path.slice(slash + 1)}, in ${path.slice(0, slash) || "/"}`;
}

function Choose(props: {
	label: string;
	choices: readonly Choice[];
	value: string;
	onChange: (value: string) => void;
}): JSX.Element {
	return (
		<Field label={props.label}>
			<select value={props.value} onChange={(event) => props.onChange(event.currentTarget.value)}>
				{props.choices.map(({ value, label }) => (
					<option key={value} value={value}>
						{visible(label)}
					</option>
				))}
			</select>
		</Field>
	);
}

/** The server takes no paths: a project is its own (""), or that of a box. */
function projects(): Choice[] {
	const beside = new Map((boxes.value ?? []).map((box) => [box.project, box.name]));
	const own = about.value?.project;
	if (own) beside.set(own, "");
	return [...beside]
		.map(([path, value]) => ({ label: projectLabel(path), value }))
		.sort((a, b) => Number(b.value === "") - Number(a.value === ""));
}

function usualProject(choices: readonly Choice[]): string {
	const open = boxes.value?.find((box) => box.name === route.value.box);
	return (choices.find(({ label }) => open && label === projectLabel(open.project)) ?? choices[0])?.value ?? "";
}

function ForkPoint(props: { origin: Box; value: string; onChange: (value: string) => void }): JSX.Element {
	const { name } = props.origin;
	const status = useLoaded((signal) => call("status", { box: name }, { signal }), [name]);
	const checkpoints = (status.value?.checkpoints ?? []).map((label) => ({
		value: `${name}@${label}`,
		label: `Checkpoint ${label}`,
	}));
	return <Choose label="Start from" {...props} choices={[{ value: name, label: "The present" }, ...checkpoints]} />;
}

function StartDialog({ origin, close }: { origin: Box | undefined; close: () => void }): JSX.Element {
	const places = useMemo(projects, [about.value]);
	const { text: task, setText: setTask, spend } = useDraft(`task ${origin?.id ?? ""}`);
	const [typedName, setName] = useState("");
	const [chosen, setSource] = useState(origin?.name);
	const usual = useMemo(() => usualProject(places), [places]);
	const source = chosen ?? usual;
	const [agent, setAgent] = useState(sessionStorage.getItem("agent") ?? "");
	const [model, setModel] = useState("");
	const [progress, setProgress] = useState("");
	const [shown] = useState({ still: true });
	const act = useAct();
	const taken = (boxes.value ?? []).map((box) => box.name);
	const [offered] = useState({ name: "" });
	// The box is listed before the call ends, which must not change the name in the field.
	if (!act.busy) offered.name = freeName(origin?.name ?? nameForTask(task), taken);
	const prompt = task.trim() ? task : undefined;
	const hasProject = origin !== undefined || places.length > 0 || about.value === null;

	function leave(): void {
		shown.still = false;
		close();
	}

	async function start(): Promise<void> {
		const request = { box: typedName.trim() || offered.name, prompt, model: model.trim() || undefined };
		const options = { onProgress: setProgress };
		const making = origin
			? call("fork", { ...request, from: source }, options)
			: call("new", { ...request, beside: source || undefined, agent: agent || undefined }, options);
		making.catch((error: unknown) => shown.still || toastError(error));
		const { box, started } = await making;
		if (!origin) sessionStorage.setItem("agent", agent);
		spend();
		close();
		toast(started ? `Started ${box}` : `Made ${box}`, {
			action: { label: "Open", run: () => go(href(box, "activity")) },
		});
	}

	const configured = about.value?.agent;
	const usualAgent = source !== "" ? "The project's usual one" : configured ? `The usual one, ${configured}` : "None";
	const agents = (about.value?.agents ?? []).map((name) => ({ value: name, label: name }));
	return (
		<Dialog
			title={origin ? `Fork ${origin.name}` : "Start a task"}
			onClose={leave}
			onSubmit={() => act.run(start)}
			actions={
				<>
					<span class="grow ellipsis muted" role="status">
						{act.busy && <Text>{progress}</Text>}
					</span>
					<Button onClick={leave}>{act.busy ? "Hide" : "Cancel"}</Button>
					<Button type="submit" kind="primary" busy={act.busy} disabled={!hasProject}>
						{origin ? "Fork" : prompt ? "Start" : "Make the box"}
					</Button>
				</>
			}
		>
			{!hasProject && (
				<Callout tone="warn">
					There is no project to start from. Run <code>box ui</code> in a project's directory.
				</Callout>
			)}
			<Field
				label="Task"
				hint={
					origin
						? "The fork goes on from a copy of the conversation. With no task, it waits."
						: "The agent works on a private copy. Nothing lands until you apply it."
				}
			>
				<textarea
					autofocus
					rows={5}
					value={task}
					placeholder={origin ? "What should the agent try in the fork?" : "What should the agent do?"}
					onInput={(event) => setTask(event.currentTarget.value)}
				/>
			</Field>
			<div class="field-pairs">
				<Field label="Name">
					<input
						value={typedName}
						placeholder={offered.name}
						spellcheck={false}
						onInput={(event) => setName(event.currentTarget.value)}
					/>
				</Field>
				{origin ? (
					<ForkPoint origin={origin} value={source} onChange={setSource} />
				) : (
					<Choose label="Project" choices={places} value={source} onChange={setSource} />
				)}
				{!origin && (
					<Choose
						label="Agent"
						choices={[{ value: "", label: usualAgent }, ...agents]}
						value={agent}
						onChange={setAgent}
					/>
				)}
				<Field label="Model">
					<input
						value={model}
						placeholder={visible(origin?.model ?? "The agent's usual one")}
						spellcheck={false}
						onInput={(event) => setModel(event.currentTarget.value)}
					/>
				</Field>
			</div>
			<Failure error={act.error} />
		</Dialog>
	);
}

/** With `origin`, in a fork of that box. */
export function startTask(origin?: Box): Promise<void> {
	void learnAbout();
	return openDialog((close) => <StartDialog origin={origin} close={close} />);
}
