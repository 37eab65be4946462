"""An encoder's folder, and the small adapter that is trained on top of it."""

import json
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn

from ...conf.errors import SakiyomiError
from ..arrays import unpack
from .encoder import Encoder
from .files import encoder_files
from .layouts import is_plain_bert
from .pieces import MAX_TOKENS, Pieces
from .pointing import Pointing
from .scorer import Scorer
from .stock import StockEncoder

AnyEncoder = Encoder | StockEncoder
_SIGNED_WEIGHTS = 16


def load_encoder(folder: Path, is_stock: bool = False) -> tuple[AnyEncoder, Pieces]:
    config = json.loads((folder / "config.json").read_text())
    is_ours = is_plain_bert(config) and not is_stock
    encoder = Encoder.from_checkpoint(config, _tensors(folder)) if is_ours else StockEncoder(folder)
    return encoder, Pieces(Tokenizer.from_file(str(folder / "tokenizer.json")), min(MAX_TOKENS, encoder.longest))


def _tensors(folder: Path) -> dict[str, Tensor]:
    files = [file for file in encoder_files(folder) if file.suffix == ".safetensors"]
    return {name: tensor for file in files for name, tensor in load_file(file).items()}


def linear_layers(encoder: AnyEncoder) -> dict[str, nn.Linear]:
    """Those that an adapter changes. A pooler's output is unread, and it is random if the checkpoint lacks one."""
    modules = encoder.named_modules()
    return {name: layer for name, layer in modules if isinstance(layer, nn.Linear) and "pooler" not in name}


def signature(encoder: AnyEncoder) -> np.ndarray:
    """A few weights, by which an adapter knows its encoder under any name."""
    *_, last = linear_layers(encoder).values()
    weights = last.weight[0] if last.bias is None else last.bias
    return weights[:_SIGNED_WEIGHTS].detach().float().cpu().numpy()


def adapted(encoder: AnyEncoder, adapter: Mapping[str, Any]) -> nn.Sequential:
    """Fold the adapter's low-rank updates into the encoder, and add its head."""
    layers = linear_layers(encoder)
    changed = [name.removesuffix(".narrow") for name in adapter if name.endswith(".narrow")]
    if not (set(changed) <= set(layers) and np.allclose(signature(encoder), adapter["signature"], atol=1e-3)):
        raise SakiyomiError(
            f"the model was trained on the encoder {adapter['encoder']}, and this is another. Name a copy of that one, "
            "or, for surprises.encoder, run `sakiyomi surprises train` with this one."
        )
    encoder.focus = adapter.get("focus")
    tensors = {name: torch.tensor(value).float() for name, value in adapter.items() if isinstance(value, np.ndarray)}
    for name in changed:
        layers[name].weight.addmm_(tensors[f"{name}.widen"], tensors[f"{name}.narrow"])
    head = nn.Linear(encoder.width, len(tensors["head.bias"]))
    head.load_state_dict({kind: tensors[f"head.{kind}"] for kind in ("weight", "bias")})
    assembly = Pointing if adapter.get("points") else nn.Sequential
    return assembly(encoder, head).requires_grad_(False)


@lru_cache(maxsize=1)
def worker_scorer(folder: Path, adapter: bytes, device: str, threads: int, saved: object = None) -> Scorer:
    """Loaded once in each worker process, and again if `saved` changes."""
    torch.set_num_threads(threads)
    if device != "cpu" and not torch.cuda.is_available():
        raise SakiyomiError(f"Spark gave this task the GPU {device}, but torch sees none. Install a CUDA build.")
    parts = unpack(adapter)
    # An adapter that was trained on transformers' own model names that model's layers.
    encoder, pieces = load_encoder(folder, is_stock=any(name.startswith("model.") for name in parts))
    model = adapted(encoder, parts)
    outputs = model.outputs if isinstance(model, Pointing) else len(parts["head.bias"])
    return Scorer(model, outputs, pieces, torch.device(device))


def free_worker() -> None:
    """Give back the memory of this process's scorer."""
    worker_scorer.cache_clear()
    torch.cuda.empty_cache()
