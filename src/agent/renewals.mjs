// Ends each plugin. A shared login is renewed through the broker, which lets one box at a time do it.
/** @type {Record<string, string>} */
const renewals = JSON.parse(process.env.BOX_RENEWALS ?? "{}");
const plainFetch = globalThis.fetch;

if (Object.keys(renewals).length)
	globalThis.fetch = Object.assign(
		/** @type {typeof fetch} */ ((url, options) => plainFetch(renewals[String(url)] ?? url, options)),
		plainFetch,
	);
