"""Lets a widget hear its page while a cell is running.

A kernel takes its messages in turn, so a page's call would wait for the end of every cell that has been started. This
takes Backpath's messages, and no others, out of the line where they arrive. ipykernel 7 receives them on a thread of
its own. ipykernel 6 receives them on the thread that runs the cell, and so only when `Listener.listen` is called.
"""

import sys
import threading
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any, cast

Receiver = Callable[[dict[str, Any]], None]
"""Takes a custom message's content, on any thread."""

MARK = b'"backpath"'
"""A key of each of the page's messages."""

SHARE = 0.1
"""Of a loop's time, how much may go to waiting for the page, where it cannot be heard otherwise."""
QUIET_SECONDS = 0.3
MOST_SECONDS = 1.0


class Listener:
    """With a kernel other than ipykernel it does nothing, and messages come to the widget in the ordinary way."""

    def __init__(self, kernel: Any) -> None:
        self.receivers: dict[str, Receiver] = {}
        """By the id of the widget's comm."""
        self.kernel = kernel
        self.stream = cast(Any, getattr(kernel, "shell_stream", None))
        # `on_recv` neither tells what it replaces, nor may be called from another thread than the stream's.
        self.pass_on: Any = getattr(self.stream, "_recv_callback", None)
        self.heard = self.waited = time.monotonic()
        if self.pass_on:
            self.stream._recv_callback = self.sort

    def sort(self, frames: list[Any]) -> Any:
        if not any(MARK in frame.bytes for frame in frames) or not self.take(frames):
            return self.pass_on(frames)
        return None

    def take(self, frames: list[Any]) -> bool:
        session = self.kernel.session
        try:
            # This checks the signature. Without the content it leaves no trace, so the kernel may check it again.
            message = session.deserialize(session.feed_identities(frames, copy=False)[1], content=False, copy=False)
            content = session.unpack(message["content"])
        except ValueError:
            return False
        receiver = self.receivers.get(content.get("comm_id")) if message["msg_type"] == "comm_msg" else None
        if receiver is None or content["data"].get("method") != "custom":
            return False
        # The notebook keeps a message until it hears "idle" about it, which it would take for the end of the cell.
        idle = self.kernel.iopub_socket, "status", {"execution_state": "idle"}, message["header"]
        self.when_free(lambda: session.send(*idle))
        self.heard = time.monotonic()
        receiver(content["data"]["content"])
        return True

    def listen(self, wait: bool = False) -> None:
        """Receive what has come, if nothing else will while the cell runs.

        The page needs several calls in a row to show a network. With `wait`, a slow loop gives it time for them.
        """
        has_thread = getattr(self.kernel, "shell_channel_thread", None)
        if not self.pass_on or has_thread or threading.current_thread() is not threading.main_thread():
            return
        began, receive = time.monotonic(), partial(self.stream.flush, sys.modules["zmq"].POLLIN)
        receive()
        if wait and (seconds := min(SHARE * (began - self.waited), MOST_SECONDS)) > 0.01:
            while time.monotonic() < min(began + seconds, max(began, self.heard) + QUIET_SECONDS):
                time.sleep(0.002)
                receive()
        if wait:
            self.waited = time.monotonic()

    def when_free(self, action: Callable[[], object]) -> None:
        """Do something on the thread that runs cells, once none is running."""
        if self.pass_on:
            self.kernel.io_loop.add_callback(action)
        else:
            action()


@cache
def listener_of(kernel: Any) -> Listener:
    return Listener(kernel)
