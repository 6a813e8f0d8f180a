"""The explanation of one cell of the triangle: what the loss at step t adds to a gradient through step s."""

from dataclasses import dataclass
from math import isclose

import numpy as np

from ..document import symbols
from ..document.address import Address
from ..document.limits import ELEMENT_WORK, cost_of, enforce
from ..engine.arrays import quietly
from ..engine.equations import INPUT, PREVIOUS, grad
from ..engine.network import Network
from ..engine.norms import overflowed
from ..explain.explanation import Explanation, Factor, product, sentence
from ..explain.sums import Run, add_up, over
from ..messages import Message
from .chain import LARGEST_STATE, Chain, ChainBuilder, immediate
from .jacobians import carried_state, numbers_per_step
from .triangle import scored_steps, sweep_of_one_loss, use_of

MOST_TERMS = 50
"""A term is one sample's share. Beyond this many, the small ones are added up in one."""


@dataclass
class TermExplanation(Explanation):
    kept: bool = True
    """Whether the truncation keeps this term. The value ignores the truncation."""
    chain: Chain | None = None
    """One sample's share as a product of matrices."""


def term_work(network: Network, address: Address) -> int:
    assert address.layer is not None
    assert address.term is not None
    cost, size = cost_of(network), sum(part.units for part in carried_state(network, address.layer))
    work = cost.work
    if size <= LARGEST_STATE:
        per_step = size * cost.parameters + ELEMENT_WORK * numbers_per_step(network, address.layer)
        work += max(0, address.term[0] - address.term[1]) * per_step
    enforce("work", work)
    return work


@quietly
def explain_term(network: Network, address: Address, sample: int | None = None) -> TermExplanation:
    """`address` has been located. `sample` is the one to write out as a chain; left out, that of the largest share."""
    assert address.layer is not None
    assert address.term is not None
    layer, (t, s), scored = address.layer, address.term, scored_steps(network)
    whole = address.model_copy(update={"term": None})
    meaning = sentence("bptt.term.meaning", t=t + 1, s=s + 1, name=address.name, count=sum(scored) + len(scored))
    kept = bool(network.truncation.keeps(t, s)) if network.truncation else s <= t
    found = TermExplanation(address.written(), 0.0, symbols.symbol(network, address), meaning, "0", [], kept=kept)
    has_state = bool(carried_state(network, layer))
    if s > t or t not in scored or (s < t and not has_state):
        cause = "later" if s > t else "no_loss" if t not in scored else "no_state"
        found.meaning = sentence(f"bptt.term.{cause}", t=t + 1, s=s + 1)
        return found

    total, of = use_of(network.layers[layer].cell, address.name)
    arrays = sweep_of_one_loss(network, t, 1.0).passes[layer].arrays
    rows = slice(s * network.samples, (s + 1) * network.samples)
    backward = overflowed(arrays[grad(total)][rows, address.index[0]])
    forward = arrays[of][rows, address.index[1]] if of else np.ones(network.samples)
    shares = overflowed(np.where(forward == 0, 0.0, network.scale * backward * forward))
    found.value = float(overflowed(shares.sum(keepdims=True))[0])
    mean = [Factor(network.scale, rf"\frac{{1}}{{{round(1 / network.scale)}}}")] if network.scale != 1 else []

    def by_sum(n: symbols.Mark) -> str:
        z = symbols.quantity(network, layer, total, n, s, address.index[0])
        return symbols.derivative(symbols.row_loss(network, n, t), z)

    def factors_of(n: int) -> list[Factor]:
        factors = [*mean, Factor(float(backward[n]), by_sum(n))]
        if of:
            read = read_by(network, address, of, n)
            factors.append(Factor(float(forward[n]), symbols.symbol(network, read), read.written()))
        return factors

    sign, letter = over("n", network.samples)
    z = symbols.quantity(network, layer, total, letter, s, address.index[0])
    rule = "".join(factor.tex for factor in mean) + sign + by_sum(letter) + r"\," + immediate(network, address, z)
    found.rule, found.terms = add_up([Run(rule, shares, factors_of)], MOST_TERMS)

    if has_state:
        sample = int(np.abs(shares).argmax()) if sample is None else sample
        found.chain = chain = ChainBuilder(network, address, sample).build(float(shares[sample]))
        if network.samples == 1 and sum(part.units for part in chain.state) == 1:
            write_as_chain(found, chain, mean)
        found.notes += notes_on(chain, t - s)
    if kept:
        found.used_by = [whole.written()]
    else:
        found.notes.insert(0, sentence("bptt.term.dropped"))
    return found


def read_by(network: Network, address: Address, of: str, sample: int) -> Address:
    """The forward number that the weight multiplies at step s."""
    assert address.layer is not None
    assert address.term is not None
    layer, s, column = address.layer, address.term[1], address.index[1]
    if of == INPUT and layer == 0:
        return Address(name="inputs", index=(sample, s, column))
    if of == INPUT:
        return Address(layer=layer - 1, name=network.layers[layer - 1].cell.output, index=(sample, s, column))
    name = of.removesuffix(PREVIOUS)
    step = s - (name != of)
    if step < 0:
        return Address(layer=layer, name=name + "0", index=(sample, column))
    return Address(layer=layer, name=name, index=(sample, step, column))


def write_as_chain(found: TermExplanation, chain: Chain, mean: list[Factor]) -> None:
    """With a state of one number the matrices are numbers, and can be the factors themselves, unless they overflow."""
    links = [Factor(link.values.item(), link.tex) for link in chain.links if link.values is not None]
    term = product(*mean, *links)
    if isclose(term.value, found.value, rel_tol=1e-10):
        found.terms, found.rule = [term], r"\,".join(factor.tex for factor in term.factors)


def notes_on(chain: Chain, distance: int) -> list[Message]:
    if chain.left is None or not distance:
        return []
    if chain.left == np.inf:
        return [sentence("bptt.term.overflowed", distance=distance)]
    if chain.left > 1:
        notes = [sentence("bptt.term.grown", distance=distance, times=short(chain.left))]
    else:
        notes = [sentence("bptt.term.left", distance=distance, percent=short(100 * chain.left))]
    if chain.by_slopes is not None and chain.by_weights is not None:
        notes.append(sentence("bptt.term.blame", slopes=short(chain.by_slopes), weights=short(chain.by_weights)))
    return notes


RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def short(number: float) -> str:
    """A number that is not negative, to three digits, for a sentence."""
    digits, _, exponent = f"{number:.3g}".replace("inf", "∞").partition("e")
    return f"{digits}×10{str(int(exponent)).translate(RAISED)}" if exponent else digits
