"""Typed layers run by PyTorch, which reads their text as Python. Each step has its own copy of every parameter."""

import numpy as np
import torch

import backpath
from backpath.engine.layers import declare

FUNCTIONS = {name: getattr(torch, name) for name in ("tanh", "sigmoid", "relu", "exp", "log", "sqrt", "dot", "outer")}
FUNCTIONS |= {"sum": torch.sum, "mean": torch.mean, "concat": torch.cat, "flatten": torch.flatten}
FUNCTIONS |= {"var": lambda a: a.var(correction=0), "softmax": lambda a: a.softmax(-1), "linear": lambda a: a + 0}
FUNCTIONS |= {"max": lambda a, b: torch.maximum(tensor(a), b), "detach": torch.detach}
LOSSES = {"half_squared_error": "C = sum((y - target)^2) / 2", "cross_entropy": "C = -sum(target * log(y))"}


def tensor(numbers):
    return torch.tensor(np.array(numbers, float), requires_grad=True)


def run_text(text, names):
    """Every result by name, and the last. Each is an array of its own, so that it has its own gradient."""
    names = FUNCTIONS | names
    for line in text.replace("[t-1]", "_before").replace("^", "**").splitlines():
        name, expression = line.split(" = ")
        names[name] = eval(expression, names) * 1
    return names, names[name]


class Unrolled:
    """One sample of a document that is written out in full."""

    def __init__(self, document, sample):
        self.layers = [self._as_typed(layer) for layer in document["layers"]]
        self.inputs = tensor(document["inputs"][sample])
        self.copies = [
            [{name: tensor(value) for name, value in parameters.items()} for _ in self.inputs]
            for _, parameters, _ in self.layers
        ]
        started = backpath.trace(backpath.load(document)).layers
        states = [
            {name: tensor(started[at].values[f"{name}0"][sample]) for name in initial}
            for at, (_, _, initial) in enumerate(self.layers)
        ]
        loss = document["loss"]["equations"] if isinstance(document["loss"], dict) else LOSSES[document["loss"]]
        self.before, self.results, self.losses = [], [], []
        for step, target in enumerate(document["targets"][sample]):
            self.before.append(states)
            results, states = self.step(step, states)
            self.results.append(results)
            scored = target is not None and run_text(loss, {"y": results[-1][1], "target": tensor(target)})[1]
            self.losses.append(None if target is None else scored)

    @staticmethod
    def _as_typed(layer):
        if layer["type"] == "equations":
            return layer["equations"], layer["parameters"], layer.get("initial", {})
        cell = declare(layer["type"], **{key: layer[key] for key in ("activation", "reset") if key in layer})
        return cell.text, {name: layer[name] for name in cell.parameters}, {q: layer[f"{q}0"] for q in cell.states}

    def step(self, step, states):
        x, results = self.inputs[step], []
        for (text, _, _), copies, own in zip(self.layers, self.copies, states, strict=True):
            before = {f"{name}_before": value for name, value in own.items()}
            names, x = run_text(text, copies[step] | before | {"x": x, "X": self.inputs})
            x = x[step] if "X" in text else x.reshape(-1) if not x.ndim else x
            results.append((names, x))
        return results, [{name: names[name] for name in own} for (names, _), own in zip(results, states, strict=True)]

    def gradients(self, by):
        """`[t, s, …]`: of each step's loss, by one array for each step."""
        found = np.zeros((len(by), len(by), *by[0].shape))
        for t, loss in enumerate(self.losses):
            if loss is not None:
                found[t] = torch.stack(torch.autograd.grad(loss, by, retain_graph=True, materialize_grads=True))
        return found

    def jacobian(self, step, parts):
        """Of the state made of these `(layer, name)`, by itself at the step before."""

        def advance(*values):
            states = [dict(own) for own in self.before[step]]
            for (at, name), value in zip(parts, values, strict=True):
                states[at][name] = value
            after = self.step(step, states)[1]
            return torch.cat([after[at][name].reshape(-1) for at, name in parts])

        found = torch.autograd.functional.jacobian(advance, tuple(self.before[step][at][name] for at, name in parts))
        return np.hstack([block.reshape(len(block), -1) for block in found])
