/** A long list of which only the rows near the screen are in the page. */
import {
	defaultRangeExtractor,
	elementScroll,
	observeElementOffset,
	observeElementRect,
	Virtualizer,
	type Range,
} from "@tanstack/virtual-core";
import type { RefObject } from "preact";
import { useCallback, useLayoutEffect, useReducer, useState } from "preact/hooks";

interface Options {
	overscan: number;
	padding: number;
	/** What covers the top of the list. */
	covered?: number;
	/** The rows that have to be there too, given the first of those near the screen. A new function for new rows. */
	pinned: (first: number) => number[];
}

export function useVirtual(
	scroller: RefObject<HTMLElement>,
	rows: readonly { key: string; height: number }[],
	{ overscan, padding, covered = 0, pinned }: Options,
): Virtualizer<HTMLElement, HTMLElement> {
	const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
	const options: ConstructorParameters<typeof Virtualizer<HTMLElement, HTMLElement>>[0] = {
		count: rows.length,
		getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
		estimateSize: (index) => rows[index]?.height ?? 0,
		getScrollElement: () => scroller.current,
		rangeExtractor: useCallback(
			(range: Range) => {
				const near = defaultRangeExtractor(range);
				const all = new Set([...near, ...pinned(near[0] ?? 0)]);
				return [...all].filter((index) => index >= 0 && index < range.count).sort((a, b) => a - b);
			},
			[pinned],
		),
		overscan,
		paddingStart: padding,
		paddingEnd: padding,
		scrollPaddingStart: covered,
		// The row at the top stays there when others come or go above it. The list never follows its end.
		anchorTo: "end",
		scrollEndThreshold: -Infinity,
		scrollToFn: elementScroll,
		observeElementRect,
		observeElementOffset,
		onChange: () => redraw(),
	};
	const [virtual] = useState(() => new Virtualizer(options));
	virtual.setOptions(options);
	useLayoutEffect(() => virtual._didMount(), [virtual]);
	useLayoutEffect(() => virtual._willUpdate());
	return virtual;
}
