"""Who waits for whom, and what a waiting request holds. A lane is kept busy by holding its process's lock."""

import asyncio
import json
import signal
import tracemalloc

import httpx
import pytest

import backpath
from backpath import examples
from backpath.calls.table import respond
from backpath.web import answering, lanes
from backpath.web.server import app
from backpath.web.side_process import SideProcess
from backpath.web.spool import Spool

LECTURE = examples.example("lecture")
PADDING = {"light": 0, "middling": lanes.LIGHT_BODY, "heavy": lanes.MIDDLING_BODY}


def padded(body, lane):
    return (json.dumps(body) + " " * PADDING[lane]).encode()


def together(api, scene):
    """Runs `scene(start)` on one event loop. `start(call, content)` sends a request, and gives its task."""

    async def run():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://backpath") as client:
            async with asyncio.timeout(120):
                return await scene(
                    lambda call, content: asyncio.create_task(client.post(f"/api/{call}", content=content))
                )

    return api.thread.submit(asyncio.run, run()).result()


@pytest.fixture
def arrivals(monkeypatch):
    """The lanes that calls have queued for, in order."""
    lanes_asked, take_turn = [], lanes.take_turn
    monkeypatch.setattr(lanes, "take_turn", lambda lane, *rest: lanes_asked.append(lane) or take_turn(lane, *rest))
    return lanes_asked


async def until(condition):
    while not condition():
        await asyncio.sleep(0.005)


@pytest.mark.parametrize("lane", PADDING)
@pytest.mark.parametrize(
    ("call", "body"),
    [
        ("trace?slopes=1", LECTURE),
        ("trace", LECTURE | {"loss": "none"}),
        ("export/csv", LECTURE),
        ("train", {"network": LECTURE, "steps": 3}),
    ],
)
def test_every_lane_gives_the_same_answer(api, lane, call, body):
    response, (path, _, query) = api.post(f"/api/{call}", content=padded(body, lane)), call.partition("?")
    status, media_type, content = respond(f"/api/{path}", query, json.dumps(body).encode())
    assert (response.status_code, response.content) == (status, content)
    assert response.headers["content-type"].split(";")[0] == media_type
    assert response.headers["content-length"] == str(len(content))
    assert response.headers["x-content-type-options"] == "nosniff"


def seeded(units, samples):
    return {"layers": [{"units": units}, {"units": 1}], "inputs": [[1]] * samples, "targets": [[0]] * samples}


@pytest.mark.parametrize(
    ("call", "body", "queued"),
    [
        ("trace", seeded(3, 1), []),
        ("trace", seeded(30, 1000), ["middling"]),
        ("trace?sample=0", seeded(1500, 2000), ["middling", "heavy"]),
        ("train", {"network": LECTURE, "steps": 0, "report": {}}, []),
        ("train", {"network": LECTURE, "steps": 1}, ["training"]),
        ("train", {"network": seeded(1500, 2000), "steps": 1, "batch_size": 1}, ["middling", "heavy"]),
    ],
    ids=["drawn weights", "many samples", "much memory", "a report", "training", "training in much memory"],
)
def test_a_lane_is_chosen_by_cost(api, arrivals, call, body, queued):
    assert api.post(f"/api/{call}", body).status_code == 200
    assert arrivals == queued


def test_heavy_work_leaves_this_process(api, monkeypatch):
    monkeypatch.setattr("backpath.calls.trace.run_sweeps", lambda network: pytest.fail("traced in the server"))
    answer = api.post("/api/trace", content=padded(LECTURE, "heavy")).json()
    assert answer["loss"] == backpath.trace(backpath.load(LECTURE)).loss


def test_no_edit_waits_for_training(api, arrivals):
    async def scene(start):
        stretch = {"network": LECTURE, "steps": 5}
        with lanes.training_process.lock:
            trainers = [start("train", padded(stretch, lane)) for lane in ("light", "middling") * 2]
            await until(lambda: arrivals.count("training") == 4)
            for lane in PADDING:
                assert (await start("trace", padded(LECTURE, lane))).status_code == 200
                assert (await start("train", padded(stretch | {"steps": 0, "report": {}}, lane))).status_code == 200
            assert not any(trainer.done() for trainer in trainers)
        assert [len((await trainer).json()["losses"]) for trainer in trainers] == [5] * 4

    together(api, scene)


def test_a_heavy_edit_passes_the_queue_of_heavy_training(api, arrivals, monkeypatch):
    order, answer = [], lanes.heavy_process.respond
    monkeypatch.setattr(lanes.heavy_process, "respond", lambda path, *rest: order.append(path) or answer(path, *rest))

    async def scene(start):
        with lanes.heavy_process.lock:
            sent = [start("train", padded({"network": LECTURE}, "heavy")) for _ in range(3)]
            await until(lambda: len(arrivals) == 3)
            sent.append(start("trace", padded(LECTURE, "heavy")))
            await until(lambda: len(arrivals) == 4)
        await asyncio.gather(*sent)

    together(api, scene)
    assert order == ["/api/train", "/api/trace", "/api/train", "/api/train"]


def scope_of(path, length):
    headers = [(b"content-length", b"%d" % length)]
    return {"type": "http", "method": "POST", "path": path, "query_string": b"", "headers": headers}


@pytest.mark.parametrize("lane", ["middling", "heavy"])
def test_answers_that_nobody_reads_and_their_bodies_are_not_in_memory(api, lane):
    body, stalled = padded(seeded(50, 2000), lane), []

    async def call():
        events = asyncio.Queue()
        events.put_nowait({"type": "http.request", "body": body})

        async def send(event):
            if event["type"] == "http.response.body":
                await asyncio.Event().wait()
            stalled.append(int(dict(event["headers"])[b"content-length"]))

        await app(scope_of("/api/trace", len(body)), events.get, send)

    async def scene(start):
        calls = [asyncio.create_task(call()) for _ in range(4)]
        await until(lambda: len(stalled) == len(calls))
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        held = together(api, scene)
    finally:
        tracemalloc.stop()
    assert held < min(stalled)


def test_a_body_that_does_not_arrive(api, monkeypatch):
    async def stalling():
        yield b"{"
        await asyncio.Event().wait()

    monkeypatch.setattr(answering, "PATIENCE", 0)
    assert api.post("/api/trace", content=stalling()).status_code == 408


def test_no_room_for_a_big_body_is_said_in_words(api, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    response = api.post("/api/trace", content=padded(LECTURE, "heavy"))
    assert (response.status_code, response.json()["detail"][0]["message"]["key"]) == (503, "error.server_full")
    assert api.post("/api/trace", LECTURE).status_code == 200


def test_a_side_process_is_kept_and_is_replaced_when_it_ends():
    def status_of(path, content):
        with Spool() as body:
            body.write(content)
            answer = side.respond(path, "", body)
        with answer.content:
            return answer.status

    side = SideProcess()
    assert status_of("/api/examples", b"") == 200
    first = side.process
    assert status_of("/api/trace", b"{") == 422
    assert side.process is first

    first.send_signal(signal.SIGSTOP)
    body = Spool()
    body.pieces = lambda: [first.kill() or b""]
    with body, pytest.raises(OSError):  # noqa: PT011
        side.respond("/api/examples", "", body)
    assert status_of("/api/examples", b"") == 200
    assert side.process is not first
    side.close()


def test_a_fault_in_a_side_process_is_not_taken_for_a_lack_of_memory():
    with Spool() as body, pytest.raises(RuntimeError, match="Traceback"):
        SideProcess().respond(None, "", body)
