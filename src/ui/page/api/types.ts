/**
 * All that the page and `box-ui` say to each other.
 *
 * Static files. The page is built into `build/share/box/ui/`, one flat directory, and installed as
 * `PREFIX/share/box/ui/`. `GET /` gives its `index.html`, and `GET /NAME` any file there that ends in
 * .js, .css, .svg, .png or .woff2. They need no key. The policy is
 *
 *     default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; connect-src 'self';
 *     img-src 'self' data:; worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'
 *
 * The key. `box ui` opens `http://127.0.0.1:PORT/#token=TOKEN`, with `&box=NAME` if a box was named.
 * With `--no-open` that address is the first line of its standard output, which may not be a regular
 * file. Each newline on its standard input prints another, with a new token. The page takes the token
 * out of the address, calls `key` with it, and keeps the key in `sessionStorage`. A token works once.
 *
 * Calls. `POST /api/NAME`, with `Content-Type: application/json`, the header `X-Box-Key`, and the
 * request as the body, of 1 MiB at most. The answer is always lines of JSON, each a `Message`, of which
 * the last has `result` or `error`. One that ends without either means that the server has gone. The
 * status is 200 unless the request itself is refused; a 413 has no such lines. To abort a call ends an
 * operation that only reads, and says no to an open question; any other runs to its end.
 *
 * A browser opens six connections to one server, for all its tabs. So the tabs share one `watch`, a tab
 * keeps at most one `log` open, and a hidden tab none.
 */

/**
 * Text to show, in a text node. Control characters but tab and newline, invisible ones and bytes that
 * are not UTF-8 are spelled out as on a terminal: `^[`, `<U+202E>`, `<FF>`. It is never sent back.
 */
export type Text = string;
/** Names a file of a box, whatever its bytes and its root. ASCII; the same in every review. */
export type PathKey = string;
/** Names a file's change by content: its paths and both its versions. */
export type FileId = string;
/** As "2026-01-31T09:30:00Z". */
export type Time = string;
type Nothing = Record<string, never>;

export type Message<Result, Update = never> =
	| { notice: Text } // a warning starts with "warning: "; a check's output comes so too
	| { doing: Text } // progress
	| { printed: Text } // what a hook wrote
	| { question: Question }
	| { update: Update }
	| { result: Result }
	| { error: Failure };

export interface Failure {
	message: Text;
	/** What to do next, or "". */
	hint: Text;
	/**
	 * key: no valid key or token (401). request: a malformed or refused request (4xx, 503).
	 * closed: that review is no longer open, so open it again. stale: the box is not as it was shown.
	 * conflict: the work does not fit the project, so offer `sync`. failed: anything else.
	 */
	kind: "key" | "request" | "closed" | "stale" | "conflict" | "failed";
}

/** The operation waits until `answer` names this id. The notices before it say why it is asked. */
export interface Question {
	id: string;
	kind: "stop-box" | "lose-work" | "land-untracked" | "land-unseen" | "take-messages";
	box: string;
	text: Text;
}

/* Boxes */

export interface Box {
	name: string;
	id: string;
	project: Text;
	state: "live" | "idle";
	created: Time;
	exit_status: number | null;
	ports: Text[];
	/** null until it is known, or if the box cannot be reviewed. */
	unlanded: { commits: number; files: number; held: number } | null;
	activity: "working" | "waiting" | "done" | "failed" | null;
	task: Text | null;
	answer: Text | null;
	/** What the agent waits to be told in its interface. */
	question: Text | null;
	model: Text | null;
	/** Those that have ended, numbered from 1. */
	turns: number;
	queued: number;
	limits?: Limits | null;
}

/** As in `box status --json`. Each is null if it is not set, and `used` is null while it is not known. */
export interface Limits extends Record<
	"memory" | "cpus" | "pids" | "disk",
	{ limit: number; used: number | null } | null
> {
	reached: { limit: string; time: Time; summary: Text } | null;
}

export interface WatchedBox extends Box {
	/** Changes whenever a review might. While it equals a review's `stamp`, that review is current. */
	stamp: string;
	/** Changes whenever a log has grown. */
	log_stamp: string;
}

