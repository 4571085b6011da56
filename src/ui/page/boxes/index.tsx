// The list of all boxes.
import "./boxes.css";

import { Package, Plus, SearchX } from "lucide-preact";
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Box } from "../api/types";
import { Button, EmptyState, Filter, matcher, useShortcuts } from "../parts";
import { BoxRow } from "./BoxRow";
import { standingOf } from "./standing";
import { startTask } from "./StartDialog";
import { tell } from "./TellDialog";

const groups = [
	{ group: "waiting", title: "Waiting for you" },
	{ group: "working", title: "Working" },
	{ group: "resting", title: "Idle" },
] as const;

export function BoxesScreen({ boxes }: { boxes: readonly Box[] }): JSX.Element {
	const [filter, setFilter] = useState("");
	const list = useRef<HTMLDivElement>(null);
	// By name, as a row is made anew when it changes its group.
	const cursor = useRef<string | undefined>(undefined);

	function step(by: number): void {
		const links = [...(list.current?.querySelectorAll<HTMLElement>(".box-name") ?? [])];
		const at = links.findIndex((link) => link.dataset.box === cursor.current);
		links[Math.max(0, Math.min(links.length - 1, at + by))]?.focus();
	}

	function withChosen(act: (box: Box) => unknown): void {
		const chosen = boxes.find(({ name }) => name === cursor.current);
		if (chosen && document.activeElement?.closest(".box-row")) act(chosen);
	}

	useShortcuts("Boxes", [
		{ keys: ["j"], does: "Next box", run: () => step(1) },
		{ keys: ["k"], does: "Previous box", run: () => step(-1) },
		{ keys: ["Enter"], does: "Open it", run: () => false },
		{ keys: ["T"], does: "Tell its agent", run: () => withChosen(tell) },
		{ keys: ["F"], does: "Fork it", run: () => withChosen(startTask) },
	]);

	const start = (
		<Button kind="primary" icon={Plus} onClick={() => startTask()}>
			Start a task
		</Button>
	);
	if (boxes.length === 0)
		return (
			<>
				<h1 class="spoken">Boxes</h1>
				<EmptyState icon={Package} title="No boxes yet" action={start}>
					A box is a private copy of your project, in which an agent works. Start one here or with{" "}
					<code>box new</code>, and review what it did before anything lands.
				</EmptyState>
			</>
		);

	const matches = matcher(filter);
	const shown = boxes
		.filter((box) => matches(`${box.name} ${box.project} ${box.task ?? ""}`))
		.sort((a, b) => b.created.localeCompare(a.created) || a.name.localeCompare(b.name));
	return (
		<div
			class="box-list"
			ref={list}
			onFocusIn={({ target }) =>
				(cursor.current = (target as Element).closest(".box-row")?.ariaLabel ?? undefined)
			}
		>
			<div class="box-list-head row">
				<h1 class="grow">Boxes</h1>
				<Filter group="Boxes" value={filter} onChange={setFilter} />
				{start}
			</div>
			{shown.length === 0 && (
				<EmptyState
					icon={SearchX}
					title="No box matches"
					action={<Button onClick={() => setFilter("")}>Clear the filter</Button>}
				>
					The filter looks at names, projects and tasks.
				</EmptyState>
			)}
			{groups.map(({ group, title }) => {
				const members = shown.filter((box) => standingOf(box).group === group);
				return (
					members.length > 0 && (
						<section key={group} class={`box-group box-group-${group}`} aria-label={title}>
							<h2>
								{title} <span>{members.length}</span>
							</h2>
							<ul>
								{members.map((box) => (
									<BoxRow key={box.id} box={box} />
								))}
							</ul>
						</section>
					)
				);
			})}
		</div>
	);
}
