/** The start of a text, on one line. */
export function opening(text: string): string {
	return text
		.trimStart()
		.slice(0, 400)
		.replace(/[ \t\n]+/g, " ")
		.trimEnd();
}
