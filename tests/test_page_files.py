"""The page's modules, joined into one script."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from backpath.page.files import PACKAGES, script_sources
from backpath.page.scripts import join_scripts

ROOT = Path(__file__).parent.parent
SOURCES = script_sources()

PROGRAM = {
    "main": """import {
  count,
  twice as double,
} from "./parts/numbers.js";
import * as all from "./parts/again.js";
import "./parts/said.js";
import path from "node:path";
/** @type {import("./parts/types.js").Nothing} */
const late = await import("./late.js");
await 0;
console.log(JSON.stringify([count(), double(4), all.next(), Object.keys(all).sort(), path.sep, late.found, said]));
""",
    "parts/numbers": """import "./said.js";
said.push("numbers");
let counted = 0;
export const count = () => ++counted;
export function twice(x) { return 2 * x; }
""",
    "parts/again": """export { count as next, twice } from "./numbers.js";
import { twice } from "./numbers.js";
export class Thing {}
export async function wait() {}
export const { a: first, b } = { a: 1, b: 2 };
export {};
""",
    "parts/said": 'globalThis.said = ["first"];\n',
    "late": """import { format } from "node:util";
import { count } from "./parts/numbers.js";
said.push("late");
export const found = format("%d", count());
""",
}


def joined(sources):
    return join_scripts(sources | {"loader": SOURCES["loader"]}, ["node:path", "node:util"], "main", {})


def node(*arguments, **options):
    return subprocess.check_output(["node", *arguments], text=True, **options)


def test_a_joined_program_does_what_its_modules_do(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "package.json").write_text('{"type": "module"}')
    for name, text in (PROGRAM | {"joined": joined(PROGRAM).code}).items():
        (tmp_path / f"{name}.js").write_text(text, "utf-8")
    assert node(tmp_path / "joined.js") == node(tmp_path / "main.js")


def test_the_source_map_leads_to_the_line_as_it_is_written():
    script = joined(PROGRAM)
    reading = """const map = new (require("module").SourceMap)(JSON.parse(process.argv[1]));
    const { originalSource, originalLine } = map.findEntry(Number(process.argv[2]), 3);
    console.log(originalSource, originalLine);"""
    for name in ("main", "parts/numbers"):
        *before, last = PROGRAM[name].splitlines()
        line = script.code.splitlines().index(last.removeprefix("export "))
        assert node("-e", reading, script.source_map, str(line)) == f"js/{name}.js {len(before)}\n"


@pytest.mark.parametrize("line", ["export let count = 0;", "export default 1;", "const a = 1;\nexport { a };"])
def test_what_would_change_its_meaning_is_refused(line):
    with pytest.raises(ValueError, match=r"static/js/main\.js.*export"):
        joined({"main": line})


def test_a_missing_module_or_export_is_named():
    with pytest.raises(ValueError, match=r"main\.js imports parts/gone, which is no module"):
        joined({"main": 'import "./parts/gone.js";'})
    with pytest.raises(ValueError, match=r"main\.js imports thrice, which parts/numbers\.js does not export"):
        joined(PROGRAM | {"main": 'import { count, thrice as triple } from "./parts/numbers.js";'})


def test_a_circle_is_refused():
    with pytest.raises(ValueError, match=r"cycle.*other"):
        joined({"main": 'import "./other.js";', "other": 'import "./main.js";'})


def test_the_joined_modules_export_what_esbuild_finds_in_them():
    code = join_scripts(SOURCES, PACKAGES, "notebook/start", {"transport": "transports/notebook"}).code
    parts = (part.partition('"]') for part in code.split('\nMODULES["')[1:])
    returned = {name: rest.rpartition("\nreturn {")[2].partition("}; })")[0] for name, _, rest in parts}
    script = """const { metafile } = require("esbuild").buildSync({ entryPoints: process.argv.slice(1),
      outdir: "out", outbase: "static/js", format: "esm", metafile: true, write: false });
    console.log(JSON.stringify(metafile.outputs));"""
    found = json.loads(node("-e", script, *(f"static/js/{name}.js" for name in returned), cwd=ROOT))
    assert len(returned) > 150
    for name, text in returned.items():
        assert set(found[f"out/{name}.js"]["exports"]) == set(re.findall(r"\w+", text)), name


def test_no_test_imports_a_second_copy_of_a_module():
    """The page's own is `await backpathModule("state/view")`."""
    paths = [path for folder in ("tests", "benchmarks") for path in (ROOT / folder).rglob("*.[pj][ys]")]
    assert [path.name for path in paths if b"./static" + b"/js/" in path.read_bytes()] == []
