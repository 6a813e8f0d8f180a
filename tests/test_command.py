"""The `backpath` command and `backpath.show`."""

import base64
import json
import os
import signal
import socket
import subprocess
import sys
import webbrowser
import zlib
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from running import running

import backpath
from backpath import examples
from backpath.cli import main

COMMAND = (sys.executable, "-m", "backpath", "--port", "0")
BIG = {"layers": [{"units": 100}], "inputs": [1] * 50}


def get(address):
    return httpx.get(address, trust_env=False, timeout=60)


def opened_by(address):
    """The document that the page would open at this address."""
    page, _, fragment = address.partition("#")
    kind, value = fragment.split("=")
    if kind == "n":
        return json.loads(zlib.decompress(base64.urlsafe_b64decode(value + "==")))
    return get(f"{page}opened/{value}").json()


def test_it_serves_on_loopback_and_opens_the_file(tmp_path):
    (tmp_path / "xor.json").write_text(json.dumps(examples.read_example("xor")))
    with running(*COMMAND, "xor.json", cwd=tmp_path) as address:
        assert address.startswith("http://127.0.0.1:")
        assert opened_by(address) == examples.example("xor")
        assert "<title>Backpath" in get(address).text


@pytest.mark.parametrize(("workers", "stop"), [("2", signal.SIGINT), ("1", signal.SIGTERM)])
def test_every_worker_has_a_network_too_big_for_a_link(tmp_path, workers, stop):
    (tmp_path / "big.json").write_text(json.dumps(BIG))
    (scratch := tmp_path / "scratch").mkdir()
    with running(
        *COMMAND, "--workers", workers, tmp_path / "big.json", env={"TMPDIR": str(scratch)}, stop=stop
    ) as address:
        assert "#open=" in address
        for _ in range(6):
            assert opened_by(address) == backpath.dump(backpath.load(BIG))
        assert get(address.split("#")[0] + "opened/" + "0" * 32).status_code == 404
    assert not list(scratch.iterdir())


def test_a_busy_port():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match=r"Port \d+ is in use"):
        main(["--port", str(taken.getsockname()[1])])


@pytest.mark.parametrize(
    ("content", "words"), [(None, "No such file"), ("{", "not valid JSON"), ('{"layers": []}', "layers is too short")]
)
def test_a_bad_file(tmp_path, content, words):
    path = tmp_path / "network.json"
    if content:
        path.write_text(content)
    with pytest.raises(SystemExit, match=f"network.json: .*{words}"):
        main([str(path)])


@pytest.mark.parametrize("option", ["--port=70000", "--port=http", "--workers=0"])
def test_a_bad_option(option, capsys):
    with pytest.raises(SystemExit):
        main([option])
    assert "is not a whole number from" in capsys.readouterr().err


def test_a_script_serves_until_it_is_interrupted_and_runs_only_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        f"import backpath\nopen('log', 'a').write('a')\nbackpath.show({BIG})\nopen('log', 'a').write('b')"
    )
    with running(sys.executable, script, cwd=tmp_path) as address:
        heavy = json.dumps(opened_by(address)) + " " * 5_000_000
        assert httpx.post(address.split("#")[0] + "api/trace", content=heavy, trust_env=False, timeout=60).is_success
    assert Path(tmp_path, "log").read_text() == "ab"


@pytest.mark.parametrize("visitor", ["none", "idle", "uploading", "training"])
def test_a_script_that_ends_stops_its_server_first_and_quietly(visitor):
    script = f"""
import atexit, http.client, json, sys, threading, time, urllib.parse, backpath
from backpath.web import answering
atexit.register(lambda: print([thread.name for thread in threading.enumerate() if thread.name == "backpath"]))
connection = http.client.HTTPConnection(urllib.parse.urlsplit(backpath.show({BIG}, block=False)).netloc)
if sys.argv[1] == "idle":
    connection.request("GET", "/api/exercise")
    connection.getresponse().read()
elif sys.argv[1] != "none":
    body = json.dumps({{"network": backpath.examples.example("xor"), "steps": 15000}})
    connection.request("POST", "/api/train", body, {{"Content-Length": len(body) + (sys.argv[1] == "uploading")}})
    while not answering.unanswered:
        time.sleep(0.001)
"""
    environment = os.environ | {"BROWSER": "true"}
    ended = subprocess.run([sys.executable, "-c", script, visitor], env=environment, capture_output=True, timeout=60)
    assert (ended.stdout.splitlines()[-1], ended.stderr, ended.returncode) == (b"[]", b"", 0)


def test_show_opens_a_browser_and_keeps_one_server(monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    addresses = [backpath.show(document, block=False) for document in (examples.example("xor"), backpath.load(BIG))]
    assert opened == addresses
    assert len({address.split("#")[0] for address in addresses}) == 1
    assert list(map(opened_by, addresses)) == [examples.example("xor"), backpath.dump(backpath.load(BIG))]


def test_show_in_a_notebook_without_the_extra(monkeypatch):
    shown = []
    monkeypatch.setitem(sys.modules, "anywidget", None)
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=1)))
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=lambda data, raw: shown.append(data)))
    monkeypatch.setattr(webbrowser, "open", lambda address: pytest.fail("opened a browser"))
    address = backpath.show(examples.example("xor"), height=500)
    assert f'<iframe src="{address}"' in shown[0]["text/html"]
    assert 'height="500"' in shown[0]["text/html"]
    assert "%pip install anywidget" in shown[0]["text/html"]


def test_show_leaves_the_callers_logging_alone(tmp_path):
    script = """
import http.client, logging, urllib.parse, backpath
logging.basicConfig(filename="log", filemode="w", level=logging.DEBUG, format="%(name)s: %(message)s")
own = logging.getLogger("uvicorn.access")
own.addHandler(logging.NullHandler())
def state():
    loggers = [logging.getLogger(name) for name in ("", "uvicorn", "uvicorn.error", "uvicorn.access", "uvicorn.asgi")]
    return logging.getLevelNamesMapping(), [(it.level, it.handlers[:], it.propagate, it.disabled) for it in loggers]
before = state()
address = backpath.show({"layers": [{"units": 1}], "inputs": [1]}, block=False)
connection = http.client.HTTPConnection(urllib.parse.urlsplit(address).netloc)
for path in ("/", "/api/exercise"):
    connection.request("GET", path)
    assert connection.getresponse().read()
assert state() == before
logging.info("mine")
own.info("of my own server")
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=os.environ | {"BROWSER": "true"}, check=True)
    assert (tmp_path / "log").read_text() == "root: mine\nuvicorn.access: of my own server\n"
