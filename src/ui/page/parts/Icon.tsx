import { LoaderCircle, type LucideIcon } from "lucide-preact";
import type { JSX } from "preact";

export type { LucideIcon };

/** One of lucide-preact's icons. Screen readers skip it unless it has a label. */
export function Icon(props: { of: LucideIcon; size?: number; label?: string; class?: string }): JSX.Element {
	const { of: Shape, size = 15, label } = props;
	const spoken = label ? ({ role: "img", "aria-label": label } as const) : { "aria-hidden": true };
	return <Shape size={size} strokeWidth={1.9} class={props.class} {...spoken} />;
}

export function Spinner({ size }: { size?: number }): JSX.Element {
	return <Icon of={LoaderCircle} size={size} class="spinner" />;
}
