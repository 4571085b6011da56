// A plugin for opencode's interface, which drops what is typed before its prompt has the focus. It runs in the box.
import { execFile } from "node:child_process";

const LOOK_EVERY_MS = 100;

export default {
	id: "box",
	/** @param {{ state: { ready: boolean }, renderer: { currentFocusedEditor: unknown } }} api */
	tui: async (api) => {
		const timer = setInterval(() => {
			if (!api.state.ready || !api.renderer.currentFocusedEditor) return;
			clearInterval(timer);
			// After a prompt, this would be taken for the end of its turn.
			if (process.argv.some((word) => word.startsWith("--prompt"))) return;
			execFile("/run/box/report", ["ready"], () => {}).stdin?.end();
		}, LOOK_EVERY_MS);
	},
};
