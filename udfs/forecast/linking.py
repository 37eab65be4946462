"""Articles to claims."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...conf.presets import Preset
from ...schemas.arrow import arrow_shape
from ...schemas.forecast import CLAIMS
from ..ragged import Ragged, offsets_of, spans
from ..text.phrases import QUALIFIER
from ..text.tokens import Tokens
from ..text.words import phrase_words
from .gazetteer import Gazetteer
from .matches import possible_matches
from .names import GIVEN, NEVER, NOBODY
from .ordinary import Ordinary
from .pairing import ARTICLE, Batch, claims_in

LINK = arrow_shape(
    CLAIMS,
    "window_close",
    "known_from",
    "known_until",
    "subject",
    "object",
    "subject_words",
    "object_words",
    "context",
    "objects_named",
    "status",
    "chances",
    "reader",
)


def link_batch(batch: pa.RecordBatch, gazetteer: Gazetteer, ordinary: Ordinary | None = None) -> pa.RecordBatch:
    """From `article_id`, `text`, `subject` and `published_at` to unread claims. Other columns are carried along."""
    preset, tokens = gazetteer.preset, Tokens.split(batch["text"], gazetteer.abbreviations)
    given = pc.if_else(pc.equal(batch["subject"], ""), None, batch["subject"])
    closes = _window_closes(batch["published_at"], preset)
    articles = _articles(batch, closes, given, gazetteer)
    to_pair = Batch(
        articles=articles,
        texts=tokens.words.texts,
        spans=tokens.words.spans,
        after=tokens.after,
        offsets=tokens.spelt.offsets,
        candidates=possible_matches(tokens, gazetteer, ordinary, articles["day"]),
        rules=gazetteer.forbidden.rules,
        needs_fact=preset.needs_fact,
        is_either=preset.subject_type == preset.object_type,
    )
    claims = claims_in(to_pair, gazetteer.names)
    found = claims.rows.filled
    given = given.take(found["row"])
    links = {
        "window_close": closes.take(found["row"]),
        "known_from": found["known_from"].astype(np.int32),
        "known_until": pa.array(found["known_until"].astype(np.int32), mask=found["known_until"] == NEVER),
        "subject": pc.if_else(found["subject"] == GIVEN, given, gazetteer.spelt.take(found["subject"])),
        "object": gazetteer.spelt.take(pa.array(found["object"], mask=found["object"] == NOBODY)),
        "subject_words": pc.coalesce(_as_written(tokens, found["subject_start"], found["subject_stop"]), given),
        "object_words": _as_written(tokens, found["object_start"], found["object_stop"]),
        "context": pc.ascii_rtrim_whitespace(claims.contexts.to_arrow()),
        "objects_named": found["objects_named"],
        # With no object there is no move to tell of, and nothing to read.
        "status": pc.if_else(found["object"] == NOBODY, "none", None),
        **dict.fromkeys(("chances", "reader"), pa.nulls(len(found))),
    }
    carried = batch.drop_columns(["text", "subject"]).take(found["row"])
    linked = pa.record_batch(links).cast(LINK)
    return pa.RecordBatch.from_arrays([*carried.columns, *linked.columns], [*carried.schema.names, *LINK.names])


def with_credit(articles: pa.RecordBatch) -> pa.RecordBatch:
    """Without `url`, whose host stands in for a missing `outlet`."""
    host = pc.struct_field(pc.extract_regex(articles["url"], "//(?P<host>[^/?#]+)"), "host")
    credited = articles.set_column(
        articles.schema.get_field_index("outlet"), "outlet", pc.coalesce(articles["outlet"], host)
    )
    return credited.drop_columns("url")


def _articles(batch: pa.RecordBatch, closes: pa.Array, given: pa.Array, gazetteer: Gazetteer) -> np.ndarray:
    articles = np.zeros(batch.num_rows, ARTICLE)
    articles["day"] = batch["published_at"].cast(pa.int32()).to_numpy()
    articles["close"] = closes.fill_null(NEVER - 1).to_numpy()
    articles["rule_key"] = gazetteer.forbidden.article_keys(batch["article_id"])
    articles["given"] = articles["given_phrase"] = NOBODY
    if len(rows := np.flatnonzero(given.is_valid())):
        written = given.take(rows)
        phrases = pa.array(map(" ".join, phrase_words(QUALIFIER.sub("", name) for name in written.to_pylist())))
        articles["given"][rows] = pc.index_in(written, gazetteer.spelt).fill_null(GIVEN)
        articles["given_phrase"][rows] = pc.index_in(phrases, gazetteer.plain_phrases).fill_null(NOBODY)
        articles["given_key"][rows] = gazetteer.forbidden.name_keys(written.to_pylist())
    return articles


def _window_closes(days: pa.Array, preset: Preset) -> pa.Array:
    """Null for a day after the last close."""
    numbers = days.cast(pa.int32()).to_numpy()
    if preset.horizon_days:
        return pa.array(numbers + np.int32(preset.horizon_days))
    first, last = pc.min(days).as_py(), pc.max(days).as_py()
    closes = pa.array(preset.closes_for(first, last), pa.date32()).cast(pa.int32())
    places = np.searchsorted(closes.to_numpy(), numbers)
    return closes.take(pa.array(places, mask=places == len(closes)))


def _as_written(tokens: Tokens, starts: np.ndarray, stops: np.ndarray) -> pa.Array:
    words = Ragged(tokens.spelt.values[spans(starts, stops - starts)], offsets_of(stops - starts))
    return pc.if_else(starts == stops, None, _joined(words, tokens.words.spellings.cast(pa.string())))


def _joined(lists: Ragged, words: pa.Array) -> pa.Array:
    return pc.binary_join(pa.ListArray.from_arrays(lists.offsets.astype(np.int32), words.take(lists.values)), " ")
