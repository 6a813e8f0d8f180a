"""`backpath.show`: the page for a network, from a script or inside a notebook."""

import sys
import time
import webbrowser
from contextlib import suppress
from functools import cache
from html import escape
from os import PathLike
from typing import Any

from .document.document import load
from .engine.network import Network


class PageAddress(str):
    """A page's address. A notebook is not to print it under the page that it has just shown."""

    def _ipython_display_(self) -> None:
        pass


def show(
    network: "Network | dict[str, Any] | str | PathLike[str]",
    *,
    block: bool | None = None,
    port: int = 0,
    height: int = 720,
) -> str:
    """Open the page on a network, and return its address.

    A notebook shows the page below the cell, `height` pixels high. Anywhere else it opens in the browser. This process
    serves it, on loopback at `port` (0 picks a free one), so a script waits here for Ctrl+C unless `block` is False.
    """
    # Importing the web framework takes longer than all the rest of `import backpath`.
    from .web.opened import fragment_for

    fragment = fragment_for(load(network))
    address = PageAddress(server_at(port) + fragment)
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    if hasattr(shell, "kernel"):
        frame = (
            f'<iframe src="{escape(address)}" title="Backpath" width="100%" height="{height:d}" style="border: 0" '
            'allow="clipboard-write; fullscreen"></iframe>'
        )
        sys.modules["IPython.display"].display({"text/html": frame, "text/plain": str(address)}, raw=True)
    else:
        print(f"Backpath is at {address}", flush=True)
        webbrowser.open(address)
    interactive = shell is not None or hasattr(sys, "ps1") or sys.flags.interactive
    if block or (block is None and not interactive):
        print("Press Ctrl+C to go on.", flush=True)
        with suppress(KeyboardInterrupt):
            while True:
                time.sleep(3600)
    return address


@cache
def server_at(port: int) -> str:
    from .web.listening import address_of, listen, serve_in_background

    listener = listen("127.0.0.1", port)
    serve_in_background(listener)
    return address_of(listener)
