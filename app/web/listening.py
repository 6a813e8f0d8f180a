"""Puts the application on a port."""

import errno
import os
import socket
import threading
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from ..messages import InputError
from .heavy_process import dedicate_process
from .server import app

BACKLOG = 2048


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
    """The application, in a process that does nothing else."""
    dedicate_process()
    return app


def configure(app: FastAPI | str, workers: int = 1) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        factory=isinstance(app, str),
        workers=workers,
        backlog=BACKLOG,
        ws="none",
        proxy_headers=False,
        log_level="warning",
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )


def serve(listener: socket.socket, workers: int) -> None:
    """Serve until interrupted."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    config = configure(f"{__name__}:worker", workers)
    if workers == 1:
        uvicorn.Server(config).run([listener])
    else:
        Multiprocess(config, [listener]).run()


def serve_in_background(listener: socket.socket) -> uvicorn.Server:
    """Serve from a thread until the program ends, or `should_exit` is set."""
    server = uvicorn.Server(configure(app))
    threading.Thread(target=server.run, args=([listener],), name="backpath", daemon=True).start()
    return server
