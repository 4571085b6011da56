// The request that starts a call. early.ts has it too, so it imports nothing.

export function post(name: string, body: string, key: string | null, signal?: AbortSignal): Promise<Response> {
	return fetch(`/api/${name}`, {
		method: "POST",
		headers: { "Content-Type": "application/json", "X-Box-Key": key ?? "" },
		body,
		credentials: "omit",
		redirect: "error",
		// Under the page's own policy, Firefox would send "Origin: null".
		referrerPolicy: "same-origin",
		signal,
	});
}

/** A call that has been posted before anything was there to read its answer. */
export interface Posted {
	name: string;
	body: string;
	response: Promise<Response>;
	/** Whoever takes it over aborts this in the end. */
	stop: AbortController;
}
