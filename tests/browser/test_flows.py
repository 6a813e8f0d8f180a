"""The main flows in Firefox and WebKit, on the server and on the static site, or at BACKPATH_ADDRESS if that is set.

Chromium runs them on the site alone, since every other browser test has it on the server.
"""

import math
import os
import re
import shutil
import subprocess
import sysconfig
from contextlib import contextmanager
from pathlib import Path

import pytest
from browser.flows import FLOWS, Reader
from browser.hosting import hosting
from selenium import webdriver

pytestmark = [
    # Starting Python in a browser keeps two cores busy, so only one worker runs the tests that do.
    pytest.mark.xdist_group("site"),
    # Selenium's own WebKit driver calls a constructor in a way that Selenium has deprecated.
    pytest.mark.filterwarnings("ignore:setting remote_server_addr:DeprecationWarning"),
]

# `.ci/run` puts geckodriver here.
GECKO = Path(sysconfig.get_path("data"), "gecko", "bin")


def program(*names):
    """The first of these that is installed. Only outside CI may a test be skipped for want of it."""
    path = os.pathsep.join([os.environ["PATH"], str(GECKO)])
    found = next(filter(None, (shutil.which(name, path=path) for name in names)), None)
    return found or (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")


@contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium-browser", "google-chrome")
    for argument in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--accept-lang=en-US"):
        options.add_argument(argument)
    with webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"))) as driver:
        yield driver


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("--headless")
    options.set_preference("intl.accept_languages", "en-US")
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        yield driver


@contextmanager
def webkit():
    driver_path = program("WebKitWebDriver")
    # WebKitGTK has no headless mode. Xvfb takes a free display and prints its number.
    command = [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x950x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as screen:
        try:
            environment = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}", "LANG": "C.UTF-8"}
            service = webdriver.WebKitGTKService(driver_path, env=environment)
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                yield driver
        finally:
            screen.terminate()


@pytest.fixture(scope="module", params=[firefox, webkit])
def driver(request):
    with request.param() as started:
        started.set_window_size(1366, 860)
        yield started


@pytest.fixture
def transport():
    """The fixture that gives the page's address."""
    return "server"


class SiteReader(Reader):
    """Starting Python takes seconds, so an example is opened in the page that is there, as a pasted link is."""

    def work(self):
        found = re.search(r"work=(\w+)", self.driver.current_url)
        return found and found[1]

    def open(self, link=None):
        if not (link and link.startswith("#example=") and self.driver.current_url.startswith(self.address)):
            return super().open(link)
        before = self.until(self.work, "the address to name its work")
        self.driver.execute_script("location.hash = arguments[0]", link)
        self.until(lambda: self.work() not in (None, before), "the link to open")
        self.find("html[data-settled] header")


@pytest.fixture
def reader(driver, transport, request):
    address = os.environ.get("BACKPATH_ADDRESS") or request.getfixturevalue(transport)
    reader = (SiteReader if transport == "site" else Reader)(driver, address)
    yield reader
    errors = reader.errors()
    if errors or transport != "site":
        driver.get("about:blank")
    assert not errors


@pytest.mark.parametrize("flow", FLOWS)
@pytest.mark.parametrize("transport", ["server", "site"])
def test_flow(reader, flow):
    flow(reader)


def test_the_flows_on_the_site_in_chromium(site):
    with chromium() as driver:
        driver.set_window_size(1366, 860)
        reader = SiteReader(driver, site)
        for flow in FLOWS:
            flow(reader)
            assert not reader.errors()


def test_the_site_works_offline_after_one_visit(driver, site_folder):
    with hosting(site_folder) as host:
        reader = Reader(driver, host.address)
        reader.open("#example=lecture")
        reader.until(lambda: driver.execute_script("return !!navigator.serviceWorker.controller"), "the offline copy")
    reader.open("#example=course.week-2")
    reader.set("0:W:0,0", "5")
    reader.reads("0:z:0,0", 5 * 2 + 1)
    # Reading UTF-16 needs a module that no call has loaded yet.
    driver.execute_script(
        """const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(arguments[0])], "network.json"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));""",
        list('{"title": "Größe", "layers": [{"units": 1}], "inputs": [1]}'.encode("utf-16")),
    )
    reader.sees(".network-button", "Größe")


def test_a_link_is_copied_over_plain_http_too(reader):
    reader.open("#example=lecture")
    reader.driver.execute_script("delete Navigator.prototype.clipboard")
    reader.press("Copy link")
    if "Copied" not in reader.text(".notice"):
        reader.press("Copy")
    assert reader.copied().startswith(f"{reader.address}#n=")


def test_resizing_any_tab_raises_no_error(reader):
    reader.open("#example=tanh_rnn")
    for tab, width in (("Weights", 900), ("Data", 1200), ("Train", 700), ("Trace", 1000), ("Train", 1366)):
        reader.press(tab)
        reader.driver.set_window_size(width, 860)
        reader.find("html[data-settled]")
        reader.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
    assert not reader.errors()


def test_a_network_of_megabytes_survives_a_reload(reader):
    reader.open("#example=lecture")
    size = reader.driver.execute_script(
        """const units = [...Array(600).keys()];
        const W = units.map((i) => units.map((j) => Math.sin(600 * i + j)));
        const file = new File([JSON.stringify({ title: "Wide", layers: [{ W }], inputs: W[0] })], "wide.json");
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(file);
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
        return file.size;"""
    )
    assert size > 7e6
    reader.sees(".network-button", "Wide")
    reader.find(".network-button").click()
    reader.sees(".recent", "Wide")
    reader.open()
    reader.sees(".network-button", "Wide")
    address = reader.driver.current_url
    reader.open(address + "&select=0:W:599,599")
    reader.sees(".inspector input", f"{math.sin(359_999):.3g}")
