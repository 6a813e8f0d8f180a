"""A second process for heavy calls.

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
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

IDLE_SECONDS = 60
Result = TypeVar("Result")


class HeavyProcess:
    """Starts when it is first needed, and gives its memory back by ending when it has been idle for a while."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.timer: threading.Timer | None = None
        self.lock = threading.RLock()

    def run(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Raises `ChildProcessError` if the process ends first, as when the system runs out of memory."""
        with self.lock:
            if self.timer:
                self.timer.cancel()
            if self.process is None or self.process.poll() is not None:
                self.stop()
                self.process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                )
            assert self.process.stdin
            assert self.process.stdout
            try:
                pickle.dump((function, arguments), self.process.stdin)
                self.process.stdin.flush()
                result: Result = pickle.load(self.process.stdout)
            except (OSError, EOFError, pickle.UnpicklingError) as error:
                self.stop()
                raise ChildProcessError from error
            self.timer = threading.Timer(IDLE_SECONDS, self.stop)
            self.timer.daemon = True
            self.timer.start()
            return result

    def stop(self) -> None:
        with self.lock, suppress(BrokenPipeError):
            process, self.process = self.process, None
            if process:
                with process:
                    process.kill()


def dedicate_process() -> None:
    """Settings for a process that does nothing but answer calls."""
    # More BLAS threads would only fight the other workers for cores.
    threadpool_limits(1)
    # How long an edit waits, several times over, for a thread that is busy with a middling call. The default is 5 ms.
    sys.setswitchinterval(0.0005)
    # JSON has no cycles, yet searching a big body's lists for them again and again would take longer than reading it.
    gc.freeze()
    gc.set_threshold(200_000, 50, 50)


def serve_parent() -> None:
    """Ends when the pipe closes, so it does not outlive the server."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(10)
    requests, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    dedicate_process()
    with suppress(EOFError, BrokenPipeError):
        while True:
            function, arguments = pickle.load(requests)
            pickle.dump(function(*arguments), answers)
            answers.flush()


if __name__ == "__main__":
    serve_parent()
