import { signal } from "@preact/signals";
import { Monitor, Moon, Sun } from "lucide-preact";
import type { JSX } from "preact";
import { Menu } from "../parts";

const system = { name: "system", label: "As the system", icon: Monitor };
const themes = [system, { name: "light", label: "Light", icon: Sun }, { name: "dark", label: "Dark", icon: Moon }];

const theme = signal(themes.find(({ name }) => name === localStorage.getItem("theme")) ?? system);
theme.subscribe(({ name }) => {
	document.documentElement.dataset.theme = name;
	localStorage.setItem("theme", name);
});

export function ThemeMenu(): JSX.Element {
	const items = themes.map((choice) => ({ ...choice, run: () => (theme.value = choice) }));
	return <Menu kind="quiet" icon={theme.value.icon} label="Theme" items={items} />;
}
