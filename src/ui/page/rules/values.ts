import type { Rule } from "../api/types";

/** What a box has of one option; nothing until its rules have come. */
export function valuesOf(loaded: { rules: readonly Rule[] } | null, name: string): string[] {
	return loaded?.rules.find((rule) => rule.name === name)?.values.map(({ text }) => text) ?? [];
}
