"""The files that make up an encoder. This does not import torch."""

import json
from pathlib import Path

_WHOLE, _INDEX = "model.safetensors", "model.safetensors.index.json"
_ALWAYS = ("config.json", "tokenizer.json")
FILE_PATTERNS = [*_ALWAYS, _WHOLE, _INDEX, "model-*-of-*.safetensors"]


def encoder_files(folder: Path) -> list[Path]:
    """All that it needs, whether or not they are there."""
    names = [_WHOLE]
    if (folder / _INDEX).exists() and not (folder / _WHOLE).exists():
        shards = json.loads((folder / _INDEX).read_text())["weight_map"].values()
        names = [_INDEX, *sorted({Path(shard).name for shard in shards})]
    return [folder / name for name in (*_ALWAYS, *names)]
