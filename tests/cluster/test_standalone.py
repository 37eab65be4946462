"""Every job through spark-submit, with its inputs and its lake on S3."""

import random
import time

import psutil
import pytest

pytestmark = pytest.mark.cluster
IN_CI = ("ingest wikipedia",)


def kill_an_executor(cluster, driver, earlier_logs, after_tasks):
    """Kill the executor that starts the given task, and its Python workers. Returns whether it came to that."""
    while driver.poll() is None:
        logs = sorted(set(cluster.folder.glob("worker*/*/*/stderr")) - earlier_logs)
        texts = {log: log.read_text() for log in logs}
        busy = [log for log, text in texts.items() if text.count("Running task") > text.count("Finished task")]
        if busy and sum(text.count("Running task") for text in texts.values()) >= after_tasks:
            for process in (child for worker in cluster.workers for child in worker.children()):
                if process.status() != psutil.STATUS_ZOMBIE and process.cwd() == str(busy[0].parent):
                    for one in [process, *process.children(recursive=True)]:
                        one.kill()
                    return True
        time.sleep(0.03)
    return False


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[] if name in IN_CI else [pytest.mark.slow])
        for name in (
            *("ingest articles", "ingest facts", "ingest entities", "ingest wikipedia", "tfidf articles"),
            *("tfidf wikipedia", "forecast run", "forecast paper", "forecast evaluate", "recurrence run"),
            *("recurrence mentions", "recurrence discover", "recurrence evaluate", "surprises train", "surprises run"),
            *("surprises review", "surprises evaluate", "remove", "compact"),
        )
    ],
)
def test_a_job_that_loses_an_executor_gives_local_modes_rows(name, cluster, s3, tour, contents, tmp_path):
    step, prefix = tour.step(name), name.replace(" ", "-")
    inputs, lake = s3.upload(tour.inputs, f"{prefix}-inputs"), s3.upload(step.before, prefix)
    earlier_logs = set(cluster.folder.glob("worker*/*/*/stderr"))
    driver = cluster.submit(*step.arguments(inputs, lake))
    killed = kill_an_executor(cluster, driver, earlier_logs, random.Random(name).uniform(0.15, 0.4) * step.spark_jobs)
    code, output = driver.wait(), (cluster.driver / "output").read_text()
    assert code == 0, output[-5000:]
    assert killed, f"the job ended first; local mode ran {step.spark_jobs} Spark jobs"
    assert "Lost executor" in output
    found = s3.download(prefix, tmp_path)
    assert contents(found) == contents(step.after)
    logs = [log.read_text() for log in [*cluster.folder.glob("*.log"), *cluster.folder.glob("worker*/*/*/stderr")]]
    seen = "".join([output, *logs, str(contents(found, ["runs"]))])
    assert not [secret for secret in s3.secrets if secret in seen]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["status"], "forecast_candidates"),
        (["report"], "report.html"),
        (["sql", "SELECT name FROM entities"], "Rovers"),
    ],
)
def test_reading_commands_work_on_a_cluster(arguments, shown, cluster, s3, tour):
    lake = s3.upload(tour.step("forecast run").after, arguments[0])
    assert cluster.submit(*arguments, "--lake", lake).wait() == 0
    assert shown in (cluster.driver / "output").read_text()


SCHEDULING = """
import time
import sakiyomi
from pyspark import TaskContext
from sakiyomi.jobs.bert.devices import Placement

def task(_):
    import os
    time.sleep(2)
    yield os.path.basename(os.path.abspath("../..")), Placement(16).device(), "environment" in sakiyomi.__file__

context = sakiyomi.start_spark().sparkContext
while context.defaultParallelism < 16:
    time.sleep(0.1)
print("RESULT", sorted(context.parallelize(range(16), 16).mapPartitions(task).countByValue().items()))
"""


@pytest.mark.slow
def test_every_core_runs_a_task_on_its_workers_gpu(cluster, save):
    assert cluster.submit(profile="gpu", script=save(SCHEDULING, "scheduling.py")).wait() == 0
    expected = [(("worker3", "cuda:1", True), 8), (("worker5", "cuda:2", True), 8)]
    assert f"RESULT {expected}" in (cluster.driver / "output").read_text()


@pytest.mark.slow
def test_the_second_opinion_reaches_the_executors(cluster, s3, tour):
    lake = s3.upload(tour.step("ingest wikipedia").after, "opinions")
    assert cluster.submit("surprises", "run", "--lake", lake).wait() == 0
    assert "less likely to develop asthma  " in (cluster.driver / "output").read_text()


@pytest.mark.slow
def test_a_scoring_task_asks_torch_for_its_gpu(cluster, s3, tour):
    step = tour.step("surprises run")
    driver = cluster.submit(*step.arguments("", s3.upload(step.before, "gpu")), profile="gpu")
    assert driver.wait() == 2
    errors = [line for line in (cluster.driver / "output").read_text().splitlines() if line.startswith("error: ")]
    assert errors[0].split(",")[0] in [f"error: Spark gave this task the GPU cuda:{gpu}" for gpu in (1, 2)]