/** The other fields of `box status --json` are there too. */
export interface Status extends Box {
	agent: Text | null;
	head: string | null;
	branch: Text | null;
	/** Commits that the project has gained since the snapshot. */
	behind: number | null;
	checkpoints: Text[];
	disk_bytes: number;
	unpublished_ports: number[];
}

/* Reviews */

/** Which held paths are released. An apply must be given the same as the review that it names. */
export interface Selection {
	untracked?: boolean;
	include?: PathKey[];
	/** Another branch, tag or stash of the box: a `key` of `other_refs`. */
	ref?: string;
}

export type View =
	| { kind: "all" }
	| { kind: "since" } // since the last review
	| { kind: "commits" } // `steps` has the files, and `files` is empty
	| { kind: "turn"; turn: number }
	| { kind: "against"; other: string }; // NAME, NAME@LABEL or @LABEL; the way from that to this box

export interface FileChange {
	id: FileId;
	key: PathKey;
	/** From the project, so "../lib/a.c" in another root. */
	path: Text;
	old_path: Text | null;
	/** An index into `roots`. */
	root: number;
	status: "added" | "deleted" | "modified" | "renamed" | "typechange";
	/** Octal, as "100644"; null where there is no file. */
	old_mode: string | null;
	new_mode: string | null;
	/** Ids of the contents; null where there is no file. */
	old_version: string | null;
	new_version: string | null;
	old_size: number;
	new_size: number;
	/** Lines in each version. */
	old_lines: number;
	new_lines: number;
	added: number;
	removed: number;
	/** How many hunks `hunks` will give, and how many lines in all of them. */
	hunks: number;
	rows: number;
	binary: boolean;
	/** `image` can give it. An SVG has hunks too. */
	image: boolean;
	/** Its hunks are past 8 MiB or 250,000 lines, and are not given. */
	too_large: boolean;
	/** Whether a pick may name some of its hunks. */
	divisible: boolean;
	flags: { key: string; text: Text }[];
	/** Why it would be held, had it not been released; or null. */
	released: Text | null;
	viewed: boolean;
}

export interface Held {
	/** For `Selection.include`, and then it is among the files. */
	key: PathKey;
	/** One that ends in "/" stands for `files` files. */
	path: Text;
	root: number;
	files: number;
	status: FileChange["status"];
	verdict: "held" | "never";
	/** As in `box diff --json`, and in words. */
	reason: string;
	text: Text;
	releasable: boolean;
}

export interface Commit {
	id: string;
	root: number;
	author: Text;
	committer: Text;
	time: Time;
	/** All of it. It lands too, so the page shows it before an apply. */
	message: Text;
	parents: string[];
}

export interface Root {
	path: Text;
	/** The way from the project; null for the project. */
	place: Text | null;
	/** That it would land on. */
	branch: Text | null;
	upstream: { name: Text; commits: number } | null;
	/** Why the commits cannot land one by one. */
	trouble: Text | null;
	other_refs: { key: string; name: Text; kind: string; commits: number; uncommitted: number }[];
}

/**
 * One instant of a box, which the server holds until `close`, or until eight newer ones are open.
 * The page never puts a newer one in its place unasked: it says that the box has changed.
 */
export interface Review {
	review: string;
	box: string;
	stamp: string;
	/** It has only the files of the first screen and the flagged ones. `list` gives all. */
	partial: boolean;
	/** The hash of all that would land, for `apply`. null if nothing would, if partial, and for turn and against. */
	shown: string | null;
	/** For since: whether there was a review to start from. */
	was_reviewed: boolean;
	roots: Root[];
	/** Oldest first. */
	commits: Commit[];
	/** In the order of a tree, as those of a step are. */
	files: FileChange[];
	/** Those of the first screen. */
	first_hunks: FileHunks[];
	/** For commits: each commit's files, then with a `commit` of null the uncommitted work. */
	steps: { commit: string | null; root: number; files: FileChange[] }[];
	held: Held[];
}

