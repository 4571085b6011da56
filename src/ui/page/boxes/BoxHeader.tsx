// The tabs of one box, what can be done with it, and what its agent last said.
import { Activity, ChevronRight, FileDiff, Gauge, MessageCircleQuestionMark, Shield } from "lucide-preact";
import type { JSX } from "preact";
import type { Box } from "../api/types";
import { now } from "../frame/window";
import { ago, Callout, Icon, Text, useShortcuts, grouped } from "../parts";
import { go, href, route, tabs, type Query, type Tab } from "../router";
import { BoxActions } from "./BoxActions";
import { opening } from "./opening";
import { tell } from "./TellDialog";
import { Usage } from "./Usage";

const looks = {
	review: { label: "Review", icon: FileDiff },
	activity: { label: "Activity", icon: Activity },
	rules: { label: "Rules", icon: Shield },
};

/** So that a tab is found as it was left. */
const lastQueries = new Map<string, Query>();
route.subscribe(({ box, tab, query }) => lastQueries.set(`${box} ${tab}`, query));

function Remarks({ box }: { box: Box }): JSX.Element {
	const reached = box.limits?.reached;
	const address = href(box.name, "rules");
	return (
		<div class="box-remarks">
			{reached && (
				<Callout tone="bad" icon={Gauge}>
					<Text>{reached.summary.charAt(0).toUpperCase() + reached.summary.slice(1)}</Text>{" "}
					<span class="muted">({ago(reached.time, now.value)})</span>. Its files are kept.{" "}
					<a href={address}>Change the limit</a>
				</Callout>
			)}
			{box.question !== null && (
				<Callout tone="warn" icon={MessageCircleQuestionMark}>
					<p>
						The agent asks in its interface. Answer with <code>box attach {box.name}</code>.
					</p>
					<p class="box-question" tabIndex={0}>
						<Text lines>{box.question}</Text>
					</p>
				</Callout>
			)}
			{box.answer && (
				<details class="box-answer">
					<summary class="row">
						<Icon of={ChevronRight} size={14} />
						<b>Last answer</b>
						<span class="ellipsis">
							<Text>{opening(box.answer)}</Text>
						</span>
					</summary>
					<p tabIndex={0}>
						<Text lines>{box.answer.trim()}</Text>
					</p>
				</details>
			)}
		</div>
	);
}

export function BoxHeader({ box }: { box: Box }): JSX.Element {
	const address = (tab: Tab): string => href(box.name, tab, lastQueries.get(`${box.name} ${tab}`));
	useShortcuts("This box", [
		...tabs.map((tab, index) => ({
			keys: [String(index + 1)],
			does: looks[tab].label,
			run: () => go(address(tab)),
		})),
		{ keys: ["T"], does: "Tell the agent", run: () => tell(box) },
	]);
	const files = box.unlanded?.files ?? 0;
	return (
		<>
			<div class="box-bar">
				<nav aria-label="This box">
					{tabs.map((tab) => (
						<a key={tab} href={address(tab)} aria-current={tab === route.value.tab ? "page" : undefined}>
							<Icon of={looks[tab].icon} />
							{looks[tab].label}
							{tab === "review" && files > 0 && <span class="tab-count">{grouped(files)}</span>}
						</a>
					))}
				</nav>
				<Usage box={box} />
				<BoxActions key={box.id} box={box} />
			</div>
			<Remarks box={box} />
		</>
	);
}
