// The list of boxes, as it changes. One tab holds the call and tells the others, as all share six connections.
import { call, isPosted } from "./client";
import type { WatchedBox } from "./types";

/** The list, or null for a mere sign of life. */
type News = readonly WatchedBox[] | null;

interface Options {
	/** The server's. It names the channel, so a tab without it hears nothing. */
	key: string;
	/** Take the call from a tab that has it, and has gone silent. */
	steal: boolean;
	patient: boolean;
	signal: AbortSignal;
	hear: (news: News) => void;
}

/** Ends only with a failure. */
export async function watchBoxes({ key, steal, patient, signal, hear }: Options): Promise<void> {
	const channel = new BroadcastChannel(key);
	let told: News = null;
	function tell(news: News): void {
		told = news ?? told;
		hear(news);
		channel.postMessage(news);
	}
	channel.onmessage = ({ data }: MessageEvent<News | "hello">) => {
		if (data !== "hello") hear(data);
		else if (told) channel.postMessage(told);
	};
	channel.postMessage("hello");
	const follow = (): Promise<unknown> =>
		call("watch", { patient }, { signal, onSignOfLife: () => tell(null), onUpdate: ({ boxes }) => tell(boxes) });
	try {
		// If early.ts has posted the call, it has the lock for it.
		await (isPosted("watch") ? follow() : navigator.locks.request("watch", steal ? { steal } : { signal }, follow));
	} finally {
		channel.close();
	}
}
