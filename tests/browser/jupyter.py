"""A real JupyterLab behind nginx, under a sub-path as on a JupyterHub. It has no port but the proxy's."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import nbformat
import pytest
from jupyterlab.commands import get_app_dir

PREFIX = "/user/student/"
SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyter-widgets/jupyterlab-manager:plugin": {"saveState": True},
}
PROXY = """daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {scratch} server {{
  listen 127.0.0.1:{port}; client_max_body_size 0;
  location {prefix} {{
    proxy_pass http://unix:{socket}; proxy_http_version 1.1; proxy_read_timeout 1h; proxy_set_header Host $http_host;
    proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade;
}} }} }}"""


@dataclass
class Lab:
    address: str
    token: str
    folder: Path

    def notebook(self, *cells):
        """Writes a notebook, and gives its file and the address that opens it alone."""
        name = secrets.token_hex(4)
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
        written = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)), metadata=kernel)
        nbformat.write(written, file := self.folder / f"{name}.ipynb")
        return file, f"{self.address}lab/workspaces/{name}/tree/{file.name}?token={self.token}"

    def ask(self, method, path):
        headers = {"Authorization": f"token {self.token}"}
        return httpx.request(method, self.address + path, headers=headers, trust_env=False, timeout=60)


@contextmanager
def ended(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def jupyter_lab(folder):
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not nginx:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    lab = Lab(f"http://127.0.0.1:{port}{PREFIX}", secrets.token_hex(16), folder / "notebooks")
    lab.folder.mkdir()
    for plugin, values in SETTINGS.items():
        file = folder / "settings" / (plugin.replace(":", "/") + ".jupyterlab-settings")
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values))
    scratch = " ".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(PROXY.format(scratch=scratch, port=port, prefix=PREFIX, socket=folder / "lab"))
    own = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_WORKSPACES_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(folder / name) for name in own}
    environment |= {"JUPYTERLAB_SETTINGS_DIR": str(folder / "settings"), "JUPYTER_TOKEN": lab.token}
    # Extensions lie beside the packages, which need not be in this Python's own prefix.
    environment["JUPYTER_PATH"] = str(Path(get_app_dir()).parent)
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--log-level=WARN"),
        f"--sock={folder / 'lab'}",
        f"--ServerApp.base_url={PREFIX}",
        f"--ServerApp.root_dir={lab.folder}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        """--ServerApp.tornado_settings={"page_config_data": {"buildCheck": False}}""",
    ]
    proxy = [nginx, "-p", folder, "-c", "nginx.conf", "-e", "nginx.log"]
    with ended(command, env=environment, stderr=subprocess.DEVNULL) as server, ended(proxy) as front:
        while not ((folder / "pid").exists() and lab.ask("GET", "api/status").is_success):
            assert server.poll() is None
            assert front.poll() is None
            time.sleep(0.1)
        yield lab