export interface Hunk {
	/** As in a patch: from 1, and for no lines the line before. */
	old_start: number;
	old_lines: number;
	new_start: number;
	new_lines: number;
	/** "@@ -1,7 +1,6 @@ function". */
	header: Text;
	/** Each starts with " ", "-" or "+", or with "\\" if the line before has no end. No newline. */
	lines: Text[];
}

export interface FileHunks {
	id: FileId;
	hunks: Hunk[];
}

export type Side = "old" | "new";

export interface Comment {
	id: string;
	key: PathKey;
	path: Text;
	side: Side;
	/** The `old_version` or `new_version` that it is about. If the file has another, it is outdated. */
	version: string | null;
	/** From 1, both included; 0 for the whole file. */
	line: number;
	end_line: number;
	/** The start of those lines as they were. */
	quote: Text[];
	/** As it was typed. */
	text: string;
	created: Time;
	sent: Time | null;
}

/* Landing */

export interface Pick {
	file: FileId;
	/** Indexes of its hunks. Left out: all of the change. */
	hunks?: number[];
	/** With `hunks`: whether its new name, and its new mode, land too. */
	name?: boolean;
	mode?: boolean;
}

export interface Wording {
	/** From a dry run. */
	key: string;
	text: string;
}

export interface ApplyRequest extends OfThatBox {
	shown: string;
	select?: Selection;
	/** Files of the view "all". They land as one commit. Left out: everything, commit by commit. */
	picks?: Pick[];
	/** These are the options of `box apply`. */
	message?: string;
	branch?: string;
	squash?: boolean;
	no_commit?: boolean;
	dry_run?: boolean;
	check?: string;
	no_check?: boolean;
	verify?: boolean;
	/** Only those that the user has changed. */
	messages?: Wording[];
}

export interface ApplyResult {
	landed: boolean;
	summary: Text;
	/** Files that stay in the box. */
	held: number;
	checked: boolean;
	verified: boolean;
	/** Of a dry run: the commits that it would make. `commit` is the box's id, "rest" or "merge N". */
	messages: (Wording & { commit: string; title: Text })[];
	/** Of a dry run: the check that the user's config would run. */
	check: Text | null;
}

/* Activity and rules */

/** The fields of `box log --json`, and `text`, the line that `box log` prints. */
export interface LogEntry {
	time: Time;
	text: Text;
	/** events */
	event?: string;
	summary?: Text;
	status?: number;
	/** connections. `rule` is what to give `allow`. */
	host?: Text;
	port?: number;
	address?: Text;
	via?: string;
	verdict?: "allowed" | "open" | "resolved" | "blocked" | "failed" | "refused";
	sent?: number;
	received?: number;
	reason?: Text;
	rule?: Text;
	/** programs. One that did not run has the verdict "refused", and the `rule` that forbids it. */
	pid?: number;
	program?: Text;
	argv?: Text[];
}

export type Moment = "now" | "next-command" | "next-start" | "next-reset";

/** One option of `box set`, with what the box has of it. */
export interface Rule {
	name: string;
	help: Text;
	/** What the help calls its value, such as "HOST[:PORT]"; null for a flag. */
	placeholder: string | null;
	kind: "flag" | "choice" | "text" | "list";
	choices: string[];
	moment: Moment;
	/** `unset` takes back one of a list. A flag's value is "true" or "false". A variable's is left out. */
	values: { text: Text; unset: string }[];
}

/** A flag takes "true" or "false". A path is absolute, or starts at the project. */
export type RuleChange = { name: string; value: string } | { unset: string };

export type Delivery = "started" | "sent" | "queued";

interface Call<Request, Result, Update = never> {
	request: Request;
	result: Result;
	update: Update;
}
interface OfBox {
	box: string;
}
/** The server refuses it if the name has passed to another box. */
export interface OfThatBox extends OfBox {
	box_id: string;
}
interface OfReview {
	review: string;
}

export interface Api {
	/** The one call that needs no key. */
	key: Call<{ token: string }, { key: string }>;
	answer: Call<{ question: string; yes: boolean }, Nothing>;
	/** `project` is the one around the directory where `box ui` was started. `agent` is its usual one. */
	about: Call<Nothing, { version: string; project: Text | null; agents: string[]; agent: string | null }>;

