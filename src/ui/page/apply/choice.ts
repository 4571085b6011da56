/**
 * The files and hunks that are to land. It lists what was chosen, by content, so a file that has changed or
 * appeared since is not chosen.
 */
import { computed, type Signal } from "@preact/signals";
import type { FileChange, FileId, Pick } from "../api/types";
import { changesMode } from "../review/remarks";
import { kept } from "../review/state/kept";

/** The index of a hunk, the new name, the new mode; or all of a change that has no parts. */
export type Part = number | "name" | "mode" | "whole";

function partsOf(change: FileChange): Part[] {
	const parts: Part[] = change.divisible ? [...Array(change.hunks).keys()] : [];
	if (parts.length && change.old_path) parts.push("name");
	if (parts.length && changesMode(change)) parts.push("mode");
	return parts.length ? parts : ["whole"];
}

export class Choice {
	/** null while everything is to land, commit by commit. */
	private readonly chosen: Signal<Readonly<Record<FileId, Part[]>> | null>;
	readonly active = computed(() => this.chosen.value !== null);

	constructor(box: string) {
		this.chosen = kept<Record<FileId, Part[]> | null>(`${box}.chosen`, null);
	}

	/** Chooses all of these files, and nothing else. */
	only(changes: readonly FileChange[]): void {
		this.chosen.value = Object.fromEntries(changes.map((change) => [change.id, partsOf(change)]));
	}

	end(): void {
		this.chosen.value = null;
	}

	offers(change: FileChange, part: Part): boolean {
		return partsOf(change).includes(part);
	}

	has(change: FileChange, part: Part): boolean {
		return this.chosen.value?.[change.id]?.includes(part) ?? !this.active.value;
	}

	amount(change: FileChange): "all" | "some" | "none" {
		const taken = this.chosen.value?.[change.id]?.length ?? 0;
		return !this.active.value || taken === partsOf(change).length ? "all" : taken ? "some" : "none";
	}

	/** Without a part, all of the file. */
	toggle(change: FileChange, part?: Part): void {
		const all = partsOf(change);
		const parts =
			part === undefined || !all.includes(part)
				? all.filter(() => this.amount(change) !== "all")
				: all.filter((other) => this.has(change, other) !== (other === part));
		this.chosen.value = { ...this.chosen.value, [change.id]: parts };
	}

	/** Undefined if nothing is left out, so that the box's commits land as they are. */
	picks(changes: readonly FileChange[]): Pick[] | undefined {
		if (changes.every((change) => this.amount(change) === "all")) return undefined;
		return changes.flatMap((change): Pick | [] => {
			const amount = this.amount(change);
			if (amount !== "some") return amount === "all" ? { file: change.id } : [];
			const hunks = partsOf(change).filter(
				(part): part is number => typeof part === "number" && this.has(change, part),
			);
			return { file: change.id, hunks, name: this.has(change, "name"), mode: this.has(change, "mode") };
		});
	}
}
