/** An apply, an undo or a sync from the page. Every rule is the server's; this asks, and keeps what it says. */
import { batch, signal, type Signal } from "@preact/signals";
import { call, CallError, that } from "../api/client";
import type { ApplyRequest, ApplyResult, Wording } from "../api/types";
import { messageOf, toast } from "../parts";
import { kept } from "../review/state/kept";
import type { Session } from "../review/state/session";

/** Of a check that prints without end, the last lines. */
const MOST_OUTPUT = 3000;

export interface Options {
	way: "commits" | "squash" | "files";
	branch: string;
	/** null for the config's. Empty for none. */
	check: string | null;
	verify: boolean;
	/** What the user has typed in place of a message, by the wording's key. */
	messages: Record<string, { typed: string; over: string }>;
}

export interface Outcome {
	kind: "landed" | "done" | "conflicts" | "failed";
	text: string;
	/** What was printed on the way, or the paths in conflict. */
	details: readonly string[];
}

/** A sync or a rebase gives a commit another key. Its edit follows if just one new commit has the old message. */
function follow(edits: Options["messages"], wordings: readonly Wording[]): Options["messages"] {
	const keys = new Set(wordings.map(({ key }) => key));
	const followed = Object.entries(edits).map(([key, edit]) => {
		const [heir, rival] = keys.has(key) ? [] : wordings.filter((one) => one.text === edit.over && !edits[one.key]);
		return [heir && !rival ? heir.key : key, edit] as const;
	});
	return Object.fromEntries(followed);
}

/** To lose the link to an operation does not end it. */
function withDoubt(error: unknown): unknown {
	if (!(error instanceof CallError) || error.kind !== "gone") return error;
	const doubt = "What has begun goes on without it, so look at your project before you try again.";
	return new CallError("gone", `${error.message} ${doubt}`);
}

export class Landing {
	readonly options: Signal<Options>;
	/** What a dry run with those options would do; null until it has answered, and if it has refused. */
	readonly plan = signal<ApplyResult | null>(null);
	readonly planning = signal(false);
	readonly refusal = signal<CallError | null>(null);
	readonly running = signal<"apply" | "undo" | "sync" | null>(null);
	readonly doing = signal("");
	readonly output = signal<readonly string[]>([]);
	readonly outcome = signal<Outcome | null>(null);
	/** Whether the dialog is open. An apply goes on without it. */
	readonly shown = signal(false);
	private rehearsal = new AbortController();

	constructor(
		private readonly session: Session,
		box: string,
	) {
		const initial: Options = { way: "commits", branch: "", check: null, verify: false, messages: {} };
		this.options = kept(`${box}.apply`, initial);
	}

	set(changes: Partial<Options>): void {
		this.options.value = { ...this.options.value, ...changes };
	}

	private request(): ApplyRequest {
		const opened = this.session.opened.peek();
		const { way, branch } = this.options.peek();
		return {
			...that(this.session.box.peek()),
			shown: opened?.review.shown ?? "",
			select: opened?.select,
			picks: opened?.view.kind === "all" ? this.session.choice.picks(opened.review.files) : undefined,
			squash: way === "squash",
			no_commit: way === "files",
			branch: (way !== "files" && branch.trim()) || undefined,
		};
	}

	private refuse(error: unknown): void {
		this.refusal.value = error instanceof CallError ? error : new CallError("failed", messageOf(error));
	}

	async rehearse(): Promise<void> {
		this.rehearsal.abort();
		const { signal } = (this.rehearsal = new AbortController());
		const notices: string[] = [];
		this.planning.value = true;
		try {
			const request = { ...this.request(), dry_run: true, no_check: true };
			const plan = await call("apply", request, { signal, onNotice: (text) => notices.push(text) });
			this.set({ messages: follow(this.options.peek().messages, plan.messages) });
			this.plan.value = plan;
			this.refusal.value = null;
		} catch (error) {
			if (signal.aborted) return;
			this.plan.value = null;
			this.refuse(error);
		}
		this.output.value = notices;
		this.planning.value = false;
	}

