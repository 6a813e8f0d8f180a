"""The example documents that ship with Backpath, one file each."""

from functools import cache
from importlib.resources import files
from typing import Any

from ..course import course
from ..document.document import parse_json, read_document, write_document

GROUPS: dict[str, tuple[str, ...]] = {
    "feed_forward": ("lecture", "mazur", "cs231n_neuron", "xor", "softmax_classifier", "deep_sigmoid"),
    "recurrent": ("tanh_rnn", "lecture_rnn", "gomez_lstm", "lecture_w999"),
    "through_time": ("vanishing", "exploding", "saturating", "missed_dependency", "lstm_memory", "small_gru"),
    "graphs": (
        "used_twice",
        "cs231n_sum_product",
        "cs231n_max_gate",
        "cs231n_staged",
        "olah",
        "prince_toy",
        "csc413_attention",
        "csc413_convolution",
    ),
    "typed": ("residual_block", "peephole_lstm", "weight_decay", "hinge_loss"),
    "blocks": (
        "block_conv2d",
        "block_conv1d",
        "block_embedding",
        "block_layer_norm",
        "block_batch_norm",
        "block_dropout",
        "block_residual",
        "block_attention",
        "block_transformer",
        "block_bidirectional",
    ),
    "training": (
        "learn_xor",
        "learn_circles",
        "learn_moons",
        "learn_spirals",
        "learn_blobs",
        "learn_curve",
        "learn_sine",
        "learn_echo",
        "learn_parity",
        "learn_text",
        "learn_shapes",
        "learn_reverse",
        "narrow_valley",
    ),
}
"""The examples' names, as the page's menu groups and orders them."""

NAMES = tuple(name for names in GROUPS.values() for name in names)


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


def listing() -> list[dict[str, str]]:
    own = [{"name": name, "title": given["title"], "group": "course"} for name, given in course().networks.items()]
    return own + shipped_listing()


@cache
def shipped_listing() -> list[dict[str, str]]:
    return [
        {"name": name, "title": read_example(name)["title"], "group": group}
        for group, names in GROUPS.items()
        for name in names
    ]
