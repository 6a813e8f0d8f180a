"""The Dockerfile's commands, followed in a new environment, give a whole Backpath that runs from any folder."""

import json
import shlex
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from running import running

from backpath import examples

ROOT = Path(__file__).parent.parent
INSTALLED_AS = {
    "app": "backpath",
    "docs": "backpath/docs",
    "static": "backpath/static",
    "templates": "backpath/templates",
}


def dockerfile(keyword):
    lines = (ROOT / "Dockerfile").read_text("utf-8").replace("\\\n", "").splitlines()
    return [line.removeprefix(keyword).strip() for line in lines if line.startswith(keyword + " ")]


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    source, environment = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("environment")
    for line in dockerfile("COPY"):
        *names, target = line.split()
        for name in names:
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, source / target, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy(ROOT / name, source / target)
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    for line in dockerfile("RUN"):
        program, *arguments = shlex.split(line)
        subprocess.run([environment / "bin" / program, *arguments], cwd=source, check=True)
    shutil.rmtree(source)
    return environment


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs the repository")
def test_the_wheel_holds_every_file_of_the_package(environment):
    (record,) = environment.glob("lib/*/site-packages/backpath-*.dist-info/RECORD")
    installed = {line.split(",")[0] for line in record.read_text("utf-8").splitlines()}
    tracked = subprocess.check_output(["git", "ls-files", "-z", *INSTALLED_AS], cwd=ROOT, text=True).split("\0")[:-1]
    wanted = {f"{INSTALLED_AS[folder]}/{rest}" for folder, rest in (name.split("/", 1) for name in tracked)}
    assert len(wanted) > 50
    assert wanted - installed == set()


def test_it_starts_and_passes_its_health_check(environment, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])

    def command(line):
        """Outside a container, the server stays on loopback and takes a free port."""
        program, *arguments = json.loads(line[line.index("[") :].replace("0.0.0.0", "127.0.0.1").replace("8000", port))
        return [environment / "bin" / program, *arguments]

    health = command(*dockerfile("HEALTHCHECK"))
    start = running(*command(*dockerfile("ENTRYPOINT")), cwd=tmp_path, env={"HOME": "/nonexistent"})
    with start as address, httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        assert subprocess.run(health).returncode == 0
        for path in (
            "",
            "docs",
            "api/manual/tour.zh",
            "static/page.js",
            "static/vendor/katex/fonts/KaTeX_Main-Regular.woff2",
        ):
            assert client.get(path).status_code == 200
        for path, item in client.get("openapi.json").json()["paths"].items():
            for kind, body in item.get("post", {}).get("requestBody", {}).get("content", {}).items():
                content = json.dumps(body["example"]) if kind == "application/json" else body["example"]
                assert client.post(path, content=content).status_code == 200, path
        assert client.post("api/trace", content=json.dumps(examples.example("mazur")) + " " * 5_000_000).is_success
    assert subprocess.run(health, capture_output=True).returncode != 0


def test_the_container_does_not_run_as_root():
    assert dockerfile("USER")[-1].split(":")[0] not in ("0", "root")
