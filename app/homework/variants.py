"""Each student's own numbers. What this file computes is part of the assignment's format, and must not change."""

from dataclasses import replace
from typing import NamedTuple

from ..check.hazards import Hazards, Survey
from ..check.seeds import folded, tidied, words_of
from ..document.address import number_of
from ..engine.network import Network
from ..messages import InputError, quoted
from .assignment import Assignment

LONGEST_NAME = 200
FEWEST_DRAWS, MOST_DRAWS = 10, 200
NUMBERS_TO_TRY = 200_000
"""A larger network gets fewer draws: this, over its parameters times its samples times its steps."""


class Variant(NamedTuple):
    network: Network
    hazards: Hazards


def read_student(given: str) -> str:
    name = tidied(given)
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(("student",), "homework.student", most=LONGEST_NAME)
    return name


def draws_for(network: Network) -> int:
    parameters = sum(values.size for layer in network.layers for values in layer.parameters.values())
    size = max(1, parameters) * network.samples * network.steps
    return max(FEWEST_DRAWS, min(MOST_DRAWS, NUMBERS_TO_TRY // size))


def own_copy(network: Network) -> Network:
    layers = [
        replace(
            layer,
            parameters={name: values.copy() for name, values in layer.parameters.items()},
            initial={name: values.copy() for name, values in layer.initial.items()},
        )
        for layer in network.layers
    ]
    targets = None if network.targets is None else network.targets.copy()
    return replace(network, layers=tuple(layers), inputs=network.inputs.copy(), targets=targets)


def draw_variant(assignment: Assignment, student: str) -> Variant:
    """The first draw without hazards or, if there is none, the first of those with the fewest."""
    network, name, ask = own_copy(assignment.network), folded(student), assignment.terms.ask
    values = [number_of(network, address) for address in ask if not (address.grad or address.updated)]
    survey = Survey(network, values, [number_of(network, one) for one in ask if one.grad or one.updated])
    views = [(one.part_of(network), one.choices) for one in assignment.varied]

    def fill(draw: int) -> None:
        words = words_of(sum(view.size for view, _ in views), "homework", assignment.fingerprint, name, draw)
        for view, choices in views:
            view[...] = choices[words[: view.size] % len(choices)].reshape(view.shape)
            words = words[view.size :]
        if network.targets is not None and network.scored is not None:
            network.targets[~network.scored] = 0

    tried = []
    for draw in range(draws_for(network) if views else 1):
        fill(draw)
        tried.append((survey(network), draw))
        if not any(tried[-1][0]):
            break
    hazards, draw = min(tried)
    fill(draw)
    return Variant(network, hazards)


def variant_for(assignment: Assignment, student: str) -> Network:
    network, hazards = draw_variant(assignment, read_student(student))
    if hazards.undefined:
        raise InputError(("student",), "homework.undefined_for", student=quoted(student))
    return network
