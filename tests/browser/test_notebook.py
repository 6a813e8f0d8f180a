"""The widget in a real JupyterLab, which the browser reaches only through a proxy."""

import json
import math
import re

import pytest
from browser.jupyter import jupyter_lab
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("jupyter")

PATIENCE = 60_000
START = """
import backpath, os, time
from backpath.examples import example

def neuron(w):
    return {"layers": [{"activation": "linear", "W": [[w]], "b": [0]}], "inputs": [2], "targets": [0]}
"""
W, Z = "0:W:0,0", "0:z:0,0"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with jupyter_lab(tmp_path_factory.mktemp("lab")) as started:
        yield started


class Notebook:
    """An open notebook. Its first cell is filled in and run again and again."""

    def __init__(self, page, lab):
        self.page, self.folder = page, lab.folder
        self.file, address = lab.notebook("")
        page.goto(address)
        page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel")
        self.ask(START)

    def run(self, *cells):
        """Replaces the cells and starts them, without waiting for them to end."""
        self.page.evaluate(
            """(sources) => {
              const { sharedModel } = jupyterapp.shell.currentWidget.model;
              const old = sharedModel.cells.length;
              sharedModel.insertCells(old, sources.map((source) => ({ cell_type: "code", source })));
              sharedModel.deleteCellRange(0, old);
              jupyterapp.commands.execute("notebook:run-all-cells");
            }""",
            cells,
        )

    def ask(self, code):
        """Runs code in the kernel, and gives what it prints."""
        return self.page.evaluate(
            """async (code) => {
              const run = jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({ code });
              let printed = "";
              run.onIOPub = ({ content }) => (printed += content.text ?? content.evalue ?? "");
              await run.done;
              return printed.trim();
            }""",
            code,
        )

    def widget(self, at=0):
        frame = self.page.locator("iframe[title=Backpath]").nth(at)
        frame.content_frame.locator("html[data-settled] header.header").wait_for()
        return frame.content_frame

    @property
    def status(self):
        return self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.session.kernel.status")


@pytest.fixture(scope="module")
def opened(browser, lab):
    context, found = browser.new_context(viewport={"width": 1500, "height": 1900}, locale="en-US"), []
    context.set_default_timeout(PATIENCE)
    own = (lab.address, "blob:", "data:")
    context.on("request", lambda request: request.url.startswith(own) or found.append(f"outside: {request.url}"))
    # JupyterLab has errors of its own. The page's files are named or at blob: addresses.
    ours = re.compile(r"blob:|static/(page|js/|vendor/)")
    context.on(
        "console", lambda said: said.type == "error" and ours.search(said.location["url"]) and found.append(said)
    )
    context.on("weberror", lambda thrown: ours.search(thrown.error.stack or "") and found.append(thrown.error.stack))
    yield Notebook(context.new_page(), lab), found
    context.close()


@pytest.fixture
def notebook(opened):
    notebook, problems = opened
    notebook.run("")
    expect(notebook.page.locator("iframe[title=Backpath]")).to_have_count(0, timeout=PATIENCE)
    yield notebook
    found, problems[:] = problems[:], []
    assert not found, "\n".join(found)


def number(widget, key):
    return widget.locator(f'.diagram [data-address="{key}"]').first


def reads(widget, key, text):
    expect(number(widget, key)).to_have_text(re.compile(rf"(^|\s){re.escape(text)}$"), timeout=PATIENCE)


def set_number(widget, key, text):
    number(widget, key).click()
    widget.locator(".edit-box input:focus").fill(text)
    widget.locator(".edit-box input:focus").press("Enter")


