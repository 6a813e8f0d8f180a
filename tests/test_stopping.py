"""However the server is stopped, and whatever it is doing, it goes quietly and leaves no process behind."""

import http.client
import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress

import psutil
import pytest
from running import hear_interrupts

from backpath import examples

LECTURE = examples.example("lecture")
COMMAND = (sys.executable, "-m", "backpath", "--port", "0", "--no-open")
SCRIPT = (sys.executable, "-c", f"import backpath; backpath.show({LECTURE})")


def until(condition):
    for _ in range(6000):
        if found := condition():
            return found
        time.sleep(0.01)
    pytest.fail("It never happened.")


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


class Busy:
    """A server in a process group of its own, as in a terminal, with one call under way and one half sent."""

    def __init__(self, stack, command, prepare=hear_interrupts):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        environment = os.environ | {"BROWSER": "true"}
        self.stack, self.family = stack, []
        self.process = subprocess.Popen(command, env=environment, process_group=0, preexec_fn=prepare, **pipes)
        stack.enter_context(self.process)
        stack.callback(self.kill)
        self.port = int(re.search(r":(\d+)/", self.process.stdout.readline())[1])

        self.training, self.uploading = self.connect(), self.connect()
        self.uploading.request("POST", "/api/trace", b"{", {"Content-Length": "1000"})
        stretch = json.dumps({"network": LECTURE, "steps": 1})
        self.training.request("POST", "/api/train", stretch)
        assert "losses" in json.load(self.training.getresponse())
        self.family = psutil.Process(self.process.pid).children(recursive=True)
        (self.side,) = (child for child in self.family if "backpath.web.side_process" in child.cmdline())
        # Paused, it cannot finish the next call, however fast the machine is.
        self.side.suspend()
        self.training.request("POST", "/api/train", stretch)

    def connect(self):
        """An answer shows that a worker has taken the connection."""
        connection = self.stack.enter_context(closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)))
        connection.request("GET", "/health")
        assert connection.getresponse().read() == b"ok"
        return connection

    def kill(self):
        for process in (self.process, *self.family):
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def check_that_all_have_gone_quietly(self):
        assert self.process.communicate(timeout=60)[1] == ""
        until(lambda: not any(map(is_running, self.family)))


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.mark.parametrize(
    ("workers", "stop", "send"),
    [
        ("1", signal.SIGINT, os.killpg),
        ("1", signal.SIGTERM, os.kill),
        ("1", signal.SIGHUP, os.killpg),
        ("2", signal.SIGINT, os.killpg),
        ("2", signal.SIGHUP, os.kill),
        ("2", signal.SIGKILL, os.kill),
    ],
)
def test_calls_under_way_are_told_that_the_server_is_stopping(stack, workers, stop, send):
    busy = Busy(stack, (*COMMAND, "--workers", workers))
    busy.connect()
    send(busy.process.pid, stop)
    for connection in (busy.training, busy.uploading):
        response = connection.getresponse()
        assert (response.status, json.load(response)["detail"][0]["message"]["key"]) == (503, "error.stopping")
    busy.check_that_all_have_gone_quietly()
    assert busy.process.returncode == (-stop if stop == signal.SIGKILL else 0)


@pytest.mark.parametrize(
    ("command", "stop"), [(COMMAND, signal.SIGKILL), (SCRIPT, signal.SIGINT)], ids=["kill", "show"]
)
def test_a_side_process_ends_by_itself(stack, command, stop):
    busy = Busy(stack, command)
    # The system would end a paused process whose parent has gone.
    busy.side.resume()
    os.killpg(busy.process.pid, stop)
    busy.check_that_all_have_gone_quietly()


@pytest.mark.parametrize("workers", ["1", "2"])
def test_ctrl_c_while_it_is_still_starting(workers):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen((*COMMAND, "--workers", workers), process_group=0, preexec_fn=hear_interrupts, **pipes) as it:
        it.stdout.readline()
        if workers != "1":
            # A worker has begun to load NumPy.
            children = psutil.Process(it.pid).children
            until(lambda: any("numpy" in part.path for child in children() for part in child.memory_maps()))
        os.killpg(it.pid, signal.SIGINT)
        assert (it.communicate(timeout=60)[1], it.returncode) == ("", 0)


def test_nohup_is_honoured(stack):
    def ignore_hang_ups():
        hear_interrupts()
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    busy = Busy(stack, (*COMMAND, "--workers", "2"), ignore_hang_ups)
    os.killpg(busy.process.pid, signal.SIGHUP)
    busy.side.resume()
    assert busy.training.getresponse().status == 200
    assert all(map(is_running, busy.family))
