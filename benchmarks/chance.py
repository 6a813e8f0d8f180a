"""How often a made-up number is given a slip: `python -m benchmarks.chance`."""

from collections import Counter
from itertools import product

import numpy as np

from backpath import load
from backpath.check.marking import Marked, check
from backpath.check.worksheet import Outline
from backpath.examples import example

TRIES = 320
EXAMPLES = ["mazur", "lecture", "softmax_classifier", "tanh_rnn", "gomez_lstm"]
EXAMPLES += ["cs231n_staged", "csc413_convolution", "csc413_attention"]


def coincidences() -> None:
    """A made-up answer is the right one times a factor between 1.15 and 4, or divided by it."""
    random = np.random.default_rng(0)
    networks = [load(example(name)) for name in EXAMPLES]
    sheets = [[at.written() for part in Outline(one, 400).parts for row in part.rows for at in row] for one in networks]

    def made_up(at: int, count: int, digits: int) -> list[Marked]:
        chosen = [sheets[at][box] for box in random.permutation(len(sheets[at]))]
        right = check(networks[at], [{"of": of, "value": ""} for of in chosen]).answers
        answers = [
            {"of": of, "value": f"{mark.expected * random.uniform(1.15, 4) ** random.choice([-1, 1]):.{digits - 1}e}"}
            for of, mark in zip(chosen, right, strict=True)
            if mark.expected
        ]
        return check(networks[at], answers[:count]).answers

    print("| Digits typed | Answers at once | Made up | Certain | Possible | Excused |")
    for digits, count in product((2, 3, 4, 5, 6), (1, 10)):
        marks = [mark for at in range(TRIES // count) for mark in made_up(at % len(networks), count, digits)]
        named = Counter(mark.slips[0]["certain"] for mark in marks if mark.slips)
        excused = sum(mark.verdict != "wrong" for mark in marks)
        print(f"| {digits} | {count} | {len(marks)} | {named[True]} | {named[False]} | {excused} |")


if __name__ == "__main__":
    coincidences()
