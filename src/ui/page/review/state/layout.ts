/** How the user likes a review laid out, for every box. */
import { computed, signal } from "@preact/signals";
import { kept } from "./kept";

const narrowWindow = matchMedia("(max-width: 860px)");

export const narrow = signal(narrowWindow.matches);
narrowWindow.addEventListener("change", () => (narrow.value = narrowWindow.matches));

export const prefersSplit = kept("review.split", false, localStorage);
/** Two columns of code do not fit a narrow window. */
export const split = computed(() => prefersSplit.value && !narrow.value);

const treeBeside = kept("review.tree", true, localStorage);
const treeAbove = signal(false);
/** In a narrow window the tree covers the code, so it starts closed. */
export const treeShown = computed(() => (narrow.value ? treeAbove : treeBeside).value);

export function showTree(shown: boolean): void {
	(narrow.value ? treeAbove : treeBeside).value = shown;
}
