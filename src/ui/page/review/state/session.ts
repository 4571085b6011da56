/** All that the review of one box consists of. It outlasts a visit to the box's other tabs. */
import { batch, computed, signal, type Signal } from "@preact/signals";

import type { Held, PathKey, Selection, View, WatchedBox } from "../../api/types";
import { Choice } from "../../apply/choice";
import { Landing } from "../../apply/landing";
import { afterDrawing } from "../../parts";
import { route } from "../../router";
import { Notebook } from "../comments/notebook";
import { Rows } from "../rows";
import { matchesFilter } from "../tree";
import { ask } from "./asking";
import { Cursor } from "./cursor";
import { keep, kept, recall } from "./kept";
import { Opened } from "./opened";
import { Search } from "./search";
import { Seen } from "./seen";
import { showView, stepName } from "./views";

interface Place {
	view: string;
	key: PathKey | null;
}

export class Session {
	readonly box: Signal<WatchedBox>;
	readonly opened = signal<Opened | null>(null);
	readonly loading = signal(false);
	readonly failure = signal<unknown>(null);
	/** In the view of commits, the one that the address names. */
	readonly stepName = signal<string | undefined>(undefined);
	readonly step = computed(() =>
		Math.max(0, this.opened.value?.review.steps.map(stepName).indexOf(this.stepName.value ?? "") ?? 0),
	);
	readonly filter = signal("");
	readonly hideViewed = signal(false);
	/** The groups above the files that the user has opened or closed. */
	readonly groups = signal<Readonly<Record<string, boolean>>>({});
	readonly released: Signal<{ untracked: boolean; include: PathKey[] }>;
	/** How many turns had ended when comments were sent; null unless the user waits for the answer. */
	readonly awaited: Signal<number | null>;
	readonly seen: Seen;

	readonly allFiles = computed(() => this.opened.value?.files(this.step.value) ?? []);
	readonly files = computed(() =>
		this.allFiles.value.filter(
			({ change, viewed }) =>
				!(this.hideViewed.value && viewed.value) &&
				(!this.filter.value || matchesFilter(`${change.path} ${change.old_path ?? ""}`, this.filter.value)),
		),
	);
	/** Whether files and hunks have boxes to tick. */
	readonly choosing = computed(() => this.choice.active.value && this.opened.value?.view.kind === "all");
	readonly notebook: Notebook;
	readonly landing: Landing;
	readonly choice: Choice;
	readonly rows: Rows;
	readonly cursor: Cursor;
	readonly search: Search;

	private wanted: { view: View; ref?: string } = { view: { kind: "all" } };
	private asking = new AbortController();

	constructor(box: WatchedBox) {
		this.box = signal(box);
		this.released = kept(`${box.id}.released`, { untracked: false, include: [] as PathKey[] });
		this.awaited = kept<number | null>(`${box.id}.awaited`, null);
		this.notebook = new Notebook(box, this.opened);
		this.seen = new Seen(box.id);
		this.choice = new Choice(box.id);
		this.landing = new Landing(this, box.id);
		this.rows = new Rows(this);
		this.cursor = new Cursor(this);
		this.search = new Search(this);
	}

	get name(): string {
		return this.box.peek().name;
	}

	/** The view that the reader was in, and the file, unless they were at the top. It outlasts a reload. */
	get place(): Place {
		return recall<Place>(`${this.box.peek().id}.reading`, { view: "", key: null });
	}

	set place(place: Place) {
		keep(`${this.box.peek().id}.reading`, place);
	}

	private shows(view: View, ref?: string): boolean {
		const opened = this.opened.peek();
		return JSON.stringify([view, ref]) === JSON.stringify([opened?.view, opened?.select.ref]);
	}

	/** The user has come to this view. */
	enter(view: View, ref?: string): void {
		const opened = this.opened.peek();
		const isCurrent = this.shows(view, ref) && !opened?.isBehind(this.box.peek().stamp) && !opened?.closed.peek();
		this.wanted = { view, ref };
		if (!isCurrent || this.loading.peek() || this.failure.peek()) void this.reload();
	}

	/** Goes to a view, and takes a new look even if it is the one on the screen. */
	show(view: View): void {
		if (JSON.stringify(view) === JSON.stringify(this.wanted.view)) void this.reload();
		else if (route.peek().box === this.name && route.peek().tab === "review")
			showView(view, view.kind === "all" || view.kind === "commits" ? this.wanted.ref : undefined);
	}

	/** Only ever called for something that the user has done. */
	async reload(): Promise<void> {
		const { view, ref } = this.wanted;
		const { untracked, include } = this.released.peek();
		const select: Selection = { untracked, include, ref };
		const heard = this.box.peek().stamp;
		this.landing.withdraw();
		this.asking.abort();
		const { signal } = (this.asking = new AbortController());
		this.loading.value = true;
		try {
			const earlier = this.opened.peek();
			const { review, isEarly } = await ask({ box: this.name, view, select, partial: !earlier }, signal);
			// A stamp that the page has heard of may be newer than an early review, so none but its own counts as known.
			const opened = new Opened(review, view, select, isEarly ? review.stamp : heard, earlier);
			if (this.place.key !== null) await opened.complete();
			await opened.loadScreen(opened.files(0));
			if (signal.aborted) return opened.close();
			this.replace(opened);
			if (opened.review.partial) {
				await afterDrawing();
				await opened.complete();
				this.search.forget();
			}
			void this.notebook.saveAll().then(() => earlier && !this.notebook.needs(earlier.review) && earlier.close());
		} catch (error) {
			if (!signal.aborted) this.failure.value = error;
		}
		if (!signal.aborted) this.loading.value = false;
	}

	private replace(opened: Opened): void {
		const earlier = this.opened.peek();
		const moves = earlier !== null && !this.shows(opened.view, opened.select.ref);
		batch(() => {
			this.opened.value = opened;
			this.failure.value = null;
			this.loading.value = opened.review.partial;
			this.search.forget();
			if (moves) this.cursor.toTop();
		});
	}

	/** What has been on the screen counts as read. If that fails, less does, and so more is shown or asked about. */
	async markRead(): Promise<void> {
		await this.opened
			.peek()
			?.markRead(this.seen)
			.catch(() => undefined);
	}

	/** After comments, the review that they were sent from is the one to start from, whatever is open now. */
	async showWhatChanged(): Promise<void> {
		if (this.wanted.ref) return this.reload();
		if (this.awaited.peek() === null) await this.markRead();
		this.awaited.value = null;
		this.show({ kind: "since" });
	}

	release(held: Held | "untracked"): void {
		const now = this.released.peek();
		this.released.value =
			held === "untracked" ? { ...now, untracked: true } : { ...now, include: [...now.include, held.key] };
		void this.reload();
	}

	/** Without a key, all that has been released. */
	holdAgain(key?: PathKey): void {
		const { untracked, include } = this.released.peek();
		this.released.value = key
			? { untracked, include: include.filter((other) => other !== key) }
			: { untracked: false, include: [] };
		void this.reload();
	}
}

const MOST_SESSIONS = 4;
const sessions = new Map<string, Session>();

export function sessionOf(box: WatchedBox): Session {
	const session = sessions.get(box.id) ?? new Session(box);
	sessions.delete(box.id);
	sessions.set(box.id, session);
	for (const [id, oldest] of [...sessions].slice(0, -MOST_SESSIONS)) {
		oldest.opened.peek()?.close();
		sessions.delete(id);
	}
	return session;
}
