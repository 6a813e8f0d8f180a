"""The calls that take backpropagation through time apart."""

from collections.abc import Mapping
from typing import Any

from .. import examples
from ..document.address import Address, Index, locate
from ..document.limits import enforce
from ..document.schema import Schema, place
from ..messages import InputError
from ..time.band import BandOptions, BandRequest
from ..time.jacobian_sizes import JacobianOptions, JacobianRequest
from ..time.questions import check_position, written
from ..time.rivals import RivalOptions, RivalRequest
from ..time.tables import BpttOptions, BpttRequest
from ..time.term import explain_term, term_work
from ..time.truncation import TruncationOptions, TruncationRequest
from .call import Family, Job, json_body, read_network_and
from .trace import ENCODING_WORK

calls = Family("through time")

NETWORK = {"network": examples.read_example("vanishing")}


def job_for(request: BpttRequest | JacobianRequest | TruncationRequest | RivalRequest | BandRequest) -> Job:
    enforce("answer", request.numbers)
    return Job(request.work + ENCODING_WORK * request.numbers, lambda: written(request.run()))


@calls.post("/api/bptt", json_body(NETWORK | {"layer": 0, "parameter": "U", "index": [0, 0]}, BpttOptions))
def take_apart(body: bytes, query: Mapping[str, str]) -> Job:
    """Take a gradient apart over time

    Answers `[t][s]` tables: `flow` and `cell_flow`, the size of the gradient that the loss at step t sends to the
    states of step s; `terms`, what it adds there to a parameter's gradient; and `kept`, whether the truncation keeps
    it. One entry's terms come with `row_sums`, `column_sums`, `total` and `kept_total`.
    """
    return job_for(BpttRequest(*read_network_and(BpttOptions, body)))


@calls.post("/api/bptt/jacobians", json_body(NETWORK | {"matrices": True}, JacobianOptions))
def measure_jacobians(body: bytes, query: Mapping[str, str]) -> Job:
    """Measure each step's Jacobian

    Answers `{"state", "steps", "sizes", "spectral_radius"}`, and for a plain RNN `weight_share` and `slope_share`.
    """
    return job_for(JacobianRequest(*read_network_and(JacobianOptions, body)))


@calls.post("/api/bptt/truncation", json_body(NETWORK | {"parameter": "U"}, TruncationOptions))
def compare_truncation(body: bytes, query: Mapping[str, str]) -> Job:
    """Set the truncated gradient beside the full one

    Answers `{"full_norm", "truncated_norm", "relative_error", "angle", "terms", "kept_terms", "work_saved",
    "steps_held"}`, and with `parameter` its two gradients, `full` and `truncated`.
    """
    return job_for(TruncationRequest(*read_network_and(TruncationOptions, body)))


@calls.post("/api/bptt/cells", json_body(NETWORK | {"draws": 5}, RivalOptions))
def compare_cells(body: bytes, query: Mapping[str, str]) -> Job:
    """Compare the kinds of cell in one layer's place

    Answers `{"t", "draws", "init", "rivals"}`. Each rival has the quartiles `low`, `median` and `high` of the size of
    one loss's gradient at each step, over many draws of its weights, and the `layers` of a typical draw.
    """
    return job_for(RivalRequest(*read_network_and(RivalOptions, body)))


@calls.post("/api/bptt/band", json_body({"network": examples.read_example("small_gru"), "step": 1}, BandOptions))
def split_at_band(body: bytes, query: Mapping[str, str]) -> Job:
    """Split a gated state's gradient into the band's part and the rest

    Answers `{"gate", "passing", "band", "rest", "total"}`: gate × passing = band, and band + rest = total, the gradient
    of the state at the step before.
    """
    return job_for(BandRequest(*read_network_and(BandOptions, body)))


class ChainOptions(Schema):
    of: Address
    """The gradient of a parameter's entry, with `term`."""
    sample: Index = 0


TERM = {"layer": 0, "name": "U", "index": [0, 0], "grad": True, "term": [5, 3]}


@calls.post("/api/bptt/chain", json_body(NETWORK | {"of": TERM}, ChainOptions))
def write_out_chain(body: bytes, query: Mapping[str, str]) -> Job:
    """Write one sample's term as a product of Jacobians

    Answers `{"chain", "notes"}` as `/api/explain` gives them for a term, but for the sample that is asked for.
    """
    network, options = read_network_and(ChainOptions, body)
    locate(network, options.of)
    if not options.of.term:
        raise InputError(("of", "term"), "error.missing", place=place(("of",)), key="term")
    check_position("sample", options.sample, network.samples, "sample")

    def answer() -> dict[str, Any]:
        found = explain_term(network, options.of, options.sample)
        return {"chain": found.chain, "notes": found.notes}

    return Job(term_work(network, options.of), answer)
