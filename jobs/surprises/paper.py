"""The published model: rules on headings, and one layer on a frozen encoder."""

from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...conf.settings import Settings, Surprises
from ...udfs.bert.pieces import ENTITY
from ..bert.encoders import encoder_folder
from ..bert.scoring import Judge, probability, with_logits
from ..runtime.scratch import Scratch
from .entities import has_heading
from .examples import Lesson, have_effect
from .model import Findings, Library, SurpriseModel
from .passages import PLACE, sentences, wiki_passages

_ANSWERS = ("no benefit", "benefit")


class PaperSurprises(SurpriseModel):
    name, version = "paper", 1
    sources = ("wikipedia",)

    def encoder(self, settings: Surprises) -> str:
        return settings.paper_encoder

    def fit(self, scratch: Scratch, lesson: Lesson, settings: Settings) -> dict[str, Any]:
        from ...udfs.bert.checkpoint import load_encoder
        from ...udfs.bert.training import train_head

        encoder, pieces = load_encoder(encoder_folder(self.encoder(settings.surprises)))
        texts = [example.masked for example in lesson.effects]
        return train_head(encoder, pieces, texts, have_effect("benefit", lesson.effects), settings.seed)

    def find(self, scratch: Scratch, judge: Judge, library: Library, settings: Surprises) -> Findings:
        scored = with_logits(scratch, judge, _candidates(library.sections, library.base_url))
        score = F.round(probability(range(len(_ANSWERS)), _ANSWERS.index("benefit")), 6).alias("score")
        constants = (
            F.lit("benefit").alias("kind"),
            F.lit(0).alias("repeats"),
            F.lit(None).cast("string").alias("effect"),
        )
        return Findings(scored.select(*PLACE, "entity", "sentence", score, *constants), {})


def _candidates(sections: DataFrame, base_url: str | None) -> DataFrame:
    """Sentences that hold the title, under a heading that sounds good, in an article with a Cause section."""
    negative = sections.where(has_heading("^causes?$")).select("page_id")
    sounding_good = sections.where(F.lower("heading").rlike("benefit|advantage|positive"))
    rows = sentences(wiki_passages(sounding_good.join(negative, "page_id", "left_semi"), base_url))
    title = F.concat(F.lit("(?iu)"), F.regexp_replace("title", r"([^\p{L}\p{N}])", r"\\$1"))
    masked = rows.withColumn("masked", F.regexp_replace("sentence", title, F.lit(ENTITY)))
    return masked.where(F.regexp_like("sentence", title)).withColumn("entity", F.col("title"))
