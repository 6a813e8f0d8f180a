"""Tells a number that is 0 on paper, such as 0.1 + 0.2 − 0.3, from one that is really tiny, as a vanished gradient is.

When the weights are shaken in their last bits, a real number hardly moves, while what rounding left changes wholly.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..document.address import Address, number_at
from ..engine.network import Network
from ..measure.trace import trace

LARGEST_NOISE = 1e-9
SHAKE, SHAKES = 2.0**-46, 3


def shaken(network: Network) -> Iterator[Network]:
    random = np.random.default_rng(0)
    for _ in range(SHAKES):
        layers = (
            replace(
                layer,
                parameters={
                    name: array * (1 + random.uniform(-SHAKE, SHAKE, array.shape))
                    for name, array in layer.parameters.items()
                },
            )
            for layer in network.layers
        )
        yield replace(network, layers=tuple(layers))


def noise_among(network: Network, numbers: Sequence[tuple[Address, float]]) -> list[Address]:
    """Those of these values and gradients that are nothing but rounding error."""
    tiny, found = [(of, value) for of, value in numbers if 0 < abs(value) < LARGEST_NOISE], []
    for other in shaken(network) if tiny else ():
        traced = trace(other)
        # A leap to a larger number comes from a tie or a kink, and proves nothing.
        found += [
            of for of, value in tiny if abs(value) / 8 < abs(number_at(other, traced, of) - value) < LARGEST_NOISE
        ]
    return found
