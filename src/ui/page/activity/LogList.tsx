// A list that holds only the rows near the screen, and follows its end until the user scrolls away.
import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from "@tanstack/virtual-core";
import { ArrowDown } from "lucide-preact";
import type { JSX } from "preact";
import { useCallback, useLayoutEffect, useReducer, useRef, useState } from "preact/hooks";
import { Button, useShortcuts } from "../parts";
import type { Row } from "./log";

interface Props {
	label: string;
	rows: readonly Row[];
	/** Of a row that does not wrap. */
	rowHeight: number;
	draw: (row: Row) => JSX.Element;
}

function isAtEnd(element: HTMLElement): boolean {
	return element.scrollHeight - element.scrollTop - element.clientHeight < 2;
}

export function LogList({ label, rows, rowHeight, draw }: Props): JSX.Element {
	const scroller = useRef<HTMLDivElement>(null);
	const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
	const [following, setFollowing] = useState(true);
	const lastTop = useRef(0);
	const options = {
		count: rows.length,
		getItemKey: useCallback((index: number) => rows[index]?.id ?? -1, [rows]),
		getScrollElement: () => scroller.current,
		estimateSize: () => rowHeight,
		observeElementRect,
		observeElementOffset,
		scrollToFn: elementScroll,
		onChange: () => redraw(),
		// Keeps the rows in sight still when older ones are dropped.
		anchorTo: following ? ("start" as const) : ("end" as const),
		useAnimationFrameWithResizeObserver: true,
		overscan: 12,
		paddingStart: 6,
		paddingEnd: 12,
	};
	const [list] = useState(() => new Virtualizer<HTMLDivElement, HTMLDivElement>(options));
	list.setOptions(options);
	useLayoutEffect(() => list._didMount(), []);
	useLayoutEffect(() => {
		const element = scroller.current;
		// The list hears of a scroll first, and is drawn again before `onScroll` has.
		const hasLeft = element !== null && !isAtEnd(element) && element.scrollTop < lastTop.current;
		list._willUpdate();
		if (!element || !following || hasLeft) return;
		// A row must not move from under a button that is about to be pressed, or from a selection.
		const inUse = element.querySelector("button:hover, button:focus-visible") !== null;
		const selection = getSelection();
		if (inUse || (selection?.type === "Range" && element.contains(selection.anchorNode))) return;
		element.scrollTop = element.scrollHeight;
		lastTop.current = element.scrollTop;
	});

	function onScroll({ currentTarget: element }: { currentTarget: HTMLElement }): void {
		if (isAtEnd(element)) setFollowing(true);
		else if (element.scrollTop < lastTop.current) setFollowing(false);
		lastTop.current = element.scrollTop;
	}

	function toEnd(): void {
		setFollowing(true);
		scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
	}

	useShortcuts("Activity", [
		{ keys: ["j"], does: "Scroll down", run: () => scroller.current?.scrollBy({ top: 3 * rowHeight }) },
		{ keys: ["k"], does: "Scroll up", run: () => scroller.current?.scrollBy({ top: -3 * rowHeight }) },
		{ keys: ["g"], does: "Go to the start", run: () => scroller.current?.scrollTo({ top: 0 }) },
		{ keys: ["G"], does: "Follow the end", run: toEnd },
	]);

	const items = list.getVirtualItems();
	return (
		<div class="log">
			<div
				ref={scroller}
				class="log-scroller"
				role="region"
				aria-label={label}
				tabIndex={0}
				onScroll={onScroll}
				onPointerOut={() => redraw()}
			>
				<div
					role="list"
					style={{ height: `${list.getTotalSize()}px`, paddingTop: `${items[0]?.start ?? 0}px` }}
				>
					{items.map(({ index, key }) => {
						const row = rows[index];
						return (
							row && (
								<div
									key={key}
									ref={list.measureElement}
									role="listitem"
									data-index={index}
									aria-posinset={index + 1}
									aria-setsize={rows.length}
								>
									{draw(row)}
								</div>
							)
						);
					})}
				</div>
			</div>
			{!following && (
				<Button class="log-latest" icon={ArrowDown} onClick={toEnd}>
					Latest
				</Button>
			)}
		</div>
	);
}
