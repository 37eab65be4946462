"""The entry point."""

import io
import logging
import os
import signal
import sys
import warnings
from collections.abc import Sequence

from ...conf.errors import SakiyomiError
from ..runtime.progress import LOG
from .dispatch import dispatch
from .display import displayed
from .parser import parse
from .results import print_answer


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    LOG.setLevel(logging.INFO)
    try:
        call = parse(argv)
        # spark-submit merges the driver's stderr into its stdout, where progress would corrupt the rows.
        if call.command.printer is print_answer and "PYSPARK_GATEWAY_PORT" in os.environ:
            LOG.setLevel(logging.ERROR)
        # pyspark warns of its own use of pandas, which users can do nothing about.
        warnings.filterwarnings("ignore", module="pyspark|sparknlp")
        warnings.filterwarnings("ignore", "PySpark does not")
        with displayed(sys.stderr) as display:
            dispatch(call, display)
        sys.stdout.flush()
    except SakiyomiError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
