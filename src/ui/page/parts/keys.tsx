// Keyboard shortcuts. They rest while the user types, and while a dialog is open.
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Dialog, openDialog } from "./Dialog";

export interface Shortcut {
	/** As KeyboardEvent.key has them: "j", "J", "?", "ArrowDown". "Ctrl+Enter" stands for Command too. */
	keys: readonly string[];
	/** Its line on the sheet that ? opens. */
	does: string;
	/** Returning false leaves the key to the browser. */
	run: (event: KeyboardEvent) => unknown;
}

interface Group {
	title: string;
	shortcuts: readonly Shortcut[];
}

const groups = new Set<{ current: Group }>();
const keyNames: Record<string, string> = {
	ArrowUp: "↑",
	ArrowDown: "↓",
	ArrowLeft: "←",
	ArrowRight: "→",
	" ": "Space",
	Escape: "Esc",
};

/** Binds keys for as long as the component is shown. */
export function useShortcuts(title: string, shortcuts: readonly Shortcut[]): void {
	const group = useRef({ title, shortcuts });
	group.current = { title, shortcuts };
	useLayoutEffect(() => {
		groups.add(group);
		return () => groups.delete(group);
	}, []);
}

function belongsToTarget({ target, key }: KeyboardEvent): boolean {
	if (!(target instanceof Element)) return false;
	if (target.matches("textarea, select, input:not([type=checkbox], [type=radio])")) return true;
	return (key === "Enter" || key === " ") && target.matches("a, button, input, summary");
}

addEventListener("keydown", (event) => {
	if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
	// AltGr, and Option on a Mac, type such keys as [ on many layouts.
	if (belongsToTarget(event) || (event.altKey && !/^[^\p{L}\p{N}]$/u.test(event.key))) return;
	const key = (event.ctrlKey && !event.altKey) || event.metaKey ? `Ctrl+${event.key}` : event.key;
	const found = [...groups].flatMap((group) => group.current.shortcuts).findLast(({ keys }) => keys.includes(key));
	if (found && found.run(event) !== false) event.preventDefault();
});

export function showShortcuts(): Promise<void> {
	const sections = new Map<string, Shortcut[]>();
	for (const { current } of groups)
		sections.set(current.title, [...(sections.get(current.title) ?? []), ...current.shortcuts]);
	return openDialog((close): JSX.Element => (
		<Dialog title="Keyboard shortcuts" wide onClose={close}>
			<div class="shortcuts">
				{[...sections].map(([title, shortcuts]) => (
					<section key={title}>
						<h3>{title}</h3>
						<dl>
							{shortcuts.map(({ keys, does }) => (
								<div key={does} class="row">
									<dt class="grow">{does}</dt>
									<dd class="row">
										{keys.map((key) => (
											<kbd key={key}>{keyNames[key] ?? key}</kbd>
										))}
									</dd>
								</div>
							))}
						</dl>
					</section>
				))}
			</div>
		</Dialog>
	));
}
