"""Starts Spark for a command, calls its function and prints the result."""

import inspect
import os

import sakiyomi

from .display import Display
from .parser import Call


def dispatch(call: Call, display: Display) -> None:
    if not call.command.needs_spark:
        _call_and_print(call, display)
        return
    # Before the thread below starts: two threads that import one package at once can each see half of it.
    from ..lake import Lake
    from .launch import command_session, meanwhile

    usual = call.command.default_lake or os.environ.get("SAKIYOMI_LAKE") or "lake"
    path = usual if call.lake is None else call.lake
    paths = call.options.get("paths", [])
    inputs = [paths] if isinstance(paths, str) else paths
    meanwhile(call.command.function)
    with command_session(call.settings, _extra_jars(call, path), path, inputs, call.command) as spark:
        _call_and_print(call, display, Lake(spark, path))


def _call_and_print(call: Call, display: Display, *lake: "sakiyomi.Lake") -> None:
    function = call.command.function()
    settings = {"settings": call.settings} if "settings" in inspect.signature(function).parameters else {}
    result = function(*lake, **settings, **call.options)
    display.end_step()
    call.command.printer(result, **call.printer_options)


def _extra_jars(call: Call, lake: str) -> list[str]:
    settings = call.settings
    in_protocol = call.options.get("protocol") == "paper" and settings.forecast.paper.stem_in_protocol
    needed = {
        "nlp": settings.tfidf.stem or settings.tfidf.pipeline or in_protocol,
        "s3": "s3a://" in f"{lake}{call.options}",
    }
    return [name for name, is_needed in needed.items() if is_needed]
