/** The scrolling list of cards. */
import type { VirtualItem } from "@tanstack/virtual-core";
import type { JSX } from "preact";
import { useCallback, useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useDrawn, visible } from "../../parts";
import { isLockFile } from "../folding";
import { HEAD_HEIGHT, SPACE_HEIGHT, type Row } from "../row";
import type { ChangedFile } from "../state/file";
import { split } from "../state/layout";
import type { Session } from "../state/session";
import { RowView } from "./RowView";
import { useVirtual } from "./virtual";

/** Files this many pixels below the screen are fetched before they are reached. */
const LOOK_AHEAD = 1200;

function filesOf(rows: readonly Row[], wanted: (row: Row) => boolean): ChangedFile[] {
	return [...new Set(rows.flatMap((row) => (wanted(row) && row.file) || []))];
}

/** Nobody is expected to read a lock file, so its heading is enough. */
function countsAsRead(row: Row): boolean {
	if (row.kind === "head") return isLockFile(row.file.change);
	return row.kind === "code" || row.kind === "image" || (row.kind === "remark" && !row.file.change.hunks);
}

/** Fetches what is near the screen, and notes what is on it. */
function follow(session: Session, near: readonly Row[], onScreen: readonly Row[]): void {
	const { cursor, seen } = session;
	const opened = session.opened.peek();
	if (!opened) return;
	void opened.load(filesOf(near, (row) => row.kind === "pending"));
	seen.add(
		filesOf(onScreen, countsAsRead).map((file) => file.change),
		opened.view,
	);

	const atCursor = onScreen.find((row) => row.key === cursor.key.peek())?.file;
	if (!cursor.jump.peek())
		cursor.file.value = atCursor ?? filesOf(onScreen, (row) => row.kind !== "space")[0] ?? null;
}

/** When the row with the focus goes, as a held path does on its release, the one in its place takes over. */
function useHeir({ cursor, rows }: Session, current: number): void {
	const before = useRef(current);
	useLayoutEffect(() => {
		const isLost = current < 0 && cursor.key.peek() !== null && document.activeElement === document.body;
		const wasInSight = before.current >= cursor.onScreen.first && before.current <= cursor.onScreen.last;
		const heir =
			isLost &&
			wasInSight &&
			rows.list
				.peek()
				.slice(before.current, before.current + 2)
				.find((row) => row.kind !== "space");
		if (heir) cursor.go(heir.key);
		before.current = current;
	}, [current]);
}

/** After a reload, or a visit to another tab, the reader is back in the file where they were. */
function usePlace(session: Session, top: Row | undefined): void {
	const view = JSON.stringify(session.opened.value?.view);
	const key = top?.file?.change.key ?? null;
	useLayoutEffect(() => {
		const { view: viewThen, key: keyThen } = session.place;
		const file = session.files.peek().find(({ change }) => change.key === keyThen);
		if (file && viewThen === view && !session.cursor.jump.peek())
			session.cursor.go(`${file.serial}`, "start", false);
	}, []);
	useEffect(() => void (session.place = { view, key }), [view, key]);
}

export function Changes({ session }: { session: Session }): JSX.Element {
	const { rows, cursor } = session;
	const list = rows.list.value;
	const scroller = useRef<HTMLDivElement>(null);
	const drawn = useDrawn();
	const key = cursor.key.value;
	const jump = cursor.jump.value;
	const current = useMemo(() => rows.indexOf(key), [list, key]);
	const virtual = useVirtual(scroller, list, {
		overscan: drawn ? 12 : 0,
		padding: SPACE_HEIGHT,
		covered: list[current]?.kind === "head" ? 0 : HEAD_HEIGHT,
		// The cursor's row may have the focus, and a half-typed comment in it.
		pinned: useCallback(
			(first) => [rows.cardAt(first).head, ...(current < 0 ? [] : [rows.cardAt(current).head, current])],
			[list, current],
		),
	});
	const items = virtual.getVirtualItems();
	const { startIndex: first = 0, endIndex: last = -1 } = virtual.range ?? {};
	cursor.onScreen = { first, last };

	useLayoutEffect(() => {
		if (!jump || !items.length) return;
		if (jump.key === null) virtual.scrollToOffset(0);
		else if (current >= 0) virtual.scrollToIndex(current, { align: jump.align });
		const element = scroller.current?.querySelector<HTMLElement>(`[data-index="${current}"]`);
		if (jump.focus && !element?.contains(document.activeElement)) element?.focus({ preventScroll: true });
		cursor.jump.value = null;
	});
	const ahead = virtual.getVirtualItemForOffset((virtual.scrollOffset ?? 0) + innerHeight + LOOK_AHEAD);
	const near = list.slice(Math.max(0, first - 4), Math.max(last, ahead?.index ?? 0) + 1);
	useLayoutEffect(() => follow(session, near, list.slice(first, last + 1)), [list, first, last]);
	// Colours come once the text is drawn, which is whole without them.
	useEffect(() => {
		if (!drawn || virtual.isScrolling) return;
		for (const file of filesOf(near, (row) => row.kind === "code")) file.colour().catch(() => undefined);
	}, [list, first, last, drawn, virtual.isScrolling]);
	useHeir(session, current);
	usePlace(session, first > 0 ? list[first + 1] : undefined);

	const cards = new Map<number, VirtualItem[]>();
	for (const item of items) {
		const { head } = rows.cardAt(item.index);
		if (list[item.index]?.kind !== "space") cards.set(head, [...(cards.get(head) ?? []), item]);
	}
	return (
		<div
			ref={scroller}
			class={split.value ? "rv-changes rv-split" : "rv-changes"}
			role="region"
			aria-label="Changes"
			tabIndex={0}
		>
			<div class="rv-canvas" style={{ height: virtual.getTotalSize() }}>
				{[...cards].map(([head, inside]) => {
					const top = virtual.measurementsCache[head]?.start ?? 0;
					const end = virtual.measurementsCache[rows.cardAt(head).space]?.start ?? 0;
					const change = list[head]?.file?.change;
					const digits = String(Math.max(change?.old_lines ?? 0, change?.new_lines ?? 0, 100)).length;
					return (
						<div
							key={list[head]?.key}
							class="rv-card"
							role={change && "group"}
							aria-label={change && visible(change.path)}
							style={{ top, height: end - top, "--digits": digits }}
						>
							{inside.map(({ index, start }) => {
								const row = list[index];
								return (
									row && (
										<div
											key={row.key}
											ref={virtual.measureElement}
											data-index={index}
											class={`rv-row rv-row-${row.kind}${index === current ? " rv-current" : ""}`}
											style={index === head ? undefined : { top: start - top }}
											tabIndex={-1}
											onFocusIn={() => {
												cursor.key.value = row.key;
												cursor.file.value = row.file ?? cursor.file.value;
											}}
										>
											<RowView session={session} row={row} />
										</div>
									)
								);
							})}
						</div>
					);
				})}
			</div>
		</div>
	);
}
