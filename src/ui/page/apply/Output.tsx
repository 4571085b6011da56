/** What an operation has printed. It follows the end, unless the reader has scrolled up. */
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Text } from "../parts";

export function Output({ lines }: { lines: readonly string[] }): JSX.Element {
	const element = useRef<HTMLPreElement>(null);
	const before = element.current;
	const follows = !before || before.scrollTop + before.clientHeight >= before.scrollHeight - 8;
	useLayoutEffect(() => {
		if (follows) element.current?.scrollTo(0, element.current.scrollHeight);
	});
	return (
		<pre ref={element} class="printed" role="log" aria-label="Output" tabIndex={0}>
			<Text lines>{lines.join("\n")}</Text>
		</pre>
	);
}
