"""The table of every call, and the one function that answers any of them."""

from math import inf
from urllib.parse import parse_qsl

from ..document.encoding import encode
from ..document.limits import afford, most_work
from ..document.schema import place, suggestion
from ..messages import InputError, quoted
from ..notations import NOTATIONS, USUAL, of_call
from . import check, data, editor, explain, export, graph, homework, library, time, trace, train
from .call import JSON, Answer, BackgroundWork, Call, refusal

FAMILIES = (trace, library, explain, graph, editor, time, train, data, check, homework, export)
CALLS: dict[str, Call] = {call.path: call for family in FAMILIES for call in family.calls.members}
"""By path."""


def unknown(what: str, found: str, known: list[str]) -> InputError:
    about = {"place": place((what,)), "found": quoted(found), "hint": suggestion(found, known)}
    return InputError((what,), "error.unknown_value", **about)


def respond(path: str, query: str = "", body: bytes = b"", most: float = inf, *, background: bool = True) -> Answer:
    """The answer to a request such as `("/api/trace", "sample=0", b"{…}")`. Bad input is answered too.

    Any call takes `notation` in its query.

    If it would take more than `most` multiplications, `TooMuchWork` is raised before anything big is made. Without
    `background`, a stretch of training whose network is within `most` raises `BackgroundWork`.
    """
    arguments = dict(parse_qsl(query, keep_blank_values=True)) if query else {}
    call = CALLS.get(path)
    if call is None or path.endswith("{name}"):
        folder, _, arguments["name"] = path.rpartition("/")
        call = CALLS.get(folder + "/{name}")
    if call is None:
        return refusal(unknown("path", path, list(CALLS)), 404)
    if (notation := arguments.pop("notation", USUAL)) not in NOTATIONS:
        return refusal(unknown("notation", notation, list(NOTATIONS)))
    before, outer = most_work.set(most), of_call.set(notation)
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
        of_call.reset(outer)
    if isinstance(result, Answer):
        return result
    return Answer(200, call.answer, encode(result) if call.answer == JSON else result.encode())
