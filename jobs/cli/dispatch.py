"""Starts Spark for a command, calls its function and prints the result."""

import logging
import os
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import psutil
from pyspark import SparkContext
from pyspark.sql import SparkSession

from ...conf.settings import Settings
from ..jars import jar_folders
from ..lake import Lake
from ..progress import task_progress
from ..session import start_spark
from .printing import print_query
from .results import print_run

_API = import_module("...", __package__)


def dispatch(options: dict[str, Any], settings: Settings) -> None:
    function = options.pop("function")
    if function == "jars":
        _copy_jars(Path(options["folder"]), options.get("extras", []), settings)
        return
    # The demo never takes the user's lake from the environment.
    usual = "sakiyomi-demo" if function == "demo" else os.environ.get("SAKIYOMI_LAKE") or "lake"
    path = options.pop("lake", usual)
    if "columns" in options:
        options["columns"] = dict(options["columns"])
    with _session(settings, _extra_jars(options, path, settings)) as spark, task_progress(spark):
        lake = Lake(spark, path)
        if function == "sql":
            print_query(_API.sql(lake, options["query"]), options.get("format", "table"))
        elif function == "demo":
            for run in _API.demo(lake, settings):
                print_run(run)
        else:
            print_run(getattr(_API, function)(lake, settings=settings, **options))


def _extra_jars(options: dict[str, Any], lake: str, settings: Settings) -> list[str]:
    in_protocol = options.get("protocol") == "paper" and settings.forecast.paper.stem_in_protocol
    needed = {
        "nlp": settings.tfidf.stem or settings.tfidf.pipeline or in_protocol,
        "s3": "s3a://" in f"{lake}{options}",
    }
    return [name for name, is_needed in needed.items() if is_needed]


def _copy_jars(folder: Path, extras: list[str], settings: Settings) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for source in jar_folders(["delta", *extras], settings.spark):
        shutil.copytree(source, folder, dirs_exist_ok=True)
    print(",".join(sorted(str(jar.resolve()) for jar in folder.glob("*.jar"))))


@contextmanager
def _session(settings: Settings, extras: list[str]) -> Iterator[SparkSession]:
    """A session that ends with the command, unless it was there before."""
    if active := SparkSession.getActiveSession():
        yield active
        return
    try:
        spark = start_spark(settings, extras)
        # pyspark's own handler calls the JVM from inside the interrupted call, and prints tracebacks.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, _interrupt)
        yield spark
        spark.stop()
    finally:
        _end_jvm()


def _interrupt(*_: object) -> None:
    logging.disable()
    raise KeyboardInterrupt


def _end_jvm() -> None:
    jvm = getattr(SparkContext._gateway, "proc", None)
    if jvm:
        # py4j logs a traceback for each object that is collected once the JVM has gone.
        logging.disable()
        with suppress(psutil.Error):
            workers = psutil.Process(jvm.pid).children(recursive=True)
            jvm.terminate()
            for process in psutil.wait_procs([psutil.Process(jvm.pid)], timeout=5)[1] + workers:
                with suppress(psutil.Error):
                    process.kill()
