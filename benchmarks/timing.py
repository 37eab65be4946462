"""Times whole commands, and samples the memory of everything that they start."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent


def timed(name, *command, cores=None):
    """Seconds. Prints them with the peak of the summed resident memory."""
    pinned = ["taskset", "-c", f"0-{cores - 1}"] if cores else []
    started, peak = time.perf_counter(), 0
    environment = os.environ | {"PYSPARK_PYTHON": sys.executable}
    process = psutil.Popen(
        [*pinned, *map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment
    )
    while True:
        with suppress(psutil.Error):
            peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children(recursive=True)]))
        with suppress(psutil.TimeoutExpired):
            if process.wait(0.5):
                sys.exit(f"{name} failed: {' '.join(map(str, command))}")
            break
    seconds = time.perf_counter() - started
    print(f"{name:56} {seconds:7.1f} s {peak / 1e9:5.1f} GB", flush=True)
    return seconds


def sakiyomi(name, lake, *arguments, cores=None):
    return timed(name, BIN / "sakiyomi", *arguments, "--lake", lake, cores=cores)


def peer(name, *arguments):
    """Run one function of peers.py in a process of its own."""
    return timed(name, sys.executable, Path(__file__).with_name("peers.py"), *arguments)
