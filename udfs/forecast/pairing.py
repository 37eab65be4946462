"""Each article's mentions, as pairs of a subject and an object."""

from typing import Any, NamedTuple

import numpy as np

from ..text.buffers import Rows, Strings, Texts, filled, int_fields, new_row, push, top
from ..text.compiling import compiled, scanner
from .contexts import LONGEST_CONTEXT, Article, longest_mention, write_context
from .forbidding import ANY, forbids
from .matches import Candidates
from .mentions import MENTION, Resolver, known_meanings, pick_subject, resolve
from .names import GIVEN, NEVER, NOBODY, Names, listed

# Of its own `subject`: `given` is the name, or GIVEN, or NOBODY; and `given_phrase` the phrase, or NOBODY.
ARTICLE = int_fields("day", "close", "given", "given_phrase", "given_key", "rule_key")
# The starts and stops are of each name's longest mention.
_CLAIM = int_fields(
    *("row", "known_from", "known_until", "subject", "object", "objects_named"),
    *("subject_start", "subject_stop", "object_start", "object_stop"),
)
# A list of every deal of the summer claims nothing about any pair in it.
_MAX_PAIRS = 1000
_TYPICAL_CONTEXT = 400


class Batch(NamedTuple):
    """The articles, and how to pair their names. Where companies buy companies, each name can be either side."""

    articles: np.ndarray
    texts: Texts
    spans: np.ndarray
    after: np.ndarray
    offsets: np.ndarray
    candidates: Candidates
    rules: np.ndarray
    needs_fact: bool
    is_either: bool


class Claims(NamedTuple):
    rows: Rows
    contexts: Strings


class _Room(NamedTuple):
    """`earlier` are the mentions of the period before. `listed_in` has, for each side and name, a turn."""

    mentions: Rows
    earlier: Rows
    subjects: Rows
    objects: Rows
    listed_in: np.ndarray


def claims_in(batch: Batch, names: Names) -> Claims:
    most = len(batch.candidates.found) + 1
    size = most + len(batch.articles)
    while True:
        claims = Claims(
            Rows.with_room(size, _CLAIM), Strings.with_room(size, size * _TYPICAL_CONTEXT + LONGEST_CONTEXT)
        )
        room = _Room(
            mentions=Rows.with_room(most, MENTION),
            earlier=Rows.with_room(most, MENTION),
            subjects=Rows.with_room(most, np.int64),
            objects=Rows.with_room(most, np.int64),
            listed_in=np.zeros((2, len(names.names)), np.int64),
        )
        if _pair_all(batch, Resolver.of(names, most), room, claims):
            return claims
        size *= 4


@scanner
def _pair_all(batch: Batch, resolver: Resolver, room: _Room, claims: Claims) -> bool:
    """A name first known after the article's day changes the links from then on, so each claim has its period.

    Once its window has closed no forecast sees the article, and its links stay. False if the claims need more room.
    """
    for row in range(len(batch.articles)):
        article = batch.articles[row]
        matches = batch.candidates.found[batch.candidates.edges[row] : batch.candidates.edges[row + 1]]
        known_by, first_claim, earlier_subject = article.day, claims.rows.used[0], NOBODY
        while known_by <= article.close:
            resolve(resolver, matches, article.day, known_by, room.mentions)
            subject = _given_subject(resolver, article, batch.needs_fact)
            if _replace_earlier(room) or subject != earlier_subject or known_by == article.day:
                for claim in filled(claims.rows)[first_claim:]:
                    claim.known_until = known_by
                first_claim, earlier_subject = claims.rows.used[0], subject
                if not _add_claims(batch, row, subject, resolver, room, claims):
                    return False
            known_by = _next_change(resolver.names, matches, article, known_by)
    return True


@compiled
def _replace_earlier(room: _Room) -> bool:
    """Whether they differed."""
    count = room.mentions.used[0]
    differs = count != room.earlier.used[0]
    for place in range(count):
        now, then = room.mentions.room[place], room.earlier.room[place]
        differs |= now.start != then.start or now.stop != then.stop or now.name != then.name
        differs |= now.is_subject != then.is_subject
        room.earlier.room[place] = now
    room.earlier.used[0] = count
    return differs


