// What a screen shows in place of its content.
import { CircleAlert, Info, TriangleAlert } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import type { Tone } from "./Badge";
import { Button } from "./Button";
import { Icon, Spinner, type LucideIcon } from "./Icon";
import { Text } from "./Text";

export function messageOf(error: unknown): string {
	return error instanceof Error ? error.message : String(error);
}

interface EmptyProps {
	icon: LucideIcon;
	title: string;
	/** What to do next. */
	children?: ComponentChildren;
	action?: ComponentChildren;
}

export function EmptyState({ icon, title, children, action }: EmptyProps): JSX.Element {
	return (
		<div class="state">
			<span class="state-icon">
				<Icon of={icon} size={20} />
			</span>
			<h2>{title}</h2>
			{children && <p>{children}</p>}
			{action && <div class="row">{action}</div>}
		</div>
	);
}

export function ErrorState(props: { title: string; error: unknown; retry?: () => unknown }): JSX.Element {
	return (
		<div class="state-failed" role="alert">
			<EmptyState
				icon={CircleAlert}
				title={props.title}
				action={props.retry && <Button onClick={props.retry}>Try again</Button>}
			>
				<Text lines>{messageOf(props.error)}</Text>
			</EmptyState>
		</div>
	);
}

/** Why an act has failed, beside its button. */
export function Failure({ error }: { error: string | null }): JSX.Element | null {
	return error === null ? null : (
		<Callout tone="bad">
			<Text lines>{error}</Text>
		</Callout>
	);
}

/** Fades in late, so that a quick answer shows no flash. */
export function Loading({ children }: { children: ComponentChildren }): JSX.Element {
	return (
		<div class="state state-loading" role="status">
			<Spinner size={20} />
			<p>{children}</p>
		</div>
	);
}

/** A remark within a screen or a dialog. */
export function Callout(props: {
	tone?: Tone;
	icon?: LucideIcon;
	action?: ComponentChildren;
	children: ComponentChildren;
}): JSX.Element {
	const { tone = "plain" } = props;
	return (
		<div class={`callout tone-${tone}`} role={tone === "bad" ? "alert" : "status"}>
			<Icon of={props.icon ?? (tone === "bad" ? CircleAlert : tone === "warn" ? TriangleAlert : Info)} />
			<div class="grow">{props.children}</div>
			{props.action}
		</div>
	);
}
