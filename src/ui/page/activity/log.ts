// Follows one of a box's logs, and keeps its last rows.
import { useEffect, useRef, useState } from "preact/hooks";
import { call, CallError, type Request, type Update } from "../api/client";
import { link } from "../api/feed";
import type { LogEntry, WatchedBox } from "../api/types";
import { pageVisible } from "../frame/window";

export type LogKind = Request<"log">["kind"];

export interface Row {
	/** Counts from the log's start, so it stays as older rows are dropped. */
	id: number;
	text: string;
	entry?: LogEntry;
}

export const mostRows = 50000;
/** A longer line of output takes several rows, so that no row is far higher than the screen. */
const longestRow = 4000;
const drawEveryMs = 100;

class Rows {
	private rows: Row[] = [];
	private unfinished = "";
	count = 0;

	private push(text: string, entry?: LogEntry): void {
		this.rows.push({ id: this.count++, text, entry });
		if (this.rows.length >= 2 * mostRows) this.rows = this.rows.slice(-mostRows);
	}

	add({ text = "", entries = [] }: Update<"log">): void {
		for (const entry of entries) this.push(entry.text, entry);
		const lines = (this.unfinished + text).split("\n");
		for (const [index, line] of lines.entries()) {
			let from = 0;
			while (line.length - from > longestRow) {
				const splitsPair = (line.codePointAt(from + longestRow - 1) ?? 0) > 0xffff;
				this.push(line.slice(from, (from += longestRow - Number(splitsPair))));
			}
			if (index < lines.length - 1) this.push(line.slice(from));
			else this.unfinished = line.slice(from);
		}
	}

	last(): Row[] {
		return this.rows.concat(this.unfinished ? { id: this.count, text: this.unfinished } : []).slice(-mostRows);
	}
}

export interface Log {
	/** Null until the first have come. */
	rows: readonly Row[] | null;
	error: unknown;
	retry: () => void;
}

/** For a component that is made anew for each box and kind. */
export function useLog(box: WatchedBox, kind: LogKind): Log {
	const [rows, setRows] = useState<readonly Row[] | null>(null);
	const [error, setError] = useState<unknown>(null);
	const [round, setRound] = useState(0);
	/** The stamp from before the call that has ended; null while one runs. */
	const [readAt, setReadAt] = useState<string | null>(null);
	const drawn = useRef(0);
	const stamp = `${box.state} ${box.log_stamp}`;
	const wanted = link.value === "up" && pageVisible.value;
	const retry = (): void => setRound((last) => last + 1);

	useEffect(() => {
		if (readAt !== null && readAt !== stamp) retry();
	}, [readAt, stamp]);

	useEffect(() => {
		if (!wanted) return;
		const stop = new AbortController();
		const log = new Rows();
		const started = performance.now();
		let timer: number | undefined;
		function draw(): void {
			clearTimeout(timer);
			timer = undefined;
			drawn.current = log.count;
			setRows(log.last());
		}
		// A log is read afresh from its start. The old rows stay until the new ones have caught up with them.
		function drawSoon(): void {
			timer ??= setTimeout(() => {
				timer = undefined;
				if (log.count >= drawn.current || performance.now() - started > 2000) draw();
				else drawSoon();
			}, drawEveryMs);
		}
		function onUpdate(update: Update<"log">): void {
			log.add(update);
			drawSoon();
		}
		setReadAt(null);
		setError(null);
		// The server sends nothing for a live box's empty log.
		const quiet = setTimeout(drawSoon, 500);
		call("log", { box: box.name, kind }, { signal: stop.signal, onUpdate }).then(
			() => {
				draw();
				setReadAt(stamp);
			},
			(failure: unknown) => {
				if (stop.signal.aborted) return;
				// With the server gone, the banner says so, and the rows are of more use than an error.
				if (!(failure instanceof CallError && failure.kind === "gone")) setError(failure);
				setReadAt(stamp);
			},
		);
		return () => {
			stop.abort();
			clearTimeout(timer);
			clearTimeout(quiet);
		};
	}, [wanted, round]);

	return { rows, error, retry };
}
