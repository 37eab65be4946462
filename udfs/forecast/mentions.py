"""Decides who or what each matched phrase of one article means."""

from typing import Any, NamedTuple

import numpy as np

from ..text.buffers import Rows, filled, int_fields, new_row
from ..text.compiling import compiled, slicing
from .names import MEANING, NOBODY, Names, arrivals_by, listed, object_on

MENTION = int_fields("start", "stop", "name", "is_subject")
# `match` is its place among the article's. `has_meaning`: it is a name, and not only a surname.
_CHOSEN = int_fields("match", "has_meaning", "name", "is_subject")
_STATE = int_fields("turn", "day", "known_by")
# Each holds the last turn in which it was so, and thus needs no clearing.
_EVIDENCE = int_fields("is_named", "is_object", "is_in_full")
_UNDECIDED = -2


class Resolver(NamedTuple):
    """The names, and room to work in. `strangers` has a turn for each phrase."""

    names: Names
    state: np.ndarray
    evidence: np.ndarray
    strangers: np.ndarray
    chosen: Rows
    options: np.ndarray

    @classmethod
    def of(cls, names: Names, most_matches: int) -> "Resolver":
        return cls(
            names,
            np.zeros(1, _STATE),
            np.zeros(len(names.names), _EVIDENCE),
            np.zeros(len(names.phrases), np.int64),
            Rows.with_room(most_matches, _CHOSEN),
            np.empty(len(names.meanings.values), MEANING),
        )


@compiled
def resolve(resolver: Resolver, matches: np.ndarray, day: int, known_by: int, mentions: Rows) -> None:
    """Fill `mentions` for an article of `day`, given only the names known by `known_by`."""
    state = resolver.state[0]
    state.turn, state.day, state.known_by = state.turn + 1, day, known_by
    _choose_longest_known(resolver, matches)
    chosen = filled(resolver.chosen)
    longest = _gather_evidence(resolver, matches, chosen)
    # Long names first: they are the evidence for the short ones. The doubtful are taken as of no length.
    for length in range(longest, -1, -1):
        for place in range(len(chosen)):
            match = matches[chosen[place].match]
            if length == (0 if match.doubtful else match.stop - match.start):
                _decide(resolver, matches, chosen, place)
    mentions.used[0] = 0
    for one in chosen:
        if one.name != NOBODY:
            mention = new_row(mentions)
            mention.start, mention.stop = matches[one.match].start, matches[one.match].stop
            mention.name, mention.is_subject = one.name, one.is_subject


@compiled
def _choose_longest_known(resolver: Resolver, matches: np.ndarray) -> None:
    resolver.chosen.used[0], covered = 0, -1
    for place in range(len(matches)):
        match = matches[place]
        if match.start >= covered and resolver.names.phrases[match.phrase].first_known <= resolver.state[0].known_by:
            one = new_row(resolver.chosen)
            one.match, one.name, covered = place, NOBODY, match.stop
            one.has_meaning = len(known_meanings(resolver, match.phrase, False)) > 0


@slicing
def known_meanings(resolver: Resolver, phrase: int, subjects_only: bool) -> np.ndarray:
    """They hold until the next call."""
    count = 0
    for meaning in listed(resolver.names.meanings, phrase):
        if meaning.known_from <= resolver.state[0].known_by and (meaning.is_subject or not subjects_only):
            resolver.options[count] = meaning
            count += 1
    return resolver.options[:count]


@compiled
def _is_joined(matches: np.ndarray, chosen: np.ndarray, place: int) -> bool:
    """A neighbour that is itself a name is no sign of an unknown one."""
    match, before = matches[chosen[place].match], chosen[place - 1]
    return match.joined != 0 and not (place > 0 and before.has_meaning and matches[before.match].stop == match.start)


@compiled
def _is_extended(matches: np.ndarray, chosen: np.ndarray, place: int) -> bool:
    match, after = matches[chosen[place].match], chosen[min(place + 1, len(chosen) - 1)]
    return match.extended != 0 and not (after.has_meaning and matches[after.match].start == match.stop)


@compiled
def _gather_evidence(resolver: Resolver, matches: np.ndarray, chosen: np.ndarray) -> int:
    """Gives the length of the longest."""
    turn, longest = resolver.state[0].turn, 0
    for place in range(len(chosen)):
        match = matches[chosen[place].match]
        longest = max(longest, match.stop - match.start)
        # Once a surname has followed an unknown first name, it is that person's throughout.
        if _is_joined(matches, chosen, place):
            resolver.strangers[match.phrase] = turn
        for meaning in known_meanings(resolver, match.phrase, False):
            if meaning.is_subject and match.stop - match.start > 1:
                resolver.evidence[meaning.name].is_in_full = turn
            elif not (meaning.is_subject or match.doubtful):
                resolver.evidence[meaning.name].is_object = turn
    return longest


@compiled
def _decide(resolver: Resolver, matches: np.ndarray, chosen: np.ndarray, place: int) -> None:
    one, turn = chosen[place], resolver.state[0].turn
    match = matches[one.match]
    meanings = known_meanings(resolver, match.phrase, False)
    accented = _by_accents(resolver, match, meanings)
    if accented != NOBODY:
        meanings = meanings[accented : accented + 1]
    if match.stop - match.start > 1 and len(meanings) and not match.doubtful:
        one.name, one.is_subject = _among(resolver, meanings)
    else:
        is_joined, is_extended = _is_joined(matches, chosen, place), _is_extended(matches, chosen, place)
        one.name, one.is_subject = _short(resolver, match, meanings, is_joined, is_extended)
    if one.name != NOBODY:
        resolver.evidence[one.name].is_named = turn


