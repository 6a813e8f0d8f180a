"""Lets a widget hear its page while a cell is running.

A kernel takes its messages in turn, so a page's call would wait for the end of every cell that has been started. This
takes Backpath's messages, and no others, out of the line where they arrive. ipykernel 7 receives them on a thread of
its own. ipykernel 6 receives them on the thread that runs the cell, and so only when `Listener.listen` is called.
"""

import sys
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, cast

Receiver = Callable[[dict[str, Any], Sequence[Any]], None]
"""Takes a custom message's content and its buffers, on any thread."""

MARK = b'"backpath"'
"""A key of each of the page's messages."""


class Listener:
    """With a kernel other than ipykernel it does nothing, and messages come to the widget in the ordinary way."""

    def __init__(self, kernel: Any) -> None:
        self.receivers: dict[str, Receiver] = {}
        """By the id of the widget's comm."""
        self.kernel = kernel
        self.stream = cast(Any, getattr(kernel, "shell_stream", None))
        # `on_recv` neither tells what it replaces, nor may be called from another thread than the stream's.
        self.pass_on: Any = getattr(self.stream, "_recv_callback", None)
        if self.pass_on:
            self.stream._recv_callback = self.sort

    def sort(self, frames: list[Any]) -> Any:
        if not any(MARK in frame.bytes[:1000] for frame in frames) or not self.take(frames):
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
        receiver(content["data"]["content"], message["buffers"])
        return True

    def listen(self) -> None:
        """Receive what has come, if nothing else will while the cell runs."""
        has_thread = getattr(self.kernel, "shell_channel_thread", None)
        if self.pass_on and not has_thread and threading.current_thread() is threading.main_thread():
            self.stream.flush(sys.modules["zmq"].POLLIN)

    def when_free(self, action: Callable[[], object]) -> None:
        """Do something on the thread that runs cells, once none is running."""
        if self.pass_on:
            self.kernel.io_loop.add_callback(action)
        else:
            action()


@cache
def listener_of(kernel: Any) -> Listener:
    return Listener(kernel)
