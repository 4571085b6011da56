import type { ComponentChildren, JSX } from "preact";

/** A label above one input, and a hint below it. */
export function Field(props: { label: string; hint?: ComponentChildren; children: ComponentChildren }): JSX.Element {
	return (
		<div class="field">
			<label>
				<span>{props.label}</span>
				{props.children}
			</label>
			{props.hint && <p>{props.hint}</p>}
		</div>
	);
}
