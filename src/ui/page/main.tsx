import "./styles/base.css";

import { render } from "preact";
import { connect } from "./api/feed";
import { Dialogs, Toasts } from "./parts";

connect();
render(
	<>
		<Dialogs />
		<Toasts />
	</>,
	document.body,
);
