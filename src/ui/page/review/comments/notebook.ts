/**
 * A box's comments. Each goes to the server with its first letter and again as it is typed, so that it outlasts the
 * tab and the server. Until the server has the last letter, the tab's own storage has it.
 */
import { batch, computed, signal, type ReadonlySignal, type Signal } from "@preact/signals";
import { call, CallError, that } from "../../api/client";
import type { Box, Comment, FileChange, Review } from "../../api/types";
import { messageOf } from "../../parts";
import { keep, kept, recall } from "../state/kept";
import type { Opened } from "../state/opened";
import { describeLines, Note, sideWith, type Anchor } from "./note";

const SAVE_EVERY_MS = 400;

interface Draft {
	anchor: Anchor;
	id: string | null;
	posted: string | null;
	text: string;
	stored: string | null;
}

function restore({ anchor, id, posted, text, stored }: Draft): Note {
	const note = Object.assign(new Note(anchor, text), { id, posted });
	note.stored.value = stored;
	note.editing.value = true;
	return note;
}

/** Whether the server made this comment for a note that has not heard of it yet. */
function wasMadeFor(note: Note, comment: Comment): boolean {
	const { key, line } = note.anchor;
	return !note.id && !comment.sent && note.posted === comment.text && key === comment.key && line === comment.line;
}

/** Whether another tab has sent or edited the comment while this one had more to save. Both texts are then kept. */
function hasParted(note: Note, comment: Comment): boolean {
	const known = [note.stored.peek(), note.posted, note.text.peek()];
	return !note.isSaved && (comment.sent !== null || !known.includes(comment.text));
}

/** For a note that the server could not take, as the file had changed before its first letter was saved. */
function spellOut({ anchor, text }: Note): string {
	const quote = anchor.quote.map((line) => `> ${line}\n`).join("");
	return `${anchor.path}, ${describeLines(anchor)}:\n${quote}${text.value}`;
}

export class Notebook {
	readonly notes: Signal<readonly Note[]>;
	/** What goes to the agent before the comments. */
	readonly message: Signal<string>;
	readonly failure = signal<string | null>(null);
	readonly unsent = computed(() => this.notes.value.filter((note) => !note.sent.value && !note.isEmpty));
	private readonly byPath = computed(() => {
		const byPath = new Map<string, Note[]>();
		for (const note of this.notes.value)
			byPath.set(note.anchor.key, [...(byPath.get(note.anchor.key) ?? []), note]);
		return byPath;
	});
	/** When the comments were sent that this view shows the answer to. */
	private readonly answered = computed(() => {
		const times = this.notes.value.flatMap((note) => note.sent.value ?? []);
		return this.opened.value?.view.kind === "since" ? times.sort().at(-1) : undefined;
	});
	private queue: Promise<unknown> = Promise.resolve();
	private timer: number | undefined;

	constructor(
		private readonly box: Box,
		private readonly opened: ReadonlySignal<Opened | null>,
	) {
		this.notes = signal(recall<Draft[]>(`${box.id}.drafts`, []).map(restore));
		this.message = kept(`${box.id}.message`, "", localStorage);
		addEventListener("storage", ({ key }) => {
			if (key === `${box.id}.message`) this.message.value = recall(key, "", localStorage);
		});
		addEventListener("beforeunload", (event) => {
			if (this.notes.peek().some((note) => !note.isSaved)) event.preventDefault();
		});
	}

	/** Those to show with this change. One that was sent is left out once its file has moved on, but for the answer. */
	on(change: FileChange): Note[] | undefined {
		const notes = this.byPath.value
			.get(change.key)
			?.filter(
				(note) => !note.sent.value || note.sent.value === this.answered.value || sideWith(note.anchor, change),
			);
		return notes?.length ? notes : undefined;
	}

	private keepDrafts(): void {
		const open = this.notes.peek().filter((note) => !note.isEmpty && (note.editing.peek() || !note.isSaved));
		const drafts = open.map(({ anchor, id, posted, text, stored }): Draft => {
			return { anchor, id, posted, text: text.peek(), stored: stored.peek() };
		});
		keep(`${this.box.id}.drafts`, drafts);
	}

	/** One call at a time, so that an older list never takes the place of a newer one. */
	private inTurn<T>(job: () => Promise<T>): Promise<T> {
		const done = this.queue.then(job).finally(() => this.keepDrafts());
		this.queue = done.catch(() => undefined);
		return done;
	}

