// Copies the front end's libraries, at the versions in package.json, into the Python package.

import { copyFileSync, readFileSync, writeFileSync } from "node:fs";

const FROM = "node_modules/";
const TO = "src/qlearnlab/lab/static/vendor/";
const FONT = "@fontsource-variable/inter";

const MODULES = {
  "preact.js": ["preact/dist/preact.mjs", 'export * from "preact";'],
  "hooks.js": ["preact/hooks/dist/hooks.mjs", 'export * from "preact/hooks";'],
  "htm.js": ["htm/dist/htm.mjs", 'export { default } from "htm";'],
  "uplot.js": ["uplot/dist/uPlot.esm.js", 'export { default } from "uplot";'],
};
const FILES = {
  "uplot.css": "uplot/dist/uPlot.min.css",
  "inter-latin.woff2": `${FONT}/files/inter-latin-wght-normal.woff2`,
  "inter-greek.woff2": `${FONT}/files/inter-greek-wght-normal.woff2`,
  "LICENSE-preact": "preact/LICENSE",
  "LICENSE-htm": "htm/LICENSE",
  "LICENSE-uplot": "uplot/LICENSE",
  "LICENSE-inter": `${FONT}/LICENSE`,
};

for (const [name, [source, types]] of Object.entries(MODULES)) {
  const code = readFileSync(FROM + source, "utf8")
    .replace('from"preact"', 'from"./preact.js"') // A browser resolves paths, not package names.
    .replace(/\/\/# sourceMappingURL.*/, "");
  writeFileSync(TO + name, code);
  writeFileSync(TO + name.replace(".js", ".d.ts"), `${types}\n`);
}
for (const [name, source] of Object.entries(FILES)) copyFileSync(FROM + source, TO + name);
