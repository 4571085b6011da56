/** Colours source text, away from the page: a grammar can take very long over text that was made for it. */
import cmake from "highlight.js/lib/languages/cmake";
import dart from "highlight.js/lib/languages/dart";
import dockerfile from "highlight.js/lib/languages/dockerfile";
import elixir from "highlight.js/lib/languages/elixir";
import haskell from "highlight.js/lib/languages/haskell";
import nix from "highlight.js/lib/languages/nix";
import protobuf from "highlight.js/lib/languages/protobuf";
import scala from "highlight.js/lib/languages/scala";
import { common, createLowlight } from "lowlight";
import type { Mark } from "../diff/segments";

export interface Job {
	path: string;
	lines: string[];
}

type Tree = ReturnType<ReturnType<typeof createLowlight>["highlight"]>["children"];

const lowlight = createLowlight({ ...common, cmake, dart, dockerfile, elixir, haskell, nix, protobuf, scala });

lowlight.registerAlias({
	bash: ["bats", "envrc", "bashrc"],
	cmake: ["cmakelists.txt"],
	dockerfile: ["containerfile"],
	ini: ["cfg", "conf", "editorconfig"],
	makefile: ["gnumakefile"],
	python: ["pyi"],
	ruby: ["gemfile", "rakefile"],
	xml: ["htm", "vue", "svelte"],
});

function languageOf(path: string): string | undefined {
	const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();

	return [name, name.slice(name.lastIndexOf(".") + 1)].find((word) => lowlight.registered(word));
}

/** The marks of each line. They are only places: the text that is shown never passes through here. */
function colour({ path, lines }: Job): Mark[][] {
	const language = languageOf(path);
	const marks: Mark[][] = [[]];
	let column = 0;

	const visit = (tree: Tree, name: string): void => {
		for (const node of tree) {
			if (node.type === "element") {
				const names = node.properties.className;
				const own = Array.isArray(names) ? String(names[0]) : "";

				visit(node.children, own.startsWith("hljs-") ? own : name);
			} else if (node.type === "text") {
				node.value.split("\n").forEach((piece, i) => {
					if (i) marks.push([]);
					const start = i ? 0 : column;

					column = start + piece.length;
					if (name && piece) marks.at(-1)?.push([start, column, name]);
				});
			}
		}
	};

	if (language) visit(lowlight.highlight(language, lines.join("\n")).children, "");
	return marks;
}

self.onmessage = (event: MessageEvent<Job>): void => {
	self.postMessage(colour(event.data));
};
