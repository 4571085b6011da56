/** What there is to say about a changed file, besides its lines. */
import type { FileChange } from "../api/types";
import { bytes } from "../parts";
import type { Remark } from "./row";

const kinds: Record<string, string> = {
	"100644": "a plain file",
	"100755": "an executable file",
	"120000": "a symbolic link",
	"160000": "a submodule",
};

export function changesMode({ old_mode, new_mode }: FileChange): boolean {
	return old_mode !== null && new_mode !== null && old_mode !== new_mode;
}

function sizes(change: FileChange): string {
	const sides = (["old", "new"] as const).filter((side) => change[`${side}_mode`]);
	return sides.map((side) => bytes(change[`${side}_size`])).join(" → ");
}

function aboutContent(change: FileChange): string | null {
	const mode = change.new_mode ?? change.old_mode;
	if (change.too_large) return `This change is too large to show here (${sizes(change)}). Read it with box diff.`;
	if (change.old_version === change.new_version) return "Its content is the same.";
	if (mode === "120000") return "A symbolic link. Its line is the path that it leads to.";
	if (mode === "160000") return "A submodule's pointer.";
	if (change.binary) return change.image ? null : `A binary file, ${sizes(change)}.`;
	return change.hunks || change.image
		? null
		: change.old_size + change.new_size
			? "No line differs."
			: "An empty file.";
}

export function remarksOn(change: FileChange): Remark[] {
	const { old_path, old_mode, new_mode, released } = change;
	const remarks: Remark[] = change.flags.map(({ text }) => ({ tone: "warn", text: `Check: ${text}` }));
	const kind = (mode: string | null): string => `${kinds[mode ?? ""] ?? "a file"} (${mode})`;
	const content = aboutContent(change);
	if (released) remarks.push({ tone: "accent", text: `Released. It would be held: ${released}` });
	if (old_path) remarks.push({ tone: "plain", text: `Renamed from ${old_path}`, part: "name" });
	if (changesMode(change))
		remarks.push({ tone: "plain", text: `Was ${kind(old_mode)}, and is now ${kind(new_mode)}.`, part: "mode" });
	if (content) remarks.push({ tone: change.too_large ? "warn" : "plain", text: content });
	return remarks;
}
