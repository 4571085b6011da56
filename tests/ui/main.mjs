// Runs tests/ui/*.test.mjs, or the files that are named, in one process and so in one browser.
import { readdirSync } from "node:fs";
import { runTests } from "./harness.mjs";

const named = process.argv.slice(2).map((name) => (name.endsWith(".mjs") ? name : `${name}.test.mjs`));
const all = readdirSync(new URL(".", import.meta.url)).filter((name) => name.endsWith(".test.mjs"));
for (const file of named.length ? named : all.sort()) await import(`./${file}`);
await runTests();
