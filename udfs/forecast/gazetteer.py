"""The names that linking looks for, and what the facts said of them on any day."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...conf.presets import Preset
from ..text.corrections import Corrections
from ..text.phrases import QUALIFIER, Phrases, common_words, is_punctuated, listed_words
from ..text.sentences import abbreviation_list
from ..text.words import phrase_words
from .forbidding import Forbidden
from .names import ALWAYS, MEANING, NAME, NEVER, NO_ACTOR, PART, PHRASE, WORD, Lists, Names, accents_of, initials_of
from .variants import DIGRAPHS, Phrase, Variants, surnames

# In words, as New York is.
_LONGEST_ORDINARY = 2
_FACTS_TO_BE_ESTABLISHED, _NAMES_THAT_SHARE_A_PART = 10, 6


class Meaning(NamedTuple):
    name: int
    is_subject: bool
    known_from: int
    links: int
    is_surname: bool = False


class Gazetteer:
    """From `aliases` (name, is_subject, alias, dated, links) and `facts` (subject, object, day).

    Days count from 1970. A dated name is known only from its first fact.
    """

    def __init__(
        self, aliases: pa.Table, facts: pa.Table, preset: Preset, corrections: Corrections | None = None
    ) -> None:
        reader = _Reader(aliases, facts, preset, corrections or Corrections())
        meanings = reader.meanings_by_phrase(aliases)
        bearers = reader.bearers_by_surname(meanings) if preset.surnames else {}
        plain = list(dict.fromkeys([*meanings, *bearers]))
        # A phrase runs across punctuation only from the day on which a name that has some is known.
        marked = {
            words: min(meaning.known_from for meaning in named)
            for words, named in reader.meanings_by_phrase(_punctuated(aliases)).items()
            if words in meanings
        }
        meant, borne = (
            [named.get(words, []) for words in plain]
            + [_not_before(day, named.get(words, ())) for words, day in marked.items()]
            for named in (meanings, bearers)
        )
        proper = {word for words in phrase_words(preset.proper_words) for word in words}
        common = common_words() - proper
        phrases = np.empty(len(meant), PHRASE)
        phrases["first_known"] = [min(it.known_from for it in a + b) for a, b in zip(meant, borne, strict=True)]
        every = [*plain, *marked]
        phrases["established"] = list(map(reader.established_from, meant))
        self.may_be_ordinary = np.array(
            [len(it) <= _LONGEST_ORDINARY and not proper.issuperset(it) for it in every], bool
        )
        self.is_one_word = np.array([len(words) == 1 for words in every], bool)
        is_common = np.array([all(it in common or it.isdigit() for it in words) for words in every], bool)
        phrases["doubts"] = is_common * WORD | reader.doubts_about(every, meanings) * self.may_be_ordinary

        self.preset = preset
        self.abbreviations = abbreviation_list(preset.abbreviations)
        self.forbidden = Forbidden(reader.corrections)
        self.common = pa.array(sorted(common | reader.variants.affixes), pa.large_string())
        self.spelt = pa.array(reader.spelt, pa.string())
        self.phrases = Phrases([*plain, *marked], [False] * len(plain) + [True] * len(marked))
        self.phrase_texts = pa.array(map(" ".join, every), pa.string())
        self.plain_phrases = self.phrase_texts[: len(plain)]
        names = np.empty(len(reader.spelt), NAME)
        names["is_final"] = [name in preset.final_objects for name in reader.spelt]
        names["accents"], names["rule_key"] = accents_of(reader.spelt), self.forbidden.name_keys(reader.spelt)
        names["initial"] = initials_of(reader.spelt)
        self.names = Names(
            phrases,
            Lists.of(meant, MEANING),
            Lists.of(borne, MEANING),
            names,
            Lists.of(reader.fact_days),
            Lists.of(reader.fact_objects),
            Lists.of(reader.arrival_days),
        )


class _Reader:
    """Numbers the names, and gathers each one's facts and each phrase's meanings."""

    def __init__(self, aliases: pa.Table, facts: pa.Table, preset: Preset, corrections: Corrections) -> None:
        self._preset, self.variants, self.corrections = preset, Variants(preset), corrections
        dated = facts.sort_by("day").to_pydict()
        # The first stands for GIVEN.
        self.spelt = ["", *sorted({*aliases["name"].to_pylist(), *dated["subject"], *dated["object"]})]
        self._numbers = {name: number for number, name in enumerate(self.spelt)}
        self.fact_days: list[list[int]] = [[] for _ in self.spelt]
        self.fact_objects: list[list[int]] = [[] for _ in self.spelt]
        self.arrival_days: list[list[int]] = [[] for _ in self.spelt]
        for subject, object_, day in zip(dated["subject"], dated["object"], dated["day"], strict=True):
            self.fact_days[self._numbers[subject]].append(day)
            self.fact_objects[self._numbers[subject]].append(self._numbers[object_])
            self.arrival_days[self._numbers[object_]].append(day)

    def meanings_by_phrase(self, aliases: pa.Table) -> dict[Phrase, list[Meaning]]:
        meanings = self._listed_meanings(aliases, {})
        spellings = Counter(name for named in meanings.values() for name in {meaning.name for meaning in named})
        meanings = self._listed_meanings(_respelt_with_digraphs(aliases), meanings)
        # A guess yields to a listed alias, unless that comes from a fact, which may be a later one.
        taken = {words for words, named in meanings.items() if any(it.known_from == ALWAYS for it in named)}
        for words, meaning in list(self._guessed_meanings(meanings, spellings)):
            is_blocked = self.corrections.blocks(words, self.spelt[meaning.name])
            if words not in taken and not is_blocked:
                _add(meanings.setdefault(words, []), meaning)
        return meanings

    def _guessed_meanings(
        self, listed: dict[Phrase, list[Meaning]], spellings: Counter[int]
    ) -> Iterator[tuple[Phrase, Meaning]]:
        for words, named in listed.items():
            for meaning in named:
                forms = {*self.variants.respellings(words)}
                # Whoever lists a name's aliases has left the others out for a reason.
                if spellings[meaning.name] == 1:
                    forms.add(self.variants.shortened(words, meaning.is_subject))
                yield from ((form, meaning._replace(links=0)) for form in sorted(forms - {words}))
                if self._preset.object_surnames and not meaning.is_subject:
                    yield from ((it, meaning._replace(links=0, is_surname=True)) for it in sorted(surnames(words)))

    def _listed_meanings(self, aliases: pa.Table, known: dict[Phrase, list[Meaning]]) -> dict[Phrase, list[Meaning]]:
        rows = aliases.sort_by([("name", "ascending"), ("alias", "ascending")]).to_pydict()
        spellings = phrase_words(QUALIFIER.sub("", alias) for alias in rows["alias"])
        meanings: dict[Phrase, list[Meaning]] = defaultdict(list, known)
        for words, name, is_subject, dated, links in zip(
            spellings, rows["name"], rows["is_subject"], rows["dated"], rows["links"], strict=True
        ):
            if not words or name in self._preset.not_names or self.corrections.blocks(words, name):
                continue
            number, known_from = self._numbers[name], ALWAYS
            if dated:
                known_from = (self.fact_days if is_subject else self.arrival_days)[number][0]
            _add(meanings[words], Meaning(number, is_subject, known_from, links))
        return dict(meanings)

    def established_from(self, meanings: list[Meaning]) -> int:
        arrivals = ((it, self.arrival_days[it.name][_FACTS_TO_BE_ESTABLISHED - 1 :]) for it in meanings)
        return min((max(it.known_from, days[0]) for it, days in arrivals if days and not it.is_subject), default=NEVER)

    def doubts_about(self, phrases: list[Phrase], meanings: dict[Phrase, list[Meaning]]) -> np.ndarray:
        """Only names that were always known count, as a fact may be a later one."""
        holders: dict[Phrase, set[int]] = defaultdict(set)
        for words, named in meanings.items():
            names = [it.name for it in named if it.known_from == ALWAYS]
            for length in range(1, min(len(words) - 1, _LONGEST_ORDINARY) + 1):
                for start in range(len(words) - length + 1):
                    if (part := words[start : start + length]) in meanings:
                        holders[part].update(names)
        places = {(it,) for it in listed_words("places") if not self._is_first_a_name(it, meanings.get((it,), []))}
        places |= {(affix,) for affix in self.variants.affixes}
        is_part = np.array([len(holders.get(words, ())) >= _NAMES_THAT_SHARE_A_PART for words in phrases], bool)
        return is_part * PART | np.array([words in places for words in phrases], bool) * NO_ACTOR

    def _is_first_a_name(self, place: str, meanings: list[Meaning]) -> bool:
        """Whether its earliest meaning is called just that, and is not a longer name cut short."""
        first = min((it.known_from for it in meanings), default=NEVER)
        return any(it.known_from == first and self.spelt[it.name].lower() == place for it in meanings)

    def bearers_by_surname(self, meanings: dict[Phrase, list[Meaning]]) -> dict[Phrase, list[Meaning]]:
        bearers: dict[Phrase, list[Meaning]] = {}
        for words, named in meanings.items():
            for surname in surnames(words):
                for meaning in named:
                    if meaning.is_subject and not self.corrections.blocks(surname, self.spelt[meaning.name]):
                        bearers.setdefault(surname, []).append(meaning)
        return bearers


def _add(meanings: list[Meaning], new: Meaning) -> None:
    """One for each name and side."""
    for place, twin in enumerate(meanings):
        if (twin.name, twin.is_subject) == (new.name, new.is_subject):
            meanings[place] = twin._replace(
                known_from=min(twin.known_from, new.known_from), links=twin.links + new.links
            )
            return
    meanings.append(new)


def _respelt_with_digraphs(aliases: pa.Table) -> pa.Table:
    accented = aliases.filter(
        pc.match_substring_regex(aliases["alias"], f"[{''.join(map(chr, DIGRAPHS))}]", ignore_case=True)
    )
    place = aliases.schema.get_field_index("alias")
    respelt = pa.array([it.lower().translate(DIGRAPHS) for it in accented["alias"].to_pylist()], aliases["alias"].type)
    return accented.set_column(place, aliases.field(place), respelt)


def _punctuated(aliases: pa.Table) -> pa.Table:
    is_marked = [is_punctuated(QUALIFIER.sub("", alias)) for alias in aliases["alias"].to_pylist()]
    return aliases.filter(pa.array(is_marked, pa.bool_()))


def _not_before(day: int, meanings: Sequence[Meaning]) -> list[Meaning]:
    return [meaning._replace(known_from=max(day, meaning.known_from)) for meaning in meanings]
