"""Follows each worked page in a new folder, with the default models, and checks what it says is printed."""

import re
import shlex
from pathlib import Path

import pytest

from sakiyomi.conf.sample import SAMPLE_FOLDER
from sakiyomi.jobs.cli.main import main
from sakiyomi.jobs.demo.sample import sample_files

GUIDES = sorted((Path(__file__).parents[1] / "docs" / "guides").glob("*.md"))
FILE_TO_SAVE = re.compile(r"`([\w.]+)`:\n\n```(?:csv|xml)\n(.*?)```", re.DOTALL)
CONSOLE = re.compile(r"```console\n(.*?)```", re.DOTALL)


def pattern_of(line):
    """An ellipsis stands for anything, and columns may be of any width."""
    return ".*".join(re.escape(part) for part in " ".join(line.split()).split("…"))


def unprinted(shown, printed):
    """The first line that the page shows, and that was not printed in its turn."""
    lines = (" ".join(line.split()) for line in printed.splitlines())
    return next((it for it in shown if not any(re.fullmatch(pattern_of(it), line) for line in lines)), None)


@pytest.mark.parametrize("guide", GUIDES, ids=lambda path: path.stem)
def test_a_guide_prints_what_it_shows(guide, spark, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SAKIYOMI_LAKE", raising=False)
    sample = Path("sakiyomi-demo", SAMPLE_FOLDER)
    sample.mkdir(parents=True)
    for name, text in sample_files().items():
        (sample / name).write_text(text)
    for name, text in FILE_TO_SAVE.findall(guide.read_text()):
        Path(name).write_text(text)
    steps = re.split(r"(?m)^\$ sakiyomi ", "".join(CONSOLE.findall(guide.read_text())))[1:]
    assert len(steps) >= 4
    for step in steps:
        command, *shown = step.splitlines()
        assert main(shlex.split(command)) == 0, command
        printed = capsys.readouterr().out
        assert shown, f"{command} shows nothing to check"
        assert unprinted(shown, printed) is None, f"{command} printed:\n{printed}"
