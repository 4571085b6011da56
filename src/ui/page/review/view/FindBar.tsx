/** The field that searches the changes. */
import { ChevronDown, ChevronUp, Search, X } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button, count, Icon } from "../../parts";
import type { Session } from "../state/session";

export function FindBar({ session: { search, cursor } }: { session: Session }): JSX.Element {
	const input = useRef<HTMLInputElement>(null);
	const found = search.found.value;
	useLayoutEffect(() => (input.current?.focus(), input.current?.select()), []);
	const close = (): void => {
		search.shown.value = false;
		if (cursor.key.value) cursor.go(cursor.key.value);
	};
	return (
		<div class="rv-find row" role="search">
			<Icon of={Search} />
			<input
				ref={input}
				id="rv-find"
				aria-label="Find in the changes"
				placeholder="Find in the changes"
				value={search.text.value}
				onInput={({ currentTarget }) => {
					search.text.value = currentTarget.value;
					search.forget();
				}}
				onKeyDown={({ key, shiftKey }) => {
					if (key === "Enter") void search.next(shiftKey ? -1 : 1);
					if (key === "Escape") close();
				}}
			/>
			<Button kind="quiet" icon={ChevronUp} label="Previous match" onClick={() => search.next(-1)} />
			<Button
				kind="quiet"
				icon={ChevronDown}
				label="Next match"
				busy={search.busy.value}
				onClick={() => search.next(1)}
			/>
			<span class="muted grow" role="status">
				{found &&
					(found.length ? `${search.at.value + 1} of ${count(found.length, "line")}` : "No line has that.")}
			</span>
			<Button kind="quiet" icon={X} label="Close the search" onClick={close} />
		</div>
	);
}
