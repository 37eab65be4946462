"""`forecast run` and `forecast evaluate`."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime
from functools import partial, reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...conf import versions
from ...conf.errors import SakiyomiError, unknown
from ...conf.presets import Snapshot, load_preset
from ...conf.settings import DEFAULTS, Settings
from ...schemas.forecast import CLAIMS, FORECAST_CANDIDATES, FORECASTS, OUTCOMES, OUTLETS, STORIES
from ...schemas.inputs import ARTICLES, ENTITIES, FACTS, OUTLET_NAMES
from ...schemas.records import METRICS, MODELS
from ...udfs.arrays import pack, unpack
from ..lake import Derivation, Job, Lake, Run, running
from ..lake.rows import metric_rows, model_row
from ..runtime.days import check_age, parse_days, require_articles
from ..runtime.frames import digest, literal_frame
from ..runtime.progress import say
from .corpus import Corpus, histories_of, of_preset
from .evaluation import Attempt, Figures, comparable, forward_figures, snapshots_to_score
from .forecasting import Forecasts, OpenCases, by_training, examples_for, forecasts_of
from .knowledge import knowledge_of
from .model import ForecastModel, LearningModel, NothingToLearnError, Weights
from .outcomes import closed_cases, outcomes_of
from .paper.protocol import paper_protocol, published
from .refreshing import Refresher
from .registry import FORECAST_MODELS
from .statuses import shipped_reader
from .stories import with_previous_scores

_PROTOCOLS = ("forward", "paper")


def forecast_run(
    lake: Lake,
    settings: Settings = DEFAULTS,
    *,
    as_of: str | date | None = None,
    model: str = FORECAST_MODELS.default,
    max_age: int | None = None,
) -> Run:
    """Forecast the open window as of a day, or as of each day of "FROM..TO"."""
    chosen = FORECAST_MODELS[model]
    days = parse_days(as_of) if as_of else []
    with running(lake, "forecast run", settings, as_of=as_of, model=model, settings=settings) as job:
        corpus = corpus_of(job, settings, [chosen], max_age)
        snapshots = [corpus.preset.snapshot(day) for day in days or corpus.article_days[-1:]]
        job.record.notes += [note for snapshot in snapshots for note in corpus.window_notes(snapshot.as_of)]
        if corpus.lacks_facts(snapshots[0].as_of):
            job.record.notes.append(
                f"No fact with the predicate {corpus.preset.predicate} is dated by {snapshots[0].as_of}, so no "
                "subject has a current object."
            )
        results = [_forecasts(job, chosen, asked) for asked in by_training(job.scratch, corpus, snapshots, [chosen])]
        say("Forecasting")
        forecasts = job.scratch.cache(reduce(DataFrame.unionByName, (result.forecasts for result in results)))
        moves = F.count_if(~F.col("predicted_object").eqNullSafe(F.col("current_object")))
        job.record.counts |= forecasts.agg(F.count("*").alias("forecasts"), moves.alias("moves")).collect()[0].asDict()
        candidates = reduce(DataFrame.unionByName, (result.candidates for result in results))
        written = {FORECAST_CANDIDATES: candidates, FORECASTS: forecasts}
        if outlets := [result.outlets for result in results if result.outlets]:
            written[OUTLETS] = reduce(DataFrame.unionByName, outlets)
        scope = {"preset": F.lit(corpus.preset.name), "model": F.lit(model)}
        written = {table: rows.withColumns(scope) for table, rows in written.items()}
        keys = [{"preset": corpus.preset.name, "as_of": snapshot.as_of, "model": model} for snapshot in snapshots]
        stories = [result.stories for result in results if result.stories]
        with lake.transaction(FORECAST_CANDIDATES, FORECASTS, OUTCOMES, OUTLETS, STORIES):
            # Another forecast may have ended since this one began, and its outcomes must stay.
            job.tables.refresh(FORECASTS, OUTCOMES, STORIES)
            cases = corpus.claims
            if corpus.preset.horizon_days:
                stored = of_preset(job.tables.read_or_empty(FORECASTS), corpus.preset).drop("run_id")
                kept = stored.join(literal_frame(lake.spark, keys, FORECASTS.ddl), list(FORECASTS.key), "left_anti")
                cases = kept.unionByName(written[FORECASTS])
            writes = [partial(job.tables.replace, table, rows, keys) for table, rows in written.items()]
            if stories:
                writes.append(partial(_write_stories, job, corpus, reduce(DataFrame.unionByName, stories), snapshots))
            lake.concurrently(partial(_update_outcomes, job, corpus, cases), *writes)
    return job.result()


def forecast_evaluate(
    lake: Lake, settings: Settings = DEFAULTS, *, protocol: str = "forward", models: Sequence[str] = ()
) -> Run:
    """Back-test the models, by default all that the protocol allows, and write their figures to `metrics`."""
    if protocol not in _PROTOCOLS:
        raise unknown("protocol", protocol, _PROTOCOLS)
    named = [FORECAST_MODELS[name] for name in dict.fromkeys(models)]
    papers_own = published(named) if protocol == "paper" else None
    with running(lake, "forecast evaluate", settings, protocol=protocol, models=models, settings=settings) as job:
        chosen = papers_own or named or list(FORECAST_MODELS)
        corpus = corpus_of(job, settings, chosen)
        job.record.notes += corpus.window_notes()
        if papers_own:
            figures, counts = paper_protocol(job.scratch, corpus, papers_own)
            job.record.counts |= counts
        else:
            figures = _forward_protocol(job, corpus, chosen)
        job.tables.append(METRICS, metric_rows(lake.spark, "forecast", figures))
    return job.result()


def _forward_protocol(job: Job, corpus: Corpus, models: Sequence[ForecastModel]) -> Figures:
    snapshots = snapshots_to_score(corpus)
    job.record.notes += [note for snapshot in snapshots for note in corpus.window_notes(snapshot.as_of)]
    attempts, unlearned = [], []
    for asked in by_training(job.scratch, corpus, snapshots, models):
        first = asked.snapshots[0]
        say(f"Forecasting the window that closes on {first.window_close}")
        results, failures = [], defaultdict(list)
        for model in models:
            try:
                results.append(_forecasts(job, model, asked))
            except NothingToLearnError as error:
                failures[str(error)].append(model.name)
        attempts.append(Attempt(asked.snapshots, results))
        for cause, names in failures.items():
            unlearned.append(f"As of {first.as_of}, {', '.join(names)} could not be trained: {cause}")
    job.record.notes += unlearned
    if not (scored := comparable(attempts)):
        raise SakiyomiError(
            "there is no closed window to learn from and a later one to score. The forward protocol needs two windows "
            "with articles, and facts that reach their close. " + "".join(unlearned[-1:])
        )
    say("Scoring")
    return forward_figures(job.scratch, corpus, scored)


def corpus_of(job: Job, settings: Settings, models: Sequence[ForecastModel], max_age: int | None = None) -> Corpus:
    tables, preset = job.tables, load_preset(settings.forecast.preset)
    # Before the articles, so that no stored claim is of an article newer than those read.
    tables.refresh(CLAIMS)
    articles = tables.read(ARTICLES)
    knowledge = knowledge_of(tables.read_or_empty(FACTS), tables.read_or_empty(ENTITIES), preset)
    reader = shipped_reader(settings.forecast) if any(model.reads_claims for model in models) else None
    refresher = Refresher(job, articles, knowledge, preset, settings.forecast, reader)
    days = list(refresher.arrivals.by_day)
    require_articles(days)
    check_age(days[-1], max_age)
    claims, census = refresher.current()
    outlet_names = tables.read(OUTLET_NAMES).select("spelling", "outlet").collect() if tables.has(OUTLET_NAMES) else []
    return Corpus(
        settings=settings,
        preset=preset,
        articles=articles,
        article_days=days,
        knowledge=knowledge,
        # A move that is agreed for a day still to come does not show that the facts are complete until then.
        fact_days=[day for day in knowledge.days if day <= datetime.now(UTC).date()],
        claims=claims,
        census=census,
        histories=job.scratch.cache(histories_of(claims, knowledge.facts)),
        outlet_names=dict(sorted(outlet_names)),
    )


def _forecasts(job: Job, model: ForecastModel, asked: OpenCases) -> Forecasts:
    weights = _weights(job, model, asked) if isinstance(model, LearningModel) else {}
    return forecasts_of(job.scratch, model, weights, asked)


def _weights(job: Job, model: LearningModel, asked: OpenCases) -> Weights:
    try:
        return _learned_weights(job, model, asked)
    except NothingToLearnError as error:
        if not (shipped := model.shipped(asked.corpus, asked.corpus.as_of)):
            raise
        job.record.notes.append(f"The shipped model was used as it is: {error}")
        return shipped


def _learned_weights(job: Job, model: LearningModel, asked: OpenCases) -> Weights:
    """From `models` if they are current there, and else trained and stored."""
    corpus, name = asked.corpus, f"forecast {model.name}"
    examples = examples_for(job.scratch, model, asked)
    derivation = Derivation(data=examples.digest, settings=examples.settings, code=model.version)
    stored = job.tables.read_or_none(MODELS)
    if stored and (found := derivation.current(stored).where(F.col("name") == name).select("weights").first()):
        job.record.count("models reused")
        return unpack(found.weights)
    say(f"Training {model.name}")
    packed = pack(model.fit(job.scratch, corpus, examples))
    key = {"name": name, "fingerprint": derivation.fingerprint}
    job.tables.replace(MODELS, model_row(job.scratch, name, derivation, packed), [key])
    job.record.count("models trained")
    return unpack(packed)


def _write_stories(job: Job, corpus: Corpus, stories: DataFrame, snapshots: Sequence[Snapshot]) -> None:
    stored, preset = job.tables.read_or_none(STORIES), corpus.preset
    compared = with_previous_scores(stories, stored and of_preset(stored, preset), snapshots)
    keys = [{"preset": preset.name, "as_of": snapshot.as_of} for snapshot in snapshots]
    job.tables.replace(STORIES, compared.withColumn("preset", F.lit(preset.name)), keys)


def _update_outcomes(job: Job, corpus: Corpus, cases: DataFrame) -> None:
    closed = job.scratch.cache(closed_cases(corpus, cases))
    content, last_close = closed.agg(digest(*closed.columns), F.max("window_close")).collect()[0]
    # A day's new facts change no outcome.
    data = content, corpus.knowledge.digest(last_close or date.min)
    derivation = Derivation(data=data, settings=None, code=versions.OUTCOME_LOOKUP)
    stored = job.tables.read_or_none(OUTCOMES)
    if derivation.is_in(stored) or (stored and not last_close and of_preset(stored, corpus.preset).isEmpty()):
        return
    job.tables.replace(OUTCOMES, derivation.stamped(outcomes_of(corpus, closed)), [{"preset": corpus.preset.name}])
