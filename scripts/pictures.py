"""Retakes the tour's pictures, in each language, and the README's animation, from the real page: `make pictures`."""

import shutil
from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

from backpath.messages import LANGUAGES, strings
from backpath.web.listening import address_of, listen, serve_in_background

FOLDER = Path(__file__).parent.parent / "docs" / "pictures"
WIDTH, HEIGHT = 1366, 720
EQUATIONS = "z = w * x + b\na = sigmoid(z)\nL = (a - 1)^2"


class Reader:
    """Uses the page in one language."""

    def __init__(self, browser: Browser, address: str, language: str) -> None:
        self.page: Page = browser.new_page(
            base_url=address,
            locale=language,
            viewport={"width": WIDTH, "height": HEIGHT},
            reduced_motion="no-preference",
        )
        self.words = strings(language)
        self.open("")
        self.press("lesson.decline")

    def open(self, fields: str) -> None:
        self.page.goto("about:blank")
        self.page.goto(f"/#{fields}")
        self.settle()

    def settle(self) -> None:
        for _ in range(2):
            self.page.locator("html[data-settled]").wait_for(state="attached")
            self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def press(self, key: str) -> None:
        self.page.get_by_role("button", name=self.words[key], exact=True).first.click()

    def playback(self, expression: str) -> float:
        return self.page.evaluate(
            f"async () => {{ const m = await backpathModule('state/playback'); return {expression}; }}"
        )

    def new_equations(self) -> None:
        self.open("")
        self.page.click(".network-button")
        self.press("network.new_equations")
        self.page.locator(".cm-content").press("ControlOrMeta+a")

    def answer(self, address: str, text: str) -> None:
        self.page.locator(f'.box[data-key="{address}"] input').fill(text)
        self.page.keyboard.press("Enter")

    def picture(self) -> Image.Image:
        self.page.mouse.move(0, 0)
        self.settle()
        return Image.open(BytesIO(self.page.screenshot(animations="disabled"))).convert("RGB")


def explained(reader: Reader) -> None:
    reader.open("example=lecture&select=1:z:0,0:grad")


def equations(reader: Reader) -> None:
    reader.new_equations()
    reader.page.keyboard.insert_text(EQUATIONS)
    reader.page.locator('.stage [data-address="0:w::grad"]').first.click()


def through_time(reader: Reader) -> None:
    reader.open("example=vanishing&below=true")
    reader.page.locator('.triangle [data-cell="5,3"]').click()


def convolution(reader: Reader) -> None:
    reader.open("example=csc413_convolution&at=2")


def training(reader: Reader) -> None:
    reader.open("example=learn_circles&tab=train")
    reader.press("train.run")
    reader.page.wait_for_function(
        """() => document.querySelector('[data-figure-of="step"]').textContent.replace(/\\D/g, "") > 600"""
    )
    reader.press("train.pause")


def checked(reader: Reader) -> None:
    reader.open("example=one_neuron&tab=check")
    for address, text in {
        "0:z:0,0": "1",
        "0:a:0,0": "0.7311",
        "0:z:0,0:grad": "-0.2689",
        "0:W:0,0:grad": "-0.5378",
    }.items():
        reader.answer(address, text)
    reader.settle()
    reader.press("check.first_wrong")


SCENES: list[Callable[[Reader], None]] = [explained, equations, through_time, convolution, training, checked]


def film(reader: Reader) -> Iterator[int]:
    """Sets up each frame of the animation, and says for how many milliseconds it shows."""
    reader.new_equations()
    for line in EQUATIONS.splitlines(keepends=True):
        reader.page.keyboard.insert_text(line)
        yield 900
    beats = int(reader.playback("m.timeline.value.complete"))
    for halves in range(2 * beats):
        reader.playback(f"m.seek({halves / 2})")
        yield 220
    reader.playback("m.seek(null)")
    reader.page.locator('.stage [data-address="0:z::grad"]').first.click()
    yield 2500
    for scene in (through_time, checked):
        scene(reader)
        yield 3000


def main() -> None:
    listener = listen("127.0.0.1", 0)
    serve_in_background(listener)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for language in LANGUAGES:
            (FOLDER / language).mkdir(parents=True, exist_ok=True)
            reader = Reader(browser, address_of(listener), language)
            for scene in SCENES:
                scene(reader)
                reader.picture().save(FOLDER / language / f"{scene.__name__}.webp", quality=80, method=6)
        reader = Reader(browser, address_of(listener), "en")
        frames = [(shown, reader.picture().resize((1024, 540), Image.Resampling.LANCZOS)) for shown in film(reader)]
        durations, (first, *rest) = zip(*frames, strict=True)
        # At a lower quality, frames leave ghosts of each other.
        first.save(FOLDER / "backpath.webp", save_all=True, append_images=rest, duration=durations, quality=90, kmax=0)


if __name__ == "__main__":
    main()
