"""The other ways in which articles write a name."""

from collections.abc import Iterator

from ...conf.presets import Preset
from ..text.words import phrase_words

Phrase = tuple[str, ...]
_PARTICLES = frozenset(["de", "van", "von", "der", "den", "di", "da", "dos", "del", "el", "al", "le", "la", "ter"])
# As keyboards without these letters have them. Folding gives the other spelling, with the accent dropped.
DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})


class Variants:
    """Of folded words, by a preset's rules."""

    def __init__(self, preset: Preset) -> None:
        self._subjects_are_people = preset.surnames
        self.affixes = {word for words in phrase_words(preset.affixes) for word in words}
        groups = [[word for words in phrase_words(group.split("|")) for word in words] for group in preset.same_words]
        self._same = {word: group for group in groups for word in group}

    def respellings(self, words: Phrase) -> Iterator[Phrase]:
        for place, word in enumerate(words if len(words) > 1 else ()):
            for other in self._same.get(word, ()):
                yield (*words[:place], other, *words[place + 1 :])

    def shortened(self, words: Phrase, is_subject: bool) -> Phrase:
        """A person without middle names, or a body without FC or Inc."""
        if is_subject and self._subjects_are_people:
            has_middle_name = len(words) > 2 and not _PARTICLES.intersection(words) and len(words[-1]) > 3
            return (words[0], words[-1]) if has_middle_name else words
        bare = tuple(word for word in words if word not in self.affixes)
        return bare if len("".join(bare)) > 3 and not bare[0].isdigit() else words


def surnames(words: Phrase) -> set[Phrase]:
    """`Frenkie de Jong` is also `de Jong`; `Trent Alexander-Arnold` is `Alexander-Arnold` and `Arnold`."""
    endings = {words[start:] for start in range(1, len(words))}
    return {
        ending for ending in endings if (len("".join(ending)) > 2 and ending[0] not in _PARTICLES) or len(ending) > 1
    }