	/**
	 * Never ends. All boxes, at once and whenever one changes. An empty line comes every 15 s. With `patient`, the
	 * counting of their work starts a moment later, so that a review has the processor first.
	 */
	watch: Call<{ patient?: boolean }, never, { boxes: WatchedBox[] }>;
	status: Call<OfBox, Status>;
	/** In the project of `about`, or in that of the box `beside`. With a prompt, the agent starts. */
	new: Call<
		{ box: string; beside?: string; prompt?: string; agent?: string; model?: string },
		{ box: string; started: boolean }
	>;
	/** `from` is NAME or NAME@LABEL. */
	fork: Call<{ box: string; from: string; prompt?: string; model?: string }, { box: string; started: boolean }>;
	tell: Call<OfThatBox & { message: string }, { delivery: Delivery }>;
	stop: Call<OfThatBox, OfBox>;
	/** It asks before it loses work. */
	destroy: Call<OfThatBox, OfBox>;

	/** To open one counts as `box diff --stat` does. With `partial`, one of many files comes sooner, and is partial. */
	review: Call<OfBox & { view?: View; select?: Selection; partial?: boolean }, Review>;
	list: Call<OfReview, Omit<Review, "review">>;
	/** In the order of `files`, of which there may be 200. */
	hunks: Call<OfReview & { files: FileId[] }, { files: FileHunks[] }>;
	/** More context: `count` lines, 20,000 at most, from the line `from`, which counts from 1. */
	lines: Call<OfReview & { file: FileId; side: Side; from: number; count: number }, { lines: Text[] }>;
	/** A data: address for an <img>, and for nothing else. 10 MB at most. */
	image: Call<OfReview & { file: FileId; side: Side }, { url: string }>;
	viewed: Call<OfReview & { files: FileId[]; viewed: boolean }, Nothing>;
	/**
	 * Counts `files`, and those that are viewed, as read, as `box diff` does: "since" starts from there,
	 * and an apply asks about what has changed since and is not read. The page calls it with the files
	 * that have been on the screen, before it sends comments and before an apply.
	 */
	reviewed: Call<OfReview & { files: FileId[] }, Nothing>;
	close: Call<OfReview, Nothing>;

	/** Each of these gives all of the box's comments, oldest first. */
	comments: Call<OfThatBox, { comments: Comment[] }>;
	comment: Call<
		OfReview & { file: FileId; side: Side; line: number; end_line?: number; text: string },
		{ comments: Comment[] }
	>;
	/** It fails as "stale" if the comment is gone, or no longer has the text `was`. */
	edit_comment: Call<OfThatBox & { id: string; text: string; was?: string }, { comments: Comment[] }>;
	delete_comments: Call<OfThatBox & { ids: string[] }, { comments: Comment[] }>;
	/** Those of `ids` that are unsent go to the agent as one message, after `message`. */
	send_comments: Call<OfThatBox & { ids: string[]; message?: string }, { comments: Comment[]; delivery: Delivery }>;

	/** It does not ask about untracked files: they land if the review has released them. */
	apply: Call<ApplyRequest, ApplyResult>;
	undo: Call<OfThatBox, { summary: Text }>;
	sync: Call<OfThatBox & { resolve?: boolean }, { checkpoint: Text; conflicts: Text[]; handed_over: boolean }>;

	/**
	 * From the oldest entry that is kept, and on until the box is idle. Call it afresh when `log_stamp`
	 * changes after that. The kind output gives `text`, to be appended; the others give `entries`.
	 */
	log: Call<
		OfBox & { kind: "output" | "programs" | "connections" | "events" },
		Nothing,
		{ text?: Text; entries?: LogEntry[] }
	>;
	allow: Call<OfThatBox & { hosts: string[] }, Nothing>;
	deny: Call<OfThatBox & { hosts: string[] }, Nothing>;
	rules: Call<OfBox, { rules: Rule[] }>;
	set: Call<
		OfThatBox & { changes: RuleChange[] },
		{ rules: Rule[]; effects: { option: Text; moment: Moment }[]; live: boolean }
	>;
}
