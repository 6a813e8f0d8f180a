"""Starts servers on loopback, calls them, and watches their memory."""

import http.client
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil


@dataclass
class Server:
    port: int
    process: psutil.Process

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/"

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def memory(self) -> int:
        """Resident bytes, of the server and every process that it started."""
        total = 0
        for process in [self.process, *self.process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        return total


@contextmanager
def serving(*arguments: str, module: str = "backpath") -> Iterator[Server]:
    command = [sys.executable, "-m", module, "--port", "0", "--no-open", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            server = Server(int(re.search(r":(\d+)/", process.stdout.readline())[1]), psutil.Process(process.pid))
            connection = server.connect()
            connection.request("GET", "/health")
            connection.getresponse().read()
            connection.close()
            yield server
        finally:
            process.terminate()


def post(connection: http.client.HTTPConnection, path: str, body: bytes, status: int = 200) -> tuple[float, bytes]:
    """The seconds until the whole answer is here, and the answer."""
    started = time.perf_counter()
    connection.request("POST", path, body, {"Content-Type": "application/json"})
    response = connection.getresponse()
    content = response.read()
    assert response.status == status, (path, response.status, content[:300])
    return time.perf_counter() - started, content


@contextmanager
def watching_memory(server: Server) -> Iterator[list[int]]:
    """Samples the server's memory every 5 ms."""
    samples, done = [server.memory()], threading.Event()

    def watch() -> None:
        while not done.wait(0.005):
            samples.append(server.memory())

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield samples
    finally:
        done.set()
        watcher.join()


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"
