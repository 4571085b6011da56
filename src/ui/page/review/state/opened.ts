/** One instant of a box, as the server holds it. Nothing in it changes when the box does. */
import { batch, signal, type Signal } from "@preact/signals";
import { call, CallError } from "../../api/client";
import type { FileChange, Review, Selection, View } from "../../api/types";
import { messageOf, toastError } from "../../parts";
import { MOST_ROWS } from "../folding";
import { ChangedFile } from "./file";
import type { Seen } from "./seen";

/** About as many as fill a window twice. */
const SCREEN_ROWS = 150;
const FILES_AT_ONCE = 200;
const ROWS_AT_ONCE = 20_000;
const BYTES_AT_ONCE = 16_000_000;

/** How many of them one call can fetch; at least one. */
function countFitting(files: readonly ChangedFile[]): number {
	let [rows, bytes] = [0, 0];
	const over = files.findIndex(({ change }, i) => {
		rows += change.rows;
		bytes += change.old_size + change.new_size;
		return i === FILES_AT_ONCE || rows > ROWS_AT_ONCE || bytes > BYTES_AT_ONCE;
	});
	return over < 0 ? files.length : Math.max(1, over);
}

const byId = (files?: ChangedFile[]): Map<string, ChangedFile> => new Map(files?.map((file) => [file.change.id, file]));

export class Opened {
	/** The server no longer has it. */
	readonly closed = signal(false);
	private readonly known: Signal<Review>;
	private readonly steps = new Map<number, ChangedFile[]>();
	private readonly fetching = new Map<ChangedFile, Promise<void>>();
	private readonly viewedHere = new Map<string, boolean>();

	/** `heard` is the box's stamp as the page knew it when it asked, which may be older than the review's. */
	constructor(
		review: Review,
		readonly view: View,
		readonly select: Selection,
		private readonly heard: string,
		earlier: Opened | null,
	) {
		const sameView = JSON.stringify([view, select.ref]) === JSON.stringify([earlier?.view, earlier?.select.ref]);
		const before = sameView && !earlier?.review.partial ? earlier?.files(0) : undefined;
		this.known = signal(review);
		if (view.kind !== "commits") this.steps.set(0, this.wrap(review.files, before));
	}

	get review(): Review {
		return this.known.value;
	}

	/** Fetches the rest of a partial list. The files that were in it stay as they are. */
	async complete(): Promise<void> {
		const { review, partial } = this.review;
		if (!partial) return;
		const whole = { ...(await call("list", { review })), review };
		this.steps.set(0, this.wrap(whole.files, undefined, this.steps.get(0)));
		this.known.value = whole;
	}

	private wrap(changes: FileChange[], earlier?: ChangedFile[], own?: ChangedFile[]): ChangedFile[] {
		const { review, first_hunks } = this.review;
		const [known, wrapped] = [byId(earlier), byId(own)];
		const given = new Map(first_hunks.map(({ id, hunks }) => [id, hunks]));
		let rows = 0;
		return changes.map((change) => {
			const viewed = this.viewedHere.get(change.id);
			const file =
				wrapped.get(change.id) ??
				new ChangedFile(
					viewed === undefined ? change : { ...change, viewed },
					review,
					known.get(change.id),
					given.get(change.id),
				);
			file.fresh = known.size > 0 && !known.has(change.id) && !change.released;
			rows += file.folded.peek() ? 0 : change.rows;
			if (rows > MOST_ROWS) file.folded.value = true;
			return file;
		});
	}

	/** Only the view of commits has more than the step 0. */
	files(step: number): ChangedFile[] {
		const { steps } = this.review;
		const files = this.steps.get(step) ?? this.wrap(steps[step]?.files ?? []);
		this.steps.set(step, files);
		return files;
	}

	isBehind(stamp: string): boolean {
		return stamp !== this.review.stamp && stamp !== this.heard;
	}

	private note(error: unknown): void {
		if (error instanceof CallError && error.kind === "closed") this.closed.value = true;
	}

	/** Tells the user why something that they asked for has failed. */
	readonly report = (error: unknown): void => {
		this.note(error);
		toastError(error);
	};

	private async fetch(files: ChangedFile[]): Promise<void> {
		try {
			const ids = files.map((file) => file.change.id);
			const result = await call("hunks", { review: this.review.review, files: ids });
			batch(() => files.forEach((file, i) => (file.hunks.value = result.files[i]?.hunks ?? [])));
		} catch (error) {
			this.note(error);
			batch(() => files.forEach((file) => (file.failure.value = messageOf(error))));
		}
		for (const file of files) this.fetching.delete(file);
	}

	/** Fetches the hunks that these files lack. A file that fails says so itself. */
	async load(files: readonly ChangedFile[]): Promise<void> {
		const wanted = files.filter((file) => !file.hunks.peek() && !file.failure.peek() && !this.fetching.has(file));
		let last = Promise.resolve();
		while (wanted.length) {
			const some = wanted.splice(0, countFitting(wanted));
			last = last.then(() => this.fetch(some));
			for (const file of some) this.fetching.set(file, last);
		}
		await Promise.all(files.flatMap((file) => this.fetching.get(file) ?? []));
	}

	/** As many of them, from the first, as can be on or near the screen together. */
	loadScreen(files: readonly ChangedFile[]): Promise<void> {
		let rows = 0;
		const unfolded = files.slice(0, SCREEN_ROWS).filter((file) => !file.folded.peek());
		return this.load(unfolded.filter(({ change }) => (rows += change.rows) - change.rows < SCREEN_ROWS));
	}

	async setViewed(file: ChangedFile, viewed: boolean): Promise<void> {
		batch(() => (file.viewed.value = file.folded.value = viewed));
		try {
			await call("viewed", { review: this.review.review, files: [file.change.id], viewed });
			this.viewedHere.set(file.change.id, viewed);
		} catch (error) {
			file.viewed.value = !viewed;
			this.report(error);
		}
	}

	/** Counts those of its files that are among `seen` as read. */
	async markRead(seen: Seen): Promise<void> {
		if (this.view.kind === "turn" || this.view.kind === "against") return;
		const all = [...this.review.files, ...this.review.steps.flatMap((step) => step.files)];
		const files = [...new Set(all.filter((change) => seen.has(change)).map((change) => change.id))];
		await call("reviewed", { review: this.review.review, files });
	}

	close(): void {
		// If this fails, the server drops the review by itself later.
		call("close", { review: this.review.review }).catch(() => undefined);
	}
}
