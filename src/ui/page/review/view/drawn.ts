import { useLayoutEffect, useState } from "preact/hooks";

/**
 * False until the browser has drawn the component once, so that what is not the code in sight can wait for the next
 * frame. useEffect would not do: Preact runs it at once if the component renders again before the frame.
 */
export function useDrawn(): boolean {
	const [drawn, setDrawn] = useState(false);
	useLayoutEffect(() => {
		// The timer lets what has queued up during the long first frame, such as input, go before the second.
		const inNextFrame = (): number => requestAnimationFrame(() => setDrawn(true));
		requestAnimationFrame(() => setTimeout(inNextFrame));
	}, []);
	return drawn;
}
