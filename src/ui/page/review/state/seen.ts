/** The changes that have been on the screen of this tab. */
import type { FileChange, View } from "../../api/types";
import { keep, recall } from "./kept";

const MOST_KEPT = 5000;

/** Whoever has read a file, and then what changed in it since, has read the version that it has now. */
const outcome = (change: FileChange): string => `${change.key} ${change.new_mode} ${change.new_version}`;

export class Seen {
	private readonly marks: Set<string>;

	constructor(private readonly box: string) {
		this.marks = new Set(recall<string[]>(`${box}.seen`, []));
	}

	add(changes: readonly FileChange[], view: View): void {
		const before = this.marks.size;
		for (const change of changes) {
			this.marks.add(change.id);
			if (view.kind === "since") this.marks.add(outcome(change));
		}
		if (this.marks.size > before) keep(`${this.box}.seen`, [...this.marks].slice(-MOST_KEPT));
	}

	has(change: FileChange): boolean {
		return this.marks.has(change.id) || this.marks.has(outcome(change));
	}
}
