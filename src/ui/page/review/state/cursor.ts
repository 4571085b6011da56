/** The row that the keys act on, the lines that are selected, and the ways to move among the rows. */
import { batch, signal } from "@preact/signals";
import type { Side } from "../../api/types";
import type { Pair } from "../diff/lines";
import type { Row } from "../row";
import type { ChangedFile } from "./file";
import { split } from "./layout";
import type { Session } from "./session";

export interface Span {
	file: ChangedFile;
	side: Side;
	/** Where the selection began, and where it has been taken. Either may be the greater. */
	start: number;
	end: number;
}

export interface Jump {
	/** null for the top. */
	key: string | null;
	align: "start" | "center" | "auto";
	focus: boolean;
}

export class Cursor {
	readonly key = signal<string | null>(null);
	readonly side = signal<Side>("new");
	readonly span = signal<Span | null>(null);
	/** What the list is to scroll to. It takes that back once it has. */
	readonly jump = signal<Jump | null>(null);
	/** The file that the tree marks. */
	readonly file = signal<ChangedFile | null>(null);
	/** The rows on the screen, which the list keeps current. */
	onScreen = { first: 0, last: 0 };
	/** The mouse is selecting lines by their numbers. */
	dragging = false;

	constructor(private readonly session: Session) {}

	private get list(): readonly Row[] {
		return this.session.rows.list.value;
	}

	/** After the user has scrolled away from the cursor, the keys go on from what they see. */
	private get index(): number {
		const index = this.session.rows.indexOf(this.key.value);
		const { first, last } = this.onScreen;
		const isNear = index >= first - 1 && index <= last + 1;
		return index >= 0 && (isNear || this.jump.value) ? index : -1;
	}

	get row(): Row | undefined {
		return this.list[this.index];
	}

	get currentFile(): ChangedFile | null {
		return this.row?.file ?? this.file.value;
	}

	sideIn(pair: Pair): Side {
		const wanted = split.value ? this.side.value : "new";
		return pair[wanted] ? wanted : wanted === "new" ? "old" : "new";
	}

	go(key: string, align: Jump["align"] = "auto", focus = true): void {
		batch(() => {
			this.key.value = key;
			this.jump.value = { key, align, focus };
			this.file.value = this.list[this.session.rows.indexOf(key)]?.file ?? this.file.value;
		});
	}

	toTop(): void {
		batch(() => {
			this.key.value = this.span.value = null;
			this.jump.value = { key: null, align: "start", focus: false };
		});
	}

	toFile(file: ChangedFile, align: Jump["align"] = "start"): void {
		this.span.value = null;
		this.go(`${file.serial}`, align);
	}

	/** To the next row that is `wanted`. The lines of a file on the way are fetched first. */
	async move(by: 1 | -1, wanted: (row: Row) => boolean, align: Jump["align"] = "auto"): Promise<void> {
		const from = this.index >= 0 ? this.index + by : this.onScreen.first;
		for (let i = from, row = this.list[i]; row; row = this.list[(i += by)]) {
			if (row.kind === "pending" && !row.file.failure.value) {
				await this.session.opened.value?.load([row.file]);
				return this.move(by, wanted, align);
			}
			if (row.kind !== "space" && wanted(row)) return this.go(row.key, align);
		}
	}

	moveFile(by: 1 | -1): void {
		const files = this.session.files.value;
		const row = this.row ?? this.list[this.onScreen.first];
		const from = row?.file;
		const isInside = by < 0 && row?.kind !== "head";
		const next = from ? files[files.indexOf(from) + (isInside ? 0 : by)] : by > 0 ? files[0] : undefined;
		if (next) this.toFile(next);
		else if (by < 0) this.toTop();
	}

	/** The selection, or else the cursor's line. */
	get lines(): Span | null {
		const row = this.row;
		if (this.span.value || row?.kind !== "code") return this.span.value;
		const side = this.sideIn(row.pair);
		const line = row.pair[side]?.[side] ?? 0;
		return { file: row.file, side, start: line, end: line };
	}

	/** Takes the selection to that row, if it has a line of the same file and side. */
	extendTo(row: Row | undefined, span = this.lines): void {
		const end = span && row?.kind === "code" && row.file === span.file && row.pair[span.side]?.[span.side];
		if (span) this.span.value = end ? { ...span, end } : span;
	}

	async extend(by: 1 | -1): Promise<void> {
		const span = this.lines;
		await this.move(
			by,
			(row) => row.kind === "code" && (!span || (row.file === span.file && !!row.pair[span.side])),
		);
		this.extendTo(this.row, span);
	}
}
