import "./styles/base.css";
import "./parts";

import { render } from "preact";
import { connect } from "./api/feed";
import { App } from "./frame/App";
import { keepTitle } from "./frame/title";

connect();
keepTitle();
render(<App />, document.body);
