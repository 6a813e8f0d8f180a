"""What the browser tests do again and again."""

import base64
import json
import zlib
from urllib.parse import urlencode


def settle(page):
    """Wait until the trace is the document's, no live query is under way, and the page has been painted."""
    for _ in range(2):
        page.locator("html[data-settled]").wait_for(state="attached")
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def visit(page, network=None, **view):
    """Open the page on an example's name or a document. `view` gives the link's other fields."""
    if isinstance(network, str):
        view["example"] = network
    elif network:
        view["n"] = base64.urlsafe_b64encode(zlib.compress(json.dumps(network).encode())).decode().rstrip("=")
    if page.url != "about:blank":
        page.goto("about:blank")
    page.goto(f"/#{urlencode(view)}" if view else "/")
    settle(page)


def state(page, module, expression):
    """Evaluate an expression over `m`, one of the page's modules: state(page, "state/view", "m.tab.value")."""
    return page.evaluate(f"async () => {{ const m = await backpathModule('{module}'); return {expression}; }}")


def document(page):
    return json.loads(state(page, "state/document", "JSON.stringify(m.network.value)"))


def mark(page, key):
    """A number on the diagram, by its address key, such as "0:z:0,1:grad"."""
    return page.locator(f'.diagram .mark[data-address="{key}"]').first


def read(locator):
    """The number that an element shows."""
    text = locator.text_content().split("=")[-1].split()[-1]
    return float(text.replace("−", "-").replace("∞", "inf"))


def paste(page, key, text):
    page.locator(f'.number-grid [data-address="{key}"]').evaluate(
        """(input, text) => {
          const clipboardData = new DataTransfer();
          clipboardData.setData("text/plain", text);
          input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
        }""",
        text,
    )
    settle(page)


def run_in_model(page, module, name, cases):
    """Calls a function of the page's model on each argument list. A refusal comes back as its message's key."""
    return page.evaluate(
        """async ([module, name, cases]) => {
          const m = await backpathModule(`model/${module}`);
          return cases.map((given) => {
            try { return m[name](...given); } catch (error) { if (!error.said) throw error; return error.said.key; }
          });
        }""",
        [module, name, cases],
    )
