import "./styles/base.css";
import "./parts";

import { computed, signal } from "@preact/signals";
import { render } from "preact";
import { takeOver } from "./api/client";
import { connect, link } from "./api/feed";
import { handOver } from "./early.js";
import { App } from "./frame/App";
import { keepTitle } from "./frame/title";
import { askEarly } from "./review/state/asking";

const PATIENCE_MS = 200;

takeOver(handOver());
connect();
askEarly();
keepTitle();
// To draw a frame with nothing in it would only hold up the first screen, unless that is long in coming.
const isLate = signal(false);
setTimeout(() => (isLate.value = true), PATIENCE_MS);
const mayDraw = computed(() => isLate.value || link.value !== "connecting");
mayDraw.subscribe((may) => may && queueMicrotask(() => render(<App />, document.body)));
