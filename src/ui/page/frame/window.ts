// What the page follows of the world outside it.
import { signal } from "@preact/signals";

export const pageVisible = signal(!document.hidden);
document.addEventListener("visibilitychange", () => (pageVisible.value = !document.hidden));

/** Good to a minute, for "5 min ago". */
export const now = signal(Date.now());
setInterval(() => (now.value = Date.now()), 30000);
