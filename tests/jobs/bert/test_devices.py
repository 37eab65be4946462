from types import SimpleNamespace

import pytest
import torch

from sakiyomi import SakiyomiError
from sakiyomi.jobs.bert import devices
from sakiyomi.jobs.bert.devices import Placement, device_at, local_gpus, placement_for


@pytest.mark.parametrize(
    ("address", "visible", "device"),
    [
        ("3", None, "cuda:3"),
        ("3", "2, 3", "cuda:1"),
        ("1", "6,7", "cuda:1"),
        ("0", "GPU-5e1f", "cuda:0"),
        ("GPU-5e1f", "GPU-77aa,GPU-5e1f", "cuda:1"),
        ("0", "", "cpu"),
        ("0", "-1", "cpu"),
    ],
)
def test_an_address_is_counted_among_the_visible_gpus(address, visible, device):
    assert device_at(address, visible) == device


def test_a_hidden_gpu_is_named():
    with pytest.raises(SakiyomiError, match="GPU 5, which CUDA_VISIBLE_DEVICES=2 hides"):
        device_at("5", "2")


@pytest.mark.parametrize(
    ("master", "gpus", "is_large", "expected"),
    [
        ("local[16]", 0, False, Placement(64)),
        ("local[16]", 0, True, Placement(1, threads=16)),
        ("local[16]", 1, False, Placement(2, threads=1, local_gpus=1)),
        # The driver's GPUs are not the executors'.
        ("spark://master", 1, True, Placement(64)),
        ("local-cluster[2,8,1024]", 1, False, Placement(64)),
    ],
)
def test_tasks_are_many_unless_each_would_hold_a_costly_copy(master, gpus, is_large, expected, monkeypatch):
    monkeypatch.setattr(devices, "local_gpus", lambda: gpus)
    monkeypatch.setattr("os.cpu_count", lambda: 16)
    assert placement_for(SimpleNamespace(master=master, defaultParallelism=16), is_large) == expected


def test_local_tasks_share_out_the_gpus(spark):
    placement = Placement(4, threads=1, local_gpus=2)
    chosen = spark.sparkContext.parallelize(range(4), 4).map(lambda _: placement.device())
    assert chosen.collect() == ["cuda:0", "cuda:1", "cuda:0", "cuda:1"]


def test_the_local_gpus_are_those_that_torch_can_use(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    for is_cuda_build in (True, False):
        monkeypatch.setattr(torch.cuda, "is_available", lambda is_cuda_build=is_cuda_build: is_cuda_build)
        assert local_gpus() == 2 * is_cuda_build
