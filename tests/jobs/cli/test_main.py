"""The command line, in processes of its own."""

import csv
import io
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from sakiyomi.jobs.cli.main import main

BIN = Path(sys.executable).parent


def sakiyomi(*arguments, cwd=None, **environment):
    command = [BIN / "sakiyomi", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)


def test_help_imports_no_spark():
    code = "import sys; from sakiyomi.jobs.cli import main, parser\n"
    code += "parser.build_parser().format_help(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "argparse" in modules
    assert not {"pyspark", "numpy", "torch"} & set(modules)


@pytest.mark.parametrize(
    ("arguments", "environment", "message"),
    [
        (["sql", "SELECT 1"], {"JAVA_HOME": "/nowhere"}, "Install Java 17"),
        (["sql", "SELECT 1", "--set", "spark.core=1"], {}, "Did you mean spark.cores?"),
        (["forecast"], {}, "sakiyomi forecast --help"),
    ],
)
def test_a_problem_is_one_line(arguments, environment, message):
    done = sakiyomi(*arguments, **environment)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


@pytest.mark.jvm
def test_no_route_to_maven_is_explained(tmp_path, save):
    settings = '<ivysettings><settings defaultResolver="none"/><resolvers><filesystem name="none">'
    settings += f'<artifact pattern="{tmp_path}/[artifact].[ext]"/></filesystem></resolvers></ivysettings>'
    defaults = save(f"spark.jars.ivySettings {save(settings, 'ivy.xml')}\n", "spark-defaults.conf")
    done = sakiyomi("sql", "SELECT 1", XDG_CACHE_HOME=str(tmp_path), SPARK_CONF_DIR=str(defaults.parent))
    assert done.returncode == 2
    assert "cannot download io.delta" in done.stderr.splitlines()[-1]


@pytest.mark.jvm
def test_a_session_without_delta_is_explained(tmp_path):
    script = sakiyomi("submit-script").stdout.strip()
    command = [BIN / "spark-submit", "--master", "local[1]", script, "sql", "SELECT 1"]
    environment = os.environ | {"PYSPARK_PYTHON": sys.executable, "PATH": f"{BIN}:{os.environ['PATH']}"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 2
    assert "lacks the Delta jar. Start it with --packages io.delta" in done.stdout + done.stderr


@pytest.mark.jvm
@pytest.mark.e2e
def test_the_demo_is_quiet_labelled_and_leaves_the_users_lake_alone(tmp_path):
    done = sakiyomi(
        "demo", cwd=tmp_path, SAKIYOMI_LAKE=str(tmp_path / "mine"), TZ="Asia/Tokyo", PYTHONIOENCODING="ascii"
    )
    assert done.returncode == 0, done.stderr
    assert "made up" in done.stdout
    for result in ("predicted_object", "Next: 2023-06-15", "no rhythm", "enrich the soil"):
        assert result in done.stdout
    assert re.search(r"Pellumbi to Corvath Wanderers went from agreed \(0\.[5-9]\d\) to off \(0\.[01]\d\)", done.stdout)
    assert re.search(r"Next: 2023-04-10 .*Easter", done.stdout)
    assert "The shipped model was used as it is" in done.stdout
    assert "SUMMARY:Blossom Fair" in (tmp_path / "sakiyomi-demo" / "events.ics").read_text()
    assert not re.search("WARN|Warning|ivy|Exception", done.stderr)
    assert "made up" in (tmp_path / "sakiyomi-demo" / "report.html").read_text()
    assert [path.name for path in tmp_path.iterdir()] == ["sakiyomi-demo"]


def test_the_demo_refuses_a_real_lake(transfers, capsys):
    assert main(["demo", "--lake", transfers.path]) == 2
    assert "a lake of yours" in capsys.readouterr().err


def test_sql_streams_values_unaltered(transfers, capsys):
    query = "SELECT DATE'1851-09-18' d, '=1,\"é\"\n' t, null n, array(1) a FROM range(300)"
    assert main(["sql", query, "--format", "json", "--lake", transfers.path]) == 0
    assert json.loads(capsys.readouterr().out) == [{"d": "1851-09-18", "t": '=1,"é"\n', "n": None, "a": [1]}] * 300
    assert main(["sql", query, "--format", "csv", "--lake", transfers.path]) == 0
    expected = [["d", "t", "n", "a"], *[["1851-09-18", '=1,"é"\n', "", "[1]"]] * 300]
    assert list(csv.reader(io.StringIO(capsys.readouterr().out))) == expected


def wait_until_busy(process):
    """Until its JVM has worked for longer than starting takes."""
    while not any(child.cpu_times().user > 15 for child in process.children() if child.name() == "java"):
        assert process.status() != psutil.STATUS_ZOMBIE
        time.sleep(0.2)


@pytest.mark.parametrize("in_a_job", [False, True])
def test_ctrl_c_leaves_no_jvm(in_a_job, transfers, copy_of):
    # The job is interrupted with rows cached and the lake locked.
    arguments = ["forecast", "run"] if in_a_job else ["sql", "SELECT max(hash(id)) FROM range(100000000000000)"]
    arguments += ["--lake", copy_of(transfers).path]
    with subprocess.Popen([BIN / "sakiyomi", *arguments], stderr=subprocess.PIPE, text=True) as command:
        if in_a_job:
            assert any("Linking" in line for line in command.stderr)
        else:
            wait_until_busy(psutil.Process(command.pid))
        children = psutil.Process(command.pid).children(recursive=True)
        command.send_signal(signal.SIGINT)
        assert command.stderr.read() == "interrupted\n"
    time.sleep(0.2)
    assert command.returncode == 130
    assert children
    assert not [child for child in children if child.is_running() and child.status() != psutil.STATUS_ZOMBIE]
