"""Puts the application on a port."""

import asyncio
import atexit
import errno
import logging
import multiprocessing
import os
import signal
import socket
import threading
from collections.abc import Callable
from ipaddress import ip_address
from types import FrameType
from typing import Any

import uvicorn
from fastapi import FastAPI
from uvicorn.server import HANDLED_SIGNALS
from uvicorn.supervisors import Multiprocess

from ..messages import InputError
from . import answering
from .server import app
from .side_process import dedicate_process

BACKLOG = 2048
SETTINGS: dict[str, Any] = {
    "backlog": BACKLOG,
    "ws": "none",
    "lifespan": "off",
    "proxy_headers": False,
    "log_level": "warning",
    "access_log": False,
    "server_header": False,
    "timeout_graceful_shutdown": 2,
}
THREAD = "backpath"


def listen(host: str, port: int) -> socket.socket:
    """A browser can connect as soon as this returns; it waits until a server takes the socket over."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(("port",), "error.port_busy", port=port) from None
        raise InputError(("host",), "error.listen", host=host, port=port, cause=error.strerror) from None
    # Accepted connections inherit this. Without it, a small answer can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    """The page's address as seen from this computer."""
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = "::1" if ":" in host else "127.0.0.1"
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def worker() -> FastAPI:
    """The application, in a process that does nothing else. uvicorn calls this once it handles the signals."""
    dedicate_process()
    loop, handlers = asyncio.get_running_loop(), {number: signal.getsignal(number) for number in HANDLED_SIGNALS}

    def stop(number: int, frame: FrameType | None) -> None:
        # uvicorn has no hook for the start of its shutdown, and would log each answer that is cut off as a fault.
        logging.getLogger("uvicorn.error").disabled = True
        loop.call_soon_threadsafe(answering.stop)
        if callable(handler := handlers[signal.Signals(number)]):
            handler(number, frame)

    for number in handlers:
        signal.signal(number, stop)
    if supervisor := multiprocessing.parent_process():
        threading.Thread(target=end_with, args=(supervisor,), daemon=True).start()
    return app


def end_with(supervisor: multiprocessing.process.BaseProcess) -> None:
    """A supervisor that is killed cannot tell its workers, which would go on holding the port."""
    supervisor.join()
    signal.raise_signal(signal.SIGTERM)


def serve(listener: socket.socket, workers: int, announce: Callable[[], None]) -> None:
    """Serve until a signal says to stop, and then return. `announce` is called as soon as that holds."""

    class Supervisor(Multiprocess):
        def init_processes(self) -> None:
            # Workers inherit this, so that Ctrl+C while they are still importing prints no traceback.
            handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
            super().init_processes()
            signal.signal(signal.SIGINT, handler)
            announce()

    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    config = uvicorn.Config(f"{__name__}:worker", factory=True, workers=workers, **SETTINGS)
    # A closed terminal sends SIGHUP, which `nohup` ignores. uvicorn's supervisor would take it as "restart".
    hang_up = getattr(signal, "SIGHUP", None)
    ignored = hang_up and signal.getsignal(hang_up) == signal.SIG_IGN
    supervisor = Supervisor(config, [listener]) if workers > 1 else None
    if hang_up:
        signal.signal(hang_up, signal.SIG_IGN if ignored else lambda number, frame: signal.raise_signal(signal.SIGTERM))
    if supervisor:
        supervisor.run()
        return
    server = uvicorn.Server(config)
    for number in HANDLED_SIGNALS:
        signal.signal(number, server.handle_exit)
    announce()
    server.run([listener])


class GuestConfig(uvicorn.Config):
    """For a server inside someone else's program, which may run uvicorn too."""

    def configure_logging(self) -> None:
        """uvicorn's own closes every handler in the process, and sets the levels of loggers that it shares."""
        for name in ("uvicorn.error", "uvicorn.access", "uvicorn.asgi"):
            logging.getLogger(name).addFilter(worth_logging)


def worth_logging(record: logging.LogRecord) -> bool:
    return record.levelno >= logging.WARNING or threading.current_thread().name != THREAD


def serve_in_background(listener: socket.socket) -> uvicorn.Server:
    """Serve from a thread until the program ends, or `should_exit` is set."""
    server = uvicorn.Server(GuestConfig(app, **SETTINGS))
    thread = threading.Thread(target=server.run, args=([listener],), name=THREAD, daemon=True)
    thread.start()
    # A program may end at once, and what the thread has yet to import could then no longer be imported.
    while thread.is_alive() and not server.started:
        thread.join(0.005)

    @atexit.register
    def stop() -> None:
        # A timer of uvloop's that fires once the interpreter has been taken down crashes the program.
        server.should_exit = server.force_exit = True
        thread.join()

    return server
