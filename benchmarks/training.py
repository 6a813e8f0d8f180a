"""Times training as the page runs it against `backpath.train` alone."""

import shutil
from collections.abc import Iterator
from statistics import median
from time import perf_counter

import numpy as np
from playwright.sync_api import Page, sync_playwright

import backpath
from backpath.document.encoding import encode

from .servers import serving
from .timing import Row, ratio_row

TARGET = 0.6
ROUNDS, WARM_MS, TIMED_MS = 3, 1500, 3000

RUN = """async ([text, warm, timed]) => {
  const [{ open }, { run }, { pause, train }] = await Promise.all(
    ["document", "runs", "training"].map((name) => backpathModule(`state/${name}`)));
  open(JSON.parse(text));
  const marks = [];
  const stop = run.subscribe((now) => now && marks.push([performance.now(), now.moments.at(-1).step]));
  train();
  const wait = (ms) => new Promise((done) => setTimeout(done, ms));
  while (marks.length < 8) await wait(100);
  await wait(warm);
  const first = marks.length - 1;
  await wait(timed);
  while (marks.length < first + 3) await wait(100);
  pause();
  stop();
  const seconds = (marks.at(-1)[0] - marks[first][0]) / 1000;
  return [(marks.at(-1)[1] - marks[first][1]) / seconds, (marks.length - 1 - first) / seconds];
}"""


def circles(hidden: list[int], size: int = 250) -> dict:
    layers = [{"units": units, "activation": "tanh"} for units in hidden] + [{"units": 1, "activation": "sigmoid"}]
    return {"layers": layers, "data": {"set": "circles", "size": size, "test_share": 0}}


def digits() -> dict:
    random = np.random.default_rng(0)
    layers = [{"units": 128, "activation": "relu"}, {"units": 10, "activation": "softmax"}]
    samples = {"inputs": random.random((100, 784)).round(2), "targets": np.eye(10)[random.integers(0, 10, 100)]}
    return {"layers": layers, **samples, "loss": "cross_entropy", "reduction": "mean"}


def long_waves() -> dict:
    layers = [{"type": "rnn", "units": 8}, {"units": 1}]
    return {"layers": layers, "data": {"set": "sine", "size": 20, "steps": 1000, "test_share": 0}}


SMALL = {"2-4-2-1, 250 points": circles([4, 2]), "2-8-8-8-8-8-8-1, 250 points": circles([8] * 6)}
LARGE = {
    "2-8-8-1, 5,000 points": circles([8, 8], 5000),
    "50 layers of 4, 250 points": circles([4] * 49),
    "784-128-10, 100 samples": digits(),
    "RNN of 8, 20 sequences of 1,000 steps": long_waves(),
}
SETTINGS = {"optimizer": {"name": "sgd", "lr": 0.01}, "batch_size": 10}


def rate_alone(network: backpath.Network, steps: int) -> float:
    started = perf_counter()
    backpath.train(network, steps=steps, **SETTINGS)
    return steps / (perf_counter() - started)


def compare(page: Page, name: str, document: dict) -> Row:
    """The two take turns, so that a busy machine slows both alike."""
    network = backpath.load(document | {"training": SETTINGS})
    text = encode(backpath.dump(network)).decode()
    rounds = []
    for _ in range(ROUNDS):
        in_page, redraws = page.evaluate(RUN, [text, WARM_MS, TIMED_MS])
        page.locator("html[data-settled]").wait_for(state="attached")
        rounds.append((in_page, redraws, rate_alone(network, max(10, round(2 * in_page)))))
    in_page, redraws, alone = map(median, zip(*rounds, strict=True))
    ours = f"{in_page:,.0f} updates/s, {redraws:.1f} redraws/s"
    work = f"Training in the page: {name}"
    return ratio_row(work, ours, "backpath.train alone", f"{alone:,.0f} updates/s", in_page / alone, TARGET)


def training_in_the_page(documents: dict[str, dict] = SMALL) -> Iterator[Row]:
    with serving() as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(f"{server.url}#tab=train&pace=full")
        page.locator(".training").wait_for()
        for name, document in documents.items():
            yield compare(page, name, document)
        browser.close()
