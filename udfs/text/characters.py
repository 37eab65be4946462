"""Reads and writes UTF-8, and says what kind each character is."""

import unicodedata

import numpy as np

from .compiling import compiled

# A character's kind is a sum of these.
UPPER, LOWER, LETTER, DIGIT, ACCENT, INVISIBLE, SPACE, LINE_BREAK, TERMINAL, FINAL, CLOSER, PAUSING = (
    1 << bit for bit in range(12)
)
STARTS_WORD = LETTER | DIGIT
IN_WORD = STARTS_WORD | ACCENT | INVISIBLE

_BY_CATEGORY = {
    **dict.fromkeys(("Lu", "Lt"), LETTER | UPPER),
    "Ll": LETTER | LOWER,
    **dict.fromkeys(("Lm", "Lo"), LETTER),
    **dict.fromkeys(("Nd", "Nl", "No"), DIGIT),
    **dict.fromkeys(("Mn", "Mc", "Me"), ACCENT),
    # Soft hyphens, joiners and marks of direction.
    "Cf": INVISIBLE,
    "Zs": SPACE,
}
_BY_HAND = {
    "\t\x1c\x1d\x1e\x1f\u200b": SPACE,
    "\n\r\v\f\x85\u2028\u2029": SPACE | LINE_BREAK,
    ".!?…": TERMINAL,
    # These end a sentence whatever follows.
    "。！？।؟|¶": TERMINAL | FINAL,
    "\"'”’»」": CLOSER,
    ")]": CLOSER | PAUSING,
    ",;:/–—、，([": PAUSING,
    # As digits they would fold into their neighbours: 5½ into 51⁄2.
    "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞": 0,
}
# Above this there are two planes of ideographs, and then no letters.
_TABULATED, _IDEOGRAPHS_END = 0x20000, 0x40000

# For each width in bytes.
_LEAST_CODES = (0, 0, 0x80, 0x800, 0x10000)


def _kinds() -> np.ndarray:
    categories = map(unicodedata.category, map(chr, range(_TABULATED)))
    kinds = np.array([_BY_CATEGORY.get(category, 0) for category in categories], np.uint16)
    for characters, kind in _BY_HAND.items():
        kinds[list(map(ord, characters))] = kind
    return kinds


_KINDS = _kinds()


@compiled
def character_at(data: np.ndarray, at: int, stop: int) -> tuple[int, int]:
    """Its kind, and where it ends. Past the end, and for a byte that is not UTF-8, the kind is 0."""
    if at >= stop:
        return 0, stop
    byte = data[at]
    if byte < 0x80:
        return int(_KINDS[byte]), at + 1
    return _wide_character_at(data, at, stop)


@compiled
def _wide_character_at(data: np.ndarray, at: int, stop: int) -> tuple[int, int]:
    first = data[at]
    width = 2 if first < 0xE0 else 3 if first < 0xF0 else 4
    if first < 0xC0 or first > 0xF4 or at + width > stop:
        return 0, at + 1
    code = first & (0x7F >> width)
    for following in range(at + 1, at + width):
        if data[following] >> 6 != 0b10:
            return 0, at + 1
        code = code << 6 | data[following] & 0x3F
    if code < _LEAST_CODES[width]:
        return 0, at + 1
    if code < _TABULATED:
        return int(_KINDS[code]), at + width
    return (LETTER if code < _IDEOGRAPHS_END else 0), at + width


@compiled
def character_before(data: np.ndarray, start: int, at: int) -> tuple[int, int]:
    """The kind of the one that ends at `at`, and where it starts."""
    if at <= start:
        return 0, start
    first = at - 1
    while first > start and at - first < 4 and data[first] >> 6 == 0b10:
        first -= 1
    return character_at(data, first, at)[0], first


@compiled
def skip_kind(data: np.ndarray, at: int, stop: int, kinds: int) -> int:
    kind, following = character_at(data, at, stop)
    while kind & kinds:
        at = following
        kind, following = character_at(data, at, stop)
    return at


@compiled
def skip_kind_back(data: np.ndarray, start: int, at: int, kinds: int) -> int:
    kind, earlier = character_before(data, start, at)
    while kind & kinds:
        at = earlier
        kind, earlier = character_before(data, start, at)
    return at


@compiled
def find_kind(data: np.ndarray, at: int, stop: int, kinds: int) -> int:
    """`stop` if there is none."""
    while at < stop:
        kind, following = character_at(data, at, stop)
        if kind & kinds:
            break
        at = following
    return at


@compiled
def put_character(out: np.ndarray, end: int, code: int) -> int:
    """Gives the new end."""
    if code < 0x80:
        out[end] = code
        return end + 1
    width = 2 if code < 0x800 else 3 if code < 0x10000 else 4
    out[end] = (0xF00 >> width) & 0xFF | code >> 6 * (width - 1)
    for place in range(1, width):
        out[end + place] = 0x80 | code >> 6 * (width - 1 - place) & 0x3F
    return end + width
