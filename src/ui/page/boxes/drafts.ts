import { useState } from "preact/hooks";

/** Text that outlasts its dialog and a reload, until it is set to "". */
export function useDraft(name: string): [string, (text: string) => void] {
	const key = `draft ${name}`;
	const [text, setText] = useState(() => sessionStorage.getItem(key) ?? "");
	return [
		text,
		(next) => {
			setText(next);
			if (next) sessionStorage.setItem(key, next);
			else sessionStorage.removeItem(key);
		},
	];
}
