"""A relay on loopback that makes a server seem to be across a network."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


@contextmanager
def slow_link(port: int, latency: float, bytes_a_second: float) -> Iterator[str]:
    """Gives the address to visit. Each request waits `latency` seconds, and all answers share the bandwidth."""
    wire = threading.Lock()

    def transmit(size: int) -> None:
        with wire:
            time.sleep(size / bytes_a_second)

    def relay(source: socket.socket, target: socket.socket, delay) -> None:
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError):
            while data := source.recv(16384):
                delay(len(data))
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    class Handler(BaseRequestHandler):
        def handle(self) -> None:
            with socket.create_connection(("127.0.0.1", port)) as server:
                upward = self.request, server, lambda size: time.sleep(latency)
                threading.Thread(target=relay, args=upward, daemon=True).start()
                relay(server, self.request, transmit)

    class Relay(ThreadingTCPServer):
        daemon_threads, request_queue_size = True, 64

    with Relay(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{listener.server_address[1]}/"
        finally:
            listener.shutdown()
