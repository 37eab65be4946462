"""The adapters that come with sakiyomi."""

from pathlib import Path, PurePosixPath

from ... import conf
from ...conf.errors import SakiyomiError

_LEAST_SHARE_OF_LABELS = 0.95
_MODELS = Path(conf.__file__).parent / "models"
SHIPPED_OPINION = _MODELS / "opinion.safetensors"
# How the two opinions of a finding make its score.
SHIPPED_CALIBRATION = _MODELS / "opinion.json"


def shipped_adapter(model: str) -> bytes:
    path = _MODELS / f"{model}.safetensors"
    if not path.exists():
        raise SakiyomiError(f"the model {model} is not shipped. Run `sakiyomi surprises train --model {model}` first.")
    return path.read_bytes()


def check_export(target: str, labels_matched: int, labels: int) -> None:
    """Refuse to ship a model that has silently lost part of its training data."""
    if PurePosixPath(target).match("conf/models/*") and labels_matched < _LEAST_SHARE_OF_LABELS * labels:
        raise SakiyomiError(
            f"only {labels_matched:,} of the {labels:,} shipped labels found their sentences, and a shipped model "
            f"needs {_LEAST_SHARE_OF_LABELS:.0%}. Load the dumps that they are of, or export outside conf/models."
        )