@compiled
def _is_named(resolver: Resolver, name: int) -> bool:
    return resolver.evidence[name].is_named == resolver.state[0].turn


@compiled
def _is_at_named(resolver: Resolver, subject: int, surely: bool) -> bool:
    """Whether the article names its object: `surely`, or by a phrase that could mean it."""
    current = object_on(resolver.names, subject, resolver.state[0].day)
    if current == NOBODY:
        return False
    evidence = resolver.evidence[current]
    return (evidence.is_named if surely else evidence.is_object) == resolver.state[0].turn


@compiled
def pick_subject(resolver: Resolver, meanings: np.ndarray, surely: bool) -> int:
    """Of namesakes: the one whose object is named, else the only active one, else the most linked by far."""
    best, best_rank, rivals, most_links, all_links = NOBODY, -1, 0, 0, 0
    for meaning in meanings:
        current = object_on(resolver.names, meaning.name, resolver.state[0].day)
        is_active = current != NOBODY and not resolver.names.names[current].is_final
        rank = 2 if _is_at_named(resolver, meaning.name, surely) else int(is_active)
        if rank > best_rank:
            best_rank, rivals, most_links, all_links = rank, 0, -1, 0
        if rank == best_rank:
            rivals, all_links = rivals + 1, all_links + meaning.links
            if meaning.links > most_links:
                best, most_links = meaning.name, meaning.links
    return best if rivals == 1 or most_links * 2 > all_links else NOBODY


@compiled
def _by_accents(resolver: Resolver, match: Any, meanings: np.ndarray) -> int:
    """Of subjects whom nothing else tells apart, the place of the one with the text's accents: Ederson or Éderson."""
    if len(meanings) < 2:
        return NOBODY
    alike = last_alike = 0
    for place in range(len(meanings)):
        if not meanings[place].is_subject or _is_named(resolver, meanings[place].name):
            return NOBODY
        if resolver.names.names[meanings[place].name].accents == match.accents:
            alike, last_alike = alike + 1, place
    # Reporters drop accents, so one bare word that many bear, such as Vinicius, shows nothing.
    is_telling = match.accents != 0 or match.stop - match.start > 1 or len(meanings) == 2
    return last_alike if alike == 1 and is_telling and pick_subject(resolver, meanings, False) == NOBODY else NOBODY


@compiled
def _among(resolver: Resolver, meanings: np.ndarray) -> tuple[int, int]:
    """The name, and whether it is a subject's."""
    already, last = 0, meanings[0]
    for meaning in meanings:
        if _is_named(resolver, meaning.name):
            already, last = already + 1, meaning
    if already == 1 or len(meanings) == 1:
        return last.name, last.is_subject
    best, best_claim = NOBODY, (-1, 0, 0)
    for meaning in meanings:
        if not meaning.is_subject:
            arrivals = arrivals_by(resolver.names, meaning.name, resolver.state[0].day)
            claim = (int(_holds_a_named_subject(resolver, meaning.name)), meaning.links, arrivals)
            if claim > best_claim:
                best, best_claim = meaning.name, claim
    return (best, 0) if best != NOBODY else (pick_subject(resolver, meanings, False), 1)


@compiled
def _holds_a_named_subject(resolver: Resolver, object_: int) -> bool:
    holds = False
    for one in filled(resolver.chosen):
        holds = holds or (one.name != NOBODY and object_on(resolver.names, one.name, resolver.state[0].day) == object_)
    return holds


@compiled
def _short(resolver: Resolver, match: Any, meanings: np.ndarray, is_joined: bool, is_extended: bool) -> tuple[int, int]:
    """A one-word name, a doubtful one, or a surname."""
    state = resolver.state[0]
    introduced = at_named = by_initial = _UNDECIDED
    for bearer in listed(resolver.names.bearers, match.phrase):
        if bearer.known_from <= state.known_by:
            if resolver.evidence[bearer.name].is_in_full == state.turn and _is_named(resolver, bearer.name):
                introduced = _only(introduced, bearer.name)
            if _is_at_named(resolver, bearer.name, False):
                at_named = _only(at_named, bearer.name)
            if match.initial != 0 and match.initial == resolver.names.names[bearer.name].initial:
                by_initial = _only(by_initial, bearer.name)
    if introduced != _UNDECIDED and not is_joined:
        return introduced, 1
    if by_initial != _UNDECIDED and is_joined:
        return by_initial, 1
    may_be_object = False
    for meaning in meanings:
        if match.doubtful and _is_named(resolver, meaning.name):
            return meaning.name, meaning.is_subject
        may_be_object = may_be_object or not (meaning.is_subject or meaning.is_surname)
        if _is_at_named(resolver, meaning.name, False):
            at_named = _only(at_named, meaning.name)
    if match.doubtful or is_extended:
        return NOBODY, 0
    if not may_be_object:
        if resolver.strangers[match.phrase] == state.turn:
            return NOBODY, 0
        # With no full name to go by, a surname needs its bearer's club beside it.
        if at_named != _UNDECIDED:
            return at_named, 1
    return _among(resolver, meanings) if len(meanings) else (NOBODY, 0)


@compiled
def _only(so_far: int, name: int) -> int:
    """NOBODY once there have been two."""
    return name if so_far in (_UNDECIDED, name) else NOBODY
