"""The notations of well-known courses, each a table of symbols, and which of them is in use. The page is sent them."""

from contextvars import ContextVar
from typing import NamedTuple


class Notation(NamedTuple):
    """Symbols as plain text, in which # stands for what is put in."""

    inputs: str = "x"
    output: str = ""
    """The last layer's output. If empty, it is written as that of any other layer."""
    recurrent_output: str = "y"
    """The same, above a recurrent layer."""
    targets: str = "y*"
    loss: str = "L"
    """The total of several losses."""
    losses: str = "C"
    """The loss of one sample at one step."""
    only_loss: str = "C"
    """Both of those, where there is only one."""
    layer: str = "[#]"
    sample: str = "(#)"
    gradient: str = ""
    """The total's derivative by #. If empty, it is a fraction of ∂."""
    error: str = ""
    """The letter of that derivative by a built-in layer's z, if it has its own."""
    kronecker: str = "δ"
    """What is 1 where two indexes are equal, and 0 elsewhere."""
    jacobian: str = "J"
    rate: str = "η"
    decay: str = "α"
    """RMSprop's."""
    samples_in_columns: bool = False
    """Whether the course's code keeps a batch as `[unit, sample]`, and leaves a mean's 1/N out of its gradients."""


USUAL = "backpath"

NOTATIONS = {
    USUAL: Notation(),
    "lee": Notation(output="y", targets="ŷ", layer="#"),
    "nielsen": Notation(recurrent_output="", targets="y", loss="C", layer="#", error="δ", kronecker="I"),
    "ng": Notation(
        output="ŷ",
        recurrent_output="ŷ",
        targets="y",
        loss="J",
        losses="L",
        only_loss="J",
        gradient="d#",
        jacobian="M",
        rate="α",
        decay="β",
        samples_in_columns=True,
    ),
    "cs231n": Notation(output="ŷ", recurrent_output="ŷ", targets="y", losses="L", only_loss="L"),
    "pytorch": Notation(output="ŷ", recurrent_output="ŷ", targets="y", losses="L", only_loss="L", gradient="#.grad"),
}

of_call: ContextVar[str | None] = ContextVar("notation", default=None)
"""The notation that a call asked for. It holds in that call's thread alone."""


class use_notation:
    """Write symbols as a course does: "lee", "nielsen", "ng", "cs231n", "pytorch", or Backpath's own, "backpath".

    It holds from now on or, after `with`, to the end of the block.
    """

    chosen = USUAL

    def __init__(self, name: str) -> None:
        if name not in NOTATIONS:
            raise ValueError(f"There is no notation {name!r}. Choose one of {', '.join(NOTATIONS)}.")
        self._before, use_notation.chosen = use_notation.chosen, name

    def __enter__(self) -> None:
        pass

    def __exit__(self, *raised: object) -> None:
        use_notation.chosen = self._before

    def __repr__(self) -> str:
        return f"<notation {use_notation.chosen!r}>"


def notation() -> Notation:
    return NOTATIONS[of_call.get() or use_notation.chosen]
