// What a box uses, against its limits.
import type { JSX } from "preact";
import type { Box, Limits } from "../api/types";
import { bytes, visible } from "../parts";

const plain = (amount: number): string => amount.toLocaleString("en", { maximumFractionDigits: 1 });
const meters: readonly { key: Exclude<keyof Limits, "reached">; label: string; write: (amount: number) => string }[] = [
	{ key: "memory", label: "Memory", write: bytes },
	{ key: "cpus", label: "CPU", write: plain },
	{ key: "pids", label: "Processes", write: plain },
	{ key: "disk", label: "Disk", write: bytes },
];

export function Usage({ box: { limits } }: { box: Box }): JSX.Element | null {
	if (!limits) return null;
	return (
		<div class="usage">
			{meters.map(({ key, label, write }) => {
				const meter = limits[key];
				if (!meter) return null;
				const { used, limit } = meter;
				const share = Math.min(1, (used ?? 0) / limit);
				const reached = limits.reached?.limit === key ? limits.reached : null;
				const words = used === null ? `up to ${write(limit)}` : `${write(used)} of ${write(limit)}`;
				return (
					<div
						key={key}
						class={`meter tone-${reached ? "bad" : share >= 0.85 ? "warn" : "accent"}`}
						role="meter"
						aria-label={label}
						aria-valuemin={0}
						aria-valuemax={limit}
						aria-valuenow={Math.min(limit, used ?? 0)}
						aria-valuetext={reached ? `${words}, limit reached` : words}
						title={reached ? visible(reached.summary) : undefined}
					>
						<span>
							{label} <b>{words}</b>
						</span>
						<span class="meter-track">
							<span style={{ width: `${share * 100}%` }} />
						</span>
					</div>
				);
			})}
		</div>
	);
}
