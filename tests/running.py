"""Runs a program that serves Backpath, for as long as a test needs it."""

import os
import re
import signal
import subprocess
from contextlib import contextmanager


@contextmanager
def running(*command, env=None, cwd=None, stop=signal.SIGINT):
    """Gives the address that the program prints. It must then stop quietly on Ctrl+C, or the signal given."""
    environment = os.environ | {"BROWSER": "true"} | (env or {})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment, cwd=cwd, preexec_fn=hear_interrupts, **pipes) as process:
        try:
            printed = re.search(r"http://\S+", process.stdout.readline())
            assert printed, process.stderr.read()
            yield printed[0]
            process.send_signal(stop)
            ending = process.communicate(timeout=30)[1], process.returncode
            assert ending == ("", 0), ending
        finally:
            process.terminate()


def hear_interrupts():
    # A shell starts its background jobs with Ctrl+C ignored, and nohup with hang-ups. Their children inherit that.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
