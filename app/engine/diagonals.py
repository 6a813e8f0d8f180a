"""The backward pass taken apart by distance: what the loss at step s + d sends to step s, for d = 0, 1, 2, …

These are the diagonals of the BPTT triangle. A diagonal needs only the one before it, so it is one backward step
taken at all steps at once, and however many are visited the memory stays that of a single sweep. A window of k steps
is the sum of the first k.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from .arrays import Array
from .layer_pass import LayerPass
from .step_back import Arrays, StepBack

SMALLEST = np.finfo(np.float64).smallest_normal
CHECK_EVERY = 64


def diagonals(
    passes: Sequence[LayerPass], seed: Array, samples: int, *, from_z: bool, to_input: bool = True
) -> Iterator[list[Arrays]]:
    """For each distance d, yield each layer's arrays, in which row block s of "∂z" is ∂C(s + d)/∂z(s).

    `passes` are the top layers of a network after the forward pass, and `seed` is what the loss passes down to them.
    Diagonal d has `steps − d` row blocks. A layer that no state lies in or above has no gradients beyond d = 0.
    Once nothing is carried back any more, the remaining diagonals are all 0 and are not yielded.
    """
    step_back = StepBack(passes, from_z=from_z, to_input=to_input)
    received = [np.zeros((len(seed), units)) for units in step_back.widths]
    for distance, rows in enumerate(range(len(seed), 0, -samples)):
        found = step_back(slice(rows), None if distance else seed, received)
        yield found
        received = [found[at][name][samples:] for at, name in step_back.passes_on]
        if distance % CHECK_EVERY == CHECK_EVERY - 1:
            # Below 2e-308 a number has lost its digits, may never shrink to 0, and is many times slower to multiply.
            received = [np.where(np.abs(array) < SMALLEST, 0.0, array) for array in received]
            if not any(array.any() for array in received):
                return
