/** The small things that describe a change, in the tree and in the list. */
import { SquareArrowRight, SquareDot, SquareMinus, SquarePlus } from "lucide-preact";
import type { JSX } from "preact";
import type { FileChange } from "../../api/types";
import { Icon, Text, grouped } from "../../parts";

const icons = {
	added: SquarePlus,
	deleted: SquareMinus,
	modified: SquareDot,
	renamed: SquareArrowRight,
	typechange: SquareDot,
};

export function Status({ status }: { status: FileChange["status"] }): JSX.Element {
	return <Icon of={icons[status]} label={status} class={`rv-status-${status}`} />;
}

export function Path({ path }: { path: string }): JSX.Element {
	const start = path.lastIndexOf("/", path.length - 2) + 1;
	return (
		<span class="rv-path mono">
			<span class="muted">
				<Text>{path.slice(0, start)}</Text>
			</span>
			<Text>{path.slice(start)}</Text>
		</span>
	);
}

export function Counts({ added, removed }: { added: number; removed: number }): JSX.Element {
	return (
		<span class="rv-counts mono">
			{added > 0 && <span class="rv-status-added">+{grouped(added)}</span>}
			{removed > 0 && <span class="rv-status-deleted">−{grouped(removed)}</span>}
		</span>
	);
}
