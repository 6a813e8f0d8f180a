"""Seeded random documents that cover the engine's tables."""

import numpy as np

import backpath
from backpath.engine.layers import LAYER_TYPES, OPTIONS
from backpath.engine.losses import LOSSES


def random_network(seed, *, types=None, loss=None, truncation=None, samples=None, steps=None, **options):
    """A fully written document. Whatever is not fixed by an argument is drawn from the seed."""
    random = np.random.default_rng(seed)

    def pick(choices):
        return list(choices)[random.integers(len(choices))]

    types = types or [pick(LAYER_TYPES) for _ in range(random.integers(1, 4))]
    loss = loss or pick(LOSSES)
    layers = [
        {"type": kind, "units": int(random.integers(1, 4)), "bias": bool(random.random() < 0.8)}
        | {option: options.get(option) or pick(OPTIONS[option]) for option in LAYER_TYPES[kind].defaults}
        for kind in types
    ]
    if after := LOSSES[loss].after:
        if types[-1] not in ("dense", "rnn"):
            layers.append({"type": "dense", "units": 2})
        layers[-1]["activation"] = after
    recurrent = any(kind != "dense" for kind in types)
    samples, steps = samples or int(random.integers(1, 4)), steps or int(random.integers(1, 6))
    rows = (samples, steps) if recurrent else (samples,)
    targets = random.uniform(0, 1, (*rows, layers[-1]["units"])).tolist()
    if recurrent:
        targets = [
            [row if t == steps - 1 or random.random() < 0.7 else None for t, row in enumerate(s)] for s in targets
        ]
    inputs = random.normal(size=(*rows, random.integers(1, 4))).tolist()
    document = {"layers": layers, "inputs": inputs, "targets": targets, "loss": loss, "seed": seed}
    document |= {"reduction": pick(["sum", "mean"]), "truncation": truncation}
    document = backpath.dump(backpath.load(document))
    for layer in document["layers"]:
        for name, value in layer.items():
            if name[1:] == "0" and random.random() < 0.5:
                layer[name] = random.normal(0, 0.5, (samples, len(value))).tolist()
            elif name[1:] == "0" or name.split("_")[0] == "b":
                layer[name] = random.normal(0, 0.5, len(value)).tolist()
    return document
