"""A built site, and a file host that knows nothing of it."""

import fcntl
import json
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent
PREFIX = "/~lecturer/deep%20learning/"

COURSE = {
    "Week 2.json": {"layers": [{"W": [[3]], "b": [1], "activation": "linear"}], "inputs": [2], "targets": [0]},
    "第十周.json": {"title": "<b>Square</b>", "equations": "f = x * x", "values": {"x": 3}},
    "lessons/chain.json": {
        "title": {"en": "Our chain rule", "zh": "我们的链式法则"},
        "steps": [{"network": "course.week-2", "title": "One", "text": "z is {{0:z:0,0}}."}],
    },
}


def write_course(folder, files=COURSE):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return folder


def built_site(folder):
    """Built once, with `COURSE`, however many processes of one test run ask for it."""
    with (folder / "site.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "site" / "index.html").exists():
            options = ["--out", folder / "site", "--course", write_course(folder / "course")]
            subprocess.run([sys.executable, "-m", "backpath.site", *options], cwd=ROOT, check=True)
    return folder / "site"


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        host = self.server
        host.asked.append(self.path)
        if ".wasm" in self.path:
            host.gate.wait()
        if host.refuses(self.path):
            return
        if not self.path.startswith(PREFIX):
            return self.send_error(404)
        self.directory, self.path = str(host.folder), "/" + self.path.removeprefix(PREFIX)
        with suppress(ConnectionError):
            super().do_GET()

    def guess_type(self, path):
        """As an old host does, it knows neither ".wasm" nor ".mjs"."""
        return "application/octet-stream" if path.endswith((".wasm", ".mjs")) else super().guess_type(path)

    def end_headers(self):
        # So that nothing works offline by the luck of the browser's own cache.
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, *_):
        pass


class Host(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.asked = folder, []
        self.address = f"http://127.0.0.1:{self.server_port}{PREFIX}"
        self.refuses = lambda path: False
        """Which requests get no answer at all."""
        self.gate = threading.Event()
        """While it is clear, Python does not arrive."""
        self.gate.set()


@contextmanager
def hosting(folder):
    with Host(folder) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            yield host
        finally:
            host.gate.set()
            host.shutdown()
