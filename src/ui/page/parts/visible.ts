// Characters that show nothing, or that move the text around them, are spelled out wherever a box's text is shown.

export interface Piece {
	text: string;
	/** The text stands for one such character, as in <U+202E>. */
	spelled: boolean;
}

// The joiner and the selector inside an emoji are let through.
const unseen =
	/(?!\t|(?<=\p{Emoji})\uFE0F|(?<=\p{Extended_Pictographic}[\uFE0F\p{Emoji_Modifier}]?)\u200D\p{Extended_Pictographic})[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

function spell(character: string): string {
	return `<U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}>`;
}

/** Splits text at such characters. Tabs are ordinary, and so are line ends (LF or CRLF) if `lines` is set. */
export function visiblePieces(text: string, lines = false): Piece[] {
	// Most text is plain, and the first use of `unseen` takes milliseconds.
	if (/^[ -~]*$/.test(text)) return text ? [{ text, spelled: false }] : [];
	const pieces: Piece[] = [];
	let from = 0;
	for (const { 0: character, index } of text.matchAll(unseen)) {
		if (lines && (character === "\n" || text.startsWith("\r\n", index))) continue;
		if (index > from) pieces.push({ text: text.slice(from, index), spelled: false });
		pieces.push({ text: spell(character), spelled: true });
		from = index + character.length;
	}
	if (from < text.length) pieces.push({ text: text.slice(from), spelled: false });
	return pieces;
}

/** The same as one string, for a title, a label or an option. */
export function visible(text: string, lines = false): string {
	return visiblePieces(text, lines)
		.map((piece) => piece.text)
		.join("");
}
