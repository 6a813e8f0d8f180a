"""The `backpath` command."""

import sys
import threading
import webbrowser
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Sequence
from importlib.metadata import version
from ipaddress import ip_address
from pathlib import Path
from socket import socket

from .course import use_course
from .document.document import open_document, parse_json
from .document.encoding import encode
from .document.link import link_fragment
from .examples import NAMES
from .homework import command
from .homework.assignment import Assignment, kind_of
from .messages import InputError
from .web.listening import address_of, listen, serve
from .web.opened import fragment_for


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise ArgumentTypeError(f"{text} is not a whole number from {least} to {most}")
        return int(text)

    return read


def command_line() -> ArgumentParser:
    parser = ArgumentParser(
        prog="backpath",
        description="Serve Backpath's page and API, and open the page.",
        epilog="To mark homework, see: backpath mark --help",
    )
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE", help="a saved network or an assignment to open")
    add("--course", type=Path, metavar="FOLDER", help="your own networks and lessons, to add to the menus")
    add("--host", default="127.0.0.1", help="0.0.0.0 lets other computers in (default: %(default)s)")
    add("--port", type=whole_number(0, 65535), default=8000, help="0 picks a free one (default: %(default)s)")
    add("--workers", type=whole_number(1, 256), default=1, metavar="N", help="processes to serve with (default: 1)")
    add("--no-open", action="store_true", help="do not open a browser")
    add("--version", action="version", version=f"Backpath {version('backpath')}")
    return parser


def fragment_of_file(path: Path) -> str:
    given = parse_json(path.read_bytes())
    if kind_of(given) is None:
        return fragment_for(open_document(given))
    Assignment(given)
    if (fragment := link_fragment(encode(given))) is None:
        raise InputError((), "homework.open_on_page")
    return fragment.replace("#n=", "#homework=")


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and arguments[0] == "mark":
        command.main(arguments[1:])
        return
    given = command_line().parse_args(arguments)
    try:
        fragment = fragment_of_file(Path(given.file)) if given.file else ""
    except OSError as error:
        sys.exit(f"backpath: {given.file}: {error.strerror}.")
    except InputError as error:
        sys.exit(f"backpath: {given.file}: {error}")
    try:
        if given.course:
            use_course(given.course, NAMES)
        listener = listen(given.host, given.port)
    except OSError as error:
        sys.exit(f"backpath: {error.filename}: {error.strerror}.")
    except InputError as error:
        sys.exit(f"backpath: {error}")

    serve(listener, given.workers, lambda: announce(listener, fragment, open_browser=not given.no_open))


def announce(listener: socket, fragment: str, *, open_browser: bool) -> None:
    address = address_of(listener) + fragment
    print(f"Backpath is at {address}")
    host, port = listener.getsockname()[:2]
    if not ip_address(host).is_loopback:
        print(f"Anyone who can reach this computer on port {port} can use it too.")
    print("Press Ctrl+C to stop.", flush=True)
    if open_browser:
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
