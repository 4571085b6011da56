// The list of boxes, as it changes. One tab holds the call and tells the others, as all share six connections.
import { call } from "./client";
import type { WatchedBox } from "./types";

/** The list, or null for a mere sign of life. */
type News = readonly WatchedBox[] | null;

interface Options {
	/** The server's. It names the channel, so a tab without it hears nothing. */
	key: string;
	/** Take the call from a tab that has it, and has gone silent. */
	steal: boolean;
	signal: AbortSignal;
	hear: (news: News) => void;
}

/** Ends only with a failure. */
export async function watchBoxes({ key, steal, signal, hear }: Options): Promise<void> {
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
	try {
		await navigator.locks.request("watch", steal ? { steal } : { signal }, () =>
			call("watch", {}, { signal, onSignOfLife: () => tell(null), onUpdate: ({ boxes }) => tell(boxes) }),
		);
	} finally {
		channel.close();
	}
}
