import { useEffect, useState } from "preact/hooks";

/** False until the browser has drawn the component once, so that what is not the code in sight can wait for that. */
export function useDrawn(): boolean {
	const [drawn, setDrawn] = useState(false);
	useEffect(() => setDrawn(true), []);
	return drawn;
}
