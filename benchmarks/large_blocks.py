"""LeNet-5 and a transformer in the page: how soon each opens, and how soon a number of it is explained."""

from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import Page

from .page import as_text, browsing, instruments
from .timing import duration

HEADINGS = ("Network", "Work", "Takes", "CPU, browser and server", "Received", "Target", "Met")

SELECT = """async (address) => {
  const view = await backpathModule("state/view");
  const started = performance.now();
  view.select(address);
  do await new Promise(requestAnimationFrame);
  while (!document.documentElement.hasAttribute("data-settled"));
  await new Promise(requestAnimationFrame);
  return performance.now() - started;
}"""


def lenet() -> dict[str, Any]:
    def stage(channels: int) -> list[dict[str, Any]]:
        convolution = {"type": "conv2d", "out_channels": channels, "kernel_size": 5, "activation": "tanh"}
        return [convolution, {"type": "avg_pool"}]

    dense = [{"units": units, "activation": "tanh"} for units in (120, 84)]
    layers = [*stage(6), *stage(16), {"type": "flatten"}, *dense, {"units": 10, "activation": "softmax"}]
    image = np.random.default_rng(0).uniform(size=(1, 1, 32, 32))
    return {"layers": layers, "inputs": image, "targets": [3], "loss": "cross_entropy"}


def transformer() -> dict[str, Any]:
    inputs, targets = np.random.default_rng(0).normal(size=(2, 1, 32, 64))
    return {"layers": [{"type": "transformer", "nhead": 4}] * 2, "inputs": inputs, "targets": targets}


NETWORKS = {
    "LeNet-5, one image": (lenet, [(0, "W", [0, 0, 2, 2]), (2, "z", [0, 3, 4, 4]), (5, "W", [7, 7])]),
    "Two transformer blocks, 32 tokens of 64": (
        transformer,
        [(0, "W_q", [3, 3]), (0, "S", [0, 1, 4, 9]), (1, "W_1", [7, 7])],
    ),
}


def cpu_seconds() -> float:
    """Of the browser and the server. On a busy machine it says what the clock cannot."""
    started = psutil.Process().children(recursive=True)
    return sum(sum(process.cpu_times()[:2]) for process in started if process.name() not in ("node", "MainThread"))


def meter(page: Page) -> Callable[..., tuple[float, ...]]:
    """Gives a function that does something timed, and gives its seconds, its CPU seconds, and the bytes received."""
    done = []
    page.on("requestfinished", lambda request: "/api/" in request.url and done.append(request))

    def measured(action: Callable[..., float], *arguments: Any) -> tuple[float, ...]:
        done.clear()
        before, seconds = cpu_seconds(), action(*arguments) / 1000
        return seconds, cpu_seconds() - before, sum(request.sizes()["responseBodySize"] for request in done)

    return measured


def large_blocks() -> Iterator[tuple[str, ...]]:
    with browsing() as new_page:
        for name, (document, numbers) in NETWORKS.items():
            page = new_page()
            measure, measured = instruments(page), meter(page)
            opened = measured(measure, "open", as_text(document()))
            addresses = [
                {"layer": layer, "name": own, "index": index, "grad": grad}
                for layer, own, index in numbers
                for grad in (False, True)
            ]
            explained = map(median, zip(*(measured(page.evaluate, SELECT, one) for one in addresses), strict=True))
            for work, (seconds, used, size), target in (("open", opened, 2), ("explain, median", explained, 0.2)):
                figures = duration(seconds), duration(used), f"{size / 1e3:,.0f} kB"
                yield name, work, *figures, duration(target), "yes" if seconds <= target else "**no**"
            page.close()
