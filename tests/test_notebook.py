"""The widget's Python side with a stand-in for the page, and the example notebook in a real kernel."""

import gzip
import json
import queue
import re
import sys
from base64 import b64decode, b64encode
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx
import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import backpath
from backpath import showing
from backpath.document.limits import LIMITS
from backpath.notebook import widget
from backpath.notebook.bundle import bundle
from backpath.notebook.channel import PIECE
from backpath.shipped import STATIC, files_in

VIEW = "application/vnd.jupyter.widget-view+json"


def neuron(w):
    return {"layers": [{"activation": "linear", "W": [[w]], "b": [0]}], "inputs": [2], "targets": [0]}


def weight(network):
    return network.layers[0].parameters["W"].item()


class Paged(widget.Widget):
    """A widget with the page's end of its channel."""

    def __init__(self, *given, **options):
        self.answers, self.announced = queue.Queue(), []
        super().__init__(*given, **options)

    def send(self, content, buffers=None):
        if "newest" in content:
            self.announced.append(content["newest"])
        else:
            self.answers.put((content, b64decode(content["piece"])))

    def ask(self, path, body=b""):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        for start in range(0, len(body) or 1, PIECE):
            content = {"backpath": "1", "path": path, "last": start + PIECE >= len(body)}
            self._handle_custom_msg(content | {"piece": b64encode(body[start : start + PIECE]).decode()}, [])
        pieces = [self.answers.get(timeout=60)]
        while not pieces[-1][0]["last"]:
            pieces.append(self.answers.get(timeout=60))
        return pieces[-1][0]["status"], json.loads(b"".join(piece for _, piece in pieces) or "null")


@pytest.fixture
def displayed(monkeypatch):
    """Makes `show` take this for a notebook."""
    shown, shell = [], SimpleNamespace(kernel=None, execution_count=1)
    monkeypatch.setattr(sys.modules["IPython"], "get_ipython", lambda: shell)
    monkeypatch.setattr(widget, "get_ipython", lambda: shell)
    monkeypatch.setattr(widget, "display", lambda data, **_: shown.append(data))
    return shown


def test_calls_are_answered_and_refused_as_over_http():
    view = Paged(neuron(1))
    assert view.ask("api/trace?echo=false", neuron(3))[1]["loss"] == 18
    assert view.ask("api/trace", b"{")[0] == 422
    assert view.ask("api/trac")[0] == view.ask("static/../pyproject.toml")[0] == 404
    assert view.ask("api/trace", b" " * (LIMITS["body"] + 1))[0] == 413


def test_a_call_that_fails_is_answered_too(monkeypatch, caplog):
    monkeypatch.setattr(widget, "respond", lambda *_: 1 / 0)
    assert Paged(neuron(1)).ask("api/trace", neuron(1))[0] == 500
    assert "ZeroDivisionError" in caplog.text


def test_a_loop_sends_no_network_that_the_page_did_not_ask_for(monkeypatch):
    monkeypatch.setattr(widget, "REMINDER_SECONDS", 3600)
    view = Paged(neuron(0))
    view.ask("notebook/network")
    for w in range(1, 201):
        view.network = neuron(w)
    assert view.announced == [1]
    assert view.ask("notebook/network")[1]["network"]["layers"][0]["W"] == [[200]]
    view.network = neuron(0)
    assert view.announced == [1, 201]


def test_an_edit_is_read_back_unless_python_has_moved_on():
    view, seen = Paged(neuron(1)), []
    view.observe(lambda change: seen.append(weight(change.new)), "network")
    assert view.ask("notebook/edit?0", neuron(2)) == (200, {"version": 1})
    assert weight(view.network) == 2
    view.network = neuron(3)
    assert view.ask("notebook/edit?1", neuron(4)) == (200, {"version": None})
    assert view.ask("notebook/edit?2", {"layers": 5})[0] == 422
    assert (weight(view.network), seen) == (3, [2, 3])


def test_a_bad_assignment_raises_and_loses_nothing():
    view = Paged(neuron(1))
    with pytest.raises(backpath.InputError, match="Layer 1"):
        view.network = neuron("one")
    assert weight(view.network) == 1
    with pytest.raises(TypeError, match="“hieght”"):
        backpath.show(neuron(1), hieght=400)


