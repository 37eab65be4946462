"""The published models' rows. A row's features are its article's terms and outlet, its timing and a constant.

Rows travel with their articles: each of those has `indices`, `values`, and an `article` with `id`, `outlet` and `rows`.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from scipy.special import expit

from ..matrices import matrix_of
from ..parcels import Packer, by_bucket
from ..ragged import Ragged
from ..text.terms import incidence


class Columns(NamedTuple):
    """The features' order: so many terms, these outlets, the timing and the constant."""

    terms: int
    outlets: pa.Array


@dataclass(frozen=True)
class PaperRows:
    """Unscaled. `text` holds each article's term frequencies once, and `rest` each row's other features."""

    fields: pa.RecordBatch
    article: np.ndarray
    text: sparse.csr_array
    rest: sparse.csr_array

    @classmethod
    def of(cls, articles: pa.RecordBatch, columns: Columns) -> "PaperRows":
        listed = articles["article"].field("rows")
        fields, article = pa.record_batch(listed.flatten()), pc.list_parent_indices(listed).to_numpy()
        outlet = pc.index_in(articles["article"].field("outlet"), columns.outlets).fill_null(-1).to_numpy()[article]
        known = np.flatnonzero(outlet >= 0)
        one_hot = sparse.csr_array((np.ones(len(known)), (known, outlet[known])), (len(outlet), len(columns.outlets)))
        dense = sparse.csr_array(np.column_stack([fields["days"].to_numpy(), np.ones(len(outlet))]))
        text = matrix_of(articles, columns.terms).astype(np.float64)
        return cls(fields, article, text, sparse.hstack([one_hot, dense], format="csr"))

    def text_times(self, weights: np.ndarray) -> np.ndarray:
        return (self.text @ weights)[self.article]

    def by_article(self, values: np.ndarray) -> np.ndarray:
        """Sums over each article's rows."""
        own_article = Ragged(self.article, np.arange(len(self.article) + 1))
        return incidence(own_article, self.text.shape[0]).T @ values


def dealt(articles: Iterable[pa.RecordBatch], packer: Packer) -> Iterator[pa.RecordBatch]:
    for batch in articles:
        yield packer.by_key(pa.table(batch.append_column("id", batch["article"].field("id"))), "id")


def in_order(parcels: Iterable[pa.RecordBatch], packer: Packer) -> Iterator[pa.RecordBatch]:
    """One parcel for each bucket. A fixed order makes sums, and so models, repeat exactly."""
    return (packer.for_bucket(articles.sort_by("id"), bucket) for bucket, articles in by_bucket(parcels))


def scored(articles: pa.RecordBatch, model: Mapping[str, Any], first_fold: int) -> pa.RecordBatch:
    """The rows whose `fold` the model has, with `article_id`, and f or f·g as `score`."""
    terms = len(model["terms"])
    rows = PaperRows.of(articles, Columns(terms, pa.array(model["outlets"], pa.string())))
    fold = rows.fields["fold"].to_numpy() - first_fold
    own = np.flatnonzero((fold >= 0) & (fold < model["f"].shape[1]))
    article, fold, rest = rows.article[own], fold[own], rows.rest[own].tocoo()
    scores = np.ones(len(own))
    for factor in model.keys() & {"f", "g"}:
        of_terms, of_rest = np.split(model[factor], [terms])
        by_rest = np.bincount(rest.row, rest.data * of_rest[rest.col, fold[rest.row]], len(own))
        scores *= expit((rows.text @ of_terms)[article, fold] + by_rest)
    named = rows.fields.take(own).append_column("article_id", articles["article"].field("id").take(article))
    return named.append_column("score", pa.array(scores))
