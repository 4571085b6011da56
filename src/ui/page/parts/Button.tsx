import type { ButtonHTMLAttributes, ComponentChildren, JSX } from "preact";
import { Icon, Spinner, type LucideIcon } from "./Icon";

export interface ButtonProps extends Omit<ButtonHTMLAttributes<HTMLButtonElement>, "class" | "onClick"> {
	kind?: "plain" | "primary" | "quiet" | "danger";
	small?: boolean;
	icon?: LucideIcon;
	/** Its name for screen readers and its tooltip; a button without text needs one. */
	label?: string;
	/** Shows a spinner and ignores clicks, but keeps the focus. */
	busy?: boolean;
	class?: string;
	onClick?: (event: MouseEvent) => unknown;
	children?: ComponentChildren;
}

export function Button(props: ButtonProps): JSX.Element {
	const { kind = "plain", small, icon, label, busy, class: more, onClick, children, ...rest } = props;
	const classes = ["button", `button-${kind}`, small && "button-small", !children && "button-icon", more];
	return (
		<button
			type="button"
			class={classes.filter(Boolean).join(" ")}
			aria-label={label}
			title={label}
			aria-disabled={busy || undefined}
			onClick={(event) => (busy ? event.preventDefault() : onClick?.(event))}
			{...rest}
		>
			{busy ? <Spinner /> : icon && <Icon of={icon} />}
			{children}
		</button>
	);
}

interface SegmentedProps<T> {
	label: string;
	value: T;
	options: readonly { value: T; label: ComponentChildren }[];
	onChange: (value: T) => void;
}

/** A few buttons, one of which is pressed. */
export function Segmented<T extends string>({ label, value, options, onChange }: SegmentedProps<T>): JSX.Element {
	return (
		<div class="segmented" role="group" aria-label={label}>
			{options.map((option) => (
				<button
					key={option.value}
					type="button"
					aria-pressed={option.value === value}
					onClick={() => onChange(option.value)}
				>
					{option.label}
				</button>
			))}
		</div>
	);
}
