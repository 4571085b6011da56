/** Paths as a tree, in which a directory that holds only another shares its row. */

export interface Node<Item> {
	/** The whole path of a directory or a file. */
	path: string;
	name: string;
	depth: number;
	/** null for a directory. */
	item: Item | null;
}

interface Directory<Item> {
	directories: Map<string, Directory<Item>>;
	files: [name: string, item: Item][];
}

/** The rows of the tree, less what is inside the `closed` directories. */
export function flattenTree<Item>(
	items: Item[],
	pathOf: (item: Item) => string,
	closed: ReadonlySet<string>,
): Node<Item>[] {
	const top: Directory<Item> = { directories: new Map(), files: [] };
	const nodes: Node<Item>[] = [];

	for (const item of items) {
		const parts = pathOf(item).split("/");
		const name = parts.pop() ?? "";
		let at = top;

		for (const part of parts) {
			const next = at.directories.get(part) ?? { directories: new Map(), files: [] };

			at.directories.set(part, next);
			at = next;
		}
		at.files.push([name, item]);
	}
	const visit = (directory: Directory<Item>, prefix: string, depth: number, lead = ""): void => {
		for (const [name, inner] of directory.directories) {
			const path = `${prefix}${name}/`;

			if (inner.directories.size === 1 && !inner.files.length) {
				visit(inner, path, depth, `${lead}${name}/`);
				continue;
			}
			nodes.push({ path, name: lead + name, depth, item: null });
			if (!closed.has(path)) visit(inner, path, depth + 1);
		}
		for (const [name, item] of directory.files) nodes.push({ path: prefix + name, name, depth, item });
	};

	visit(top, "", 0);
	return nodes;
}

/** Every word of the filter has to be in the path, in any case; one that starts with "!" must not be. */
export function matchesFilter(path: string, filter: string): boolean {
	const lower = path.toLowerCase();

	return filter
		.toLowerCase()
		.split(/\s+/)
		.every((word) => (/^!./.test(word) ? !lower.includes(word.slice(1)) : lower.includes(word)));
}
