// What a box does: its output, its programs, its connections and its events.
import "./activity.css";

import { SearchX, ShieldX } from "lucide-preact";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { call } from "../api/client";
import { useLoaded } from "../api/hooks";
import type { WatchedBox } from "../api/types";
import { Awaiting } from "../frame/LinkState";
import {
	Button,
	Callout,
	count,
	EmptyState,
	ErrorState,
	Filter,
	matcher,
	messageOf,
	Segmented,
	Text,
	useShortcuts,
} from "../parts";
import { route, setQuery } from "../router";
import { valuesOf } from "../rules/values";
import { AllowButton } from "./AllowButton";
import { EmptyLog } from "./EmptyLog";
import { mostRows, useLog, type LogKind, type Row } from "./log";
import { LogList } from "./LogList";
import { ConnectionRow, EventRow, isRefused, OutputRow, ProgramRow } from "./rows";

const output = { value: "output", label: "Output", key: "o", noun: "line" } as const;
const kinds = [
	output,
	{ value: "programs", label: "Programs", key: "p", noun: "program" },
	{ value: "connections", label: "Connections", key: "c", noun: "connection" },
	{ value: "events", label: "Events", key: "e", noun: "event" },
] as const;

function LogView({ box, kind }: { box: WatchedBox; kind: (typeof kinds)[number] }): JSX.Element {
	const { rows, error, retry } = useLog(box, kind.value);
	const usesRules = kind.value === "programs" || kind.value === "connections";
	const rules = useLoaded(
		async (signal) => (usesRules ? call("rules", { box: box.name }, { signal }) : { rules: [] }),
		[],
	);
	const [filter, setFilter] = useState("");
	const [onlyRefused, setOnlyRefused] = useState(false);
	const refused = useMemo(() => rows?.filter(({ entry }) => isRefused(entry)) ?? [], [rows]);
	const shown = useMemo(() => {
		const matches = matcher(filter);
		const among = onlyRefused ? refused : (rows ?? []);
		return filter ? among.filter(({ text }) => matches(text)) : among;
	}, [rows, filter, onlyRefused]);
	const allowed = new Set(valuesOf(rules.value, "allow"));
	for (const port of valuesOf(rules.value, "host-port")) allowed.add(`localhost:${port}`);

	function draw({ text, entry }: Row): JSX.Element {
		if (!entry) return <OutputRow text={text} />;
		if (kind.value === "programs") return <ProgramRow entry={entry} />;
		if (kind.value === "events") return <EventRow entry={entry} />;
		const { rule } = entry;
		return (
			<ConnectionRow
				entry={entry}
				action={
					rule && <AllowButton box={box} rule={rule} allowed={allowed.has(rule)} onAllowed={rules.reload} />
				}
			/>
		);
	}

	function showAll(): void {
		setFilter("");
		setOnlyRefused(false);
	}

	function content(): JSX.Element {
		if (error && !rows?.length) return <ErrorState title="The log cannot be read" error={error} retry={retry} />;
		if (rows === null) return <Awaiting>Reading the log…</Awaiting>;
		if (rows.length === 0) return <EmptyLog box={box} kind={kind.value} rules={rules} />;
		if (shown.length === 0)
			return (
				<EmptyState
					icon={SearchX}
					title={`No ${kind.noun} matches`}
					action={<Button onClick={showAll}>Clear the filter</Button>}
				/>
			);
		return (
			<LogList
				key={`${onlyRefused} ${filter}`}
				label={kind.label}
				rows={shown}
				rowHeight={kind === output ? 19 : 28}
				draw={draw}
			/>
		);
	}

	const total = rows?.length ?? 0;
	return (
		<>
			<div class="log-tools row">
				<span class="log-count grow ellipsis muted">
					{shown.length < total && `${shown.length.toLocaleString("en")} of `}
					{total === mostRows && "the last "}
					{total > 0 && count(total, kind.noun)}
				</span>
				{(refused.length > 0 || onlyRefused) && (
					<Button icon={ShieldX} aria-pressed={onlyRefused} onClick={() => setOnlyRefused(!onlyRefused)}>
						{refused.length.toLocaleString("en")} refused
					</Button>
				)}
				<Filter group="Activity" value={filter} onChange={setFilter} />
			</div>
			<div class="log-content">
				{Boolean(error) && total > 0 && (
					<Callout
						tone="bad"
						action={
							<Button small onClick={retry}>
								Try again
							</Button>
						}
					>
						<Text lines>{messageOf(error)}</Text>
					</Callout>
				)}
				{content()}
			</div>
		</>
	);
}

export function ActivityScreen({ box }: { box: WatchedBox }): JSX.Element {
	const kind = kinds.find(({ value }) => value === route.value.query.log) ?? output;
	const choose = (log: LogKind): void => setQuery({ log });
	useShortcuts(
		"Activity",
		kinds.map(({ value, label, key }) => ({ keys: [key], does: label, run: () => choose(value) })),
	);
	return (
		<div class="activity">
			<div class="log-kinds">
				<Segmented label="Log" value={kind.value} options={kinds} onChange={choose} />
			</div>
			<LogView key={kind.value} box={box} kind={kind} />
		</div>
	);
}
