import type { ComponentChildren, JSX } from "preact";
import { Icon, type LucideIcon } from "./Icon";

export type Tone = "plain" | "accent" | "good" | "warn" | "bad";

export function Badge(props: {
	tone?: Tone;
	icon?: LucideIcon;
	title?: string;
	children: ComponentChildren;
}): JSX.Element {
	return (
		<span class={`badge tone-${props.tone ?? "plain"}`} title={props.title}>
			{props.icon && <Icon of={props.icon} size={12} />}
			{props.children}
		</span>
	);
}
