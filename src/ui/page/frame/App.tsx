import "./frame.css";

import { Keyboard, PackageX } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { ActivityScreen } from "../activity";
import { boxes, learnAbout, link } from "../api/feed";
import type { WatchedBox } from "../api/types";
import { BoxesScreen } from "../boxes";
import { BoxHeader } from "../boxes/BoxHeader";
import { opening } from "../boxes/opening";
import { StandingBadge, waiting } from "../boxes/standing";
import { startTask } from "../boxes/StartDialog";
import {
	Badge,
	Button,
	Dialogs,
	EmptyState,
	ErrorState,
	showShortcuts,
	Text,
	Toasts,
	afterDrawing,
	useShortcuts,
	visible,
} from "../parts";
import { ReviewScreen } from "../review";
import { go, href, route } from "../router";
import { RulesScreen } from "../rules";
import { LinkBanner, NoLink } from "./LinkState";
import { ThemeMenu } from "./ThemeMenu";

const screens = { review: ReviewScreen, activity: ActivityScreen, rules: RulesScreen };

/** A fault in one screen leaves the way to the others. */
function Boundary({ children }: { children: ComponentChildren }): JSX.Element {
	const [error, reset] = useErrorBoundary(reportError) as [unknown, () => void];
	return error ? <ErrorState title="This screen has failed" error={error} retry={reset} /> : <>{children}</>;
}

function TopBar({ box }: { box: WatchedBox | undefined }): JSX.Element {
	const others = waiting.value.filter((other) => other.id !== box?.id);
	return (
		<header class="top-bar row">
			<a class="home row" href={href(null)} aria-label="box: all boxes" title="All boxes">
				<img src="/icon.svg" alt="" width={20} height={20} loading="lazy" />
				<span>box</span>
			</a>
			{box && (
				<>
					<span class="slash" aria-hidden="true">
						/
					</span>
					<h1 class="ellipsis">{box.name}</h1>
					<StandingBadge box={box} />
				</>
			)}
			<p class="top-task grow ellipsis muted" title={visible(box?.task?.slice(0, 1000) ?? "", true)}>
				{box?.task && <Text>{opening(box.task)}</Text>}
			</p>
			{box && others.length > 0 && (
				<a href={href(null)} class="row" title={others.map(({ name }) => name).join(", ")}>
					<Badge tone="warn">{others.length} waiting</Badge>
				</a>
			)}
			<ThemeMenu />
			<Button class="top-keys" kind="quiet" icon={Keyboard} label="Keyboard shortcuts" onClick={showShortcuts} />
		</header>
	);
}

function Content({ box }: { box: WatchedBox | undefined }): JSX.Element {
	const { box: name, tab } = route.value;
	if (boxes.value === null) return <NoLink />;
	if (name === null) return <BoxesScreen boxes={boxes.value} />;
	if (!box)
		return (
			<EmptyState
				icon={PackageX}
				title={`There is no box named ${name}`}
				action={<Button onClick={() => go(href(null))}>Show all boxes</Button>}
			>
				It may have been destroyed.
			</EmptyState>
		);
	const Screen = screens[tab];
	return (
		<>
			<BoxHeader box={box} />
			<div class="screen">
				<Boundary key={`${box.id} ${tab}`}>
					<Screen box={box} />
				</Boundary>
			</div>
		</>
	);
}

export function App(): JSX.Element {
	const { box: name, tab } = route.value;
	const box = boxes.value?.find((other) => other.name === name);
	const main = useRef<HTMLElement>(null);
	useShortcuts("Everywhere", [
		{ keys: ["?"], does: "Show this sheet", run: showShortcuts },
		{ keys: ["b"], does: "Go to all boxes", run: () => go(href(null)) },
		{ keys: ["N"], does: "Start a task", run: () => link.value === "up" && startTask() },
	]);
	// The link that led here has gone with its screen, and Tab should not start again from the top.
	useLayoutEffect(() => {
		if (document.activeElement === document.body) main.current?.focus();
	}, [name, tab]);
	useLayoutEffect(() => {
		if (link.value === "up") void afterDrawing().then(learnAbout);
	}, [link.value]);
	return (
		<div class="app" data-link={link.value}>
			<TopBar box={box} />
			{boxes.value !== null && <LinkBanner />}
			<main ref={main} tabIndex={-1}>
				<Content box={box} />
			</main>
			<p class="spoken" role="status">
				{waiting.value.length > 0 && `Waiting for you: ${waiting.value.map((other) => other.name).join(", ")}`}
			</p>
			<Dialogs />
			<Toasts />
		</div>
	);
}
