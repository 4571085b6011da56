/** Asks the worker for colours, one text at a time. Text that it cannot colour in time stays plain. */
import type { Mark } from "../diff/segments";
import type { Job } from "./worker";

const PATIENCE_MS = 8000;
/** A longer line is not source that someone wrote. It is left plain, and the rest is still coloured. */
const LONGEST_LINE = 2000;

let worker: Worker | null = null;
let queue: Promise<unknown> = Promise.resolve();

function run(job: Job): Promise<Mark[][]> {
	const running = (worker ??= new Worker("/syntax-worker.js", { type: "module" }));

	return new Promise((resolve) => {
		const giveUp = (): void => {
			clearTimeout(timer);
			running.terminate();
			worker = null;
			resolve([]);
		};
		const timer = setTimeout(giveUp, PATIENCE_MS);

		running.onerror = giveUp;
		running.onmessage = (event: MessageEvent<Mark[][]>): void => {
			clearTimeout(timer);
			resolve(event.data);
		};
		running.postMessage(job);
	});
}

export function colour(path: string, lines: string[]): Promise<Mark[][]> {
	const job = { path, lines: lines.map((line) => (line.length > LONGEST_LINE ? "" : line)) };
	const marks = queue.then(() => (lines.length ? run(job) : []));

	queue = marks;
	return marks;
}
