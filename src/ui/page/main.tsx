import "./styles/base.css";
import "./parts";

import { computed } from "@preact/signals";
import { render } from "preact";
import { key, takeOver } from "./api/client";
import { connect, link } from "./api/feed";
import { posted } from "./early.js";
import { App } from "./frame/App";
import { keepTitle } from "./frame/title";
import { askEarly } from "./review/state/asking";

takeOver(posted);
connect();
askEarly();
keepTitle();
// Drawing would hold up the answer with the key, and so all that the page asks for with it.
const mayDraw = computed(() => key.value !== null || link.value !== "connecting");
mayDraw.subscribe((may) => may && setTimeout(() => render(<App />, document.body)));
