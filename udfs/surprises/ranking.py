"""Ranks one entity's findings."""

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from ..ragged import offsets_of
from ..text.forms import lemma
from ..text.words import phrase_words

# How much of its score a sentence loses by saying only what the entity's lead says.
_FAMILIARITY = 0.6
_SAME_FINDING = 0.35
# Each further finding about an entity is less of a surprise.
_FATIGUE = 0.95


def in_headwords(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Rewrite `text`. An effect has few words, so "boosted" has to match "boosts"."""
    texts = [" ".join(map(lemma, words)) for words in phrase_words(batch["text"].fill_null("").to_pylist())]
    return batch.set_column(batch.schema.get_field_index("text"), "text", pa.array(texts, batch["text"].type))


def _unit_rows(indices: pd.Series, values: pd.Series, width: int) -> sparse.csr_array:
    offsets = offsets_of(np.array([len(row) for row in indices]))
    matrix = sparse.csr_array((np.concatenate([*values]), np.concatenate([*indices]), offsets), (len(indices), width))
    return sparse.diags_array(1 / np.maximum(np.sqrt(matrix.power(2).sum(axis=1)), 1e-9)) @ matrix


def ranked(rows: pd.DataFrame, terms: int) -> pd.DataFrame:
    """From `score` and TF-IDF vectors, to the distinct findings with `repeats`. A row with no score is the lead."""
    rows = rows.sort_values(["score", "sentence", "title", "document"], ascending=[False, True, True, True])
    vectors = _unit_rows(rows["indices"], rows["values"], terms)
    is_finding = rows["score"].notna().to_numpy()
    findings, leads = vectors[is_finding], vectors[~is_finding]
    usual = (findings @ leads.T).toarray().max(axis=1, initial=0)
    rows = rows[is_finding].drop(columns=["indices", "values"])
    scores = rows["score"].to_numpy() * (1 - _FAMILIARITY * usual)
    alike = (findings @ findings.T).toarray() > _SAME_FINDING
    repeats: dict[int, int] = {}
    for row in np.argsort(-scores, kind="stable"):
        first = next((kept for kept in repeats if alike[kept, row]), row)
        repeats[first] = repeats.get(first, -1) + 1
    order = list(repeats)
    final = scores[order] * _FATIGUE ** np.arange(len(order))
    return rows.iloc[order].assign(score=final.round(6), repeats=list(repeats.values()))
