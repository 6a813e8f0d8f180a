"""The example documents that ship with Backpath, one file each."""

from functools import cache
from importlib.resources import files
from typing import Any

from ..course import course
from ..document.document import parse_json, read_document, write_document

WEEKS: dict[str, tuple[str, ...]] = {
    "neuron": ("one_neuron", "cs231n_neuron"),
    "feed_forward": ("lecture", "mazur", "xor", "softmax_classifier", "hinge_loss"),
    "graphs": ("used_twice", "cs231n_sum_product", "cs231n_max_gate", "cs231n_staged", "olah", "prince_toy"),
    "training": (
        "narrow_valley",
        "learn_xor",
        "learn_circles",
        "learn_moons",
        "learn_spirals",
        "learn_blobs",
        "learn_curve",
    ),
    "deep": (
        "deep_sigmoid",
        "residual_block",
        "block_residual",
        "block_layer_norm",
        "block_batch_norm",
        "block_dropout",
        "weight_decay",
    ),
    "convolution": ("csc413_convolution", "block_conv2d", "block_conv1d", "learn_shapes"),
    "recurrent": ("tanh_rnn", "lecture_rnn", "block_embedding", "block_bidirectional", "learn_sine", "learn_text"),
    "through_time": ("vanishing", "exploding", "saturating", "lecture_w999", "missed_dependency"),
    "gates": ("gomez_lstm", "lstm_memory", "small_gru", "peephole_lstm", "learn_echo", "learn_parity"),
    "attention": ("csc413_attention", "block_attention", "block_transformer", "learn_reverse"),
}
"""The examples' names under the subjects of a course's weeks, as the page's menu orders them."""

NAMES = tuple(name for names in WEEKS.values() for name in names)
TO_TRAIN = {"narrow_valley", *(name for name in NAMES if name.startswith("learn_"))}


def names() -> list[str]:
    """With a course's own."""
    return [*course().networks, *NAMES]


def read_example(name: str) -> Any:
    """The file as it is written, in which weights may be left to the seed."""
    if name in course().networks:
        return course().networks[name]
    return parse_json((files(__package__) / f"{name}.json").read_bytes())


def example(name: str) -> dict[str, Any]:
    return write_document(read_document(read_example(name)))


def keywords(document: dict[str, Any]) -> str:
    """What a search may find it by, besides its title."""
    words = [layer.get(key) for layer in document.get("layers", []) for key in ("type", "activation")]
    words += [document.get("loss"), document.get("source")]
    return " ".join(dict.fromkeys(word for word in words if isinstance(word, str)))


def entry(name: str, group: str, week: int | None = None) -> dict[str, Any]:
    given = read_example(name)
    listed = {"name": name, "title": given["title"], "group": group, "week": week}
    return listed | {"train": name in TO_TRAIN, "keywords": keywords(given)}


def listing() -> list[dict[str, Any]]:
    return [entry(name, "course") for name in course().networks] + shipped_listing()


@cache
def shipped_listing() -> list[dict[str, Any]]:
    return [entry(name, group, week) for week, (group, names) in enumerate(WEEKS.items(), 1) for name in names]
