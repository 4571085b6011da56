/** The ways to look at a box, as the address has them. */
import type { Review, View } from "../../api/types";
import { setQuery, type Query } from "../../router";

export function viewOf({ view, turn, against }: Query): View {
	if (against) return { kind: "against", other: against };
	if (turn && /^[1-9]\d*$/.test(turn)) return { kind: "turn", turn: Number(turn) };
	return { kind: view === "since" || view === "commits" ? view : "all" };
}

export function showView(view: View, ref?: string): void {
	const query = {
		view: view.kind === "since" || view.kind === "commits" ? view.kind : undefined,
		turn: view.kind === "turn" ? String(view.turn) : undefined,
		against: view.kind === "against" ? view.other : undefined,
		step: undefined,
		ref,
	};
	setQuery(query, { push: true });
}

export function stepName({ commit, root }: Pick<Review["steps"][number], "commit" | "root">): string {
	return `${root}-${commit?.slice(0, 12) ?? "rest"}`;
}
