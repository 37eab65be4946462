"""`surprises run`, `train`, `review` and `evaluate`."""

import os
from collections.abc import Mapping
from dataclasses import replace

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...conf.errors import SakiyomiError, unknown
from ...conf.settings import DEFAULTS, Settings, Surprises
from ...schemas.inputs import ARTICLES, BLOCKED_ALIASES, FORBIDDEN_LINKS
from ...schemas.records import METRICS, MODELS
from ...schemas.surprises import POLARITIES, REVIEW_ITEMS, SURPRISE_ENTITIES, SURPRISES
from ...schemas.wikipedia import WIKI_ALIASES, WIKI_DUMPS, WIKI_LINKS, WIKI_PAGES, WIKI_SECTIONS
from ...udfs.arrays import pack
from ..bert.scoring import Judge
from ..files.sources import stage
from ..lake import Derivation, Job, Lake, Run, running
from ..lake.rows import metric_rows, model_row
from ..runtime.frames import digest, literal_frame
from ..runtime.progress import say
from ..runtime.storage import Location, Paths
from ..text.corrections import corrections_of
from .entities import corrected_entities
from .examples import LABEL_LAYOUT, Lesson, own_examples, written_examples
from .model import Library, SurpriseModel
from .opinions import second_judge
from .passages import SOURCES, article_passages, base_url_of, prose_passages
from .polarities import learned_polarities
from .registry import SURPRISE_MODELS
from .review import SHEET_LAYOUT, answers_in, as_csv, best_findings, blinded, figures_by_model, random_sentences
from .shipping import check_export, shipped_adapter
from .wiki_examples import shipped_labels, with_wiki_examples

_MOST_SHEET_ROWS = 10_000


def surprises_run(
    lake: Lake, settings: Settings = DEFAULTS, *, model: str = SURPRISE_MODELS.default, source: str = "wikipedia"
) -> Run:
    """Fill `surprises` from Wikipedia's sections, or from the news with `source="articles"`."""
    chosen = SURPRISE_MODELS[model]
    if source not in SOURCES:
        raise unknown("source", source, SOURCES)
    if source not in chosen.sources:
        raise SakiyomiError(f"the model {model} reads only {' and '.join(chosen.sources)}. Use another for {source}.")
    with running(lake, "surprises run", settings, model=model, source=source, surprises=settings.surprises) as job:
        tables, judge = job.tables, _judge(job, chosen, settings.surprises)
        base_url = base_url_of(tables.read(WIKI_DUMPS)) if tables.has(WIKI_DUMPS) else None
        library = Library(
            source=source,
            passages=_passages(job, source, base_url),
            pages=tables.read_or_empty(WIKI_PAGES),
            sections=tables.read_or_empty(WIKI_SECTIONS),
            links=tables.read_or_empty(WIKI_LINKS),
            aliases=tables.read_or_empty(WIKI_ALIASES),
            base_url=base_url,
            entities=_entities(job, chosen, judge, second_judge(settings.surprises))
            if chosen.judges_entities
            else lake.empty(SURPRISE_ENTITIES),
            corrections=corrections_of(tables.read_or_none(BLOCKED_ALIASES), tables.read_or_none(FORBIDDEN_LINKS)),
        )
        findings = chosen.find(job.scratch, judge, library, settings.surprises)
        found = job.scratch.cache(findings.rows.withColumns({"model": F.lit(model), "source": F.lit(source)}))
        by_kind = {f"{kind}s": count for kind, count in found.groupBy("kind").count().collect()}
        job.record.counts |= findings.counts | {"benefits": 0, "pitfalls": 0} | by_kind
        tables.replace(SURPRISES, found, [{"model": model, "source": source}])
    return job.result()


def surprises_train(
    lake: Lake,
    settings: Settings = DEFAULTS,
    *,
    model: str = SURPRISE_MODELS.default,
    labels: Paths = (),
    export: str | os.PathLike | None = None,
) -> Run:
    """Train a model and store it in the lake, where later runs use it in place of the shipped one."""
    chosen = SURPRISE_MODELS[model]
    with running(lake, "surprises train", settings, model=model, labels=labels, surprises=settings.surprises) as job:
        target = Location(lake.spark, export) if export else None
        staged = stage(job.scratch, labels, LABEL_LAYOUT) if labels else None
        job.record.notes += staged.notes if staged else []
        lesson = Lesson({"written": written_examples(), "own": own_examples(staged) if staged else []})
        if chosen.learns_from_lake:
            if job.tables.has(WIKI_SECTIONS) and settings.surprises.weak_labels:
                lesson = with_wiki_examples(job.scratch, lesson, job.tables.read(WIKI_SECTIONS), settings)
            shipped = len(shipped_labels())
            job.record.counts |= {"shipped labels": shipped, "shipped labels matched": lesson.labels_matched}
            if target:
                check_export(target.name, lesson.labels_matched, shipped)
        job.record.counts |= {f"{group} sentences": len(examples) for group, examples in lesson.groups.items()}
        say(f"Training on {len(lesson.examples):,} sentences")
        provenance = {"encoder": chosen.encoder(settings.surprises), "entities": lesson.entities}
        adapter = pack(provenance | chosen.fit(job.scratch, lesson, settings))
        derivation = Derivation(data=(lesson.examples, settings.seed), settings=settings.surprises, code=chosen.version)
        name = _stored_name(chosen)
        job.tables.replace(MODELS, model_row(job.scratch, name, derivation, adapter), [{"name": name}])
        if target:
            target.save(adapter)
    return job.result()


