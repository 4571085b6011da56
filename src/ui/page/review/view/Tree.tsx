/** The files as a tree, with a filter. */
import { Check, ChevronDown, ChevronRight, EyeOff, MessageSquare, TriangleAlert } from "lucide-preact";
import type { JSX } from "preact";
import { useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Button, Icon, Text, useDrawn, visible, grouped } from "../../parts";
import type { ChangedFile } from "../state/file";
import { narrow, showTree } from "../state/layout";
import type { Session } from "../state/session";
import { flattenTree, type Node } from "../tree";
import { Status } from "./marks";
import { useVirtual } from "./virtual";

const NODE_HEIGHT = 26;

function Leaf({ session, file, name }: { session: Session; file: ChangedFile; name: string }): JSX.Element {
	const { change } = file;
	const dimmed = file.viewed.value || (session.choosing.value && session.choice.amount(change) === "none");
	return (
		<>
			<Status status={change.status} />
			<span class={dimmed ? "ellipsis grow muted" : "ellipsis grow"}>
				<Text>{name}</Text>
			</span>
			{file.fresh && <span class="rv-dot" role="img" aria-label="changed" />}
			{change.flags.length > 0 && <Icon of={TriangleAlert} size={13} label="flagged" class="rv-flag" />}
			{session.notebook.on(change) && <Icon of={MessageSquare} size={13} label="has comments" />}
			{file.viewed.value && <Icon of={Check} size={13} label="viewed" class="rv-status-added" />}
		</>
	);
}

function Nodes({ session }: { session: Session }): JSX.Element {
	const files = session.files.value;
	const current = session.cursor.file.value;
	const scroller = useRef<HTMLDivElement>(null);
	const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
	const [active, setActive] = useState(0);
	const nodes = useMemo(
		() =>
			flattenTree(files, (file) => file.change.path, closed).map((node) => ({
				...node,
				key: node.item ? `${node.item.serial}` : `/${node.path}`,
				height: NODE_HEIGHT,
			})),
		[files, closed],
	);
	const virtual = useVirtual(scroller, nodes, {
		overscan: 8,
		padding: 4,
		pinned: useCallback(() => [active], [active]),
	});
	const moveTo = (index: number): void => {
		if (!nodes[index]) return;
		setActive(index);
		virtual.scrollToIndex(index);
	};
	useEffect(() => moveTo(nodes.findIndex((node) => node.item && node.item === current)), [current]);
	useLayoutEffect(() => setActive((index) => (nodes[index] ? index : 0)), [nodes]);

	const choose = ({ item, path }: Node<ChangedFile>): void => {
		if (!item)
			return setClosed(
				new Set(closed.has(path) ? [...closed].filter((other) => other !== path) : [...closed, path]),
			);
		if (narrow.value) showTree(false);
		session.cursor.toFile(item);
	};
	const onKeyDown = (event: KeyboardEvent): void => {
		const node = nodes[active];
		if (!node) return;
		const isOpen = !node.item && !closed.has(node.path);
		const parent = nodes.findLastIndex((other, i) => i < active && other.depth < node.depth);
		const act = {
			ArrowDown: () => moveTo(active + 1),
			ArrowUp: () => moveTo(active - 1),
			Home: () => moveTo(0),
			End: () => moveTo(nodes.length - 1),
			ArrowLeft: () => (isOpen ? choose(node) : moveTo(parent)),
			ArrowRight: () => (isOpen ? moveTo(active + 1) : node.item || choose(node)),
			Enter: () => choose(node),
			" ": () => choose(node),
		}[event.key];
		if (act) event.preventDefault();
		act?.();
	};

	return (
		<div
			ref={scroller}
			id="rv-tree"
			class="rv-nodes"
			role="tree"
			aria-label="Changed files"
			aria-activedescendant={`rv-node-${active}`}
			tabIndex={0}
			onKeyDown={onKeyDown}
		>
			<div class="rv-canvas" style={{ height: virtual.getTotalSize() }}>
				{virtual.getVirtualItems().map(({ index, start }) => {
					const node = nodes[index];
					return (
						node && (
							<div
								key={node.key}
								id={`rv-node-${index}`}
								class={index === active ? "rv-node rv-node-active row" : "rv-node row"}
								role="treeitem"
								aria-level={node.depth + 1}
								aria-expanded={node.item ? undefined : !closed.has(node.path)}
								aria-selected={node.item !== null && node.item === current}
								title={visible(node.path)}
								style={{ top: start, paddingLeft: 8 + Math.min(node.depth, 10) * 14 }}
								onClick={() => (setActive(index), choose(node))}
							>
								{node.item ? (
									<Leaf session={session} file={node.item} name={node.name} />
								) : (
									<>
										<Icon of={closed.has(node.path) ? ChevronRight : ChevronDown} />
										<span class="ellipsis grow">
											<Text>{node.name}</Text>
										</span>
									</>
								)}
							</div>
						)
					);
				})}
			</div>
		</div>
	);
}

export function Tree({ session }: { session: Session }): JSX.Element {
	const { filter, hideViewed } = session;
	const isWhole = !session.opened.value?.review.partial;
	const drawn = useDrawn();
	const all = session.allFiles.value;
	const viewed = all.filter((file) => file.viewed.value).length;
	const onKeyDown = (event: KeyboardEvent): void => {
		const first = session.files.value[0];
		if (event.key === "ArrowDown") document.getElementById("rv-tree")?.focus();
		if (event.key === "Escape") filter.value = "";
		if (event.key !== "Enter" && event.key !== "Escape") return;
		if (narrow.value) showTree(false);
		if (first) session.cursor.toFile(event.key === "Enter" ? first : (session.cursor.file.value ?? first));
	};
	return (
		<nav class="rv-tree" aria-label="Files">
			<div class="rv-tree-top row">
				<input
					id="rv-filter"
					type="search"
					class="grow"
					placeholder="Filter files"
					aria-label="Filter files"
					title="Words that the path has, and !words that it lacks"
					value={filter.value}
					onInput={({ currentTarget }) => {
						filter.value = currentTarget.value;
						session.cursor.toTop();
					}}
					onKeyDown={onKeyDown}
				/>
				<Button
					kind="quiet"
					icon={EyeOff}
					label="Hide viewed files"
					aria-pressed={hideViewed.value}
					onClick={() => (hideViewed.value = !hideViewed.value)}
				/>
			</div>
			{drawn && isWhole && session.files.value.length ? <Nodes session={session} /> : <div class="grow" />}
			<div class="rv-progress row muted">
				<progress class="grow" max={all.length} value={viewed} aria-label="Files viewed" />
				{isWhole && `${grouped(viewed)} of ${grouped(all.length)} viewed`}
			</div>
		</nav>
	);
}
