"""Finds an encoder's folder, and gets it to the executors."""

import atexit
import hashlib
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from pyspark import SparkContext, SparkFiles

from ...conf.errors import SakiyomiError
from ...udfs.bert.files import FILE_PATTERNS, encoder_files
from ..runtime.scratch import is_local

# Where scripts/package puts the encoders, each under its hub name.
BUNDLED = Path(sys.prefix, "share", "sakiyomi", "encoders")


class NoEncoderError(SakiyomiError):
    """The encoder can be neither found nor downloaded."""


class SentEncoder(NamedTuple):
    """`place` is a local path; on a cluster, the name under which Spark takes it to the executors.

    `saved` is when its files were written: a long session can see another encoder saved at the same path.
    """

    place: str
    saved: tuple[int, ...]

    @property
    def folder(self) -> Path:
        return Path(self.place if Path(self.place).is_absolute() else SparkFiles.get(self.place))


def encoder_folder(name: str) -> Path:
    """A local folder, or a bundled one, or else from the Hugging Face hub or its cache."""
    folder = next((it for it in (Path(name), BUNDLED / name) if it.is_dir()), None) or _from_hub(name)
    if missing := _lacking(folder):
        raise NoEncoderError(f"the encoder {name} lacks {', '.join(missing)}.")
    return folder.resolve()


def _lacking(folder: Path) -> list[str]:
    return [file.name for file in encoder_files(folder) if not file.exists()]


def _from_hub(name: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(name, "config.json")
        if isinstance(cached, str) and not _lacking(Path(cached).parent):
            return Path(cached).parent
        return Path(snapshot_download(name, allow_patterns=FILE_PATTERNS))
    except Exception as error:  # The hub's client raises errors of several libraries.
        raise NoEncoderError(
            f"cannot get the encoder {name} ({type(error).__name__}). Download it elsewhere, and name its folder with "
            "--set forecast.encoder=FOLDER, or surprises.encoder, surprises.opinion_encoder or surprises.paper_encoder."
        ) from None


def sent_to_executors(context: SparkContext, name: str) -> SentEncoder:
    folder = encoder_folder(name)
    files = encoder_files(folder)
    saved = tuple(file.stat().st_mtime_ns for file in files)
    if is_local(context):
        return SentEncoder(str(folder), saved)
    digest = hashlib.sha256(repr((files, saved)).encode()).hexdigest()[:12]
    archive = Path(tempfile.gettempdir(), f"sakiyomi-{context.applicationId}-{digest}.zip")
    if not archive.exists():
        atexit.register(archive.unlink, missing_ok=True)
        with ZipFile(archive, "w", strict_timestamps=False) as packed:
            for file in files:
                packed.write(file, file.name)
        context.addArchive(str(archive))
    return SentEncoder(archive.name, saved)
