"""Where scoring runs: in how many tasks, and on which device each."""

import os
import shutil
from typing import NamedTuple

from pyspark import SparkContext, TaskContext

from ...conf.errors import SakiyomiError
from ..runtime.scratch import is_local

# So that a lost executor repeats little, and a slow one holds up little.
_TASKS_PER_CORE = 4
# One reads and tokenises while the other computes. More would only fill the GPU with copies of the model.
_TASKS_PER_LOCAL_GPU = 2


class Placement(NamedTuple):
    """`threads` is set when a few tasks have a local session to themselves; otherwise each has its own cores."""

    tasks: int
    threads: int | None = None
    local_gpus: int = 0

    def device(self) -> str:
        """For the task that is running."""
        task = TaskContext.get()
        assigned = task.resources().get("gpu") if task else None
        if assigned and assigned.addresses:
            return device_at(assigned.addresses[0], os.environ.get("CUDA_VISIBLE_DEVICES"))
        return f"cuda:{task.partitionId() % self.local_gpus}" if task and self.local_gpus else "cpu"


def placement_for(context: SparkContext, is_large: bool) -> Placement:
    cores = context.defaultParallelism
    if is_local(context):
        if gpus := local_gpus():
            return Placement(min(cores, _TASKS_PER_LOCAL_GPU * gpus), threads=1, local_gpus=gpus)
        if is_large:
            # A copy for each core would not fit in a laptop's memory.
            return Placement(1, threads=min(cores, os.cpu_count() or 1))
    return Placement(_TASKS_PER_CORE * cores)


def local_gpus() -> int:
    """Those that CUDA_VISIBLE_DEVICES leaves."""
    # Importing torch takes seconds, which a machine with no NVIDIA driver is spared.
    if not shutil.which("nvidia-smi"):
        return 0
    import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else 0


def device_at(address: str, visible: str | None) -> str:
    """torch's name for the GPU at one of Spark's addresses. torch counts only those that are `visible`."""
    if visible is None:
        return f"cuda:{address}"
    names = [name.strip() for name in visible.split(",") if name.strip() not in ("", "-1")]
    if not names:
        return "cpu"
    if address in names:
        return f"cuda:{names.index(address)}"
    # Some cluster managers number the visible ones from 0.
    if address.isdigit() and int(address) < len(names):
        return f"cuda:{address}"
    raise SakiyomiError(
        f"Spark gave this task GPU {address}, which CUDA_VISIBLE_DEVICES={visible} hides. Make the GPU discovery "
        "script list only the visible ones."
    )
