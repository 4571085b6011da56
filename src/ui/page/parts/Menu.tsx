import type { JSX } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import { Button, type ButtonProps } from "./Button";
import { Icon, type LucideIcon } from "./Icon";

export interface MenuItem {
	label: string;
	icon?: LucideIcon;
	danger?: boolean;
	run: () => unknown;
}

/** A button that opens a list of acts. The other properties are the button's. */
export function Menu({ items, ...button }: { items: readonly MenuItem[] } & ButtonProps): JSX.Element {
	const id = useId();
	const menu = useRef<HTMLDivElement>(null);
	const [wasOpened, setOpened] = useState(false);

	function place(event: MouseEvent): void {
		if (!menu.current) return;
		setOpened(true);
		const { top, bottom, right } = (event.currentTarget as HTMLElement).getBoundingClientRect();
		const below = bottom < innerHeight * 0.7;
		Object.assign(menu.current.style, {
			top: below ? `${bottom + 4}px` : "auto",
			bottom: below ? "auto" : `${innerHeight - top + 4}px`,
			right: `${innerWidth - right}px`,
		});
	}

	function move(event: KeyboardEvent): void {
		event.stopPropagation();
		if (event.key === "Tab") menu.current?.hidePopover();
		const all = [...(menu.current?.querySelectorAll("button") ?? [])];
		const at = all.findIndex((item) => item === event.target);
		const next = { ArrowDown: (at + 1) % all.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
		if (next === undefined) return;
		event.preventDefault();
		all.at(next)?.focus();
	}

	return (
		<>
			<Button {...button} aria-haspopup="menu" popovertarget={id} onClick={place} />
			<div ref={menu} id={id} class="menu" role="menu" popover="auto" onKeyDown={move}>
				{(wasOpened ? items : []).map((item, index) => (
					<button
						key={item.label}
						type="button"
						role="menuitem"
						class={item.danger ? "menu-danger" : undefined}
						autofocus={index === 0}
						onClick={() => {
							menu.current?.hidePopover();
							item.run();
						}}
					>
						{item.icon && <Icon of={item.icon} />}
						{item.label}
					</button>
				))}
			</div>
		</>
	);
}
