import { Search } from "lucide-preact";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { Icon } from "./Icon";
import { useShortcuts } from "./keys";

/** A field that / goes to, Enter leaves and Escape clears. `group` is its place on the sheet of shortcuts. */
export function Filter(props: { group: string; value: string; onChange: (value: string) => void }): JSX.Element {
	const input = useRef<HTMLInputElement>(null);
	useShortcuts(props.group, [
		{ keys: ["/"], does: "Filter", run: () => (input.current?.focus(), input.current?.select()) },
	]);
	return (
		<div class="filter">
			<Icon of={Search} size={14} />
			<input
				ref={input}
				type="search"
				aria-label="Filter"
				placeholder="Filter"
				spellcheck={false}
				value={props.value}
				onInput={(event) => props.onChange(event.currentTarget.value)}
				onKeyDown={(event) => {
					if (event.key === "Escape") props.onChange("");
					if (event.key === "Escape" || event.key === "Enter") event.currentTarget.blur();
				}}
			/>
		</div>
	);
}

/** Whether a text has each word of the filter, in any case. */
export function matcher(filter: string): (text: string) => boolean {
	const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
	return (text) => words.every((word) => text.toLowerCase().includes(word));
}