	/** A turn or a comparison does not show what would land, and only the whole change shows what is chosen. */
	open(): void {
		const opened = this.session.opened.peek();
		const { kind } = opened?.view ?? {};
		// The review under the dialog must stay the one that it is about.
		if (this.session.loading.peek() || this.session.failure.peek()) return;
		if (kind === "turn" || kind === "against" || (kind !== "all" && this.session.choice.active.peek())) {
			this.session.show({ kind: "all" });
			toast("This is what would land. Apply it when you have read it.", { tone: "accent" });
		} else if (opened?.review.shown) {
			if (!this.running.peek()) this.plan.value = this.refusal.value = null;
			this.shown.value = true;
		}
	}

	/** The dialog and its plan are about one review, and must not outlast it. */
	withdraw(): void {
		this.rehearsal.abort();
		batch(() => {
			this.shown.value = this.planning.value = false;
			this.plan.value = null;
		});
	}

	private readonly listener = {
		onNotice: (text: string) => (this.output.value = [...this.output.peek().slice(1 - MOST_OUTPUT), text]),
		onProgress: (text: string) => (this.doing.value = text),
	};

	/** Each of the three changes what there is to review, and the user has asked for that. */
	private async run(what: "apply" | "undo" | "sync", job: () => Promise<Outcome>): Promise<void> {
		if (this.running.peek()) return;
		batch(() => {
			this.running.value = what;
			this.outcome.value = null;
			this.output.value = [];
			this.doing.value = "";
		});
		try {
			this.outcome.value = await job();
			// Whoever has closed the dialog on a long check may be reading by now.
			if (what !== "apply" || this.shown.peek()) this.session.show({ kind: "all" });
			this.shown.value = false;
		} catch (thrown) {
			const error = withDoubt(thrown);
			const declined = error instanceof CallError && error.declined;
			if (declined) this.output.value = [];
			else if (this.shown.peek()) this.refuse(error);
			else this.outcome.value = { kind: "failed", text: messageOf(error), details: this.output.peek() };
		}
		this.running.value = null;
	}

	apply(): Promise<void> {
		const { check, verify, way, messages } = this.options.peek();
		const edited = (this.plan.peek()?.messages ?? []).flatMap(({ key, text }) => {
			const typed = messages[key]?.typed ?? text;
			return typed.trimEnd() === text.trimEnd() ? [] : { key, text: typed };
		});
		const request: ApplyRequest = {
			...this.request(),
			check: check?.trim() || undefined,
			no_check: check?.trim() === "",
			verify: verify && way !== "files",
			messages: edited.length ? edited : undefined,
		};
		return this.run("apply", async () => {
			this.refusal.value = null;
			await this.session.markRead();
			const result = await call("apply", request, this.listener);
			const passed = result.checked ? " The check has passed." : "";
			// To do without the config's check is decided anew each time.
			this.set({ messages: {}, check: request.check ?? null });
			this.session.choice.end();
			// A release is for the version that has landed, and not for the next.
			if (!request.picks) this.session.released.value = { untracked: false, include: [] };
			return {
				kind: result.landed ? "landed" : "done",
				text: result.summary + passed,
				details: this.output.peek(),
			};
		});
	}

	undo(): Promise<void> {
		return this.run("undo", async () => {
			const { summary } = await call("undo", that(this.session.box.peek()), this.listener);
			return { kind: "done", text: `The apply is undone: ${summary}`, details: this.output.peek() };
		});
	}

	sync(resolve: boolean): Promise<void> {
		const box = this.session.box.peek();
		return this.run("sync", async () => {
			const { checkpoint, conflicts, handed_over } = await call("sync", { ...that(box), resolve }, this.listener);
			const kept = `The box as it was is the checkpoint ${checkpoint}.`;
			const details = [...conflicts, ...this.output.peek()];
			if (handed_over) {
				this.session.awaited.value = box.turns;
				return {
					kind: "done",
					text: `Synced, and the agent has been asked to resolve the conflicts. ${kept}`,
					details,
				};
			}
			return conflicts.length
				? { kind: "conflicts", text: `Synced, with conflicts to resolve in the box. ${kept}`, details }
				: { kind: "done", text: `Synced: the box's work is now on top of your project. ${kept}`, details };
		});
	}
}
