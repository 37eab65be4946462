"""Named arrays as bytes, in the safetensors format: loading them runs no code."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from safetensors import numpy as safetensors


def pack(values: Mapping[str, Any]) -> bytes:
    """Arrays are stored as they are, and anything else as JSON."""
    arrays = {name: np.ascontiguousarray(value) for name, value in values.items() if isinstance(value, np.ndarray)}
    rest = json.dumps({name: value for name, value in values.items() if name not in arrays})
    return safetensors.save({**arrays, "json": np.frombuffer(rest.encode(), np.uint8)})


def unpack(packed: bytes | bytearray) -> dict[str, Any]:
    arrays = safetensors.load(bytes(packed))
    return json.loads(arrays.pop("json").tobytes()) | arrays
