"""The page and the API docs under a sub-path, behind nginx set up as docs/hosting.md says."""

import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest
from browser.driving import mark, read, settle
from playwright.sync_api import expect

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
DOCUMENTED = re.search(r"```nginx\n(.*?)```", (Path(__file__).parents[2] / "docs/hosting.md").read_text("utf-8"), re.S)[
    1
]

pytestmark = pytest.mark.skipif(not NGINX, reason="needs nginx")


@pytest.fixture(scope="module")
def proxy(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("nginx")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    scratch = " ".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    site = f"server {{ listen 127.0.0.1:{port}; {DOCUMENTED.replace('http://127.0.0.1:8000/', server)} }}"
    settings = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {scratch} {site} }}"
    (folder / "nginx.conf").write_text(settings)
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        while nginx.poll() is None and not (folder / "pid").exists():
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}/backpath"
        nginx.terminate()


@pytest.fixture
def proxied(browser, proxy):
    """A page on which every request must succeed, and stay under the sub-path."""
    page, responses = browser.new_page(locale="en-US"), []
    page.on("response", lambda response: responses.append((response.url, response.status)))
    yield page
    page.close()
    assert responses
    assert [(url, status) for url, status in responses if status >= 400 or not url.startswith(proxy)] == []


def test_the_page(proxied, proxy):
    proxied.goto(proxy + "#example=mazur")
    settle(proxied)
    assert read(mark(proxied, ":loss:")) == 0.298


def test_the_api_docs(proxied, proxy):
    proxied.goto(proxy + "/docs")
    call = proxied.locator(".opblock", has=proxied.locator('[data-path="/api/trace"]'))
    call.locator(".opblock-summary-control").click()
    call.get_by_role("button", name="Execute").click()
    expect(call.locator(".live-responses-table")).to_contain_text("input_grads", timeout=30_000)