def surprises_review(
    lake: Lake,
    sheet: str | os.PathLike = "review.csv",
    settings: Settings = DEFAULTS,
    *,
    model: str = SURPRISE_MODELS.default,
    source: str = "wikipedia",
    top: int = 50,
    random: int = 25,
) -> Run:
    """Write a blind, shuffled sheet: the `top` findings of each kind and `random` other sentences of each kind."""
    if not (0 < top <= _MOST_SHEET_ROWS and 0 <= random <= _MOST_SHEET_ROWS):
        raise SakiyomiError(f"--top must be from 1, and --random from 0, to {_MOST_SHEET_ROWS:,}.")
    arguments = {"sheet": sheet, "model": model, "source": source, "top": top, "random": random}
    with running(lake, "surprises review", settings, **arguments) as job:
        target = Location(lake.spark, sheet)
        if target.exists():
            raise SakiyomiError(f"{sheet} exists, and may hold a judge's answers. Name a new file.")
        findings = job.tables.read(SURPRISES).where((F.col("model") == model) & (F.col("source") == source))
        best = best_findings(findings, _judge(job, SURPRISE_MODELS[model], settings.surprises).parts["entities"], top)
        if not best:
            raise SakiyomiError(f"the model {model} has no findings from {source}. Run `sakiyomi surprises run` first.")
        drawn = random_sentences(job.scratch, best, findings, _passages(job, source), random, settings.seed)
        items = blinded([{**item, "model": model} for item in best + drawn], job.record.id)
        target.save(as_csv(items))
        job.tables.append(REVIEW_ITEMS, literal_frame(lake.spark, items, REVIEW_ITEMS.ddl))
        job.record.counts |= {"findings": len(best), "random sentences": len(drawn)}
        job.record.notes.append(f"Give each judge a copy of {sheet}, to answer Yes, No or ? in its last column.")
    return job.result()


def surprises_evaluate(
    lake: Lake,
    paths: Paths,
    settings: Settings = DEFAULTS,
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
) -> Run:
    """From one sheet for each judge: precision by rank under C1 to C4, and Cohen's kappa."""
    with running(lake, "surprises evaluate", settings, paths=paths) as job:
        sheets = stage(job.scratch, paths, replace(SHEET_LAYOUT, chosen=columns or {}), encoding)
        answers = answers_in(sheets, job.tables.read(REVIEW_ITEMS))
        job.record.notes += sheets.notes
        job.record.counts |= {"judges": len(sheets.names), "items": len(answers)}
        job.tables.append(METRICS, metric_rows(lake.spark, "surprises", figures_by_model(answers)))
    return job.result()


def _stored_name(model: SurpriseModel) -> str:
    return f"surprises {model.name}"


def _judge(job: Job, model: SurpriseModel, settings: Surprises) -> Judge:
    """With the lake's own adapter, or else the shipped one."""
    stored = None if settings.shipped else job.tables.read_or_none(MODELS)
    own = stored.where(F.col("name") == _stored_name(model)).first() if stored else None
    return Judge(model.encoder(settings), bytes(own.weights) if own else shipped_adapter(model.name))


def _passages(job: Job, source: str, base_url: str | None = None) -> DataFrame:
    if source == "wikipedia":
        return prose_passages(job.tables.read(WIKI_SECTIONS), base_url)
    return article_passages(job.tables.read(ARTICLES))


def _entities(job: Job, model: SurpriseModel, judge: Judge, second: Judge | None) -> DataFrame:
    """Bring `surprise_entities` up to date, and correct it. Users' own polarities are enough without a dump."""
    tables, learned = job.tables, job.lake.empty(SURPRISE_ENTITIES)
    if tables.has(WIKI_SECTIONS) or not tables.has(POLARITIES):
        sections = tables.read(WIKI_SECTIONS)
        pages = tables.read(WIKI_PAGES).agg(digest("page_id", "run_id")).collect()[0][0]
        data = judge.digest, second.digest if second else None, pages
        derivation = Derivation(data=data, settings=None, code=model.version)
        if not derivation.is_in(tables.read_or_none(SURPRISE_ENTITIES)):
            judged = derivation.stamped(learned_polarities(job.scratch, judge, second, sections))
            tables.overwrite(SURPRISE_ENTITIES, job.scratch.computed(judged))
        learned = tables.read(SURPRISE_ENTITIES)
    corrected = corrected_entities(learned, tables.read_or_none(POLARITIES), tables.read_or_empty(WIKI_PAGES))
    entities = job.scratch.cache(corrected)
    job.record.counts |= {f"{name} entities": count for name, count in entities.groupBy("polarity").count().collect()}
    return entities
