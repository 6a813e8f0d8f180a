"""The script's loops over the steps, with each kind of truncation."""

from ...engine.network import Truncation

FULL = """\
def unroll(step, inputs, state):
    outputs = []
    for t in range(inputs.shape[1]):
        y, state = step(inputs[:, t], state{t})
        outputs.append(y)
    return torch.stack(outputs, dim=1)"""

CHUNKS = '''\
def unroll(step, inputs, state, chunk={k}):
    """Truncated BPTT in chunks: the state is carried on, but no gradient crosses into the chunk before."""
    outputs = []
    for t in range(inputs.shape[1]):
        if t > 0 and t % chunk == 0:
            state = [part.detach() for part in state]
        y, state = step(inputs[:, t], state{t})
        outputs.append(y)
    return torch.stack(outputs, dim=1)'''

WINDOW = '''\
def unroll(step, inputs, state, window={k}):
    """Truncated BPTT in a window: the loss at each step reaches back through this many steps, its own included.

    So those steps are run again for each loss, from a state that is cut off from its past.
    """
    outputs, state_before = [], [state]
    for t in range(inputs.shape[1]):
        start = max(0, t - window + 1)
        state = state_before[start]
        for s in range(start, t + 1):
            y, state = step(inputs[:, s], state{s})
        state_before.append([part.detach() for part in state])
        outputs.append(y)
    return torch.stack(outputs, dim=1)'''

SCAN = '''\
def scan(step, inputs, state, backward=False):
    """One loop of a layer that has its own. `step` gives the results to keep, and the next state."""
    steps, kept = range(inputs[0].shape[1]), {{}}
    for t in reversed(steps) if backward else steps:{cut}
        kept[t], state = step(*(part[:, t] for part in inputs), *state)
    return [torch.stack(results, dim=1) for results in zip(*(kept[t] for t in steps))]'''
CUT = """
        if t > 0 and t % {k} == 0:  # Truncated BPTT in chunks.
            state = [part.detach() for part in state]"""


def scan_text(truncation: Truncation | None) -> str:
    return SCAN.format(cut=CUT.format(k=truncation.steps) if truncation else "")


def unroll_text(truncation: Truncation | None, *, tells_step: bool) -> str:
    """A step must be told which it is if it has dropout's masks to look up."""
    loop = {"chunks": CHUNKS, "window": WINDOW}[truncation.mode] if truncation else FULL
    return loop.format(k=truncation and truncation.steps, t=", t" * tells_step, s=", s" * tells_step)
