"""What the command line does besides calling a public function."""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import sakiyomi

from ...conf.errors import SakiyomiError
from ...conf.settings import Settings
from ..runtime.progress import quietly


def remove_asking(lake: "sakiyomi.Lake", settings: Settings, **options: Any) -> "sakiyomi.Run":
    return sakiyomi.remove(lake, settings=settings, confirm=_ask if sys.stdin.isatty() else None, **options)


def _ask(rows: int) -> bool:
    with quietly():
        print(f"Remove {rows:,} rows? [y/N] ", end="", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip().lower() in ("y", "yes")


def copy_jars(folder: str, settings: Settings, extras: Sequence[str] = ()) -> str:
    """Returns the copies, as --jars takes them."""
    from ..runtime.jars import jar_files

    jars = jar_files(["delta", *extras], settings.spark)
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        return ",".join(str(shutil.copy(jar, Path(folder).resolve())) for jar in jars)
    except OSError as error:
        raise SakiyomiError(f"cannot write to {folder}: {error.strerror or error}.") from None


def copy_encoders(settings: Settings, folder: str | None = None) -> str:
    """Returns each copy's folder, on a line."""
    from ...udfs.bert.files import encoder_files
    from ..bert.encoders import BUNDLED, encoder_folder

    copies = []
    for name in (settings.forecast.encoder, settings.surprises.encoder, settings.surprises.opinion_encoder):
        if Path(name).is_dir():
            raise SakiyomiError(f"the encoder {name} is a folder already. Copy it yourself.")
        source, copy = encoder_folder(name), Path(folder or BUNDLED, name).resolve()
        try:
            copy.mkdir(parents=True, exist_ok=True)
            for file in encoder_files(source) if source != copy else ():
                shutil.copyfile(file, copy / file.name)
        except OSError as error:
            raise SakiyomiError(f"cannot write to {copy}: {error.strerror or error}.") from None
        copies.append(str(copy))
    return "\n".join(copies)


def submit_script() -> Path:
    return Path(__file__).with_name("submit.py")
