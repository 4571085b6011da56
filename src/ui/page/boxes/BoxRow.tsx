import { CornerDownRight } from "lucide-preact";
import type { JSX } from "preact";
import type { Box } from "../api/types";
import { now } from "../frame/window";
import { ago, Badge, count, Icon, Text, visible, grouped } from "../parts";
import { href } from "../router";
import { BoxActions } from "./BoxActions";
import { opening } from "./opening";
import { StandingBadge } from "./standing";

function Unlanded({ box: { unlanded } }: { box: Box }): JSX.Element {
	if (unlanded === null) return <div class="box-unlanded" />;
	const { commits, files, held } = unlanded;
	const lands = [files > 0 && count(files, "file"), commits > 0 && count(commits, "commit")]
		.filter(Boolean)
		.join(", ");
	return (
		<div class="box-unlanded">
			<span class={lands ? undefined : "muted"}>{lands || "Nothing to land"}</span>
			{held > 0 && <span class="muted">{grouped(held)} held</span>}
		</div>
	);
}

export function BoxRow({ box }: { box: Box }): JSX.Element {
	const said = box.question ?? box.answer;
	const { commits = 0, files = 0, held = 0 } = box.unlanded ?? {};
	const toWatch = box.activity === "working" || (box.unlanded !== null && commits + files + held === 0);
	const facts = [
		ago(box.created, now.value),
		box.turns > 0 && count(box.turns, "turn"),
		...box.ports.map((port) => `port ${port}`),
	];
	return (
		<li class="box-row" aria-label={box.name}>
			<div class="box-standing">
				<StandingBadge box={box} />
			</div>
			<div class="box-words">
				<div class="row">
					<a
						class="box-name ellipsis"
						data-box={box.name}
						href={href(box.name, toWatch ? "activity" : "review")}
					>
						{box.name}
					</a>
					{box.queued > 0 && <Badge>{box.queued} queued</Badge>}
					{box.limits?.reached && <Badge tone="bad">Limit reached</Badge>}
					<span class="box-facts grow ellipsis muted" title={visible(box.project)}>
						<Text>{box.project.slice(box.project.lastIndexOf("/") + 1)}</Text> ·{" "}
						<Text>{facts.filter(Boolean).join(" · ")}</Text>
					</span>
				</div>
				{box.task && (
					<p class="ellipsis">
						<span class="spoken">Task: </span>
						<Text>{opening(box.task)}</Text>
					</p>
				)}
				{said && (
					<p class={box.question === null ? "box-said" : "box-said box-asks"}>
						<Icon
							of={CornerDownRight}
							size={13}
							label={box.question === null ? "Last answer:" : "Question:"}
						/>
						<Text>{opening(said)}</Text>
					</p>
				)}
			</div>
			<Unlanded box={box} />
			<BoxActions box={box} />
		</li>
	);
}
