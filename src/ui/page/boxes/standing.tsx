// How each box stands, and which ones wait for the user.
import { computed, effect, signal } from "@preact/signals";
import {
	CircleCheck,
	CircleDashed,
	CircleX,
	GitPullRequestArrow,
	MessageCircleMore,
	MessageCircleQuestionMark,
} from "lucide-preact";
import type { JSX } from "preact";
import { boxes } from "../api/feed";
import type { Box } from "../api/types";
import { pageVisible } from "../frame/window";
import { Badge, Icon, Spinner, type LucideIcon, type Tone } from "../parts";
import { route } from "../router";

export interface Standing {
	group: "waiting" | "working" | "resting";
	label: string;
	tone: Tone;
	/** A spinner, if there is none. */
	icon?: LucideIcon;
}

/** For each box, how many turns had ended when the page first listed it, or when the user last had it open. */
const seenTurns = signal<Readonly<Record<string, number>>>({});
effect(() => {
	const open = pageVisible.value ? route.value.box : null;
	const before = seenTurns.peek();
	seenTurns.value = Object.fromEntries(
		(boxes.value ?? []).map(({ id, name, turns }) => [id, name === open ? turns : (before[id] ?? turns)]),
	);
});

export function standingOf(box: Box): Standing {
	if (box.question !== null)
		return { group: "waiting", label: "Asks you", tone: "warn", icon: MessageCircleQuestionMark };
	const hasNews = box.turns > (seenTurns.value[box.id] ?? box.turns);
	const hasWork = box.unlanded !== null && box.unlanded.commits + box.unlanded.files > 0;
	switch (box.activity) {
		case "working":
			return { group: "working", label: "Working", tone: "accent" };
		case "waiting":
			return { group: "waiting", label: "Waiting", tone: "warn", icon: MessageCircleMore };
		case "failed":
			return {
				group: box.task !== null || hasWork ? "waiting" : "resting",
				label: "Failed",
				tone: "bad",
				icon: CircleX,
			};
		case "done":
			if (hasWork) return { group: "waiting", label: "To review", tone: "good", icon: GitPullRequestArrow };
			return {
				group: hasNews ? "waiting" : "resting",
				label: "Done",
				tone: hasNews ? "good" : "plain",
				icon: CircleCheck,
			};
		case null:
			return {
				group: "resting",
				label: box.state === "live" ? "Live" : "Not started",
				tone: "plain",
				icon: CircleDashed,
			};
	}
}

export const waiting = computed(() => (boxes.value ?? []).filter((box) => standingOf(box).group === "waiting"));

export function StandingBadge({ box }: { box: Box }): JSX.Element {
	const { label, tone, icon } = standingOf(box);
	return (
		<Badge tone={tone}>
			{icon ? <Icon of={icon} size={12} /> : <Spinner size={12} />}
			{label}
		</Badge>
	);
}
