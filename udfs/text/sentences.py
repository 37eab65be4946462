"""The rule for where a sentence ends."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from .buffers import Rows, Strings, Texts, copy, push, top
from .characters import (
    CLOSER,
    FINAL,
    IN_WORD,
    INVISIBLE,
    LETTER,
    LINE_BREAK,
    LOWER,
    SPACE,
    STARTS_WORD,
    TERMINAL,
    UPPER,
    character_at,
    character_before,
    find_kind,
    skip_kind,
    skip_kind_back,
)
from .compiling import compiled, scanner
from .searching import UNLISTED, byte_at, byte_set, look_up, name_list

_ABBREVIATED = """
    Mr Mrs Ms Messrs Dr Prof Rev Fr Hon Jr Sr Sen Sens Rep Reps Gov Pres Amb Atty Supt Insp Det
    Gen Maj Col Lt Sgt Capt Cmdr Cpl Pfc Pvt Spc Adm Brig St Ste Mt Ft Ave Blvd Corp Inc Co Ltd Bros Dept Ph Univ Assn
    Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec No Nos Fig Vol Op Vs
    mr mrs dr st jr vs fig vol pp approx ca cf al fl
"""
# After an abbreviation, only a word such as these shows that a sentence has ended.
_OPENING = """
    The A An He She It They We I You His Her Its Their Our This These That Those There Some Many Most Both
    In On At By For From With As After Before During Since When While If Although But However Meanwhile What
"""
_OPENERS = name_list(_OPENING.split())
_DOT, _SPACE = b". "
_HANDLE = byte_set(b"@#")
_APOSTROPHE_END = byte_set(b"'" + "’".encode()[-1:])
# As in R&B, km/h and °C.
_JOINS_A_LETTER = byte_set(b"&/" + "°".encode()[-1:])
# A word beside one of these is part of an address or of code.
_IN_ADDRESS = byte_set(b"./@_=(")


def abbreviation_list(more: Iterable[str] = ()) -> np.ndarray:
    """Those of any domain, and `more`. Each counts as it is spelt, and in capitals."""
    words = [*_ABBREVIATED.split(), *(word.removesuffix(".") for word in more)]
    return name_list([*words, *(word.upper() for word in words if word.istitle())])


ABBREVIATIONS = abbreviation_list()


def split_sentences(texts: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """Each sentence, with single spaces, and the index of its text. A line break always ends one."""
    source = Texts.from_arrow(texts)
    owners, sentences = Rows.with_room(source.size, np.int64), Strings.with_room(source.size, source.size)
    _split(source, ABBREVIATIONS, owners, sentences)
    return owners.filled, sentences.to_arrow().cast(pa.string())


@scanner
def _split(texts: Texts, abbreviations: np.ndarray, owners: Rows, sentences: Strings) -> None:
    data, out = texts.data, sentences.data
    for row in range(len(texts.starts)):
        start, stop = texts.starts[row], texts.stops[row]
        at, end, ends_at = start, top(sentences.edges), stop
        while at < stop:
            kind, following = character_at(data, at, stop)
            if not kind & SPACE:
                end = copy(data, at, following, out, end)
            elif end > top(sentences.edges) and out[end - 1] != _SPACE:
                out[end] = _SPACE
                end += 1
            if kind & TERMINAL:
                ends_at = sentence_end(data, start, stop, at, abbreviations) or stop
            at = following
            if at >= ends_at or kind & LINE_BREAK:
                ends_at = stop
                if end > top(sentences.edges):
                    end -= out[end - 1] == _SPACE
                    push(sentences.edges, end)
                    push(owners, row)


@compiled
def sentence_end(data: np.ndarray, start: int, stop: int, mark: int, abbreviations: np.ndarray) -> int:
    """Where the sentence ends, after any closing quotes, if the TERMINAL at `mark` ends one within a line; else 0."""
    kind, after_mark = character_at(data, mark, stop)
    end = skip_kind(data, after_mark, stop, CLOSER | INVISIBLE)
    # Of several marks, the last decides.
    word = find_kind(data, end, stop, STARTS_WORD | TERMINAL | LINE_BREAK)
    initial, _ = character_at(data, word, stop)
    if not initial & STARTS_WORD:
        return 0
    if kind & FINAL:
        return end
    if initial & LOWER and not _HANDLE[data[word - 1]]:
        return 0
    word_stop = skip_kind(data, word, stop, IN_WORD)
    if data[mark] == _DOT and is_abbreviation(data, start, mark, abbreviations):
        return end if word > end and _is_opener(data, word, word_stop, stop) else 0
    if character_at(data, end, stop)[0] & SPACE:
        return end
    return end if word == end and _lacks_its_space(data, start, stop, mark, word, word_stop) else 0


@compiled
def _is_opener(data: np.ndarray, word: int, word_stop: int, stop: int) -> bool:
    return look_up(_OPENERS, data, word, word_stop, False) != UNLISTED and byte_at(data, word_stop, stop) != _DOT


@compiled
def is_abbreviation(data: np.ndarray, start: int, dot: int, abbreviations: np.ndarray) -> bool:
    """Whether the word before the dot is a listed one or an initial."""
    word = skip_kind_back(data, start, dot, IN_WORD)
    kind, second = character_at(data, word, dot)
    if kind & LETTER and second == dot:
        before = data[word - 1] if word > start else _SPACE
        return not (_JOINS_A_LETTER[before] or (kind & LOWER and _APOSTROPHE_END[before]))
    return look_up(abbreviations, data, word, dot, False) != UNLISTED


@compiled
def _lacks_its_space(data: np.ndarray, start: int, stop: int, mark: int, word: int, word_stop: int) -> bool:
    """As in `fell.The`, which is what stripping paragraph tags leaves; but not `ASP.NET` or `java.io.File`."""
    earlier_word = skip_kind_back(data, start, mark, IN_WORD)
    if earlier_word > start and _IN_ADDRESS[data[earlier_word - 1]]:
        return False
    if _IN_ADDRESS[byte_at(data, word_stop, stop)] and character_at(data, word_stop + 1, stop)[0] & STARTS_WORD:
        return False
    initial, second = character_at(data, word, stop)
    is_capitalised = initial & UPPER and (
        _is_opener(data, word, word_stop, stop) or character_at(data, second, stop)[0] & LOWER
    )
    last, _ = character_before(data, start, mark)
    return bool(is_capitalised) and bool(last & (IN_WORD | CLOSER)) and not last & UPPER
