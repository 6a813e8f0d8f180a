"""Text from a network that predicts the next character, made by feeding each choice back in."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ..data.recipes import Seed
from ..data.sets import one_hot
from ..document.limits import CALL_WORK, estimate
from ..document.schema import Schema
from ..engine.arrays import quietly
from ..engine.compile.sweep import sweep_of
from ..engine.network import Network
from ..messages import InputError, quoted
from .loop import final_states, network_of, start_from


class GenerateOptions(Schema):
    """How to write."""

    prompt: Annotated[str, Field(max_length=500)] = ""
    """What to go on from. Left out, the first character of the first sample."""
    length: Annotated[int, Field(ge=1, le=2000)] = 120
    temperature: Annotated[float, Field(ge=0, le=100)] = 0.5
    """0 always takes the likeliest character, and 1 draws from the network's own probabilities."""
    seed: Seed = 0

    def work(self, network: Network) -> int:
        each = estimate(network.graph, 1, 1).work + 30 * CALL_WORK
        return each * (len(self.prompt) + self.length)


@dataclass
class Generated:
    prompt: str
    text: str
    """What follows the prompt. It ends early if the network's output overflows."""


def vocabulary_in(network: Network) -> list[str] | None:
    """The document's vocabulary, if the network reads and writes it."""
    vocabulary: list[str] = network.about.get("data", {}).get("vocabulary", [])
    fits = len(vocabulary) == network.inputs.shape[2] == network.layers[-1].units
    return vocabulary if fits and not network.evaluated().graph.mixes_steps else None


def generate(network: Network, **options: Any) -> Generated:
    """Write text with a network whose document has `data.vocabulary`. The options are those of `GenerateOptions`."""
    return write_text(network, GenerateOptions.read(options))


@quietly
def write_text(network: Network, options: GenerateOptions) -> Generated:
    vocabulary = vocabulary_in(network)
    if vocabulary is None:
        raise InputError(("network", "data", "vocabulary"), "error.no_vocabulary")
    known = {character: code for code, character in enumerate(vocabulary)}
    for character in options.prompt:
        if character not in known:
            raise InputError(("prompt",), "error.prompt", found=quoted(character))
    codes = [known[character] for character in options.prompt] or [int(network.inputs[0, 0].argmax())]
    given, random = len(codes), np.random.default_rng(options.seed)
    sweep = sweep_of(network_of(network.evaluated(), network.inputs[:1, :1]))
    for at in range(given + options.length - 1):
        sweep.load_data(one_hot([[codes[at]]], len(vocabulary)), None, None, 1.0)
        output = sweep.forward().ravel()
        start_from(sweep, final_states(sweep))
        if not np.isfinite(output).all():
            break
        if at + 1 == len(codes):
            # The largest of log p + T · Gumbel noise is a draw from p^(1/T).
            noise = options.temperature * random.gumbel(size=len(output))
            codes.append(int((np.log(np.maximum(output, 1e-300)) + noise).argmax()))
    return Generated(*("".join(vocabulary[code] for code in part) for part in (codes[:given], codes[given:])))
