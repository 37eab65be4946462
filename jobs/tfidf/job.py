"""`tfidf articles`."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...conf.settings import DEFAULTS, Settings, Tfidf
from ...schemas.inputs import ARTICLES
from ...schemas.table import Table
from ...schemas.vectors import ARTICLE_VECTORS, ARTICLE_VOCABULARY
from ..frames import fingerprint, spread, to_arrow
from ..lake import Lake
from ..progress import say
from ..run import Run, running
from .steps import article_text, count_terms, vectors_of, vocabulary_of


def tfidf_articles(lake: Lake, settings: Settings = DEFAULTS) -> Run:
    """Write `article_vectors` and `article_vocabulary`."""
    with running(lake, "tfidf articles", tfidf=settings.tfidf) as run:
        documents = run.read(ARTICLES).select(F.col("article_id").alias("id"), article_text().alias("text"))
        _vectorise(run, spread(documents), settings.tfidf, ARTICLE_VECTORS, ARTICLE_VOCABULARY)
    return run


def _vectorise(run: Run, documents: DataFrame, settings: Tfidf, vectors: Table, vocabulary: Table) -> None:
    say("Counting terms")
    blocks = count_terms(run, documents, settings)
    total = blocks.agg(F.sum(F.size("ids"))).collect()[0][0] or 0
    terms = run.cache(vocabulary_of(blocks, settings).withColumn("idf", F.log(F.lit(total) / F.col("df"))))
    known = to_arrow(terms.select("term", F.col("idf").cast("float")))
    mark = F.lit(fingerprint(settings, run.versions_read))
    say("Writing vectors")
    weighted = vectors_of(run, blocks, known["term"].combine_chunks(), known["idf"].to_numpy())
    run.overwrite(vectors, weighted.withColumnRenamed("id", vectors.names[0]).withColumn("fingerprint", mark))
    run.overwrite(vocabulary, terms.withColumn("fingerprint", mark))
    run.counts |= {"documents": total, "terms": known.num_rows}
