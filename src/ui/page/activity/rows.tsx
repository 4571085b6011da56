// One row of each kind of log.
import type { ComponentChildren, JSX } from "preact";
import type { LogEntry } from "../api/types";
import { Badge, bytes, Text, type Tone } from "../parts";

export function isRefused(entry: LogEntry | undefined): boolean {
	return entry?.verdict === "blocked" || entry?.verdict === "refused";
}

/** Slow to make, and the first screen has no use for it. */
let clock: Intl.DateTimeFormat | undefined;

function Entry({ entry, children }: { entry: LogEntry; children: ComponentChildren }): JSX.Element {
	const time = new Date(entry.time);
	return (
		<div class={isRefused(entry) ? "log-entry log-refused" : "log-entry"}>
			<time class="mono muted" dateTime={entry.time} title={time.toLocaleString()}>
				{Number.isNaN(time.getTime())
					? ""
					: (clock ??= new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" })).format(time)}
			</time>
			{children}
		</div>
	);
}

export function OutputRow({ text }: { text: string }): JSX.Element {
	return (
		<div class="log-line mono">
			<Text lines>{text}</Text>
		</div>
	);
}

const longestCommand = 4000;

function commandOf({ program = "", argv = [] }: LogEntry): string {
	const line = [program, ...argv.slice(1)]
		.map((word) => (/^[^\s'"]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
		.join(" ")
		.replaceAll("\n", "\\n");
	return line.length > longestCommand ? `${line.slice(0, longestCommand)}…` : line;
}

export function ProgramRow({ entry }: { entry: LogEntry }): JSX.Element {
	return (
		<Entry entry={entry}>
			<span class="log-pid mono muted">
				<span class="spoken">process </span>
				{entry.pid}
			</span>
			{isRefused(entry) && <Badge tone="bad">Refused</Badge>}
			<span class="log-main mono grow">
				<Text>{commandOf(entry)}</Text>
			</span>
			{entry.rule && (
				<span class="muted">
					by <Text>{entry.rule}</Text>
				</span>
			)}
		</Entry>
	);
}

const verdicts: Partial<Record<string, { label: string; tone: Tone }>> = {
	allowed: { label: "Allowed", tone: "good" },
	open: { label: "Open", tone: "accent" },
	resolved: { label: "Looked up", tone: "plain" },
	blocked: { label: "Refused", tone: "bad" },
	failed: { label: "Failed", tone: "warn" },
};

export function ConnectionRow({ entry, action }: { entry: LogEntry; action: ComponentChildren }): JSX.Element {
	const { host = "", port, sent, received = 0, reason, via, verdict = "" } = entry;
	const { label, tone } = verdicts[verdict] ?? { label: verdict, tone: "plain" };
	const traffic = sent === undefined ? "" : `${bytes(sent)} sent, ${bytes(received)} received`;
	return (
		<Entry entry={entry}>
			<span class="log-kind">
				<Badge tone={tone}>{label}</Badge>
			</span>
			<span class="log-main log-host mono">
				<Text>{host.includes(":") && port ? `[${host}]` : host}</Text>
				{port ? <span class="muted">:{port}</span> : null}
			</span>
			<span class="log-detail muted">
				<Text>{[via, reason ?? traffic].filter(Boolean).join(" · ")}</Text>
			</span>
			{action}
		</Entry>
	);
}

export function EventRow({ entry }: { entry: LogEntry }): JSX.Element {
	const { event = "", text, status } = entry;
	const wentWrong = event === "limit" || event === "refused" || Boolean(status);
	// The line that `box log` prints starts with the time and the event.
	const words = text.slice(text.indexOf(event) + event.length).trim();
	return (
		<Entry entry={entry}>
			<span class="log-kind">
				<Badge tone={wentWrong ? "bad" : event === "apply" ? "good" : "plain"}>
					<Text>{event}</Text>
				</Badge>
			</span>
			<span class={event === "run" ? "log-main grow mono" : "log-main grow"}>
				<Text>{words}</Text>
			</span>
		</Entry>
	);
}
