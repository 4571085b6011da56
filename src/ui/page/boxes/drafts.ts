import { useState } from "preact/hooks";

interface Draft {
	text: string;
	setText: (text: string) => void;
	/** Forgets the text, once it has been sent, unless more has been typed since. */
	spend: () => void;
}

/** Text that outlasts its dialog and a reload. */
export function useDraft(name: string): Draft {
	const key = `draft ${name}`;
	const [text, setText] = useState(() => sessionStorage.getItem(key) ?? "");
	return {
		text,
		setText(next) {
			setText(next);
			sessionStorage.setItem(key, next);
		},
		spend() {
			if (sessionStorage.getItem(key) === text) sessionStorage.removeItem(key);
		},
	};
}
