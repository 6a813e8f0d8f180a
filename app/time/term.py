"""The explanation of one cell of the triangle: what the loss at step t adds to a gradient through step s."""

from dataclasses import dataclass
from math import isclose, isfinite

import numpy as np

from ..document import symbols
from ..document.address import Address, Number, address_of, coordinates, number_of
from ..document.limits import ELEMENT_WORK, cost_of, enforce
from ..engine.arrays import quietly
from ..engine.compile.sweep import Sweep
from ..engine.network import Network
from ..engine.norms import overflowed
from ..explain.explanation import Explanation, Factor, product
from ..explain.sums import Run, add_up, over
from ..messages import sentence
from .chain import LARGEST_STATE, Chain, ChainBuilder, first_step, immediate
from .decay import notes_on_decay
from .jacobians import numbers_per_step, state_size
from .questions import check_defined, check_stepwise
from .triangle import narrowed, scored_steps, sweep_of_one_loss, times
from .uses import Use, multiplied_by, uses_of

MOST_TERMS = 50
"""A term is one sample's share. Beyond this many, the small ones are added up in one."""


@dataclass
class TermExplanation(Explanation):
    kept: bool = True
    """Whether the truncation keeps this term. The value ignores the truncation."""
    chain: Chain | None = None
    """One sample's share as a product of matrices."""


def term_work(network: Network, address: Address) -> int:
    assert isinstance(address.layer, int)
    assert address.term is not None
    check_stepwise(network, address.layer, ("of", "term"))
    cost, size = cost_of(network), state_size(network.graph, address.layer)
    work = cost.work
    if size <= LARGEST_STATE:
        per_step = size * cost.parameters + ELEMENT_WORK * numbers_per_step(network.graph, address.layer)
        work += max(0, address.term[0] - address.term[1]) * per_step
    enforce("work", work)
    return work


@quietly
def explain_term(network: Network, address: Address, sample: int | None = None) -> TermExplanation:
    """`address` has been located. `sample` is the one that the chain and the notes are about.

    Left out, the chain is that of the largest share, and the notes are about the whole batch.
    """
    assert isinstance(address.layer, int)
    assert address.term is not None
    layer, (t, s), scored = address.layer, address.term, scored_steps(network)
    check_stepwise(network, layer, ("of", "term"))
    whole = address.model_copy(update={"term": None})
    meaning = sentence("bptt.term.meaning", t=t + 1, s=s + 1, name=address.name, count=sum(scored) + len(scored))
    kept = bool(network.truncation.keeps(t, s)) if network.truncation else s <= t
    found = TermExplanation(address.written(), 0.0, symbols.symbol(network, address), meaning, "0", [], kept=kept)
    has_state = bool(state_size(network.graph, layer))
    if s > t or t not in scored or (s < t and not has_state):
        cause = "later" if s > t else "no_loss" if t not in scored else "no_state"
        found.meaning = sentence(f"bptt.term.{cause}", t=t + 1, s=s + 1)
        return found

    sweep, entry = sweep_of_one_loss(network, t, 1.0), number_of(network, address)
    mean = [Factor(network.scale, rf"\frac{{1}}{{{round(1 / network.scale)}}}")] if network.scale != 1 else []
    runs = [run_of(network, address, sweep, use, mean) for use in uses_of(sweep.wiring(steady=True), *entry)]
    shares = overflowed(
        sum((run.values.reshape(network.samples, -1).sum(1) for run in runs), np.zeros(network.samples))
    )
    found.value = float(overflowed(shares.sum(keepdims=True))[0])
    found.rule, found.terms = add_up(runs, MOST_TERMS)
    if not isfinite(found.value):
        check_defined(network)

    if (first := first_step(network, layer, t)) is not None and s <= first:
        shown = int(np.abs(shares).argmax()) if sample is None else sample
        found.chain = chain = ChainBuilder(network, address, shown).build(float(shares[shown]))
        if network.samples == 1 and sum(part.units for part in chain.state) == 1:
            write_as_chain(found, chain, mean)
    if sample is not None and network.samples > 1:
        sweep = sweep_of_one_loss(narrowed(network, sample), t, 1.0)
    found.notes += notes_on_decay(sweep, layer, t, s)
    if kept:
        found.used_by = [whole.written()]
    else:
        found.notes.insert(0, sentence("bptt.term.dropped"))
    return found


def run_of(network: Network, address: Address, sweep: Sweep, use: Use, mean: list[Factor]) -> Run:
    """One use's part of the term: for each sample and each entry that it reaches, backward number × forward number."""
    assert address.term is not None
    (t, s), (node, entries, slopes), samples = address.term, use, network.samples
    rows = slice(s * samples, (s + 1) * samples)
    backward, forward = overflowed(sweep.passed[node].reshape(-1, node.size)[rows, entries]), slopes[rows]
    wiring, parameter, added = sweep.wiring(steady=True), number_of(network, address), bool((slopes == 1).all())

    def factors_of(at: int) -> list[Factor]:
        n, column = divmod(at, len(entries))
        reached = Number(node, (rows.start + n) * node.size + int(entries[column]))
        z = symbols.number_symbol(network, reached)
        factors = [*mean, Factor(float(backward.flat[at]), symbols.derivative(symbols.row_loss(network, n, t), z))]
        if read := multiplied_by(wiring, parameter, reached):
            tex, of = symbols.number_symbol(network, read), address_of(network, read).written()
            factors.append(Factor(float(forward.flat[at]), tex, of))
        elif not added:
            factors.append(Factor(float(forward.flat[at]), immediate(network, address, z)))
        return factors

    (sign, letter), (inner, _) = over("n", samples), over("j", len(entries))
    within = ("j",) if inner else coordinates(network, Number(node, int(entries[0])))[2]
    z = symbols.node_symbol(network, node, letter, s, *within)
    rule = "".join(factor.tex for factor in mean) + sign + inner
    rule += symbols.derivative(symbols.row_loss(network, letter, t), z) + r"\," + immediate(network, address, z)
    return Run(rule, overflowed(times(network.scale * backward, forward)).ravel(), factors_of)


def write_as_chain(found: TermExplanation, chain: Chain, mean: list[Factor]) -> None:
    """With a state of one number the matrices are numbers, and can be the factors themselves, unless they overflow."""
    links = [Factor(link.values.item(), link.tex) for link in chain.links if link.values is not None]
    term = product(*mean, *links)
    if isclose(term.value, found.value, rel_tol=1e-10):
        found.terms, found.rule = [term], r"\,".join(factor.tex for factor in term.factors)
