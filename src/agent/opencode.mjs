// A plugin for opencode, which reports its turns. It runs in the box.
import { execFile } from "node:child_process";

/**
 * @param {string} event
 * @param {string} session
 * @param {string} text
 * @returns {Promise<void>}
 */
function report(event, session, text) {
	return new Promise((resolve) => {
		execFile("/run/box/report", [event, session], () => resolve()).stdin?.on("error", () => {}).end(text);
	});
}

/** @typedef {{ type: string, text?: string, synthetic?: boolean }} Part */

/** @param {Part[]} parts */
function textOf(parts) {
	return parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text).join("\n");
}

/**
 * `opencode run` puts a prompt that has a space in quotes.
 * @param {Part[]} parts
 */
function unquote(parts) {
	const prompt = process.argv.at(-1) ?? "";
	for (const part of parts) if (part.text === `"${prompt.replaceAll('"', '\\"')}"`) part.text = prompt;
}

/** @param {{ client: any }} opencode */
export const BoxPlugin = async ({ client }) => {
	let forkedAt = Number(process.env.BOX_TURN_FORKED_AT);
	delete process.env.BOX_TURN_FORKED_AT;
	/** The session that is in a turn, or "". */
	let working = "";
	/** opencode does not wait for those who handle its events. */
	let queue = Promise.resolve();
	/** @param {() => Promise<void>} job */
	const inOrder = (job) => (queue = queue.then(job).catch(() => {}));

	/**
	 * @param {string} id
	 * @returns {Promise<{ info: { id: string, role: string, time: { created: number } }, parts: Part[] }[]>}
	 */
	const messagesOf = async (id) => (await client.session.messages({ path: { id } })).data ?? [];

	/**
	 * opencode has copied the origin's conversation as it is now, and the fork's is as it was then.
	 * @param {string} id
	 */
	async function dropLaterMessages(id) {
		for (const { info } of await messagesOf(id))
			if (info.time.created > forkedAt)
				await client._client.delete({ url: `/session/${id}/message/${info.id}`, throwOnError: true });
		forkedAt = 0;
	}

	/** @param {string} id */
	async function reportEnd(id) {
		const last = (await messagesOf(id)).at(-1);
		await report("end", id, last?.info.role === "assistant" ? textOf(last.parts) : "");
	}

	return {
		/**
		 * @param {{ sessionID: string }} input
		 * @param {{ parts: Part[] }} output
		 */
		"chat.message": async ({ sessionID: id }, { parts }) => {
			if ((await client.session.get({ path: { id } })).data?.parentID) return;
			if (forkedAt) await dropLaterMessages(id);
			unquote(parts);
			working = id;
			await inOrder(() => report("start", id, textOf(parts)));
		},
		/** @param {{ event: { type: string, properties: any } }} input */
		event: async ({ event: { type, properties } }) => {
			const id = working;
			if (!id) return;
			if (type === "session.idle" && properties.sessionID === id) {
				working = "";
				await inOrder(() => reportEnd(id));
			} else if (type === "question.asked" || type === "permission.asked") {
				const text = properties.questions?.[0]?.question ?? `May it use ${properties.permission}?`;
				await inOrder(() => report("ask", id, text));
			} else if (/^(question|permission)\.(replied|rejected)$/.test(type)) {
				await inOrder(() => report("start", id, ""));
			}
		},
		dispose: () => queue,
	};
};
