"""A process beside the server that answers calls, one at a time.

A thread would not do: reading or writing a big JSON value holds the interpreter's lock from start to end. Nor would
`multiprocessing`, which runs the main script again, and that may be a user's script that called `backpath.show`.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

from threadpoolctl import threadpool_limits

from ..calls.table import respond
from .spool import PIECE, Spool, Spooled


class SideProcess:
    """Starts when it is first needed. With `idle_seconds`, it gives its memory back by ending when it has no work."""

    def __init__(self, niceness: int = 0, idle_seconds: float | None = None) -> None:
        self.niceness, self.idle_seconds = niceness, idle_seconds
        self.process: subprocess.Popen[bytes] | None = None
        self.timer: threading.Timer | None = None
        self.lock = threading.RLock()

    def respond(self, path: str, query: str, body: Spool) -> Spooled:
        """Raises `OSError` if the process ends first, as when the system runs out of memory."""
        with self.lock:
            if self.timer:
                self.timer.cancel()
            if self.process is None or self.process.poll() is not None:
                self.close()
                self.process = self.start()
            try:
                return ask(self.process, path, query, body)
            except BaseException:
                # Half an answer may be left in the pipe.
                self.close()
                raise
            finally:
                if self.idle_seconds:
                    self.timer = threading.Timer(self.idle_seconds, self.close)
                    self.timer.daemon = True
                    self.timer.start()

    def start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(self.niceness)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            # Ctrl+C reaches a whole group, and is meant for the server alone.
            process_group=0,
        )

    def kill(self) -> None:
        """Does not wait for the call that is under way, which then fails."""
        if process := self.process:
            process.kill()
            process.wait()

    def close(self) -> None:
        with self.lock, suppress(OSError):
            process, self.process = self.process, None
            if process:
                with process:
                    process.kill()


def ask(process: subprocess.Popen[bytes], path: str, query: str, body: Spool) -> Spooled:
    assert process.stdin
    assert process.stdout
    pickle.dump((path, query, body.size), process.stdin)
    process.stdin.writelines(body.pieces())
    process.stdin.flush()
    try:
        head = pickle.load(process.stdout)
    except (EOFError, pickle.UnpicklingError) as error:
        raise ChildProcessError from error
    if isinstance(head, Exception):
        raise head
    (status, media_type, size), content = head, Spool()
    while content.size < size:
        if not (piece := process.stdout.read(min(PIECE, size - content.size))):
            raise ChildProcessError
        content.write(piece)
    return Spooled(status, media_type, content)


def dedicate_process() -> None:
    """Settings for a process that does nothing but answer calls."""
    # More BLAS threads would only fight the other workers for cores.
    threadpool_limits(1)
    # How long an edit waits, several times over, for a thread that is busy with a middling call. The default is 5 ms.
    sys.setswitchinterval(0.0005)
    # JSON has no cycles, yet searching a big body's lists for them again and again would take longer than reading it.
    gc.freeze()
    gc.set_threshold(200_000, 50, 50)


def read_calls(pipe: IO[bytes], calls: SimpleQueue[Any]) -> None:
    """The pipe closes however the server ends, and this process then ends too, even in the middle of a call."""
    try:
        while True:
            path, query, size = pickle.load(pipe)
            calls.put((path, query, pipe.read(size)))
    finally:
        os._exit(0)


def write_answer(pipe: IO[bytes], path: str, query: str, body: bytes) -> None:
    try:
        status, media_type, content = respond(path, query, body)
    except MemoryError:
        pickle.dump(MemoryError(), pipe)
    except Exception:
        # A fault in the code is reported by the server, as in any other lane.
        pickle.dump(RuntimeError(traceback.format_exc()), pipe)
    else:
        pickle.dump((status, media_type, len(content)), pipe)
        pipe.write(content)
    pipe.flush()


def serve_parent(niceness: int) -> None:
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    else:
        os.nice(niceness)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    dedicate_process()
    calls: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=read_calls, args=(sys.stdin.buffer, calls)).start()
    try:
        while True:
            write_answer(answers, *calls.get())
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve_parent(int(sys.argv[1]))
