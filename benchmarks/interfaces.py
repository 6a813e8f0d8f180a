"""The calls on typed graphs, blocks and imported models: in Python, over HTTP and on the static site."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter

import numpy as np
import torch
from playwright.sync_api import sync_playwright
from torch import nn

import backpath
from backpath.calls.table import respond
from backpath.document.encoding import encode

from .documents import written
from .page import BROWSERS, visit
from .servers import serving
from .site import hosted

CALLS = ("trace", "graph", "explain", "paths", "nudge", "gradcheck", "check", "train", "export/pytorch", "export/latex")
HEADINGS = ("Network", "Through", *(f"`{call}`" for call in CALLS))

SEND = """async ([path, body]) => {
  const { send } = await backpathModule("transports/workers");
  const started = performance.now();
  const { status } = await send(path, body, new AbortController().signal);
  return [status, (performance.now() - started) / 1000];
}"""


def chain(lines: int) -> dict:
    steps = (f"v{at + 1} = tanh(v{at} * w + b) + v{at} / 2" for at in range(lines))
    return {"equations": "\n".join(steps), "values": {"w": 0.5, "b": -0.1, "v0": 1}}


def with_data(layers: list[dict], shape: list[int], samples: int) -> dict:
    random = np.random.default_rng(0)
    document = {"layers": layers, "input_shape": shape, "inputs": random.normal(size=(samples, *shape))}
    return document | {"targets": random.uniform(size=(samples, *backpath.load(document).graph.output.shape))}


def convolutions(side: int) -> dict:
    conv = {"type": "conv2d", "kernel_size": 3, "activation": "relu"}
    layers = [conv | {"out_channels": 4}, {"type": "max_pool"}, conv | {"out_channels": 8}, {"type": "flatten"}]
    return with_data([*layers, {"units": 10}], [1, side, side], 4)


def transformer(width: int, tokens: int) -> dict:
    return with_data([{"type": "transformer", "nhead": 2}], [tokens, width], 1)


class Gated(nn.Module):
    """None of this is a built-in layer, so it comes in as equations."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(nn.Linear(width, 2 * width) for _ in range(4))
        self.norm = nn.LayerNorm(width)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        for block in self.blocks:
            value, gate = block(self.norm(x)).chunk(2, -1)
            x = x + value * torch.sigmoid(gate)
        return x


def imported(width: int) -> dict:
    torch.manual_seed(0)
    return backpath.dump(backpath.from_torch(Gated(width), *torch.randn(2, 4, width), loss=nn.MSELoss()))


NETWORKS = {
    "A graph of 30 lines": partial(chain, 30),
    "A graph of 300 lines": partial(chain, 300),
    "A CNN, 4 images of 10×10": partial(convolutions, 10),
    "A CNN, 4 images of 32×32": partial(convolutions, 32),
    "A transformer block, width 16, 8 tokens": partial(transformer, 16, 8),
    "A transformer block, width 48, 24 tokens": partial(transformer, 48, 24),
    "An imported model, width 16": partial(imported, 16),
    "An imported model, width 50": partial(imported, 50),
}


def requests(document: dict) -> list[tuple[str, str]]:
    """Each is about the gradient of the first weight. One wrong answer is checked, and ten updates are made."""
    name, array = next(iter(backpath.load(document).layers[0].parameters.items()))
    of = {"layer": 0, "name": name, "index": [0] * array.ndim, "grad": True}
    options = {call: {"of": of} for call in ("explain", "paths", "nudge")}
    options |= {"check": {"answers": [{"of": of, "value": "0.86421"}]}, "train": {"steps": 10}}
    bodies = ({"network": document, **options[call]} if call in options else document for call in CALLS)
    return [(f"api/{call}", encode(body).decode()) for call, body in zip(CALLS, bodies, strict=True)]


def in_python(path: str, body: str) -> tuple[int, float]:
    started = perf_counter()
    return respond(f"/{path}", "", body.encode()).status, perf_counter() - started


def milliseconds(send: Callable[[str, str], tuple[int, float]], path: str, body: str) -> str:
    statuses, times = zip(*(send(path, body) for _ in range(2)), strict=True)
    assert set(statuses) == {200}, (path, statuses)
    return f"{1000 * min(times):,.{int(min(times) < 0.01)}f}"


def every_interface() -> Iterator[tuple[str, ...]]:
    with serving() as server, hosted() as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=next(filter(None, map(shutil.which, BROWSERS)), None))
        page = browser.new_page(base_url=address)
        visit(page, address)

        def over_http(path: str, body: str) -> tuple[int, float]:
            connection, started = server.connect(), perf_counter()
            connection.request("POST", f"/{path}", body.encode())
            with connection.getresponse() as response:
                response.read()
                return response.status, perf_counter() - started

        ways = {"Python": in_python, "HTTP": over_http, "the site": lambda *request: page.evaluate(SEND, request)}
        for name, draw in NETWORKS.items():
            asked = requests(written(draw()))
            for way, send in ways.items():
                yield name if way == "Python" else "", way, *(milliseconds(send, *request) for request in asked)
        browser.close()
