/** The rows of the cards above the files. */
import {
	ChevronDown,
	ChevronRight,
	GitBranch,
	GitCommitHorizontal,
	Info,
	Lock,
	MessageSquare,
	TriangleAlert,
} from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { ago, Badge, Button, count, Icon, Text, visible, grouped } from "../../parts";
import { setQuery } from "../../router";

import type { OfOverview, RowOf } from "../row";
import type { Session } from "../state/session";
import { showView, stepName } from "../state/views";
import { Path, Status } from "./marks";

const MESSAGE_SHOWN = 2000;

const groups = {
	notes: {
		icon: MessageSquare,
		title: (n: number) => count(n, "comment"),
		more: "on files that are not in this view",
	},
	commits: { icon: GitCommitHorizontal, title: (n: number) => (n ? count(n, "commit") : "History"), more: "" },
	held: {
		icon: Lock,
		title: (n: number) => `${count(n, "path")} held`,
		more: "in the box, and not part of an apply",
	},
	flagged: { icon: TriangleAlert, title: (n: number) => `${count(n, "file")} to check`, more: "before you apply" },
	others: { icon: GitBranch, title: () => "Other work", more: "in the box, and not in these changes" },
};

interface Props<Kind extends OfOverview["kind"]> {
	session: Session;
	row: RowOf<Kind>;
}

function Group({ session, row: { group, size, open } }: Props<"group">): JSX.Element {
	const { icon, title, more } = groups[group];
	const isStepwise = session.opened.value?.view.kind === "commits" && size > 0;
	const held = group === "held" ? (session.opened.value?.review.held ?? []) : [];
	const untracked = held.reduce((sum, { reason, files }) => sum + (reason === "untracked" ? files : 0), 0);
	return (
		<div class={`rv-head rv-group rv-group-${group} row`}>
			<button
				type="button"
				class="row grow"
				data-main
				aria-expanded={open}
				onClick={() => (session.groups.value = { ...session.groups.value, [group]: !open })}
			>
				<Icon of={open ? ChevronDown : ChevronRight} />
				<Icon of={icon} class="rv-group-icon" />
				<b>{group === "commits" && isStepwise ? "This commit" : title(size)}</b>{" "}
				<span class="muted ellipsis rv-extra">{more}</span>
			</button>
			{untracked > 1 && (
				<Button small onClick={() => session.release("untracked")}>
					Release {grouped(untracked)} untracked
				</Button>
			)}
		</div>
	);
}

function CommitRow({ session, row: { commit, linked } }: Props<"commit">): JSX.Element {
	const [whole, setWhole] = useState(false);
	const message = commit.message.trim();
	const [subject = "", ...body] = (whole ? message : message.slice(0, MESSAGE_SHOWN)).split("\n");
	const place = session.opened.value?.review.roots[commit.root]?.place;
	const show = (): void =>
		setQuery({ view: "commits", step: stepName({ ...commit, commit: commit.id }) }, { push: true });
	return (
		<div class="rv-item rv-commit">
			<div class="grow">
				<Text lines>{subject}</Text>
				{body.length > 0 && (
					<p class="muted">
						<Text lines>{body.join("\n").trim()}</Text>
					</p>
				)}
				{!whole && message.length > MESSAGE_SHOWN && (
					<Button small onClick={() => setWhole(true)}>
						Show the whole message
					</Button>
				)}
			</div>
			<span class="rv-byline muted" title={`Committed by ${visible(commit.committer)}`}>
				<Text>{[place, commit.author, ago(commit.time)].filter(Boolean).join(" · ")}</Text>
			</span>
			{linked ? (
				<Button small kind="quiet" class="mono" data-main title="Show this commit" onClick={show}>
					{commit.id.slice(0, 7)}
				</Button>
			) : (
				<span class="mono muted">{commit.id.slice(0, 7)}</span>
			)}
		</div>
	);
}

function HeldRow({ session, row: { held } }: Props<"held">): JSX.Element {
	return (
		<div class="rv-item row">
			<Status status={held.status} />
			<div class="rv-title grow">
				<Path path={held.path} />
				{held.path.endsWith("/") && <Badge>{count(held.files, "file")}</Badge>}
				<span class="muted">
					<Text>{held.text}</Text>
				</span>
			</div>
			{held.releasable ? (
				<Button
					small
					data-main
					aria-label={`Release ${visible(held.path)}`}
					onClick={() => session.release(held)}
				>
					Release
				</Button>
			) : (
				<Badge tone={held.verdict === "never" ? "bad" : "plain"}>
					{held.verdict === "never" ? "Never lands" : "Cannot be released"}
				</Badge>
			)}
		</div>
	);
}

function FlaggedRow({ session, row: { target } }: Props<"flagged">): JSX.Element {
	const { path, status, flags } = target.change;
	return (
		<div class="rv-item row">
			<Status status={status} />
			<div class="rv-title grow">
				<Path path={path} />
				<span class="muted">
					<Text>{flags.map((flag) => flag.text).join("; ")}</Text>
				</span>
			</div>
			<Button small data-main aria-label={`Show ${visible(path)}`} onClick={() => session.cursor.toFile(target)}>
				Show
			</Button>
		</div>
	);
}

function OtherRow({ row: { other } }: Props<"other">): JSX.Element {
	const amounts = [
		other.commits && count(other.commits, "commit"),
		other.uncommitted && count(other.uncommitted, "uncommitted path"),
	];
	return (
		<div class="rv-item row">
			<div class="rv-title grow">
				<Path path={other.name} />
				<span class="muted">{[other.kind, ...amounts].filter(Boolean).join(", ")}</span>
			</div>
			{other.kind !== "worktree" && (
				<Button
					small
					data-main
					aria-label={`Review ${visible(other.name)}`}
					onClick={() => showView({ kind: "all" }, other.key)}
				>
					Review
				</Button>
			)}
		</div>
	);
}

export function OverviewRow({ session, row }: Props<OfOverview["kind"]>): JSX.Element {
	switch (row.kind) {
		case "group":
			return <Group session={session} row={row} />;
		case "commit":
			return <CommitRow session={session} row={row} />;
		case "held":
			return <HeldRow session={session} row={row} />;
		case "flagged":
			return <FlaggedRow session={session} row={row} />;
		case "other":
			return <OtherRow session={session} row={row} />;
		case "aside":
			return (
				<div class="rv-item rv-remark row tone-plain">
					<Icon of={Info} />
					<Text>{row.text}</Text>
				</div>
			);
	}
}
