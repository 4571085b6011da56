// The tab's title and icon say how many boxes wait, so that the page can be left in the background.
import { effect } from "@preact/signals";
import { link } from "../api/feed";
import { waiting } from "../boxes/standing";
import { route } from "../router";

export function keepTitle(): void {
	effect(() => {
		const amount = link.value === "up" ? waiting.value.length : 0;
		const lost = link.value !== "up" && link.value !== "connecting";
		const mark = lost ? "Disconnected · " : amount ? `(${amount}) ` : "";
		document.title = `${mark}${route.value.box ?? "Boxes"} · box`;
		const icon = document.querySelector("link[rel=icon]");
		const file = amount ? "/icon-waiting.svg" : "/icon.svg";
		if (icon?.getAttribute("href") !== file) icon?.setAttribute("href", file);
	});
}
