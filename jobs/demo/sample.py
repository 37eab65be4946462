"""The made-up sample, as the files that a user would have."""

import json
from collections.abc import Iterable, Mapping

from ...conf.sample import NOTICE
from .encyclopedia import made_up_dump
from .festivals import made_up_headlines, moving_feast
from .transfers import made_up_transfers, with_a_collapse


def sample_files() -> dict[str, str]:
    """Each file's name and text."""
    world = with_a_collapse(made_up_transfers())
    return {
        "README.txt": NOTICE + "\n",
        "articles.jsonl": _lines([*world.articles, *made_up_headlines(), *moving_feast()]),
        "facts.jsonl": _lines(world.facts),
        "entities.jsonl": _lines(world.entities),
        "wiki.xml": made_up_dump(),
    }


def _lines(rows: Iterable[Mapping[str, str]]) -> str:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
