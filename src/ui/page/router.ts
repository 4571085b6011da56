// Where the user is, kept in the address's fragment: #/ for the boxes, and #/NAME/TAB?QUERY for one of them.
import { signal } from "@preact/signals";

export const tabs = ["review", "activity", "rules"] as const;
export type Tab = (typeof tabs)[number];
export type Query = Readonly<Record<string, string | undefined>>;

export interface Route {
	/** Null on the list of boxes. */
	box: string | null;
	tab: Tab;
	query: Query;
}

function readRoute(): Route {
	// The URL parser drops nothing that a box's name may hold, and never throws on a path.
	const url = new URL(`route:${/^#(\/.*)/.exec(location.hash)?.[1]?.replace(/^\/+/, "/") ?? "/"}`);
	const [, box, tab] = url.pathname.split("/");
	return {
		box: box || null,
		tab: tabs.find((known) => known === tab) ?? "review",
		query: Object.fromEntries(url.searchParams),
	};
}

export const route = signal(readRoute());
addEventListener("hashchange", () => (route.value = readRoute()));

/** The address of a box's tab, or of the list. */
export function href(box: string | null, tab: Tab = "review", query: Query = {}): string {
	const given = Object.entries(query).filter((pair): pair is [string, string] => pair[1] !== undefined);
	const search = given.length ? `?${new URLSearchParams(given).toString()}` : "";
	return box === null ? `#/${search}` : `#/${box}/${tab}${search}`;
}

export function go(address: string, { replace = false } = {}): void {
	history[replace ? "replaceState" : "pushState"](null, "", address);
	route.value = readRoute();
}

/** Changes some of the query; undefined removes a key. Back undoes it only with `push`. */
export function setQuery(changes: Query, { push = false } = {}): void {
	const { box, tab, query } = route.peek();
	go(href(box, tab, { ...query, ...changes }), { replace: !push });
}
