"""Every setting, with its default and its meaning."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, is_dataclass
from datetime import date
from typing import Any, Literal


def setting(default: Any, meaning: str, least: float | None = None, most: float | None = None) -> Any:
    return field(default=default, metadata={"meaning": meaning, "least": least, "most": most})


@dataclass(frozen=True)
class Spark:
    cores: int = setting(0, "Cores of the local session; 0 takes all.", 0)
    memory_gb: int = setting(0, "Heap of the local session; 0 takes 1 a core and 1 more, up to a quarter of memory.", 0)
    jars: str = setting("", "A folder that holds the Delta and other jars, in place of downloading them.")
    repository: str = setting("", "A Maven repository to try besides Maven Central.")


@dataclass(frozen=True)
class Tfidf:
    stem: bool = setting(False, "Pass each distinct word through Spark NLP: normalising, stop words and stems.")
    pipeline: str = setting("", "A saved Spark NLP PipelineModel to use in its place, from `text` to `terms`.")
    min_df: int = setting(1, "Leave out terms in fewer documents than this.", 1)
    max_terms: int = setting(1_000_000, "Keep only this many of the commonest terms.", 1)


@dataclass(frozen=True)
class Wikipedia:
    split_mb: float = setting(64.0, "The most bzip2 that one task reads; of plain XML, four times this.", 0.001)
    commit_mb: float = setting(8192.0, "Commit after this much of a load of many files, so that it can resume.", 0)


@dataclass(frozen=True)
class Paper:
    weighting: Literal["mean", "linear", "log", "quad"] = setting("linear", "h(N): 1/N, 1, log N or αN².")
    alpha: float = setting(0.01, "α of the quad weighting.", 0)
    look_back_days: int = setting(0, "c: use the rows of the last c days; 0 uses the whole window.", 0)
    min_rows: int = setting(1, "The fewest rows N for which an object is scored.", 1)
    threshold: float = setting(0.3, "θ of paper-text and paper-features.", 0)
    confidence_threshold: float = setting(0.2, "θ of paper-confidence.", 0)
    gamma: float = setting(0.2, "γ, the price of low confidence.", 0, 0.2499)
    max_objects: int = setting(5, "Drop articles that name more objects than this.", 1)
    min_case_rows: int = setting(10, "Learn only from cases with this many rows. The paper used 50.", 1)
    stay_share: float = setting(0.1, "The share of staying cases to learn from.", 0, 1)
    l2: float = setting(1e-4, "The weight of the L2 penalty.", 0)
    iterations: int = setting(30, "The most L-BFGS steps.", 1)
    tasks: int = setting(0, "Partitions to train on; 0 chooses by the size of the rows.", 0)
    stem_in_protocol: bool = setting(True, "Stem with Spark NLP in the paper's protocol, as the paper did.")
    splits: int = setting(100, "Random splits in the paper's protocol.", 1)
    validation_share: float = setting(0.2, "The share of cases that each split validates on.", 0.01, 0.99)


@dataclass(frozen=True)
class Forecast:
    preset: str = setting("football", "The domain: a shipped preset's name, or a TOML file.")
    facts_through: date | None = setting(None, "The day up to which the facts are complete; else the newest fact's.")
    wikipedia_aliases: Literal["auto", "always", "never"] = setting(
        "auto", "Link with `wiki_aliases`; auto does so for the names that `entities` does not list."
    )
    encoder: str = setting(
        "sentence-transformers/all-MiniLM-L6-v2", "The encoder that reads claims: a hub name, or a folder with a copy."
    )
    shipped: bool = setting(False, "Use the shipped chooser as it is, whatever history the lake holds.")
    evidence: int = setting(10, "The most articles listed behind a forecast.", 1)
    signals: Literal["text", "outlet", "timing"] = setting(
        "timing", "What the default model uses besides the facts: text alone, also the outlet, or also timing."
    )
    training_claims: int = setting(300_000, "The default model learns from a sample of cases with this many claims.", 1)
    leads: tuple[int, ...] = setting((30, 14, 1), "Days before the close at which the forward protocol forecasts.", 1)
    min_articles: int = setting(3, "The fewest articles for the forward protocol to score a case.", 1)
    score_from: date | None = setting(None, "The first closing day that the forward protocol scores.")
    paper: Paper = Paper()


@dataclass(frozen=True)
class RecurrencePaper:
    unit: Literal["year", "month", "week", "day"] = setting("year", "The unit of time.")
    cap: int = setting(0, "N: sample at most this many matches, by decade; 0 takes all.", 0)
    window: int = setting(5, "The moving average's width, in units.", 1, 10_000)
    alpha: float = setting(0.3, "α: the cutoff's weight on the moving average's variance.", 0)
    beta: float = setting(0.0, "β: the cutoff's weight on its mean.", 0)


@dataclass(frozen=True)
class Recurrence:
    discover_terms: int = setting(8000, "How many of the commonest words and phrases `discover` tries.", 1, 100_000)
    paper: RecurrencePaper = RecurrencePaper()


@dataclass(frozen=True)
class Surprises:
    encoder: str = setting("FacebookAI/roberta-base", "The default model's encoder: a hub name or a local folder.")
    opinion_encoder: str = setting(
        "MoritzLaurer/deberta-v3-large-zeroshot-v2.0", "The same for the large model that gives the second opinion."
    )
    paper_encoder: str = setting("google-bert/bert-base-cased", "The same for the paper's model.")
    shipped: bool = setting(False, "Use the shipped model even if the lake holds one of its own.")
    screen: float = setting(0.03, "The first stage's least probability for BERT to see a sentence; 0 passes all.", 0, 1)
    second_opinions: int = setting(
        2000, "The most findings that the large model reads; 0 does without it.", 0, 1_000_000
    )
    epochs: int = setting(3, "Passes over the training sentences.", 1)
    weak_labels: int = setting(600, "The most weak labels to mine from the lake.", 0, 100_000)
    weak_share: float = setting(0.15, "The share of entities that training may see.", 0, 1)
    screen_examples: int = setting(10_000, "Mentions that BERT scores to teach the first stage.", 0, 500_000)


@dataclass(frozen=True)
class Settings:
    seed: int = setting(0, "Seeds every sample and split.", 0)
    catalog: str = setting("", "A catalog database in which each job registers the lake's tables.")
    spark: Spark = Spark()
    tfidf: Tfidf = Tfidf()
    wikipedia: Wikipedia = Wikipedia()
    forecast: Forecast = Forecast()
    recurrence: Recurrence = Recurrence()
    surprises: Surprises = Surprises()

    def __repr__(self) -> str:
        """Only what differs from the defaults. In full, it would fill every job's `help`."""
        return f"Settings({', '.join(_differences(self))})"


def _differences(section: Any, prefix: str = "") -> Iterator[str]:
    for declared in fields(section):
        value = getattr(section, declared.name)
        if is_dataclass(value):
            yield from _differences(value, f"{prefix}{declared.name}.")
        elif value != declared.default:
            yield f"{prefix}{declared.name}={value!r}"


DEFAULTS = Settings()
