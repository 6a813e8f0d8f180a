"""Offers the built-in attention and transformer layers for the modules of `torch.nn` that compute the same."""

from typing import Any

from torch import nn

from .tensors import Tensor
from .terms import Offer, Piece, reached

ACTIVATIONS = {"relu({0})": "relu", "gelu({0})": "gelu"}
FEEDING = {"W_{}": "linear{}.weight", "b_{}": "linear{}.bias", "gamma_{}": "norm{}.weight", "beta_{}": "norm{}.bias"}


def offer_attention(module: Any, result: Tensor, sources: list[Tensor]) -> None:
    whole = type(module) is nn.TransformerEncoderLayer
    if not (whole or type(module) is nn.MultiheadAttention) or len({one.term for one in sources}) != 1:
        return
    source, heads = sources[0].term, module.self_attn if whole else module
    terms = reached(result.term, stop=[source])
    masked = any(term.kind == "constant" and term.shape for term in terms)
    if masked or heads.bias_k is not None or len(source.shape) != 2 or source.shape != result.term.shape:
        return
    given = {term.name: term for term in terms if term.kind == "parameter"}
    if len(given) != len(list(module.parameters())):
        return

    def piece(ending: str, rows: slice | None = None) -> Piece | None:
        return next((Piece(term, rows) for name, term in given.items() if name.endswith(ending)), None)

    width, pieces = heads.embed_dim, {"W_o": piece("out_proj.weight"), "b_o": piece("out_proj.bias")}
    for at, letter in enumerate("qkv"):
        rows = slice(at * width, (at + 1) * width)
        pieces |= {f"W_{letter}": piece("in_proj_weight", rows), f"b_{letter}": piece("in_proj_bias", rows)}
    layer = {"type": "attention", "num_heads": heads.num_heads}
    drops = {heads.dropout * heads.training}
    if whole:
        drops |= {one.p * one.training for one in (module.dropout, module.dropout1, module.dropout2)}
        activation = next(
            (ACTIVATIONS[term.form] for term in terms if term.form in ACTIVATIONS and term is not source), None
        )
        if len(drops) > 1 or not activation:
            return
        layer = {"type": "transformer", "nhead": heads.num_heads, "dim_feedforward": module.linear1.out_features}
        layer |= {"activation": activation, "norm_first": module.norm_first, "layer_norm_eps": module.norm1.eps}
        pieces |= {ours.format(k): piece(theirs.format(k)) for ours, theirs in FEEDING.items() for k in (1, 2)}
    layer |= {"causal": any(term.kind == "causal" for term in terms), "bias": bool(pieces["b_o"])}
    found = {name: one for name, one in pieces.items() if one}
    result.term.offer(Offer(source, layer | {"dropout": float(drops.pop())}, found, stepwise=True))