def test_edits_go_both_ways(notebook):
    notebook.run("view = backpath.show(neuron(3))\nseen = []\nview.observe(seen.append, 'network')")
    widget = notebook.widget()
    reads(widget, Z, "6")
    set_number(widget, W, "-1.5")
    reads(widget, Z, "−3")
    assert notebook.ask("print(backpath.trace(view.network).loss, len(seen))") == "4.5 1"

    number(widget, f"{Z}:grad").click()
    notebook.ask("view.network = neuron(4)")
    reads(widget, Z, "8")
    expect(widget.locator(".inspector")).to_contain_text("How fast the loss changes")
    widget.get_by_role("button", name="Undo").click()
    reads(widget, Z, "−3")
    assert notebook.ask("print(backpath.trace(view.network).loss)") == "4.5"

    # A graph is drawn by a library that the page imports only now.
    notebook.ask("view.network = {'equations': 'f = x * y', 'values': {'x': 7, 'y': 6}}")
    expect(widget.locator('[data-address^="0:f:"]').first).to_contain_text("42", timeout=PATIENCE)


def test_a_loop_is_watched_while_its_cell_runs(notebook):
    notebook.run(
        """
view, w = backpath.show(neuron(1)), 1
while not os.path.exists("stop"):
    w = w % 400 + 1
    view.network = neuron(w)
    time.sleep(0.001)
view.network = neuron(-7)
"""
    )
    try:
        widget = notebook.widget()
        pairs = number(widget, W).evaluate(
            """async (_, keys) => {
              const seen = new Map();
              while (seen.size < 8) {
                await new Promise(requestAnimationFrame);
                const texts = keys.map((key) => document.querySelector(`.diagram [data-address="${key}"]`).textContent);
                seen.set(String(texts), texts.map(Number));
              }
              return [...seen.values()];
            }""",
            [W, Z],
        )
        assert [z for _, z in pairs] == [2 * w for w, _ in pairs]
        widget.get_by_role("button", name="The loss", exact=True).click()
        widget.locator(".inspector .katex").first.wait_for()
        assert notebook.status == "busy"
    finally:
        (notebook.folder / "stop").touch()
    reads(widget, Z, "−14")
    notebook.page.wait_for_function("jupyterapp.shell.currentWidget.sessionContext.session.kernel.status === 'idle'")
    widget.get_by_role("button", name="Undo").click()
    expect(widget.get_by_role("button", name="Undo")).to_be_disabled()


def test_it_is_used_while_a_later_cell_runs_and_that_cell_sees_the_edit(notebook):
    waiting = "while view.network.layers[0].parameters['W'][0, 0] == 3: time.sleep(0.01)\nprint('edited')"
    notebook.run("view = backpath.show(neuron(3))", "while not os.path.exists('go'): time.sleep(0.01)", waiting)
    try:
        widget = notebook.widget()
        reads(widget, Z, "6")
    finally:
        (notebook.folder / "go").touch()
    set_number(widget, W, "5")
    expect(notebook.page.locator(".jp-OutputArea-output").last).to_have_text("edited", timeout=PATIENCE)


def test_two_widgets_keep_apart_from_each_other_and_from_the_notebook(notebook):
    styles = "[document.styleSheets.length, getComputedStyle(document.body).font, document.title, location.href]"
    notebook.run("one = backpath.show(neuron(1), height=560)")
    notebook.widget()
    before = notebook.page.evaluate(styles)
    notebook.run("one = backpath.show(neuron(1), height=560)", "backpath.show(neuron(2), height=560)", "x = 0")
    expect(notebook.page.locator("iframe[title=Backpath]")).to_have_count(2, timeout=PATIENCE)
    one, two = notebook.widget(0), notebook.widget(1)
    assert notebook.page.evaluate("document.activeElement.tagName") != "IFRAME"
    assert notebook.page.evaluate(styles) == before
    notebook.ask("one.height = 580")
    for frame, height in ((one.owner, "580px"), (two.owner, "560px")):
        expect(frame).to_have_css("height", height)
    set_number(one, W, "9")
    reads(one, Z, "18")
    reads(two, Z, "4")

    # To the notebook these keys would add, cut and delete cells; to the page, space is Play.
    for key in "abxdd":
        notebook.page.keyboard.press(key)
    expect(notebook.page.locator(".jp-Notebook .jp-Cell")).to_have_count(3)
    editor = notebook.page.locator(".jp-Notebook .cm-content").last
    editor.click()
    notebook.page.keyboard.type(" + 1")
    expect(editor).to_have_text("x = 0 + 1")
    for widget in (one, two):
        expect(widget.get_by_role("button", name="Play", exact=True)).to_be_visible()
    assert notebook.ask("print(backpath.trace(one.network).loss, backpath.trace(_.network).loss)") == "162.0 8.0"


