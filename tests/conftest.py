import csv
import re
import runpy
import shutil
import sys
from collections import Counter
from pathlib import Path
from string import ascii_lowercase

import pytest

import sakiyomi

SHARED = Path(__file__).parents[2] / "shared" / "data"
JAVA_OPTIONS = [
    # The tests' data are too small to repay the optimising compiler.
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=512m -Xmn700m",
    "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote",
    # Hadoop starts a process for each local file that it writes.
    *["-Djdk.lang.Process.launchMechanism=VFORK"] * (sys.platform == "linux"),
]
PAYS_ON_LARGE_INPUT = [
    "spark.sql.adaptive.enabled",
    "spark.sql.codegen.wholeStage",
    "spark.sql.constraintPropagation.enabled",
    "spark.databricks.delta.stats.skipping",
]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "spark" in item.fixturenames:
            item.add_marker(pytest.mark.jvm)
    # The longest file first and the quick ones last, so that the processes finish together.
    slow_files = {item.path for item in items if item.get_closest_marker("jvm")}
    items.sort(key=lambda item: (item.path.name != "test_manual.py", item.path not in slow_files))


@pytest.fixture(scope="session")
def spark(request):
    from sakiyomi.jobs.runtime.platforms import SPARK_3

    # Spark NLP's jar is exercised on Spark 3 only.
    extras = ["nlp"] * SPARK_3 + ["s3"] * any(item.get_closest_marker("cluster") for item in request.session.items)
    quick = {
        "spark.driver.defaultJavaOptions": " ".join(JAVA_OPTIONS),
        # Delta keeps 3 MB for every table that it has opened, and the tests open hundreds.
        "spark.databricks.delta.delta.log.cacheSize": "60",
        "spark.sql.maxPlanStringLength": "0",
    }
    # On tiny tables these cost more than the work. The other line's tests and the cluster's leave them on.
    for key in PAYS_ON_LARGE_INPUT if SPARK_3 else ():
        quick[key] = "false"
    if SPARK_3:
        quick["spark.sql.codegen.factoryMode"] = "NO_CODEGEN"
    session = sakiyomi.start_spark(sakiyomi.load_settings(None, {"spark.cores": 2}), extras, quick)
    # Far from UTC, so that a date that depends on the session's zone fails a test.
    session.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    yield session
    session.stop()


@pytest.fixture
def lake(spark, tmp_path):
    return sakiyomi.Lake(spark, tmp_path / "lake")


@pytest.fixture
def shared():
    if not SHARED.exists():
        pytest.skip("the real data are absent")
    return SHARED


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    """Write text, bytes, or dicts as CSV, to a new folder."""

    def write(content, name="input.csv"):
        path = tmp_path_factory.mktemp("input") / name
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            with path.open("w", newline="", encoding="utf-8") as file:
                writer = csv.DictWriter(file, list(dict.fromkeys(key for row in content for key in row)))
                writer.writeheader()
                writer.writerows(content)
        return path

    return write


@pytest.fixture(scope="session")
def rows():
    """A DataFrame's rows as sorted tuples, without the columns that differ between runs."""

    def collect(frame, *columns):
        kept = frame.select(*columns) if columns else frame.drop("run_id", "ingested_at")
        return sorted((tuple(row) for row in kept.collect()), key=repr)

    return collect


@pytest.fixture(scope="session")
def copy_of(spark, tmp_path_factory):
    def copy(lake):
        return sakiyomi.Lake(spark, shutil.copytree(lake.path, tmp_path_factory.mktemp("copy") / "lake"))

    return copy


@pytest.fixture(scope="session")
def world():
    from sakiyomi.jobs.demo.transfers import made_up_transfers

    return made_up_transfers()


@pytest.fixture(scope="session")
def transfers(spark, save, world, tmp_path_factory):
    """A lake of made-up transfers. Copy it before writing."""
    lake = sakiyomi.Lake(spark, tmp_path_factory.mktemp("transfers"))
    sakiyomi.ingest_articles(lake, save(world.articles))
    sakiyomi.ingest_facts(lake, save(world.facts))
    sakiyomi.ingest_entities(lake, save(world.entities))
    return lake


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The folder of a tiny BERT with random weights."""
    import torch
    import transformers
    from tokenizers import BertWordPieceTokenizer, processors

    from sakiyomi.jobs.surprises.examples import written_examples

    # Not the library's trainer, whose vocabulary differs from run to run.
    words = Counter(re.findall(r"\w+|\S", " ".join(example.masked for example in written_examples()).lower()))
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    letters = [mark + letter for letter in ascii_lowercase for mark in ("", "##")]
    vocabulary = list(dict.fromkeys([*special, *letters, *(word for word, _ in words.most_common())]))[:2000]
    folder = tmp_path_factory.mktemp("encoder")
    tokenizer = BertWordPieceTokenizer({piece: number for number, piece in enumerate(vocabulary)})
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    transformers.BertModel(transformers.BertConfig(vocab_size=2000, **shape)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tour(spark, encoder, tmp_path_factory):
    return runpy.run_path(str(Path(__file__).with_name("tour.py")))["Tour"](
        spark, tmp_path_factory.mktemp("tour"), encoder
    )


@pytest.fixture(scope="session")
def contents():
    """A lake's tables through deltalake, as sorted lines, without what differs between runs. Floats have 4 places."""
    import polars as pl
    from deltalake import DeltaTable

    from sakiyomi.schemas import TABLES

    def plain(value):
        if isinstance(value, dict | list):
            return [plain(item) for item in (value.values() if isinstance(value, dict) else value)]
        return round(value, 4) if isinstance(value, float) else value

    def lines(path, version):
        unstable = ["run_id", "ingested_at", "fingerprint", "item", "weights", *["source"] * (path.name != "surprises")]
        frame = pl.read_delta(str(path), version=version).drop(unstable, strict=False)
        return sorted(str(plain(row)) for row in frame.iter_rows(named=True))

    def read(lake, names=None):
        """`names` may map each table to a version."""
        names = TABLES.keys() - {"runs"} if names is None else names
        versions = names if isinstance(names, dict) else dict.fromkeys(names)
        held = [name for name in versions if DeltaTable.is_deltatable(str(Path(lake, name)))]
        return {name: lines(Path(lake, name), versions[name]) for name in held}

    return read
