// Calls, as components make them.
import { useEffect, useState } from "preact/hooks";
import { messageOf, toastError } from "../parts";
import { CallError } from "./client";
import { link } from "./feed";

export function isDeclined(error: unknown): boolean {
	return error instanceof CallError && error.declined;
}

/** For an act with no place of its own to show a failure. */
export function reportFailure(error: unknown): void {
	if (!isDeclined(error)) toastError(error);
}

export interface Act {
	busy: boolean;
	/** Why the last run failed. */
	error: string | null;
	run: (work: () => Promise<unknown>) => Promise<void>;
}

export function useAct(): Act {
	const [state, setState] = useState<Omit<Act, "run">>({ busy: false, error: null });
	async function run(work: () => Promise<unknown>): Promise<void> {
		setState({ busy: true, error: null });
		try {
			await work();
			setState({ busy: false, error: null });
		} catch (error) {
			setState({ busy: false, error: isDeclined(error) ? null : messageOf(error) });
		}
	}
	return { ...state, run };
}

export interface Loaded<T> {
	/** The last one, while the next is on its way. */
	value: T | null;
	error: unknown;
	set: (value: T) => void;
	reload: () => void;
}

/** Loads when `inputs` change, and when the server or the user comes back. */
export function useLoaded<T>(load: (signal: AbortSignal) => Promise<T>, inputs: readonly unknown[]): Loaded<T> {
	const [state, setState] = useState<{ value: T | null; error: unknown }>({ value: null, error: null });
	const [round, setRound] = useState(0);
	const up = link.value === "up";
	const set = (value: T): void => setState({ value, error: null });
	const reload = (): void => setRound((last) => last + 1);
	useEffect(() => {
		if (!up) return;
		const stop = new AbortController();
		const { signal } = stop;
		load(signal).then(set, (error: unknown) => signal.aborted || setState((last) => ({ ...last, error })));
		addEventListener("focus", reload, { signal });
		return () => stop.abort();
	}, [...inputs, up, round]);
	return { ...state, set, reload };
}
