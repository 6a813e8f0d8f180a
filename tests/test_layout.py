"""Imports run down the list of folders, and never in a circle."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

from backpath.page.files import script_sources
from backpath.page.scripts import as_function

APP = Path(__file__).parent.parent / "app"
ROWS = [
    {"__init__", "__main__", "cli", "showing", "site"},
    {"notebook", "web"},
    {"page"},
    {"calls"},
    {"exchange", "homework"},
    {"check"},
    {"symptoms"},
    {"explain", "time"},
    {"measure", "train"},
    {"document", "data", "examples", "course", "manual"},
    {"engine"},
    {"messages", "notations", "readable", "shipped"},
]
"""Folders and files in one row may import each other."""
ROW_OF = {name: row for row, names in enumerate(ROWS) for name in names}
FILES = {".".join(("backpath", *path.relative_to(APP).with_suffix("").parts)): path for path in APP.rglob("*.py")}


def imported_by(module):
    """Imports inside functions and those made only for types count too."""
    for node in ast.walk(ast.parse(FILES[module].read_bytes())):
        if isinstance(node, ast.Import):
            choices = [(alias.name, f"{alias.name}.__init__") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            names = [f"{base}.{alias.name}" for alias in node.names]
            choices = [(name, f"{name}.__init__", base, f"{base}.__init__") for name in names]
        else:
            continue
        for names in choices:
            yield from [name for name in names if name in FILES][:1]


IMPORTS = {module: set(imported_by(module)) for module in FILES}


def row_of(module):
    return ROW_OF[module.split(".")[1]]


def test_imports_are_found_in_each_spelling():
    assert {"backpath.calls.trace", "backpath.calls.call", "backpath.messages"} <= IMPORTS["backpath.calls.table"]
    assert "backpath.examples.__init__" in IMPORTS["backpath.calls.trace"]
    assert "backpath.web.listening" in IMPORTS["backpath.showing"]


def test_every_folder_has_a_row():
    assert {module.split(".")[1] for module in FILES} == ROW_OF.keys()


def test_imports_run_down_the_rows():
    pairs = [(module, other) for module, others in IMPORTS.items() for other in others]
    assert sorted(f"{module} imports {other}" for module, other in pairs if row_of(other) < row_of(module)) == []


def test_no_modules_import_each_other_in_a_circle():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(FILES)


PAGE_ROWS = [
    {"main", "notebook", "start", "loader"},
    {"panels"},
    {"editor"},
    {"diagram"},
    {"graph"},
    {"charts", "controls"},
    {"state", "transports", "site"},
    {"model"},
    {"boot"},
]
PAGE_ROW_OF = {name: row for row, names in enumerate(PAGE_ROWS) for name in names}


def test_the_pages_imports_run_down_its_rows_and_never_in_a_circle():
    sources = script_sources()
    modules = {name: as_function(name, text, {}) for name, text in sources.items() if name != "notebook/widget"}
    imports = {name: module.imports.keys() & sources.keys() for name, module in modules.items()}
    rows = {name: PAGE_ROW_OF[name.partition("/")[0]] for name in sources}
    assert {"panels/page", "state/api"} < imports["main"]
    assert [f"{name} imports {other}" for name in imports for other in imports[name] if rows[other] < rows[name]] == []
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)
