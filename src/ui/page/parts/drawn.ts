import { useLayoutEffect, useState } from "preact/hooks";

export function afterDrawing(): Promise<unknown> {
	// The timer lets what has queued up during a long frame, such as input, go before the next.
	return new Promise((resolve) => requestAnimationFrame(() => setTimeout(() => requestAnimationFrame(resolve))));
}

/**
 * False until the browser has drawn the component once, so that what is not the code in sight can wait for the next
 * frame. useEffect would not do: Preact runs it at once if the component renders again before the frame.
 */
export function useDrawn(): boolean {
	const [drawn, setDrawn] = useState(false);
	useLayoutEffect(() => void afterDrawing().then(() => setDrawn(true)), []);
	return drawn;
}