@compiled
def _first_fact(names: Names, subject: int) -> int:
    days = listed(names.fact_days, max(subject, GIVEN))
    return days[0] if len(days) else NEVER


@compiled
def _sooner(soonest: int, day: int, after: int) -> int:
    return day if after < day < soonest else soonest


@compiled
def _next_change(names: Names, matches: np.ndarray, article: Any, after: int) -> int:
    soonest = _sooner(NEVER, _first_fact(names, article.given), after)
    for match in matches:
        soonest = _sooner(soonest, names.phrases[match.phrase].first_known, after)
        for meaning in listed(names.meanings, match.phrase):
            soonest = _sooner(soonest, meaning.known_from, after)
    if article.given_phrase != NOBODY:
        for meaning in listed(names.meanings, article.given_phrase):
            soonest = _sooner(soonest, meaning.known_from, after)
    return soonest


@compiled
def _given_subject(resolver: Resolver, article: Any, needs_fact: bool) -> int:
    """Whom the article's own `subject` names."""
    if article.given_phrase != NOBODY:
        called = known_meanings(resolver, article.given_phrase, True)
        for meaning in called:
            if meaning.name == article.given:
                return article.given
        if len(called):
            picked = pick_subject(resolver, called, True)
            return article.given if picked == NOBODY else picked
    # A news file's `subject` is often a section, such as Sport.
    has_fact = _first_fact(resolver.names, article.given) <= resolver.state[0].known_by
    return article.given if has_fact or not needs_fact else NOBODY


@compiled
def _list_sides(room: _Room, only: int, is_either: bool, turn: int) -> None:
    room.subjects.used[0] = room.objects.used[0] = 0
    if only != NOBODY:
        push(room.subjects, only)
    for mention in filled(room.mentions):
        if (is_either or mention.is_subject) and only == NOBODY and room.listed_in[0, mention.name] != turn:
            room.listed_in[0, mention.name] = turn
            push(room.subjects, mention.name)
        if (is_either or not mention.is_subject) and room.listed_in[1, mention.name] != turn:
            room.listed_in[1, mention.name] = turn
            push(room.objects, mention.name)


@compiled
def _add_claims(batch: Batch, row: int, only: int, resolver: Resolver, room: _Room, claims: Claims) -> bool:
    own, names, state = batch.articles[row], resolver.names, resolver.state[0]
    mentions = filled(room.mentions)
    article = Article(batch.texts, row, batch.spans, batch.after, batch.offsets[row], batch.offsets[row + 1], mentions)
    _list_sides(room, only, batch.is_either, state.turn)
    named = room.objects.used[0]
    paired = named if room.subjects.used[0] * named <= _MAX_PAIRS else 0
    for subject in filled(room.subjects):
        key = own.given_key if subject == GIVEN else names.names[subject].rule_key
        if forbids(batch.rules, own.rule_key, key, ANY):
            continue
        first_claim = claims.rows.used[0]
        # One more turn than there are objects, for the claim that has none.
        for place in range(paired + 1):
            object_ = room.objects.room[place] if place < paired else NOBODY
            if object_ == NOBODY:
                if claims.rows.used[0] > first_claim:
                    break
            elif object_ == subject or forbids(batch.rules, own.rule_key, key, names.names[object_].rule_key):
                continue
            if not _has_room(claims):
                return False
            write_context(article, subject, object_, claims.contexts)
            claim = new_row(claims.rows)
            claim.row, claim.known_from, claim.known_until = row, state.known_by, NEVER
            claim.subject, claim.object, claim.objects_named = subject, object_, named
            claim.subject_start, claim.subject_stop = longest_mention(mentions, subject)
            claim.object_start, claim.object_stop = longest_mention(mentions, object_)
    return True


@compiled
def _has_room(claims: Claims) -> bool:
    bytes_left = len(claims.contexts.data) - top(claims.contexts.edges)
    return claims.rows.used[0] < len(claims.rows.room) and bytes_left >= LONGEST_CONTEXT
