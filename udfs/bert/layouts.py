"""Which of transformers' checkpoints our own encoder can run, and what it calls their tensors."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from .pieces import MAX_TOKENS

_PLAIN = {
    "hidden_act": "gelu",
    "position_embedding_type": "absolute",
    "is_decoder": False,
    "add_cross_attention": False,
    "quantization_config": None,
    "auto_map": None,
}
_DEBERTA_V3 = {
    "model_type": "deberta-v2",
    "relative_attention": True,
    "share_att_key": True,
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "type_vocab_size": 0,
    # Distances of up to half this have a row each, so none within a sentence shares one.
    "position_buckets": 2 * MAX_TOKENS,
    "max_position_embeddings": 512,
    "conv_kernel_size": None,
    "embedding_size": None,
}
_AFTER_ATTENTION = {
    "merge": ["attention.output.dense"],
    "merge_norm": ["attention.output.LayerNorm"],
    "up": ["intermediate.dense"],
    "down": ["output.dense"],
    "down_norm": ["output.LayerNorm"],
}


def is_deberta_v3(config: Mapping[str, Any]) -> bool:
    has_both_terms = config.get("pos_att_type") in (["p2c", "c2p"], "p2c|c2p")
    return has_both_terms and all(config.get(key) == value for key, value in _DEBERTA_V3.items())


def is_plain_bert(config: Mapping[str, Any]) -> bool:
    """Whether `Encoder` computes just what transformers would."""
    kind = config.get("model_type")
    is_known = kind == "bert" or (kind == "roberta" and "pad_token_id" in config) or is_deberta_v3(config)
    is_plain = all(config.get(key, value) == value for key, value in _PLAIN.items())
    return is_known and is_plain and "layer_norm_eps" in config and not config.get("pruned_heads")


def state_of(config: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """`Encoder`'s state from a checkpoint, whatever head it was saved with."""
    prefix = config["model_type"].removesuffix("-v2") + "."
    given = {
        name.removeprefix(prefix).replace(".gamma", ".weight").replace(".beta", ".bias"): tensor
        for name, tensor in tensors.items()
    }
    state = {"words.weight": given["embeddings.word_embeddings.weight"], "positions.weight": _positions(config, given)}
    suffix = "_proj" if is_deberta_v3(config) else ""
    names = {"qkv": [f"attention.self.{part}{suffix}" for part in ("query", "key", "value")], **_AFTER_ATTENTION}
    for kind in ("weight", "bias"):
        state[f"norm.{kind}"] = given[f"embeddings.LayerNorm.{kind}"]
        for index in range(config["num_hidden_layers"]):
            for ours, theirs in names.items():
                parts = [given[f"encoder.layer.{index}.{name}.{kind}"] for name in theirs]
                state[f"layers.{index}.{ours}.{kind}"] = torch.cat(parts)
    return state


def _positions(config: Mapping[str, Any], given: Mapping[str, Tensor]) -> Tensor:
    """A vector for each place in a sentence; for DeBERTa, for each distance."""
    if is_deberta_v3(config):
        names = ("rel_embeddings.weight", "LayerNorm.weight", "LayerNorm.bias")
        distances, scale, shift = (given[f"encoder.{name}"].float() for name in names)
        return torch.layer_norm(distances, scale.shape, scale, shift, config["layer_norm_eps"])
    skipped = config["pad_token_id"] + 1 if config["model_type"] == "roberta" else 0
    return (
        given["embeddings.position_embeddings.weight"][skipped:] + given["embeddings.token_type_embeddings.weight"][0]
    )
