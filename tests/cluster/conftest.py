"""A Spark master, two workers and an S3 server, all on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import boto3
import psutil
import pyspark
import pytest

ROOT = Path(__file__).parents[2]
SPARK_HOME = Path(pyspark.__file__).parent
KEY, SECRET = "made-up-key-7f3a", "made-up/secret+91c2"
# Short runs of several JVMs on a few cores spend most of their time in the optimising compiler.
QUICK_JVM = {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
SPARK = {"SPARK_HOME": str(SPARK_HOME), "SPARK_LOCAL_IP": "127.0.0.1", "HF_HUB_OFFLINE": "1", **QUICK_JVM}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def until(condition, what):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        with suppress(Exception):
            if condition():
                return
        time.sleep(0.2)
    pytest.fail(f"{what} did not start")


@contextmanager
def serving(command, log, **environment):
    with log.open("w") as output:
        process = psutil.Popen(
            [*map(str, command)], stdout=output, stderr=output, cwd=log.parent, env=os.environ | environment
        )
    try:
        yield process
    finally:
        for one in [*process.children(recursive=True), process]:
            with suppress(psutil.Error):
                one.kill()


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    assert shutil.which("weed"), "run these tests with scripts/test-cluster, which installs SeaweedFS"
    folder, port = tmp_path_factory.mktemp("s3"), free_port()
    user = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
    (folder / "users.json").write_text(json.dumps({"identities": [user]}))
    command = ["weed", "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", f"-dir={folder}", "-volume.max=50"]
    command += [
        "-master.volumeSizeLimitMB=64",
        "-master.telemetry=false",
        "-s3.config=users.json",
        "-s3.port.iceberg=0",
        f"-s3.port={port}",
    ]
    command += [f"-{part}.port={free_port()}" for part in ("master", "volume", "filer")]
    command += [f"-{part}.port.grpc={free_port()}" for part in ("master", "volume", "filer", "s3")]
    with serving(command, folder / "log"), pytest.MonkeyPatch.context() as patch:
        # The SDKs would otherwise ask the cloud's metadata service for a region.
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        client = boto3.Session(KEY, SECRET, None, "us-east-1").client("s3", endpoint_url=f"http://127.0.0.1:{port}")
        until(lambda: client.create_bucket(Bucket="test"), "SeaweedFS")
        until(lambda: client.put_object(Bucket="test", Key="ready"), "SeaweedFS")

        def keys(prefix):
            pages = client.get_paginator("list_objects_v2").paginate(Bucket="test", Prefix=prefix + "/")
            return [it["Key"] for page in pages for it in page.get("Contents", []) if not it["Key"].endswith("/")]

        def upload(folder, prefix):
            for file in Path(folder).rglob("[!.]*"):
                if file.is_file():
                    client.put_object(Bucket="test", Key=f"{prefix}/{file.relative_to(folder)}", Body=file.read_bytes())
            return f"s3a://test/{prefix}"

        def download(prefix, folder):
            for key in keys(prefix):
                file = folder / key.removeprefix(prefix + "/")
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(client.get_object(Bucket="test", Key=key)["Body"].read())
            return folder

        hadoop = {
            # For this bucket alone, which workers must resolve as Hadoop does.
            "fs.s3a.bucket.test.access.key": KEY,
            "fs.s3a.bucket.test.secret.key": SECRET,
            "fs.s3a.endpoint": f"127.0.0.1:{port}",
            "fs.s3a.endpoint.region": "us-east-1",
            "fs.s3a.connection.ssl.enabled": "false",
            "fs.s3a.path.style.access": "true",
            "fs.s3a.aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        }
        yield SimpleNamespace(
            client=client, hadoop=hadoop, secrets=(KEY, SECRET), keys=keys, upload=upload, download=download
        )


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    """What scripts/package builds. The packed environment holds the wheel, and borrows the 6 GB of its dependencies."""
    folder = tmp_path_factory.mktemp("package")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "environment"], check=True)
    (next(folder.glob("environment/lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    command = [ROOT / "scripts" / "package", folder, "spark3", "--no-deps"]
    subprocess.run(command, env=os.environ | {"PYTHON": sys.executable, "ENCODERS": "no"}, check=True)
    return folder


@pytest.fixture(scope="session")
def cluster(package, s3, encoder, tmp_path_factory):
    """Each worker declares 8 cores and one GPU, and cannot see the driver's package, encoder or folder."""
    folder, driver, port = tmp_path_factory.mktemp("cluster"), tmp_path_factory.mktemp("driver"), free_port()
    master, spark_class = f"spark://127.0.0.1:{port}", SPARK_HOME / "bin" / "spark-class"
    hide = f'set -e; for hidden in {package} {encoder} {driver}; do mount -t tmpfs none $hidden; done; exec "$@"'
    with ExitStack() as stack:
        command = [spark_class, "org.apache.spark.deploy.master.Master", "--host", "127.0.0.1", "--port", port]
        no_rest = {"SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false"}
        stack.enter_context(serving([*command, "--webui-port", free_port()], folder / "master.log", **SPARK, **no_rest))
        until(lambda: "ALIVE" in (folder / "master.log").read_text(), "the master")
        workers = []
        for gpu in ("3", "5"):
            resources = folder / f"gpu{gpu}.json"
            declared = {"id": {"componentName": "spark.worker", "resourceName": "gpu"}, "addresses": [gpu]}
            resources.write_text(json.dumps([declared]))
            command = ["unshare", "--map-root-user", "--mount", "sh", "-c", hide, "sh", spark_class]
            command += ["org.apache.spark.deploy.worker.Worker", master, "--host", "127.0.0.1", "--cores", 8]
            command += ["--memory", "8g", "--work-dir", folder / f"worker{gpu}", "--webui-port", free_port()]
            options = f"-Dspark.worker.resource.gpu.amount=1 -Dspark.worker.resourcesFile={resources}"
            # CUDA stops at the first GPU in the list that does not exist, so the workers see none on any machine.
            environment = SPARK | {"SPARK_WORKER_OPTS": options, "CUDA_VISIBLE_DEVICES": "99,3,5"}
            workers.append(stack.enter_context(serving(command, folder / f"worker{gpu}.log", **environment)))
        until(lambda: (folder / "master.log").read_text().count("Registering worker") == 2, "a worker")
        properties = "".join(
            f"<property><name>{name}</name><value>{value}</value></property>" for name, value in s3.hadoop.items()
        )
        (driver / "core-site.xml").write_text(f"<configuration>{properties}</configuration>")

        def submit(*arguments, profile="cpu", script=package / "submit.py"):
            """As docs/clusters.md says, with executors that fit two cores."""
            command = [SPARK_HOME / "bin" / "spark-submit", "--master", master]
            command += ["--properties-file", package / f"{profile}.conf", "--jars", f"{package}/jars/*.jar"]
            command += ["--archives", f"{package}/environment.tar.gz#environment"]
            small = {"executor.cores": 1, "cores.max": 2} if profile == "cpu" else {}
            options = {"pyspark.driver.python": package / "environment/bin/python", "executor.memory": "1g", **small}
            for key, value in (options | {"sql.shuffle.partitions": 3, "ui.enabled": "false"}).items():
                command += ["--conf", f"spark.{key}={value}"]
            environment = os.environ | SPARK | {"HADOOP_CONF_DIR": str(driver)}
            with (driver / "output").open("w") as output:
                process = subprocess.Popen(
                    [*command, script, *map(str, arguments)], cwd=driver, env=environment, stdout=output, stderr=output
                )
            stack.callback(process.kill)
            return process

        assert not list(package.glob("jars/*aws-java-sdk-core*")), "it breaks the bundle when it is loaded first"
        yield SimpleNamespace(submit=submit, workers=workers, folder=folder, driver=driver)