	/** Takes the server's list, but never in place of something that was typed here and is not in it. */
	private take({ comments }: { comments: Comment[] }): void {
		const mine = new Set(this.notes.peek());
		const notes = batch(() =>
			comments.map((comment) => {
				let note = [...mine].find((note) => note.id === comment.id || wasMadeFor(note, comment));
				if (note && hasParted(note, comment)) note = undefined;
				note ??= new Note(comment, comment.text);
				mine.delete(note);
				if (note.text.peek() === note.stored.peek()) note.text.value = comment.text;
				if (comment.sent) note.editing.value = false;
				note.id = comment.id;
				note.stored.value = comment.text;
				note.sent.value = comment.sent;
				return note;
			}),
		);
		const onlyHere = [...mine].filter((note) => note.editing.peek() || !note.isSaved);
		for (const note of onlyHere) note.id = note.stored.value = null;
		const all = [...notes, ...onlyHere];
		if (all.length !== this.notes.peek().length || all.some((note, i) => note !== this.notes.peek()[i]))
			this.notes.value = all;
	}

	load(): Promise<void> {
		return this.inTurn(async () => {
			try {
				this.take(await call("comments", that(this.box)));
				this.failure.value = null;
			} catch (error) {
				this.failure.value = messageOf(error);
			}
		});
	}

	private async post(note: Note, text: string): Promise<{ comments: Comment[] }> {
		const { key, line, end_line } = note.anchor;
		const review = note.origin ?? this.opened.peek()?.review;
		const all = review ? [...review.files, ...review.steps.flatMap((step) => step.files)] : [];
		const change = all.find((change) => change.key === key && (!line || sideWith(note.anchor, change)));
		if (!review || !change) throw new Error("Its lines are not in this review. It is still sent with the others.");
		const side = sideWith(note.anchor, change) ?? note.anchor.side;
		note.posted = text;
		this.keepDrafts();
		return call("comment", { review: review.review, file: change.id, side, line, end_line, text });
	}

	private async save(note: Note): Promise<void> {
		// Another tab may have sent or deleted it, or the answer to the last attempt may have been lost.
		if (note.trouble.peek()) this.take(await call("comments", that(this.box)));
		const text = note.text.peek();
		if (!note.id) return this.take(await this.post(note, text));
		const was = note.stored.peek() ?? undefined;
		note.posted = text;
		this.keepDrafts();
		try {
			const list = await call("edit_comment", { ...that(this.box), id: note.id, text, was });
			note.stored.value = text;
			this.take(list);
		} catch (error) {
			if (!(error instanceof CallError) || error.kind !== "stale") throw error;
			this.take(await call("comments", that(this.box)));
			if (note.id) throw error;
			await this.save(note);
		}
	}

	saveAll(): Promise<void> {
		clearTimeout(this.timer);
		this.timer = undefined;
		return this.inTurn(async () => {
			for (const note of this.notes.peek()) {
				try {
					if (!note.isSaved) await this.save(note);
					note.trouble.value = null;
				} catch (error) {
					note.trouble.value = messageOf(error);
					if (error instanceof CallError && error.kind === "closed") note.origin = undefined;
				}
			}
		});
	}

	needs(review: Review): boolean {
		return this.notes.peek().some((note) => !note.id && note.origin?.review === review.review);
	}

	start(anchor: Anchor): Note {
		const note = new Note(anchor);
		note.origin = this.opened.peek()?.review;
		this.edit(note);
		this.notes.value = [...this.notes.peek(), note];
		return note;
	}

	edit(note: Note): void {
		note.editing.value = note.wantsFocus = true;
	}

	type(note: Note, text: string): void {
		const isFirst = note.isEmpty;
		note.text.value = text;
		this.keepDrafts();
		this.timer ??= setTimeout(() => void this.saveAll(), isFirst ? 0 : SAVE_EVERY_MS);
	}

	/** Closes its editor. One that has no text goes. */
	finish(note: Note): Promise<void> {
		note.editing.value = false;
		return note.isEmpty ? this.remove([note]) : this.saveAll();
	}

	remove(notes: readonly Note[]): Promise<void> {
		return this.inTurn(async () => {
			const ids = notes.flatMap((note) => note.id ?? []);
			if (ids.length) await call("delete_comments", { ...that(this.box), ids });
			this.notes.value = this.notes.peek().filter((note) => !notes.includes(note));
		});
	}

	/** As one message. It fails unless each comment goes as it is on the screen. */
	async send(): Promise<void> {
		await this.saveAll();
		return this.inTurn(async () => {
			const notes = this.unsent.peek();
			const behind = notes.find((note) => note.id && !note.isSaved);
			if (behind) throw new Error(behind.trouble.peek() ?? "A comment is still being saved. Try again.");
			const loose = notes.filter((note) => !note.id);
			const ids = notes.flatMap((note) => note.id ?? []);
			const typed = this.message.peek();
			const message = [typed.trim(), ...loose.map(spellOut)].filter(Boolean).join("\n\n");
			const box = that(this.box);
			const result = ids.length
				? await call("send_comments", { ...box, ids, message: message || undefined })
				: await call("tell", { ...box, message });
			if (this.message.peek() === typed) this.message.value = "";
			this.notes.value = this.notes.peek().filter((note) => !loose.includes(note));
			if ("comments" in result) this.take(result as { comments: Comment[] });
		});
	}
}
