"""`backpath.show`: the page for a network, from a script or inside a notebook."""

import sys
import time
import webbrowser
from contextlib import suppress
from functools import cache
from html import escape
from importlib.util import find_spec
from typing import Any

from .document.document import write_document
from .document.encoding import encode
from .document.link import link_fragment
from .engine.network import Network
from .messages import InputError, message, say
from .notations import USUAL, use_notation
from .notebook.source import Source


class PageAddress(str):
    """A page's address. A notebook is not to print it under the page that it has just shown."""

    def _ipython_display_(self) -> None:
        pass


def show(
    network: Any,
    *data: Any,
    block: bool | None = None,
    port: int = 0,
    height: int = 720,
    site: str | None = None,
    **options: Any,
) -> Any:
    """Open the page on a network, and return its address. It takes what `load` takes, or what `from_torch` takes.

    A notebook shows the page below the cell, `height` pixels high. With anywidget installed, what is returned is that
    widget as well as the address, and its `network` can be read and assigned. `site` is then the address of a Backpath
    that links are to lead to.

    Anywhere else it opens in the browser. This process serves it, on loopback at `port` (0 picks a free one), so a
    script waits here for Ctrl+C unless `block` is False.
    """
    source = Source(network, data, options)
    shown = source.read(network)
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    address: str
    if not hasattr(shell, "kernel"):
        address = PageAddress(served(shown, port))
        print(f"Backpath is at {address}", flush=True)
        webbrowser.open(address)
    elif find_spec("anywidget"):
        address = show_widget(shown, source, port, height, site)
    else:
        address = show_frame(served(shown, port), height)
    interactive = shell is not None or hasattr(sys, "ps1") or sys.flags.interactive
    if block or (block is None and not interactive):
        print("Press Ctrl+C to go on.", flush=True)
        with suppress(KeyboardInterrupt):
            while True:
                time.sleep(3600)
    return address


def show_widget(network: Network, source: Source, port: int, height: int, site: str | None) -> str:
    from .notebook.widget import USUAL_SITE, ShownWidget

    address = None
    if site is None:
        try:
            address = served(network, port)
        except InputError:
            # Only the address needs a port. The widget works where none may be opened.
            if port:
                raise
    if address is None:
        fragment = link_fragment(encode(write_document(network))) or "#big=true"
        address = (site or USUAL_SITE).partition("#")[0] + fragment + notation_field()
    widget = ShownWidget(address, network, source, height)
    widget._ipython_display_()
    return widget


def show_frame(address: str, height: int) -> str:
    frame = (
        f'<iframe src="{escape(address)}" title="Backpath" width="100%" height="{height:d}" style="border: 0" '
        f'allow="clipboard-write; fullscreen"></iframe><p>{escape(say(message("notebook.no_widget")))}</p>'
    )
    sys.modules["IPython.display"].display({"text/html": frame, "text/plain": address}, raw=True)
    return PageAddress(address)


def served(network: Network, port: int) -> str:
    # Importing the web framework takes longer than all the rest of `import backpath`.
    from .web.opened import fragment_for

    fragment = fragment_for(network)
    return server_at(port) + fragment + notation_field()


def notation_field() -> str:
    return "" if use_notation.chosen == USUAL else f"&notation={use_notation.chosen}"


@cache
def server_at(port: int) -> str:
    from .web.listening import address_of, listen, serve_in_background

    listener = listen("127.0.0.1", port)
    serve_in_background(listener)
    return address_of(listener)
