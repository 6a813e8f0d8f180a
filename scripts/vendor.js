// Fills static/vendor from node_modules, so that users need no Node. With --check it compares and writes nothing.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const VENDOR = join(ROOT, "static", "vendor");
const LOCKED = JSON.parse(readFileSync(join(ROOT, "package-lock.json"), "utf8")).packages;

/** The packages that something was taken from, whose licences go along. */
const used = new Set();
const packageOf = (path) => path.match(/^(@[^/]+\/)?[^/]+/)[0];
const installed = (path) => join(ROOT, "node_modules", path);

function copy(path) {
  used.add(packageOf(path));
  return readFileSync(installed(path));
}

/** The source maps are not shipped, and a browser's tools would ask for them. */
const code = (path) => String(copy(path)).replace(/\n?\/[/*]# sourceMappingURL=.*\n?$/, "\n");

/** For a package that has no minified, self-contained ES module of its own, or for `parts` of several, by package. */
function bundle(path, parts) {
  const exports = Object.entries(parts ?? {}).map(([name, wanted]) => `export { ${wanted} } from "${name}";`);
  const { outputFiles, metafile } = buildSync({
    absWorkingDir: installed("."),
    ...(parts ? { stdin: { contents: exports.join(""), resolveDir: installed(".") } } : { entryPoints: [path] }),
    bundle: true,
    minify: true,
    format: "esm",
    metafile: true,
    write: false,
  });
  for (const input of Object.keys(metafile.inputs)) if (input !== "<stdin>") used.add(packageOf(input));
  return outputFiles[0].text;
}

function licence(name) {
  const { version } = JSON.parse(readFileSync(installed(`${name}/package.json`), "utf8"));
  if (version !== LOCKED[`node_modules/${name}`].version) throw new Error(`${name} is not the locked version: npm ci`);
  const notices = readdirSync(installed(name)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  if (!notices.length) throw new Error(`${name} has no licence file`);
  const texts = notices.sort().map((file) => readFileSync(installed(`${name}/${file}`), "utf8").trim());
  return [`===== ${name} ${version} =====`, ...texts].join("\n\n").replaceAll("\r\n", "\n");
}

const files = {
  "codemirror.mjs": bundle(null, {
    "@codemirror/autocomplete": "acceptCompletion, autocompletion, moveCompletionSelection, selectedCompletionIndex",
    "@codemirror/commands": "defaultKeymap, history, historyKeymap",
    "@codemirror/state": "StateEffect, StateField",
    "@codemirror/view": "Decoration, EditorView, keymap, lineNumbers",
  }),
  "d3.min.mjs": bundle("d3"),
  "dagre.mjs": code("@dagrejs/dagre/dist/dagre.esm.js"),
  "hooks.mjs": code("preact/hooks/dist/hooks.mjs"),
  "htm.mjs": code("htm/dist/htm.mjs"),
  "idb.mjs": bundle("idb"),
  "preact.mjs": code("preact/dist/preact.mjs"),
  "signals-core.mjs": code("@preact/signals-core/dist/signals-core.mjs"),
  "signals.mjs": code("@preact/signals/dist/signals.mjs"),
  "inter/inter-greek.woff2": copy("@fontsource-variable/inter/files/inter-greek-wght-normal.woff2"),
  "inter/inter-latin.woff2": copy("@fontsource-variable/inter/files/inter-latin-wght-normal.woff2"),
  "katex/katex.mjs": bundle("katex/dist/katex.mjs"),
  // Every browser with import maps reads woff2, so the other font formats stay behind.
  "katex/katex.min.css": code("katex/dist/katex.min.css").replace(/,url\([^)]+\.(woff|ttf)\) format\("\w+"\)/g, ""),
  "swagger-ui/swagger-ui-bundle.js": code("swagger-ui-dist/swagger-ui-bundle.js"),
  "swagger-ui/swagger-ui-bundle.js.LICENSE.txt": copy("swagger-ui-dist/swagger-ui-bundle.js.LICENSE.txt"),
  "swagger-ui/swagger-ui.css": code("swagger-ui-dist/swagger-ui.css"),
};
for (const font of readdirSync(installed("katex/dist/fonts")).filter((file) => file.endsWith(".woff2"))) {
  files[`katex/fonts/${font}`] = copy(`katex/dist/fonts/${font}`);
}
// The build of dagre has this inside it.
used.add("@dagrejs/graphlib");
files["LICENSES.txt"] = `${[...used].sort().map(licence).join("\n\n\n")}\n`;

const present = (existsSync(VENDOR) ? readdirSync(VENDOR, { recursive: true, withFileTypes: true }) : [])
  .filter((entry) => entry.isFile())
  .map((entry) => relative(VENDOR, join(entry.parentPath, entry.name)).replaceAll(sep, "/"));
const extra = present.filter((name) => !(name in files));
const stale = Object.keys(files).filter(
  (name) => !present.includes(name) || !readFileSync(join(VENDOR, name)).equals(Buffer.from(files[name])),
);

if (process.argv.includes("--check")) {
  for (const name of [...stale, ...extra]) {
    console.error(`static/vendor/${name} does not match package-lock.json. Run: make vendor`);
    process.exitCode = 1;
  }
} else {
  for (const name of extra) rmSync(join(VENDOR, name));
  for (const name of stale) {
    mkdirSync(dirname(join(VENDOR, name)), { recursive: true });
    writeFileSync(join(VENDOR, name), files[name]);
  }
}
