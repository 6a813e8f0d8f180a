"""Writes the site's folder.

Every file but `index.html` and `service-worker.js` lies under `files/`, at an address that names its content. So a
page can only ever load files of its own build, whatever a host or a browser has cached.
"""

import json
import shutil
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from ..document.encoding import encode
from ..messages import InputError
from ..page.files import page_files
from ..page.render import boot_data, render_page
from ..shipped import STATIC
from .packs import make_packs
from .prepared import first_requests, prepare, prepared_paths

SERVICE_WORKER = STATIC / "js" / "site" / "service-worker.js"
WORKER, LICENCES = "js/site/worker.js", "vendor/LICENSES.txt"

RUNTIME_NOTICE = """===== pyodide {version} =====

Pyodide is under the Mozilla Public License 2.0 (https://mozilla.org/MPL/2.0/). Its source is at
https://github.com/pyodide/pyodide. It holds Python, Copyright (c) 2001 Python Software Foundation, under the PSF
License (https://docs.python.org/3/license.html)."""


class Files(dict[str, bytes]):
    """The site's files, by address."""

    def add_folder(self, name: str, contents: dict[str, bytes]) -> str:
        folder = f"files/{name}-{digest(contents)}/"
        self.update({folder + file: content for file, content in contents.items()})
        return folder

    def add(self, name: str, suffix: str, content: bytes) -> str:
        address = f"files/{name}-{digest({'': content})}{suffix}"
        self[address] = content
        return address


def checksum(content: bytes) -> str:
    return "sha256-" + b64encode(sha256(content).digest()).decode()


def digest(contents: dict[str, bytes]) -> str:
    return sha256(encode({name: checksum(contents[name]) for name in sorted(contents)})).hexdigest()[:12]


def served_name(name: str) -> str:
    """Some hosts send ".mjs" as a download, which browsers refuse to run."""
    return name.replace(".mjs", ".js")


def static_files() -> dict[str, bytes]:
    found = page_files("workers").contents | {name: (STATIC / name).read_bytes() for name in (WORKER, LICENCES)}
    return {served_name(name): content for name, content in found.items()}


def add_engine(files: Files, pyodide: Path, cache: Path, document: str) -> str:
    """Gives the address of the list from which a worker starts."""
    packs = make_packs(pyodide, cache, first_requests(document))
    names = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm")
    runtime = files.add_folder("pyodide", {served_name(name): (pyodide / name).read_bytes() for name in names})
    stdlib = files.add("python/start-stdlib", ".zip", packs.stdlib)
    start = [files.add(f"python/start-{name}", ".zip", content) for name, content in packs.start.items()]
    later = {files.add(f"python/{name}", ".zip", packs.later[name]): packs.modules[name] for name in packs.later}
    notice = RUNTIME_NOTICE.format(version=json.loads((pyodide / "package.json").read_bytes())["version"])
    files.add("python/LICENSES", ".txt", f"{notice}\n\n\n{packs.licences}\n".encode())
    # With no packages in its lock file, Pyodide has nothing that it would fetch from elsewhere.
    lock = json.loads((pyodide / "pyodide-lock.json").read_bytes()) | {"packages": {}}
    size = sum(len(files[address]) for address in (runtime + "pyodide.asm.wasm", stdlib, *start))
    engine = {"runtime": runtime, "lock": lock, "stdlib": stdlib, "start": start, "later": later, "size": size}
    return files.add("engine", ".json", encode(engine))


def site_files(pyodide: Path, cache: Path) -> Files:
    files, boot = Files(), boot_data("site.")
    static = files.add_folder("static", static_files())
    opening = prepare("api/examples/lecture")
    boot["build"] = {
        "engine": add_engine(files, pyodide, cache, opening["text"]),
        "worker": static + WORKER,
        "opening": opening,
        "prepared": {path: files.add("answers/answer", ".json", encode(prepare(path))) for path in prepared_paths()},
        "name": digest(files),
    }
    checksums = {address: checksum(files[address]) for address in sorted(files)}
    page = render_page(boot, lambda name: f"./{static}{served_name(name)}", headerless=True)
    build = encode({"name": boot["build"]["name"], "files": checksums})
    files["service-worker.js"] = b"const BUILD = %b;\n\n%b" % (build, SERVICE_WORKER.read_bytes())
    files["index.html"] = page.html.encode()
    return files


def build(folder: Path, pyodide: Path, cache: Path) -> None:
    """Replaces an earlier build in `folder`, and nothing else there. `cache` keeps the wheels between builds."""
    own = ("files", "service-worker.js", "index.html")
    taken = [name for name in own if (folder / name).exists()]
    if taken and not any(folder.glob("files/engine-*.json")):
        raise InputError((), "error.site_folder", folder=str(folder), name=taken[0])
    files = site_files(pyodide, cache)
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as scratch:
        for address, content in files.items():
            Path(scratch, address).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, address).write_bytes(content)
        if "files" in taken:
            shutil.rmtree(folder / "files")
        for name in own:
            Path(scratch, name).replace(folder / name)