def test_show_gives_a_widget_that_is_also_the_address(displayed):
    view = backpath.show(neuron(3), height=500)
    view._ipython_display_()
    assert [data[VIEW]["model_id"] for data in displayed] == [view.model_id]
    assert (view.height, weight(view.network)) == (500, 3)
    assert urlsplit(view).fragment.startswith("n=")
    assert view == str(view) == f"{view}" == json.loads(json.dumps(view))
    assert httpx.post(view.split("#")[0] + "api/trace", json=neuron(3), trust_env=False).json()["loss"] == 18
    twin = backpath.show(neuron(3))
    assert str(twin) == str(view)
    assert twin != view


def test_the_widget_needs_no_port(displayed, monkeypatch):
    def refuse(port):
        raise backpath.InputError(("port",), "error.port_busy", port=port)

    monkeypatch.setattr(showing, "server_at", refuse)
    assert backpath.show(neuron(1)).startswith("http://127.0.0.1:8000/#n=")
    assert backpath.show(neuron(1), port=1, site="https://course.invalid/b/").startswith("https://course.invalid/b/#n=")
    assert len(displayed) == 2
    with pytest.raises(backpath.InputError):
        backpath.show(neuron(1), port=1)


@pytest.mark.torch
def test_a_model_is_shown_and_assigned_with_the_data_it_came_with(displayed):
    import torch

    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.Tanh(), torch.nn.Linear(3, 2)).double()
    inputs, targets, loss = torch.randn(4, 2).double(), torch.tensor([0, 1, 1, 0]), torch.nn.CrossEntropyLoss()
    view, optimizer = backpath.show(model, inputs, targets, loss=loss), torch.optim.SGD(model.parameters(), 0.5)
    before = loss(model(inputs), targets)
    before.backward()
    optimizer.step()
    assert backpath.trace(view.network).loss == pytest.approx(before.item())
    view.network = model
    assert backpath.trace(view.network).loss == pytest.approx(loss(model(inputs), targets).item())
    with pytest.raises(TypeError, match="needs data"):
        backpath.show(model)


def test_the_bundle_has_whatever_its_scripts_and_styles_name():
    found = json.loads(gzip.decompress(bundle().content))
    assert 'MODULES["main"]' in found["texts"]["page.js"]
    assert set(re.findall(r'"static/([^"]+)"', found["html"])) == found["texts"].keys()
    fonts = set(re.findall(r'url\("?([^")]+\.woff2)', found["texts"]["page.css"]))
    assert fonts
    assert fonts == found["fonts"].keys()


def test_the_page_names_no_file_by_an_address_that_a_widget_lacks():
    relative = re.compile(r'href="static/|new URL\("[^"]*", (location|import\.meta)')
    scripts = [path for path in files_in(STATIC / "js", ".js") if path.parent.name not in ("transports", "site")]
    assert [path.name for path in scripts if relative.search(path.read_text("utf-8"))] == []


def test_the_example_notebook(tmp_path, monkeypatch):
    for name in ("JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path))
    notebook = nbformat.read(Path(__file__).parent.parent / "examples" / "backpropagation.ipynb", 4)
    NotebookClient(notebook, timeout=300).execute()
    outputs = [output.get("data", output) for cell in notebook.cells for output in cell.get("outputs", [])]
    _, trace, explanation, check, view, loss, learned = outputs
    hidden = np.tanh(np.array([[0, 1], [1, 0], [0, 0], [1, 1]]) @ np.array([[0.5, 0.4], [0.9, 1]]).T + [-0.8, 0.1])
    y, targets = 1 / (1 + np.exp(-(hidden @ [-1.2, 1.1] - 0.3))), np.array([1, 1, 0, 0])
    assert float(loss["text/plain"]) == pytest.approx(-np.log(np.where(targets, y, 1 - y)).sum())
    assert f"{float(loss['text/plain']):.4g}" in trace["text/html"]
    assert f"&= {(y - targets) @ hidden[:, 0]:.4g}" in explanation["text/markdown"]
    assert "1 of 2 right" in check["text/html"]
    assert VIEW in view
    assert learned["text/plain"] == "[1.0, 1.0, 0.0, 0.0]"
    # With its outputs and the widget's state.
    assert len(nbformat.writes(notebook)) < 40_000
