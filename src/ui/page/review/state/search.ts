/** Finds text in the changes. The browser's own search sees only the rows near the screen. */
import { batch, computed, signal } from "@preact/signals";
import type { Line } from "../diff/lines";
import type { ChangedFile } from "./file";
import type { Session } from "./session";

export class Search {
	readonly shown = signal(false);
	readonly text = signal("");
	readonly busy = signal(false);
	readonly found = signal<readonly { file: ChangedFile; line: Line }[] | null>(null);
	readonly at = signal(0);
	/** A capital makes the case count. */
	readonly pattern = computed(() => {
		const text = this.shown.value ? this.text.value : "";
		const literal = text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
		return text ? new RegExp(literal, text === text.toLowerCase() ? "giu" : "gu") : null;
	});

	constructor(private readonly session: Session) {}

	forget(): void {
		this.found.value = null;
	}

	private async find(pattern: RegExp): Promise<void> {
		const files = this.session.files.value;
		this.busy.value = true;
		await this.session.opened.value?.load(files);
		this.busy.value = false;
		if (pattern !== this.pattern.value) return;
		this.found.value = files.flatMap((file) =>
			file.lines.value.flat().flatMap((line) => (line.text.search(pattern) < 0 ? [] : { file, line })),
		);
	}

	async next(by: 1 | -1): Promise<void> {
		const pattern = this.pattern.value;
		const isNew = !this.found.value;
		if (pattern && isNew) await this.find(pattern);
		const found = this.found.value ?? [];
		const at = ((isNew && by > 0 ? 0 : (isNew ? 0 : this.at.value) + by) + found.length) % found.length;
		const match = found[at];
		if (!match) return;
		batch(() => {
			this.at.value = at;
			match.file.folded.value = false;
			const row = this.session.rows.list.value.find(
				(row) => row.kind === "code" && (row.pair.old === match.line || row.pair.new === match.line),
			);
			if (row) this.session.cursor.go(row.key, "center", false);
		});
	}
}
