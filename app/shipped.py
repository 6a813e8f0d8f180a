"""The files of the page, which are installed with the package."""

from importlib.resources import files
from pathlib import Path

STATIC = Path(str(files("backpath.static")))


def files_in(folder: Path, *suffixes: str) -> list[Path]:
    """At any depth, but without what a file manager or an editor leaves: `.DS_Store`, `._en.json`, `en.json~`."""
    found = [path for path in folder.rglob("*") if path.suffix in suffixes]
    return sorted(path for path in found if not any(part[0] == "." for part in path.parts[len(folder.parts) :]))
