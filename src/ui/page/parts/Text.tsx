import type { JSX } from "preact";
import { visiblePieces } from "./visible";

/** Text from a box. With `lines`, it keeps its line ends and spaces, and wraps. */
export function Text({ children, lines = false }: { children: string; lines?: boolean }): JSX.Element {
	return (
		<span class={lines ? "text text-lines" : "text"}>
			{visiblePieces(children, lines).map(({ text, spelled }) =>
				spelled ? <span class="spelled">{text}</span> : text,
			)}
		</span>
	);
}
