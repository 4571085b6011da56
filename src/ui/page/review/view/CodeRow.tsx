/** A line of code, or two side by side. */
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Side } from "../../api/types";
import { count, Text } from "../../parts";
import { commentOn } from "../actions";
import type { Line } from "../diff/lines";
import { marksOf, segments, type Mark } from "../diff/segments";
import { wordsOf } from "../diff/words";
import type { RowOf } from "../row";
import { split } from "../state/layout";
import type { Session } from "../state/session";

/** A line is cut here, and grows fivefold with each click. */
const FIRST_SHOWN = 1000;
/** What the server has spelled out, as far as source code would not have the same letters. */
const SPELLED = /<U\+[0-9A-F]{4,6}>|<[89A-F][0-9A-F]>|\^\[(?=[[\]])|\^M(?=.)/g;
const signs = { added: "+", removed: "−", context: "" };

interface Props {
	session: Session;
	row: RowOf<"code">;
}

function Code({ session, row, side, line }: Props & { side: Side; line: Line }): JSX.Element {
	const [limit, setLimit] = useState(FIRST_SHOWN);
	const text = line.text.slice(0, limit).replace(/[\uD800-\uDBFF]$/, "");
	const isPlain = /^[\t -~]*$/.test(text);
	const sought = session.search.pattern.value;
	const layers: Mark[][] = [
		row.file.colours.value?.[side][line[side]] ?? [],
		wordsOf(line).map(([start, end]) => [start, end, "rv-word"]),
		marksOf(text, SPELLED, "spelled"),
		marksOf(line.text.length > limit ? "" : text, /\^M$/g, "rv-return"),
		sought ? marksOf(text, sought, "rv-found") : [],
	];
	return (
		<code class="rv-code" data-sign={signs[line.kind]}>
			{segments(text, layers).map((piece) => (
				<span class={piece.names || undefined}>{isPlain ? piece.text : <Text>{piece.text}</Text>}</span>
			))}
			{line.text.length > limit && (
				<button type="button" class="rv-tag rv-more" data-main onClick={() => setLimit(limit * 5)}>
					{count(line.text.length - text.length, "more character")}
				</button>
			)}
			{line.unended && row.file.change[`${side}_mode`] !== "120000" && (
				<span class="rv-tag">no newline at the end</span>
			)}
		</code>
	);
}

/** A click comments on the line. A drag, or a click with Shift, comments on several. */
function LineNumber({ session, row, side, of }: Props & { side: Side; of: Side }): JSX.Element {
	const { cursor } = session;
	const line = row.pair[of];
	const number = line?.[of] ?? 0;
	const target = row.pair[side]?.[side] ?? 0;
	const own = { file: row.file, side, start: target, end: target };
	const press = (event: PointerEvent): void => {
		if (event.button || event.pointerType !== "mouse") return;
		const from = event.shiftKey ? cursor.lines : null;
		cursor.extendTo(row, from?.file === row.file ? from : own);
		cursor.dragging = true;
		addEventListener(
			"pointerup",
			() => {
				cursor.dragging = false;
				if (cursor.span.value) commentOn(session, cursor.span.value);
			},
			{ once: true },
		);
	};
	return (
		<button
			type="button"
			class="rv-number"
			tabIndex={-1}
			data-number={number || undefined}
			aria-hidden={of !== side || undefined}
			aria-label={`Comment on ${line?.kind === "context" ? side : line?.kind} line ${target}`}
			onPointerDown={press}
			onMouseDown={(event) => event.preventDefault()}
			onClick={(event) => !("pointerType" in event && event.pointerType === "mouse") && commentOn(session, own)}
		/>
	);
}

function Half({ session, row, side, both }: Props & { side: Side; both: boolean }): JSX.Element {
	const { cursor, choice, choosing } = session;
	const line = row.pair[side];
	if (!line) return <div class="rv-line rv-blank" />;
	const span = cursor.span.value;
	const number = span?.file === row.file && (both || span.side === side) ? line[span.side] : 0;
	const selected = span && number >= Math.min(span.start, span.end) && number <= Math.max(span.start, span.end);
	const { change } = row.file;
	const part = change.divisible ? row.above : "whole";
	const left = choosing.value && line.kind !== "context" && !choice.has(change, part);
	const active = both || cursor.sideIn(row.pair) === side;
	const looks = [
		`rv-line rv-${line.kind} rv-${side}`,
		selected && "rv-selected",
		left && "rv-left",
		active && "rv-active",
	];
	return (
		<div
			class={looks.filter(Boolean).join(" ")}
			onPointerEnter={() => cursor.dragging && cursor.extendTo(row)}
			onPointerDown={({ currentTarget }) => {
				if (!cursor.dragging) cursor.span.value = null;
				cursor.side.value = side;
				currentTarget.closest(".rv-changes")?.setAttribute("data-side", side);
			}}
		>
			{(both ? (["old", "new"] as const) : [side]).map((of) => (
				<LineNumber key={of} session={session} row={row} side={side} of={of} />
			))}
			<Code session={session} row={row} side={side} line={line} />
		</div>
	);
}

export function CodeRow({ session, row }: Props): JSX.Element {
	const { old_mode, new_mode } = row.file.change;
	// A new or a deleted file has one side, which may as well have all the width.
	if (!split.value || !old_mode || !new_mode)
		return <Half session={session} row={row} side={row.pair.new ? "new" : "old"} both />;
	return (
		<div class="rv-pair">
			<Half session={session} row={row} side="old" both={false} />
			<Half session={session} row={row} side="new" both={false} />
		</div>
	);
}
