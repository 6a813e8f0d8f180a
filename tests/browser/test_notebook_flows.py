"""The main flows in the widget, in Firefox."""

import pytest
from browser.flows import FLOWS, WATCH, Reader
from browser.jupyter import jupyter_lab
from browser.test_flows import firefox

pytestmark = pytest.mark.xdist_group("jupyter_in_firefox")

SITE = "https://course.invalid/backpath/"
"""Links only name it. They are opened in the widget."""
CELL = f"import backpath\nbackpath.show({{'layers': [{{'units': 1}}], 'inputs': [1]}}, height=768, site={SITE!r})"
FRAME = "iframe[title=Backpath]"


class WidgetReader(Reader):
    def open(self, link=None):
        assert not self.errors()
        self.driver.switch_to.default_content()
        self.driver.execute_async_script(
            """const [frame, fragment, done] = arguments;
            const after = (act) => new Promise((onload) => act(Object.assign(frame, { onload })));
            const address = frame.src.split("#")[0];
            if (fragment === null) after(() => frame.contentWindow.location.reload()).then(() => done());
            else after(() => (frame.src = "about:blank"))
              .then(() => after(() => (frame.src = address + fragment)))
              .then(() => done());""",
            self.find(FRAME),
            link and link.removeprefix(self.address),
        )
        self.driver.switch_to.frame(self.find(FRAME))
        self.driver.execute_script(WATCH)
        self.find("html[data-settled] header")


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    with jupyter_lab(tmp_path_factory.mktemp("lab")) as lab, firefox() as driver:
        driver.set_window_size(1800, 1300)
        driver.get(lab.notebook(CELL)[1])
        reader = WidgetReader(driver, SITE)
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        reader.until(lambda: driver.execute_script(f"return {kernel}?.status === 'idle'"), "the kernel")
        driver.execute_script("jupyterapp.commands.execute('notebook:run-all-cells')")
        yield reader


@pytest.mark.parametrize("flow", FLOWS)
def test_flow(reader, flow):
    flow(reader)
    assert not reader.errors()
