import { signal } from "@preact/signals";
import { CircleAlert, CircleCheck, Info, TriangleAlert, X } from "lucide-preact";
import type { JSX } from "preact";
import type { Tone } from "./Badge";
import { Button } from "./Button";
import { Icon } from "./Icon";
import { messageOf } from "./States";
import { Text } from "./Text";

interface Toast {
	text: string;
	tone: Tone;
	action?: { label: string; run: () => unknown };
}

const mostShown = 4;
const icons = { plain: Info, accent: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };
const shown = signal<readonly (Toast & { id: number })[]>([]);
let lastId = 0;

function dismiss(id: number): void {
	shown.value = shown.value.filter((other) => other.id !== id);
}

/** Says what has happened. Warnings and errors stay until they are dismissed. */
export function toast(text: string, { tone = "good", action }: Partial<Omit<Toast, "text">> = {}): void {
	const id = ++lastId;
	shown.value = [...shown.value.filter((other) => other.text !== text), { id, text, tone, action }].slice(-mostShown);
	if (tone !== "bad" && tone !== "warn") setTimeout(() => dismiss(id), action ? 12000 : 5000);
}

export function toastError(error: unknown): void {
	toast(messageOf(error), { tone: "bad" });
}

export function Toasts(): JSX.Element {
	return (
		<div class="toasts" role="log" aria-label="Notices">
			{shown.value.map(({ id, text, tone, action }) => (
				<div key={id} class={`toast tone-${tone}`}>
					<Icon of={icons[tone]} />
					<p class="grow">
						<Text lines>{text}</Text>
					</p>
					{action && (
						<Button
							small
							onClick={() => {
								dismiss(id);
								action.run();
							}}
						>
							{action.label}
						</Button>
					)}
					<Button small kind="quiet" icon={X} label="Dismiss" onClick={() => dismiss(id)} />
				</div>
			))}
		</div>
	);
}
