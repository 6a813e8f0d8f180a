"""The calls that write a network, or its worked solution, in other formats."""

from collections.abc import Mapping

from .. import examples
from ..check.solution import SheetOptions, SolutionOptions, solution_work, solve
from ..document.document import parse_json, read_document
from ..document.limits import cost_of
from ..engine.network import Network
from ..exchange.latex import to_latex
from ..exchange.script.writing import to_pytorch
from ..exchange.trace_csv import count_lines, to_csv
from ..train.options import UpdateOptions
from .call import Family, Job, document_in, json_body, read_network_and

calls = Family("export")

EXAMPLE = json_body(examples.read_example("mazur"))
WRITING_WORK = 2500
"""Writing one number as text takes about as long as this many multiplications."""


@calls.post("/api/export/pytorch", EXAMPLE, answer="text/plain")
def export_pytorch(body: bytes, query: Mapping[str, str]) -> Job:
    """Write a network as a PyTorch script

    The script leaves the loss in a tensor named `loss`, and prints it and every gradient, truncation included.
    """
    network = read_document(document_in(body))
    work = WRITING_WORK * (cost_of(network).parameters + network.inputs.size)
    return Job(work, lambda: to_pytorch(network))


@calls.post("/api/export/csv", EXAMPLE, answer="text/csv")
def export_csv(body: bytes, query: Mapping[str, str]) -> Job:
    """Write a network's trace as CSV

    A line for each number: `layer, name, sample, step, unit, from, value, gradient`, counted from 1.
    """
    network = read_document(document_in(body))
    work = cost_of(network).work + WRITING_WORK * count_lines(network)
    return Job(work, lambda: to_csv(network))


def read_sheet(body: bytes, query: Mapping[str, str]) -> tuple[Network, SolutionOptions]:
    """The body is the document or, to say more about the update, that of `/api/update`."""
    given = parse_json(body)
    wrapped = isinstance(given, dict) and "network" in given
    network, update = read_network_and(UpdateOptions, body) if wrapped else (read_document(given), UpdateOptions())
    sheet = SheetOptions.read(dict(query))
    return network, SolutionOptions.read(sheet.model_dump() | update.model_dump(exclude_unset=True))


@calls.post("/api/export/latex", EXAMPLE, query=SheetOptions, answer="text/plain")
def export_latex(body: bytes, query: Mapping[str, str]) -> Job:
    """Write the worked solution as a LaTeX document

    The body may also be that of `/api/update`, to give the optimizer's `state`.
    """
    network, options = read_sheet(body, query)
    return Job(solution_work(network), lambda: to_latex(network, **options.model_dump(exclude_unset=True)))


@calls.post("/api/export/solution", EXAMPLE, query=SheetOptions)
def export_solution(body: bytes, query: Mapping[str, str]) -> Job:
    """Give the worked solution as lines of TeX, for a page to lay out

    The body may also be that of `/api/update`.
    Answers `{"given", "conditions", "sections": [{"phase", "place", "lines"}]}`.
    """
    network, options = read_sheet(body, query)
    return Job(solution_work(network), lambda: solve(network, options))
