"""The main flows, for any browser that Selenium drives and any address that serves the page.

They use the keyboard, the mouse and what the page shows, and nothing of the server or the page's modules. The numbers
are worked out here, from the lecture network's weights.
"""

import math

import pytest
from selenium.common.exceptions import StaleElementReferenceException, TimeoutException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PATIENCE = 180

WATCH = """
window.errors = [];
addEventListener("error", (event) => errors.push(event.message));
addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
"""

# A new WebKit window paints late, and the diagram takes its size only then.
AT_REST = """const [element, done] = arguments;
(function look(before, frames) {
  const box = element.getBoundingClientRect().toJSON();
  if (frames === 3) done(box);
  else requestAnimationFrame(() => look(box, box.x === before.x && box.y === before.y ? frames + 1 : 0));
})({}, 0);"""


class Reader:
    """Someone at the page."""

    def __init__(self, driver, address):
        self.driver, self.address = driver, address

    def until(self, holds, what):
        try:
            return WebDriverWait(self.driver, PATIENCE, 0.05, [StaleElementReferenceException]).until(lambda _: holds())
        except TimeoutException:
            pytest.fail(f"Waited in vain for {what}. Errors: {self.errors()}")

    def errors(self):
        return self.driver.execute_script("return window.errors ?? []")

    def open(self, link=None):
        """Loads a link or a fragment anew, or without one reloads the page."""
        assert not self.errors()
        if link is None:
            self.driver.refresh()
        else:
            self.driver.get("about:blank")
            self.driver.get(self.address + link if link.startswith("#") else link)
        self.driver.execute_script(WATCH)
        self.find("html[data-settled] header")

    def find(self, selector, by=By.CSS_SELECTOR):
        return self.until(lambda: self.driver.find_elements(by, selector), selector)[0]

    def number(self, key):
        return self.find(f'[data-address="{key}"]')

    def point_at(self, element):
        """WebKit's driver cannot find the middle of an SVG group by itself."""
        box = self.driver.execute_async_script(AT_REST, element)
        actions = ActionChains(self.driver, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        actions.w3c_actions.key_action.pause()
        return actions

    def click(self, element):
        self.point_at(element).click().perform()

    def press(self, name):
        self.find(f'//button[normalize-space()="{name}" or @aria-label="{name}"]', By.XPATH).click()

    def type(self, *keys):
        ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def command(self, letter):
        ActionChains(self.driver, duration=0).key_down(Keys.CONTROL).send_keys(letter).key_up(Keys.CONTROL).perform()

    def text(self, selector):
        found = self.find(selector)
        return found.get_property("value" if found.tag_name == "input" else "textContent").replace("−", "-")

    def sees(self, selector, words):
        self.until(lambda: words in self.text(selector), f"{words} in {selector}")

    def reads(self, key, value):
        """Waits for a number to show a value, to three digits."""
        shown = value if isinstance(value, str) else f"{value:.3g}"
        self.until(lambda: self.text(f'[data-address="{key}"]').split()[-1:] == [shown], f"{shown} at {key}")

    def set(self, key, text):
        self.click(self.number(key))
        self.find(".edit-box input:focus, .number-grid input:focus")
        self.type(text, Keys.ENTER)

    def copied(self):
        """What the last press put on the clipboard, as a paste gives it."""
        self.sees(".notice", "Copied")
        self.find(".notice button:last-child").click()
        box = self.driver.execute_script(
            """const box = document.body.appendChild(document.createElement("textarea"));
            Object.assign(box.style, { position: "fixed", top: 0 });
            box.focus();
            return box;"""
        )
        self.command("v")
        text = self.until(lambda: box.get_property("value"), "the paste")
        self.driver.execute_script("arguments[0].remove()", box)
        return text


def edit(reader):
    reader.open("#example=lecture")
    reader.set("0:W:0,0", "-1.25")
    reader.reads("0:z:0,0", -1.25 + 2 + 1)
    reader.reads("0:a:0,0", 1 / (1 + math.exp(-1.75)))

    drag = reader.point_at(reader.number("0:W:0,0")).click_and_hold()
    drag.move_by_offset(60, 30).move_by_offset(140, 30).release().perform()
    reader.reads("0:W:0,0", 0.75)
    assert reader.driver.execute_script("return String(getSelection())") == ""
    reader.command("z")
    reader.reads("0:W:0,0", -1.25)
    reader.press("Units of layer 1: one more")
    reader.number("0:z:0,2")


def play(reader):
    reader.open("#example=lecture")
    reader.press("Play")
    reader.reads("0:z:0,0:grad", "?")
    reader.reads("0:a:0,0", 1 / (1 + math.exp(-4)))
    reader.type(Keys.END)
    reader.reads("0:z:0,0:grad", -0.00357)


def explain(reader):
    reader.open("#example=lecture")
    reader.click(reader.number("2:z:0,1:grad"))
    reader.sees(".inspector", "0.117")
    reader.find(".inspector .katex")
    reader.open("#example=tanh_rnn&below=true")
    reader.click(reader.find('.mark[data-address^="0:h:"][data-address$=":grad"]'))
    reader.find(".inspector .katex")
    reader.find(".time-chart svg, .time-chart canvas")


def copy(reader):
    reader.open("#example=lecture")
    reader.set("0:W:0,0", "7")
    reader.press("Copy link")
    reader.open(reader.copied())
    reader.reads("0:W:0,0", 7)

    reader.click(reader.number("0:z:0,0"))
    reader.press("Copy LaTeX")
    assert "= 10" in reader.copied().replace("&", "")
    reader.press("Export")
    reader.find('[data-export="embed_code"]').click()
    assert reader.copied().startswith(f'<iframe src="{reader.address}#')

    reader.open("#example=lecture&tab=check")
    reader.press("Copy exercise link")
    assert "exercise=true" in reader.copied()

    reader.open("#example=lecture&tab=weights")
    reader.find(".matrix button.quiet").click()
    assert reader.copied() == "1\t-2\n-1\t1"
    reader.click(reader.number("1:W:0,0"))
    reader.command("v")
    reader.reads("1:W:0,1", -2)


def train(reader):
    reader.open("#example=xor&tab=train")
    before = float(reader.text('[data-figure-of="train_loss"]'))
    reader.find("button.run").click()
    reader.until(lambda: float(reader.text('[data-figure-of="train_loss"]')) < before, "the loss to fall")
    reader.find("button.run").click()
    assert reader.text('[data-figure-of="step"]') != "0"


def reload(reader):
    reader.open("#example=lecture")
    reader.set("0:W:0,0", "2.5")
    reader.reads("0:z:0,0", 5.5)
    reader.open()
    reader.reads("0:W:0,0", 2.5)
    reader.reads("0:z:0,0", 5.5)
    reader.press("Undo")
    reader.reads("0:W:0,0", 1)


FLOWS = [edit, play, explain, copy, train, reload]
