"""A program's stages as lists of calls that are ready to run, with the time loops, the cuts in them, and any taps."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

from ..arrays import Array
from .binding import Bound, bind
from .program import Block, Program
from .slots import Arrays, Slot

Tap = Callable[[Array, slice], object]
"""Called with some rows of an array, and which they are, as soon as they are complete. It may change them in place."""

ALL = slice(None)


class BoundBlock(NamedTuple):
    calls: list[Any]
    """In a time loop, each is a function and its operands' arrays step by step."""
    direction: int
    ends: list[int]
    """For each of the program's calls, how many of these have run when it is done."""


class Stages(dict[str, list[Bound]]):
    """Each stage is bound when it is first asked for."""

    def __init__(self, program: Program, arrays: Arrays, steps: int, samples: int, taps: Mapping[Slot, Tap]) -> None:
        self.program, self.arrays, self.steps, self.samples, self.taps = program, arrays, steps, samples, taps
        self.by_step: dict[Slot, list[Array]] = {}
        self._blocks: dict[str, list[BoundBlock]] = {}
        self._filled: dict[str, dict[Slot, tuple[int, int]]] = {}
        """By stage: the block and the place in it where each slot is complete."""
        self._received: list[tuple[list[Array], list[Array]]] = []
        self._chunk: int | None = None

    def __missing__(self, stage: str) -> list[Bound]:
        blocks, found = self._bound(stage), list[Bound]()
        for calls, direction, _ in self._tapped(stage, blocks) if self.taps else blocks:
            found += [partial(loop, calls)] if direction and calls else calls
        self[stage] = found
        return found

    def retap(self, taps: Mapping[Slot, Tap]) -> None:
        """Use these taps from now on, on the same arrays."""
        self.taps = taps
        self.clear()

    def cut_into(self, chunk: int | None) -> None:
        """The last step of each chunk receives what the last step of all does: nothing."""
        if chunk != self._chunk:
            self._bound("backward")
            for in_use, uncut in self._received:
                in_use[:] = uncut
                if chunk:
                    in_use[self.steps % chunk :: chunk] = [uncut[0]] * (self.steps // chunk)
            self._chunk = chunk

    def _bound(self, stage: str) -> list[BoundBlock]:
        if stage not in self._blocks:
            self._blocks[stage] = list(map(self._bind, self.program.stages[stage]))
        return self._blocks[stage]

    def _bind(self, block: Block) -> BoundBlock:
        found = BoundBlock([], block.direction, [])
        for function, slots in block.calls:
            if block.direction:
                found.calls.append((function, *(self._received_by_step(slot, block.direction) for slot in slots)))
            else:
                found.calls.extend(bind(function, *map(self.arrays.__getitem__, slots)))
            found.ends.append(len(found.calls))
        return found

    def _steps(self, slot: Slot, direction: int) -> Iterable[Array]:
        if slot.rows != "step":
            return repeat(self.arrays[slot])
        if slot not in self.by_step:
            array = self.arrays[slot]
            self.by_step[slot] = list(array.reshape(self.steps, -1, *array.shape[1:]))
        return self.by_step[slot][::direction]

    def _received_by_step(self, slot: Slot, direction: int) -> Iterable[Array]:
        found = self._steps(slot, direction)
        if isinstance(found, list) and direction < 0 and slot in self.program.carried.values():
            self._received.append((found, found.copy()))
        return found

    def _tapped(self, stage: str, blocks: list[BoundBlock]) -> list[BoundBlock]:
        """The same calls, with each tap after the last call that fills its slot."""
        if stage not in self._filled:
            self._filled[stage] = {
                one.operands[-1].itself: (at, end)
                for at, (calls, _) in enumerate(self.program.stages[stage])
                for one, end in zip(calls, blocks[at].ends, strict=True)
            }
        filled = self._filled[stage]
        blocks = [block._replace(calls=block.calls.copy()) for block in blocks]
        for slot in sorted(filled.keys() & self.taps.keys(), key=filled.__getitem__, reverse=True):
            (at, end), tap = filled[slot], self.taps[slot]
            calls, direction, _ = blocks[at]
            if direction:
                rows = [slice(step * self.samples, (step + 1) * self.samples) for step in range(self.steps)]
                calls.insert(end, (tap, self._steps(slot, direction), rows[::direction]))
            else:
                calls.insert(end, partial(tap, self.arrays[slot], ALL))
        return blocks


def loop(calls: list[tuple[Any, ...]]) -> None:
    # Each `map` is one call, waiting to run at every step. `zip` takes one step of each in turn, so no Python bytecode
    # runs between the NumPy calls of a step.
    deque(zip(*[map(*one) for one in calls], strict=False), 0)
