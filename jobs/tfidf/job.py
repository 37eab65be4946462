"""`tfidf articles` and `tfidf wikipedia`."""

from functools import partial

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...conf import versions
from ...conf.settings import DEFAULTS, Settings, Tfidf
from ...schemas.arrow import arrow_shape
from ...schemas.inputs import ARTICLES
from ...schemas.table import Table
from ...schemas.vectors import ARTICLE_VECTORS, ARTICLE_VOCABULARY, WIKI_VECTORS, WIKI_VOCABULARY
from ...schemas.wikipedia import WIKI_PAGES, WIKI_SECTIONS
from ...udfs.text.terms import whole_documents
from ..lake import Derivation, Job, Lake, Run, running
from ..runtime.progress import say
from ..runtime.streams import Stream
from ..text.stemming import pipeline_digest
from ..text.terms import article_texts, count_terms, vectors_of, vocabulary_of


def tfidf_articles(lake: Lake, settings: Settings = DEFAULTS) -> Run:
    """Write `article_vectors` and `article_vocabulary`."""
    with running(lake, "tfidf articles", settings, tfidf=settings.tfidf) as job:
        documents = article_texts(job.tables.stream(ARTICLES, "article_id", "title", "text"))
        blocks = count_terms(job.scratch, [documents.metered(job.scratch, "Counting terms")], settings.tfidf)
        _vectorise(job, blocks, _documents_in(blocks), settings.tfidf, ARTICLE_VECTORS, ARTICLE_VOCABULARY)
    return job.result()


def tfidf_wikipedia(lake: Lake, settings: Settings = DEFAULTS) -> Run:
    """Write `wiki_vectors` and `wiki_vocabulary`."""
    with running(lake, "tfidf wikipedia", settings, tfidf=settings.tfidf) as job:
        sections = job.tables.read(WIKI_SECTIONS).select("page_id", "text")
        articles = job.tables.read(WIKI_PAGES).where(F.col("redirect_to").isNull()).select("page_id")
        blank = Stream.of(articles.join(sections, "page_id", "left_anti").withColumn("text", F.lit("")))

        def counted(parts: Stream) -> DataFrame:
            documents = parts.metered(job.scratch, "Counting terms").map(whole_documents, parts.shape)
            return count_terms(job.scratch, [documents, blank], settings.tfidf)

        # A load leaves each page's sections together, so the text need not be shuffled. Other writers may part them.
        blocks, total = counted(job.tables.stream(WIKI_SECTIONS, "page_id", "text")), articles.count()
        if _documents_in(blocks) != total:
            blocks = counted(Stream.of(sections.repartition("page_id").sortWithinPartitions("page_id")))
        _vectorise(job, blocks, total, settings.tfidf, WIKI_VECTORS, WIKI_VOCABULARY)
    return job.result()


def _documents_in(blocks: DataFrame) -> int:
    return blocks.agg(F.sum("documents")).collect()[0][0] or 0


def _vectorise(job: Job, blocks: DataFrame, total: int, settings: Tfidf, vectors: Table, vocabulary: Table) -> None:
    terms = vocabulary_of(job.scratch, blocks, settings)
    idf = np.log(total / terms["df"].to_numpy())
    terms = terms.append_column("idf", pa.array(idf)).append_column("term_id", pa.arange(0, len(idf)).cast(pa.int32()))
    data = job.tables.versions_read, pipeline_digest(job.lake.spark, settings)
    stamp = "fingerprint", Derivation(data=data, settings=settings, code=versions.TERMS).fingerprint
    say("Writing vectors")
    # The counts are weighted as they are written: keeping the vectors first would write them twice.
    rows = {
        vocabulary: Stream.from_driver(job.scratch, terms),
        vectors: vectors_of(
            job.scratch, blocks, arrow_shape(vectors, vectors.names[0]).field(0), terms["term"], idf.astype(np.float32)
        ),
    }
    with job.lake.transaction(*rows):
        job.lake.concurrently(*(partial(job.tables.pour, it, rows[it].with_constant(*stamp)) for it in rows))
    job.record.counts |= {"documents": total, "terms": terms.num_rows}
