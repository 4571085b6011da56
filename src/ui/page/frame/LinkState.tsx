// What the page says while it has no link to the server.
import { KeyRound, Unplug } from "lucide-preact";
import type { JSX } from "preact";
import { link, linkError, reconnect } from "../api/feed";
import { Button, EmptyState, ErrorState, Icon, Loading, Text } from "../parts";

function Advice(): JSX.Element {
	if (link.value === "failed") return <Text lines>{linkError.value}</Text>;
	if (link.value === "gone")
		return (
			<>
				Your boxes run on without it. The page comes back by itself when the link does; if <code>box ui</code>{" "}
				has ended, run it again.
			</>
		);
	return (
		<>
			Each address opens one tab, once. Press Enter where <code>box ui</code> runs for a new one, or run it again.
		</>
	);
}

const titles = {
	gone: "The server has gone",
	locked: "This tab needs a new address",
	failed: "The boxes cannot be listed",
};

/** In place of a screen, before the first list has come. */
export function NoLink(): JSX.Element {
	const state = link.value;
	if (state === "connecting" || state === "up") return <Loading>Connecting…</Loading>;
	if (state === "failed") return <ErrorState title={titles[state]} error={linkError.value} retry={reconnect} />;
	return (
		<EmptyState icon={state === "gone" ? Unplug : KeyRound} title={titles[state]}>
			<Advice />
		</EmptyState>
	);
}

/** In place of what has been asked of the server, or will be once it is back. */
export function Awaiting({ children }: { children: string }): JSX.Element {
	return <Loading>{link.value === "up" ? children : "Waiting for the server…"}</Loading>;
}

/** Above a screen that is no longer current. */
export function LinkBanner(): JSX.Element | null {
	const state = link.value;
	if (state === "connecting" || state === "up") return null;
	return (
		<div class="link-banner row" role="alert">
			<Icon of={state === "locked" ? KeyRound : Unplug} />
			<p class="grow">
				<strong>{titles[state]}.</strong> <Advice />
			</p>
			{state !== "locked" && (
				<Button small onClick={reconnect}>
					Try now
				</Button>
			)}
		</div>
	);
}
