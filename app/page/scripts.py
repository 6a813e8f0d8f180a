"""Joins the modules of `static/js` into one script, since hundreds of requests cost a browser more than their code.

Each module becomes a function that returns its exports, which `static/js/loader.js` calls once. Only imports and the
word `export` are rewritten, each within its own lines. This relies on Biome, which puts them at the start of a line.
"""

import json
import posixpath
import re
from collections.abc import Collection, Mapping
from graphlib import TopologicalSorter
from typing import NamedTuple

IMPORT = re.compile(r'^(import|export) (?:(\* as \w+|\w+|\{[^}]*\}) from )?"([^"]+)";', re.MULTILINE)
PAIR = re.compile(r"(\w+)(?: as (\w+))?")
LATE_IMPORT = re.compile(r'\bimport\("([^"]+)"\)')
COMMENT = re.compile(r"/\*\*.*?\*/", re.DOTALL)
EXPORT = re.compile(r"^export (?:(?=(?:const|class|(?:async )?function\*?) (\w+|\{[^}]*\}))|\{\};)", re.MULTILINE)
UNJOINABLE = re.compile(r"^(?:import|export)\b.*", re.MULTILINE)
"""Such as `export let`, whose changes an importer would not see."""


class Module(NamedTuple):
    code: str
    """A function, which has the source's lines between one before and one after them."""
    imports: dict[str, list[str]]
    """The names that it takes from each other module."""
    late_imports: list[str]
    exports: list[str]


class Script(NamedTuple):
    code: str
    source_map: str
    """With this, a browser's tools show the files as they are written."""


def as_function(name: str, source: str, aliases: Mapping[str, str]) -> Module:
    """A module's name is its path in `static/js` without ".js", and a package's is the one that scripts use."""
    imports: dict[str, list[str]] = {}
    exports: list[str] = []
    handed_on: list[str] = []

    def name_of(path: str) -> str:
        if not path.startswith("."):
            return aliases.get(path, path)
        return posixpath.normpath(posixpath.join(posixpath.dirname(name), path)).removesuffix(".js")

    def take(found: re.Match[str]) -> str:
        keyword, names, path = found.groups("")
        imports.setdefault(name_of(path), []).extend(own for own, _ in PAIR.findall(names) if names[0] == "{")
        module = f'needModule("{name_of(path)}");'
        if not names:
            return module
        if keyword == "export":
            handed_on.extend(alias or own for own, alias in PAIR.findall(names))
            # Under another name, since the module may import the same one for its own use.
            return f"const {PAIR.sub(lambda pair: f'{pair[1]}: ${pair[2] or pair[1]}', names)} = {module}"
        pattern = names.replace(" as ", ": ") if names[0] == "{" else f"{{ default: {names} }}"
        return f"const {names.removeprefix('* as ') if names[0] == '*' else pattern} = {module}"

    def give(found: re.Match[str]) -> str:
        # It may be a pattern, such as "{ answer: checked }".
        exports.extend(re.findall(r"\b\w+\b(?!:)", found[1] or ""))
        return ""

    # In a comment, `import("…")` names a type.
    late = LATE_IMPORT.findall(COMMENT.sub("", source)) if 'import("' in source else []
    code = EXPORT.sub(give, IMPORT.sub(take, source))
    if found := UNJOINABLE.search(code):
        raise ValueError(f"static/js/{name}.js: app/page/scripts.py cannot join “{found[0]}”.")
    for path in late:
        code = code.replace(f'import("{path}")', f'loadModule("{name_of(path)}")')
    kind = "async function" if "\nawait " in code else "function"
    # In brackets, a function is compiled as the script arrives, and not read a second time when it is called.
    returned = ", ".join([*exports, *(f"{one}: ${one}" for one in handed_on)])
    function = f"({kind} () {{\n{code}\nreturn {{ {returned} }}; }})"
    return Module(function, imports, [*map(name_of, late)], exports + handed_on)


def check_imports(modules: Mapping[str, Module], packages: Collection[str]) -> None:
    """As a browser would, which would otherwise take a missing export for undefined."""
    for name, module in modules.items():
        for other in {*module.imports, *module.late_imports}.difference(packages):
            if other not in modules:
                raise ValueError(f"static/js/{name}.js imports {other}, which is no module and no package.")
            if missing := set(module.imports.get(other, ())).difference(modules[other].exports):
                raise ValueError(f"static/js/{name}.js imports {min(missing)}, which {other}.js does not export.")


def join_scripts(
    sources: Mapping[str, str], packages: Collection[str], entry: str, aliases: Mapping[str, str]
) -> Script:
    """A script that runs `entry`. `sources` has every module's text, and "loader" among them."""
    modules: dict[str, Module] = {}
    for name in (found := [entry]):
        modules[name] = module = as_function(name, sources[name], aliases)
        found += {*module.imports, *module.late_imports} & sources.keys() - {*found}
    check_imports(modules, packages)

    # This refuses a circle, in which one module would find the other's exports missing.
    packages_of: dict[str, set[str]] = {}
    for name in TopologicalSorter({name: module.imports for name, module in modules.items()}).static_order():
        imports = modules[name].imports if name in modules else None
        packages_of[name] = {name} if imports is None else set().union(*(packages_of[other] for other in imports))
    late = sorted({name for module in modules.values() for name in module.late_imports})
    needs = {name: sorted(packages_of.get(name, {name})) for name in late}
    first = sorted(packages_of[entry])

    head = "".join(f'import * as package{at} from "{name}";' for at, name in enumerate(first))
    head += "const PACKAGES = {" + "".join(f'"{name}": package{at},' for at, name in enumerate(first)) + "};"
    head += f"const NEEDS = {json.dumps(needs)}, MODULES = {{}};"
    parts = [("loader", f"{head}\n{sources['loader']}\n")]
    parts += [(name, f'MODULES["{name}"] = {modules[name].code};') for name in sorted(modules)]
    code = "\n".join([*(code for _, code in parts), f'await needModule("{entry}");\n'])
    return Script(code, source_map(parts))


def source_map(parts: list[tuple[str, str]]) -> str:
    """In each part, the second line is the first of its file. "AACA" says that a line is the file's next."""
    sections, line = [], 1
    for name, code in parts:
        lines = code.count("\n")
        own = {"version": 3, "sources": [f"js/{name}.js"], "names": [], "mappings": "AAAA" + ";AACA" * (lines - 2)}
        sections.append({"offset": {"line": line, "column": 0}, "map": own})
        line += lines + 1
    return json.dumps({"version": 3, "sections": sections})