def test_two_views_of_one_widget_agree(notebook):
    notebook.run("view = backpath.show(neuron(1), height=560)", "view")
    one, two = notebook.widget(0), notebook.widget(1)
    for edited, other, w in ((one, two, 3), (two, one, 4), (two, one, 5)):
        set_number(edited, W, str(w))
        reads(other, Z, str(2 * w))


def test_a_network_of_megabytes_crosses_both_ways_and_is_not_saved_with_the_notebook(notebook):
    notebook.run(
        "wide = backpath.load({'layers': [{'units': 400}], 'inputs': [1] * 400, 'seed': 1})\nview = backpath.show(wide)"
    )
    widget = notebook.widget()
    assert int(notebook.ask("import json; print(len(json.dumps(backpath.dump(wide), separators=',:')))")) > 2**21
    widget.get_by_role("button", name="Units of layer 1: one fewer").click()
    expect(widget.get_by_role("textbox", name="Units of layer 1")).to_have_value("399")
    notebook.widget()
    same = "view.network.layers[0].parameters['W'] == wide.layers[0].parameters['W'][:399]"
    assert notebook.ask(f"while view.network is wide: time.sleep(0.01)\nprint(({same}).all())") == "True"

    notebook.page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    saved = json.loads(notebook.file.read_bytes())
    states = saved["metadata"]["widgets"]["application/vnd.jupyter.widget-state+json"]["state"].values()
    assert 1000 < max(len(json.dumps(state)) for state in states) < 7000
    assert len(json.dumps(saved["cells"])) < 1000


def test_lessons_help_and_saved_figures_have_their_files(notebook):
    notebook.run("backpath.show(example('lecture'))")
    widget = notebook.widget()
    widget.get_by_role("button", name="Export").click()
    with notebook.page.expect_download() as saving:
        widget.get_by_role("button", name="SVG").first.click()
    assert len(re.findall(r"@font-face[^}]*data:[^,]*,d09GMg", saving.value.path().read_text("utf-8"))) > 1
    widget.get_by_role("button", name="Help", exact=True).click()
    widget.get_by_role("link", name="Learn circles").click()
    widget.locator(".train-tab").wait_for()
    widget.get_by_role("button", name="Lessons").click()
    widget.locator(".menu .item:visible").first.click()
    widget.locator(".lesson").first.wait_for()


def test_results_are_typeset_and_users_text_is_not(notebook):
    text = r"<img src=x> $a^2$ \(b\) **c**"
    notebook.run(
        f"net = backpath.load(example('lecture') | {{'title': {text!r}}})\nbackpath.trace(net)",
        "of = {'layer': 0, 'name': 'a', 'index': [0, 0]}\nbackpath.explain(net, of)",
        f"backpath.check(net, [{{'of': of, 'value': {text!r}}}])",
    )
    trace, explanation, check = (notebook.page.locator(".jp-OutputArea-output").nth(at) for at in range(3))
    explanation.locator("mjx-container").wait_for()
    expect(explanation.locator("mjx-merror")).to_have_count(0)
    for output in (trace, check):
        expect(output.locator("table")).to_contain_text(f"{1 / (1 + math.exp(-4)):.4g}")
        expect(output).to_contain_text(text)
        expect(output.locator("img, mjx-container")).to_have_count(0)


def test_it_outlives_a_reload_and_says_when_its_kernel_is_gone(notebook):
    """This comes last, since it ends the kernel."""
    page = notebook.page
    notebook.run("view = backpath.show(neuron(3))")
    set_number(notebook.widget(), W, "5")
    reads(notebook.widget(), Z, "10")
    page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    page.reload()
    widget = notebook.widget()
    reads(widget, Z, "10")
    expect(widget.owner).to_have_css("height", "720px")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.session.kernel.restart()")
    set_number(widget, W, "6")
    expect(widget.get_by_role("alert")).to_contain_text("run this cell again", timeout=PATIENCE)
