"""Under Pyodide, at build time: finds the modules that the first calls import, and compiles them for its Python.

`compile.js` runs it in a folder that holds the sources, under `stdlib/` and `packages/`.
"""

import json
import sys
from importlib import import_module
from pathlib import Path
from py_compile import PycInvalidationMode
from py_compile import compile as compile_file


def compile_start(folder: str, requests: str) -> None:
    """Writes `start.txt`, which lists the files that are needed, and a `.pyc` beside each source among them."""
    root = Path(folder)
    sys.path.append(str(root / "packages"))
    answer = import_module("backpath.site.in_worker").answer
    for call, body in json.loads(requests):
        status, text = answer(call, body.encode(), False)
        if status != 200:
            raise RuntimeError(f"{call}: {text}")

    needed = {root / "stdlib" / "on_demand.py"}
    for module in list(sys.modules.values()):
        if file := getattr(module, "__dict__", {}).get("__file__"):
            _, zipped, within = file.partition(".zip/")
            needed.add(root / "stdlib" / within if zipped else Path(file))
    names = sorted(path.relative_to(root) for path in needed if path.is_relative_to(root) and path.exists())
    for name in names:
        if name.suffix == ".py":
            source, shown = str(root / name), "/".join(name.parts[1:])
            compile_file(source, source + "c", shown, True, invalidation_mode=PycInvalidationMode.UNCHECKED_HASH)
    (root / "start.txt").write_text("\n".join(map(str, names)), "utf-8")
