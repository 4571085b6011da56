import { Ellipsis, GitFork, MessageSquare, Square, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, that } from "../api/client";
import { reportFailure } from "../api/hooks";
import type { Box } from "../api/types";
import { Button, confirm, Menu, toast, type MenuItem } from "../parts";
import { go, href, route } from "../router";
import { startTask } from "./StartDialog";
import { tell } from "./TellDialog";

async function stop(box: Box): Promise<void> {
	await call("stop", that(box));
	toast(`Stopped ${box.name}. Its files are kept.`);
}

async function destroy(box: Box): Promise<void> {
	const { name } = box;
	const body = (
		<p>
			Its files, checkpoints, logs, conversation and your comments go for good. If it holds work that has not
			landed, you are asked again.
		</p>
	);
	if (!(await confirm({ title: `Destroy ${name}?`, body, verb: "Destroy", danger: true }))) return;
	await call("destroy", that(box));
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
