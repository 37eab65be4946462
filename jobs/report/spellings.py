"""What the page's search needs to match words as queries do."""

from collections.abc import Iterator
from typing import Any

from ...udfs.text.folding import PLAIN_LETTERS
from ...udfs.text.forms import number_forms, singular
from ...udfs.text.words import phrase_words
from .results import Rows

# Articles are folded away, and so are not searched.
_UNSEARCHED = ("timeline", "past", "url", "run_id")
# Words that the page itself writes in rows.
_OWN_WORDS = "benefit pitfall"


def spellings_for(rows: Rows) -> dict[str, Any]:
    """The plain form of letters that Unicode does not take apart, and the singular of each plural that may match."""
    words = {word for words in phrase_words({_OWN_WORDS, *_texts(rows)}) for word in words}
    forms = {form for word in words for form in number_forms(word)}
    return {"letters": PLAIN_LETTERS, "singulars": sorted((it, singular(it)) for it in forms if singular(it) != it)}


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts([its for name, its in value.items() if name not in _UNSEARCHED])
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
