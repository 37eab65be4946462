"""The rules that hold the code and its manual together."""

import ast
import importlib.util
import re
import runpy
import tomllib
from pathlib import Path

import pytest

import sakiyomi

ROOT = Path(__file__).parents[1]
FORBIDDEN = {
    "schemas": ("sakiyomi.conf", "sakiyomi.udfs", "sakiyomi.jobs", "pyspark"),
    "conf": ("sakiyomi.schemas", "sakiyomi.udfs", "sakiyomi.jobs", "pyspark"),
    "udfs": ("sakiyomi.jobs", "pyspark", "delta"),
    "jobs": ("delta",),
}
# The packages of jobs/ that any other may use. The rest are products.
SHARED = ("runtime", "lake", "files", "text", "bert")
JOB_FILES = {
    ROOT / f"{module.replace('.', '/')}.py" for module in sakiyomi._homes().values() if module.startswith("jobs")
} - {ROOT / "jobs" / name for name in ("forecast/model.py", "forecast/registry.py", "runtime/session.py")}
JOB_FILES.add(ROOT / "jobs" / "forecast" / "refreshing.py")
STEPS = [
    path
    for path in (ROOT / "jobs").glob("*/**/*.py")
    if path not in JOB_FILES and path.parent.name not in ("lake", "cli")
]


def imports(path):
    package = ".".join(["sakiyomi", *path.relative_to(ROOT).parent.parts])
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_each_layer_imports_only_what_it_may(folder):
    found = {(str(path.relative_to(ROOT)), name) for path in (ROOT / folder).rglob("*.py") for name in imports(path)}
    broken = {pair for pair in found if pair[1].startswith(FORBIDDEN[folder])}
    assert broken == ({("jobs/lake/tables.py", "delta.tables.DeltaTable")} if folder == "jobs" else set())


def attributes(path):
    return [node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Attribute)]


def test_only_a_jobs_file_reads_writes_or_locks_the_lake():
    assert len(STEPS) > 50
    jobs = tuple(f"sakiyomi.{'.'.join(path.relative_to(ROOT).with_suffix('').parts)}." for path in JOB_FILES)
    reaching = {
        (path, name) for path in STEPS for name in imports(path) if name.startswith(("sakiyomi.jobs.lake", *jobs))
    }
    assert reaching == set()
    # Nor can a step be handed the lake, or go round it.
    ways = {"lake", "read", "write", "writeTo", "writing", "transaction", "read_or_none", "read_or_empty", "catalog"}
    ways |= {"save", "put", "delete", "move_to", "sql"}
    used = {
        (str(path.relative_to(ROOT)), node.attr) for path in STEPS for node in attributes(path) if node.attr in ways
    }
    assert used == {
        # Users' own Parquet and Delta files.
        ("jobs/files/scans.py", "read"),
        # A count of records, a setting, the catalog's address for a table, and the bytes of a file.
        ("jobs/files/sources.py", "read"),
        ("jobs/runtime/session.py", "catalog"),
        ("jobs/runtime/internals.py", "catalog"),
        ("jobs/runtime/session.py", "read"),
        ("jobs/runtime/storage.py", "write"),
        ("jobs/surprises/review.py", "write"),
        # Files that only the lake can commit.
        ("jobs/runtime/streams.py", "write"),
        # An encoder on its way to the executors.
        ("jobs/bert/encoders.py", "write"),
        # A count of work done.
        ("jobs/runtime/meters.py", "write"),
        # Files themselves, and users' own queries.
        *(("jobs/runtime/storage.py", way) for way in ("put", "delete", "move_to")),
        ("jobs/upkeep/reading_only.py", "sql"),
        ("jobs/upkeep/conditions.py", "sql"),
        ("jobs/runtime/internals.py", "sql"),
    }


def test_no_product_imports_another():
    crossings = set()
    for path in (ROOT / "jobs").glob("*/**/*.py"):
        own = path.relative_to(ROOT / "jobs").parts[0]
        others = (re.match(r"sakiyomi\.jobs\.(\w+)\.(\w+)", name) for name in imports(path))
        if own not in ("cli", "demo"):
            crossings |= {(own, *it.groups()) for it in others if it and it[1] not in (own, *SHARED)}
    assert crossings == {
        ("report", "forecast", "registry"),
        ("report", "forecast", "telling"),
        ("report", "surprises", "registry"),
    }
    assert {path.name for path in (ROOT / "jobs").glob("*.py")} == {"__init__.py"}


def test_private_names_of_other_libraries_are_used_in_one_module_each():
    sources = [path for folder in FORBIDDEN for path in (ROOT / folder).rglob("*.py")]
    ours = {"_asdict", "_replace", "_fields"}
    for path in sources:
        tree = ast.parse(path.read_text())
        ours |= {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
        ours |= {node.attr for node in attributes(path) if ast.unparse(node.value) == "self"}
    using = {
        path
        for path in sources
        for node in attributes(path)
        if re.match("_[a-z0-9]", node.attr) and node.attr not in ours
    }
    expected = {"jobs/runtime/internals.py", "jobs/lake/delta_log.py", "udfs/bert/internals.py"}
    assert {str(path.relative_to(ROOT)) for path in using} == expected


def test_a_public_name_means_one_thing():
    homes = {}
    for path in (path for folder in FORBIDDEN for path in (ROOT / folder).rglob("*.py")):
        for name in re.findall(r"(?m)^(?:class ([A-Z]\w*)|([A-Z][A-Z_]+) = )", path.read_text()):
            homes.setdefault("".join(name), []).append(path)
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_the_tests_folders_mirror_the_source():
    mirrored = {
        path.parent.relative_to(ROOT / "tests") for name in FORBIDDEN for path in (ROOT / "tests" / name).rglob("*.py")
    }
    assert [folder for folder in mirrored if not (ROOT / folder / "__init__.py").exists()] == []


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {path.parent.relative_to(ROOT) for folder in FORBIDDEN for path in (ROOT / folder).rglob("*.py")}
    assert set(listed) == {"sakiyomi", *(".".join(["sakiyomi", *folder.parts]) for folder in folders)}


def test_the_generated_pages_are_current():
    for name, page in runpy.run_path(str(ROOT / "scripts" / "reference.py"))["PAGES"].items():
        assert (ROOT / "docs" / name).read_text() == page(), "run scripts/reference.py"
