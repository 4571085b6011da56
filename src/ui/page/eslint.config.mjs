// `make lint-page` runs this on a copy of the sources, beside node_modules. Paths are from the project's top.
import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

const markup = "The agent's text must stay text: build nodes instead.";

export default typescript.config(
	js.configs.recommended,
	{ files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
	// Tests hand functions to the browser.
	{ files: ["tests/**/*.mjs"], languageOptions: { globals: globals.browser } },
	{
		files: ["src/ui/page/**/*.{ts,tsx}"],
		extends: [typescript.configs.recommendedTypeChecked],
		languageOptions: { parserOptions: { projectService: true } },
		rules: {
			"@typescript-eslint/explicit-module-boundary-types": "error",
			eqeqeq: ["error", "always", { null: "ignore" }],
			"no-eval": "error",
			"no-restricted-syntax": [
				"error",
				{ selector: "JSXAttribute[name.name=/^(dangerouslySetInnerHTML|innerHTML|srcdoc)$/]", message: markup },
				{
					selector: "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML|DOMParser)$/]",
					message: markup,
				},
				{
					selector: "JSXAttribute[name.name='style'] > Literal",
					message: "The content security policy forbids style attributes: use a class, or an object.",
				},
			],
		},
	},
);
