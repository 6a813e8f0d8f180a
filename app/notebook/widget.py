"""The page as a notebook's widget, with a network that both the page and Python can change.

Neither the page's files nor the network are part of the widget's state, which a notebook may save: the page asks for
them. Python only says that there is a newer network, and waits to be asked, so a loop may assign as fast as it likes.
"""

import threading
import time
from functools import partial
from math import inf
from typing import Any

import traitlets
from anywidget import AnyWidget
from IPython.core.getipython import get_ipython
from IPython.display import display

from ..calls.call import JSON, Answer, refusal
from ..calls.table import respond
from ..document.document import open_document, parse_json, write_document
from ..document.encoding import encode
from ..engine.network import Network
from ..messages import LANGUAGES, InputError, message, say
from ..notations import USUAL, use_notation
from ..shipped import STATIC
from .bundle import bundle
from .busy_kernel import listener_of
from .channel import Channel, Work
from .source import Source

USUAL_SITE = "http://127.0.0.1:8000/"
"""Where the command `backpath` serves the page."""
REMINDER_SECONDS = 1
"""A message may be lost with the connection."""


class SharedNetwork(traitlets.TraitType):  # type: ignore[type-arg]  # It is generic only from traitlets 5.10.
    """Only the thread that runs cells sets the trait, so that is where its observers run."""

    def get(self, widget: Any, cls: Any = None) -> Any:
        widget._catch_up()
        return super().get(widget, cls)

    def __set__(self, widget: Any, given: Any) -> None:
        widget._assign(given)


class Widget(AnyWidget):
    """The page on a network. It takes what `show` takes, but is not displayed until it is told to be."""

    _esm = (STATIC / "js" / "notebook" / "widget.js").read_text("utf-8")

    network = SharedNetwork()
    """With the page's edits. Assign a network, a document, a path or, if it was made from one, a PyTorch model."""
    height = traitlets.Int(720, min=1).tag(sync=True)
    """In pixels."""
    _bundle = traitlets.Unicode().tag(sync=True)
    _waiting = traitlets.Dict({code: say(message("notebook.waiting"), code) for code in LANGUAGES}).tag(sync=True)

    def __init__(self, network: Any, *data: Any, height: int = 720, site: str = USUAL_SITE, **options: Any) -> None:
        self._source = Source(network, data, options)
        self._newest, self._version = self._source.read(network), 0
        self._announced = time.monotonic()
        """When the pages were told to ask for the network, if none has since."""
        self._changing = threading.Lock()
        self._settings = {"site": site} | ({} if use_notation.chosen == USUAL else {"notation": use_notation.chosen})
        self._listener = listener_of(getattr(get_ipython(), "kernel", None))
        self._channel = Channel(self.send, self._accept)
        super().__init__(height=height, _bundle=bundle().version)
        self._adopt()
        self.on_msg(self._receive)
        self._listener.receivers[self.model_id] = self._channel.receive

    def __repr__(self) -> str:
        return f"Widget({self._newest!r})"

    def close(self) -> None:
        if getattr(self, "comm", None) is not None:
            self._listener.receivers.pop(self.model_id, None)
        super().close()

    def _receive(self, _: object, content: dict[str, Any], buffers: object) -> None:
        if "backpath" in content:
            self._channel.receive(content)

    def _assign(self, given: Any) -> None:
        self._replace(self._source.read(given))
        self._catch_up(wait=True)

    def _catch_up(self, wait: bool = False) -> None:
        self._listener.listen(wait)
        self._adopt()

    def _adopt(self) -> None:
        self.set_trait("network", self._newest)

    def _replace(self, network: Network, only_version: int | None = None) -> int | None:
        """The new version, or None if the network is no longer the version that was to be replaced."""
        with self._changing:
            if only_version not in (None, self._version):
                return None
            self._newest, self._version = network, self._version + 1
            edited, now = only_version is not None, time.monotonic()
            if edited or now > self._announced + REMINDER_SECONDS:
                self.send({"newest": self._version})
                # The page that made an edit will not ask for it, and so must be told of the next change.
                self._announced = -inf if edited else now
            return self._version

    def _accept(self, address: str, body: bytes) -> Work:
        path, _, query = address.partition("?")
        if path == "notebook/edit":
            # At once, so that a cell that is run next finds it.
            answer = self._edit(int(query), body)
            return lambda: answer
        return self._current if path == "notebook/network" else partial(answer_to, path, query, body)

    def _current(self) -> Answer:
        with self._changing:
            network, version, self._announced = self._newest, self._version, -inf
        return Answer(200, JSON, encode({"version": version, "network": write_document(network), **self._settings}))

    def _edit(self, of_version: int, document: bytes) -> Answer:
        try:
            version = self._replace(open_document(parse_json(document)), of_version)
        except InputError as error:
            return refusal(error)
        self._listener.when_free(self._adopt)
        return Answer(200, JSON, encode({"version": version}))


def answer_to(path: str, query: str, body: bytes) -> Answer:
    if path == "notebook/page":
        return Answer(200, "application/gzip", bundle().content)
    if path == "health":
        return Answer(200, "text/plain", b"ok")
    return respond("/" + path, query, body)


class ShownWidget(Widget, str):
    """What `show` returns in a notebook. As elsewhere, that is also the address of the network as it was given."""

    def __new__(cls, address: str, network: Network, source: Source, height: int) -> "ShownWidget":
        made = str.__new__(cls, address)
        made.setup_instance()
        return made

    def __init__(self, address: str, network: Network, source: Source, height: int) -> None:
        super().__init__(network, height=height, site=address.partition("#")[0])
        self._source = source
        self._shown_in: object = None

    def __eq__(self, other: object) -> bool:
        return self is other if isinstance(other, Widget) else str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    def _ipython_display_(self) -> None:
        """The cell that called `show` has it already, although it may be that cell's result too."""
        cell = getattr(get_ipython(), "execution_count", 0)
        if cell != self._shown_in and self.comm is not None:
            data, metadata = self._repr_mimebundle_() or ({}, {})
            display(data, metadata=metadata, raw=True)  # type: ignore[no-untyped-call]
        self._shown_in = cell
