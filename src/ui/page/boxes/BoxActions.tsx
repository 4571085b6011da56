import { Ellipsis, GitFork, MessageSquare, Square, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call } from "../api/client";
import { reportFailure } from "../api/hooks";
import type { Box } from "../api/types";
import { Button, confirm, Menu, toast, type MenuItem } from "../parts";
import { go, href, route } from "../router";
import { startTask } from "./StartDialog";
import { tell } from "./TellDialog";

async function stop({ name }: Box): Promise<void> {
	await call("stop", { box: name });
	toast(`Stopped ${name}. Its files are kept.`);
}

async function destroy({ name }: Box): Promise<void> {
	const body = (
		<p>
			Its files, checkpoints, logs and conversation go for good. If it holds work that has not landed, you are
			asked again.
		</p>
	);
	if (!(await confirm({ title: `Destroy ${name}?`, body, verb: "Destroy", danger: true }))) return;
	await call("destroy", { box: name });
	toast(`Destroyed ${name}`);
	if (route.value.box === name) go(href(null), { replace: true });
}

export function BoxActions({ box }: { box: Box }): JSX.Element {
	const [busy, setBusy] = useState(false);
	function perform(act: (box: Box) => Promise<void>): void {
		setBusy(true);
		act(box)
			.catch(reportFailure)
			.finally(() => setBusy(false));
	}
	const items: MenuItem[] = [
		{ label: "Fork…", icon: GitFork, run: () => startTask(box) },
		...(box.state === "live" ? [{ label: "Stop", icon: Square, run: () => perform(stop) }] : []),
		{ label: "Destroy…", icon: Trash2, danger: true, run: () => perform(destroy) },
	];
	return (
		<div class="box-actions row">
			<Button icon={MessageSquare} label={`Tell ${box.name}`} onClick={() => tell(box)}>
				<span>Tell</span>
			</Button>
			<Menu kind="quiet" icon={Ellipsis} label={`More for ${box.name}`} busy={busy} items={items} />
		</div>
	);
}
