/** Cuts a line into pieces of one look each, from marks that overlap. */

export type Mark = [start: number, end: number, name: string];

export interface Segment {
	text: string;
	names: string;
}

/** Each layer is in order, and its own marks do not overlap. The pieces always add up to the text. */
export function segments(text: string, layers: Mark[][]): Segment[] {
	const pieces: Segment[] = [];
	const cursors = layers.map((marks) => ({ marks, next: 0 }));

	for (let at = 0; at < text.length;) {
		const names: string[] = [];
		let stop = text.length;

		for (const cursor of cursors) {
			let mark = cursor.marks[cursor.next];

			while (mark && mark[1] <= at) mark = cursor.marks[++cursor.next];
			if (!mark) continue;
			if (mark[0] <= at) names.push(mark[2]);
			stop = Math.min(stop, mark[0] <= at ? mark[1] : mark[0]);
		}
		pieces.push({ text: text.slice(at, stop), names: names.join(" ") });
		at = stop;
	}
	return pieces;
}

export function marksOf(text: string, pattern: RegExp, name: string): Mark[] {
	return Array.from(text.matchAll(pattern), (match) => [match.index, match.index + match[0].length, name]);
}
