"""Python for the browser, as zip files: what the first calls import, compiled, and the rest by package, on demand."""

import shutil
import subprocess
import sys
from collections import defaultdict
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from ..document.encoding import encode
from ..shipped import STATIC, files_in

HERE = Path(__file__).parent
PLATFORM = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"]
"""Those of the Pyodide in package.json."""
UNUSED_FOLDERS = {"tests", "f2py", "include", "_examples", "_pyinstaller"}
UNUSED_SUFFIXES = {".pyi", ".pxd", ".a", ".h", ".c", ".typed"}


class Packs(NamedTuple):
    stdlib: bytes
    """Pyodide starts from this."""
    start: dict[str, bytes]
    later: dict[str, bytes]
    modules: dict[str, list[str]]
    """What each of the later packs holds."""
    licences: str


def fetch_wheels(cache: Path) -> list[Path]:
    pins = HERE / "wheels.txt"
    folder = cache / sha256(pins.read_bytes() + str(PLATFORM).encode()).hexdigest()[:12]
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=cache) as scratch:
            options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--only-binary=:all:", *PLATFORM]
            fetched = Path(scratch, "wheels")
            subprocess.run([sys.executable, "-m", "pip", "download", *options, "-r", pins, "-d", fetched], check=True)
            fetched.rename(folder)
    return files_in(folder, ".whl")


def unpack_wheel(wheel: Path, folder: Path) -> str:
    """Leaves out what is never run, and gives the licences."""
    texts = [f"===== {' '.join(wheel.name.split('-')[:2])} ====="]
    with ZipFile(wheel) as archive:
        for entry in archive.infolist():
            name = Path(entry.filename)
            if entry.is_dir():
                continue
            if name.parts[0].endswith(".dist-info"):
                if "licenses" in name.parts or name.name.startswith("LICENSE"):
                    texts.append(archive.read(entry).decode().strip())
            elif not UNUSED_FOLDERS.intersection(name.parts) and name.suffix not in UNUSED_SUFFIXES:
                archive.extract(entry, folder)
    return "\n\n".join(texts)


def copy_package(folder: Path) -> None:
    """With the words and lessons, which calls read."""
    sources = {path: path.relative_to(HERE.parent) for path in files_in(HERE.parent, ".py", ".json")}
    sources |= {path: "static" / path.relative_to(STATIC) for path in files_in(STATIC, ".py", ".json")}
    for path, name in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)


def zipped(files: dict[str, bytes]) -> bytes:
    """The same files give the same bytes, so that a browser keeps a pack that a new build has not changed."""
    content = BytesIO()
    with ZipFile(content, "w") as archive:
        for name in sorted(files):
            archive.writestr(ZipInfo(name), files[name], ZIP_DEFLATED)
    return content.getvalue()


def module_in(name: str) -> str | None:
    return name.partition(".")[0].removesuffix("/__init__").replace("/", ".") if name.endswith((".py", ".so")) else None


def make_packs(pyodide: Path, cache: Path, requests: list[tuple[str, str]]) -> Packs:
    """`requests`, each a call and its body, are tried under Pyodide, to see what they import."""
    groups: defaultdict[tuple[bool, str], dict[str, bytes]] = defaultdict(dict)
    with TemporaryDirectory() as scratch:
        root = Path(scratch)
        shutil.unpack_archive(pyodide / "python_stdlib.zip", root / "stdlib")
        shutil.copyfile(HERE / "on_demand.py", root / "stdlib" / "on_demand.py")
        licences = "\n\n\n".join(unpack_wheel(wheel, root / "packages") for wheel in fetch_wheels(cache))
        copy_package(root / "packages" / "backpath")
        (root / "sample.zip").write_bytes(zipped({"sample": b"sample"}))
        subprocess.run(["node", HERE / "compile.js", pyodide.resolve(), root], input=encode(requests), check=True)

        needed = set((root / "start.txt").read_text("utf-8").splitlines())
        for path in root.glob("*/**/*"):
            if path.is_dir() or path.suffix == ".pyc":
                continue
            kind, _, name = path.relative_to(root).as_posix().partition("/")
            package = "stdlib" if kind == "stdlib" else name.partition("/")[0].removesuffix(".py")
            at_start = f"{kind}/{name}" in needed or (package == "backpath" and path.suffix != ".py")
            if at_start and path.suffix == ".py":
                name, path = name + "c", path.with_suffix(".pyc")
            # The libraries change less often than the package does.
            pack = "libraries" if at_start and package not in ("stdlib", "backpath") else package
            groups[at_start, pack][name] = path.read_bytes()

    start = {pack: zipped(files) for (at_start, pack), files in sorted(groups.items()) if at_start}
    later = {pack: files for (at_start, pack), files in sorted(groups.items()) if not at_start}
    modules = {pack: sorted(filter(None, map(module_in, files))) for pack, files in later.items()}
    return Packs(start.pop("stdlib"), start, {pack: zipped(later[pack]) for pack in later}, modules, licences)
