"""Spells out one step of an optimizer for one entry of a parameter. The numbers are those of `one_update`."""

from math import sqrt

from ..document import symbols
from ..document.address import Address
from ..engine.optimizers import RULES, Method
from ..messages import message, sentence
from ..notations import notation
from ..train.one_update import Update
from .explanation import Explanation, Factor, Step, computed
from .sums import Run, add_up, single
from .traced import Traced

LETTERS = {"velocity": "v", "mean": "m", "square": "s"}


def explain_update(traced: Traced, address: Address, method: Method, update: Update) -> Explanation:
    assert isinstance(address.layer, int)
    network, optimizer, index = traced.network, method.optimizer, address.index
    move = update.layers[address.layer][address.name]
    weight = traced.at(address.model_copy(update={"updated": False}))
    gradient = traced.at(address.model_copy(update={"updated": False, "grad": True}))
    steps: list[Step] = []
    notes = []

    def step(tex: str, value: float, *runs: Run) -> Factor:
        steps.append(Step(float(value), tex, *add_up(runs, len(runs))))
        return Factor(float(value), tex, None, [gradient.of or {}])

    def remembered(name: str, keep: Factor, *new: Factor) -> Factor:
        letter = LETTERS[name]
        before = Factor(float(move.before[name][index]), letter + r"_{\text{old}}")
        return step(letter, move.after[name][index], single(keep, before), single(*new))

    def averaged(name: str, keep: Factor, new: Factor) -> Factor:
        return remembered(name, keep, computed(1 - keep.value, "(1-#0)", keep), new)

    def unbiased(average: Factor, keep: Factor) -> Factor:
        count = update.state.count
        found = computed(
            average.value / (1 - keep.value**count), rf"\frac{{#0}}{{1-{{#1}}^{{{count}}}}}", average, keep
        )
        return step(rf"\hat{{{average.tex}}}", found.value, single(found))

    def normalised(top: Factor, square: Factor) -> Factor:
        value = top.value / (sqrt(square.value) + optimizer.eps)
        found = computed(value, r"\frac{#0}{\sqrt{#1}+#2}", top, square, Factor(optimizer.eps, r"\epsilon"))
        found.arguments = [gradient.of or {}]
        return found

    runs = [single(weight)]
    if address.name in network.layers[address.layer].frozen:
        notes.append(sentence("note.frozen"))
    else:
        g = gradient
        parts = [[gradient], *penalty_terms(method, weight, len(index) > 1)]
        decay, decoupled = Factor(optimizer.weight_decay, r"\lambda"), RULES[optimizer.name].decoupled
        coupled = [single(decay, weight)] if decay.value and not decoupled else []
        if len(parts) > 1 or update.clip != 1 or coupled:
            clip = [Factor(update.clip, r"\kappa")] if update.clip != 1 else []
            notes += [sentence("note.clipped")] if clip else []
            total = move.gradient[index] + (decay.value * weight.value if coupled else 0)
            g = step("g", total, *(single(*clip, *part) for part in parts), *coupled)
        squared = computed(g.value * g.value, r"{#0}^{2}" if g is not gradient else r"\left(#0\right)^{2}", g)
        direction = g
        if "velocity" in move.after:
            direction = velocity = remembered("velocity", keep := Factor(optimizer.momentum, r"\mu"), g)
            if optimizer.nesterov:
                direction = step("d", move.direction[index], single(g), single(keep, velocity))
        elif "mean" in move.after:
            first, second = (Factor(beta, rf"\beta_{at + 1}") for at, beta in enumerate(optimizer.betas))
            mean, square = averaged("mean", first, g), averaged("square", second, squared)
            direction = normalised(unbiased(mean, first), unbiased(square, second))
        elif "square" in move.after:
            direction = normalised(
                g, averaged("square", Factor(optimizer.alpha, symbols.word_tex(notation().decay)), squared)
            )
        rate = Factor(-optimizer.lr, "-" + symbols.word_tex(notation().rate))
        runs += [single(rate, decay, weight)] if decay.value and decoupled else []
        runs.append(single(rate, direction))

    rule, terms = add_up(runs, len(runs))
    name = optimizer.name if not optimizer.momentum else "nesterov" if optimizer.nesterov else "momentum"
    meaning = sentence("meaning.updated", how=message(f"meaning.updated.{name}"))
    tex, value = symbols.symbol(network, address), float(move.updated[index])
    return Explanation(
        address.written(), value, tex, meaning, rule.replace("+ -", "-"), terms, notes=notes, steps=steps
    )


def penalty_terms(method: Method, weight: Factor, is_matrix: bool) -> list[list[Factor]]:
    """What L1 and L2 add to the gradient. They leave biases alone."""
    sign = computed((weight.value > 0) - (weight.value < 0), r"\operatorname{sign}(#0)", weight)
    terms = [[Factor(method.l1, r"\lambda_1"), sign], [Factor(method.l2, r"\lambda_2"), weight]]
    return [term for term in terms if is_matrix and term[0].value]
