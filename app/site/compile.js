// Runs compiling.py under Pyodide: node compile.js PYODIDE FOLDER < REQUESTS

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [runtime, folder] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(runtime, "pyodide.mjs")));
const python = await loadPyodide({ env: { PYDANTIC_DISABLE_PLUGINS: "1", PYTHONDONTWRITEBYTECODE: "1" } });
// What a worker does before it imports the package needs modules too.
python.unpackArchive(new Uint8Array(readFileSync(join(folder, "sample.zip"))), "zip");
python.mountNodeFS("/sources", folder);
try {
  python.runPython(readFileSync(new URL("compiling.py", import.meta.url), "utf8"));
  python.globals.get("compile_start")("/sources", readFileSync(0, "utf8"));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
