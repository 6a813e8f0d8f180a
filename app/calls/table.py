"""The table of every call, and the one function that answers any of them."""

from math import inf
from urllib.parse import parse_qsl

from ..document.encoding import encode
from ..document.limits import afford, most_work
from ..document.schema import place, suggestion
from ..messages import InputError, quoted
from . import check, data, editor, explain, export, graph, library, time, trace, train
from .call import JSON, Answer, BackgroundWork, Call, refusal

FAMILIES = (trace, library, explain, graph, editor, time, train, data, check, export)
CALLS: dict[str, Call] = {call.path: call for family in FAMILIES for call in family.calls.members}
"""By path."""


def respond(path: str, query: str = "", body: bytes = b"", most: float = inf, *, background: bool = True) -> Answer:
    """The answer to a request such as `("/api/trace", "sample=0", b"{…}")`. Bad input is answered too.

    If it would take more than `most` multiplications, `TooMuchWork` is raised before anything big is made. Without
    `background`, a stretch of training whose network is within `most` raises `BackgroundWork`.
    """
    arguments = dict(parse_qsl(query, keep_blank_values=True)) if query else {}
    call = CALLS.get(path)
    if call is None or path.endswith("{name}"):
        folder, _, arguments["name"] = path.rpartition("/")
        call = CALLS.get(folder + "/{name}")
    if call is None:
        about = {"place": place(("path",)), "found": quoted(path), "hint": suggestion(path, list(CALLS))}
        return refusal(InputError(("path",), "error.unknown_value", **about), 404)
    before = most_work.set(most)
    try:
        job = call.prepare(body, arguments)
        if job.background and not background:
            raise BackgroundWork
        afford(job.work)
        result = job.run()
    except InputError as error:
        return refusal(error)
    finally:
        most_work.reset(before)
    if isinstance(result, Answer):
        return result
    return Answer(200, call.answer, encode(result) if call.answer == JSON else result.encode())
