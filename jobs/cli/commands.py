"""Every command, in the order of `--help`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import sakiyomi

from ...conf.registry import Registry
from ...udfs.recurrence.registry import RECURRENCE_MODELS
from ..forecast.registry import FORECAST_MODELS
from ..surprises.registry import SURPRISE_MODELS
from . import results
from .command import Command, Option, pair
from .tools import copy_encoders, copy_jars, remove_asking, submit_script

GROUPS = {
    "ingest": "load files into the lake",
    "tfidf": "write TF-IDF vectors and their vocabulary",
    "forecast": "predict which facts will change",
    "recurrence": "predict when an event happens again",
    "surprises": "find unexpected benefits and pitfalls",
}
_FORECAST_WORKERS = ("sakiyomi.udfs.forecast.default", "sakiyomi.udfs.forecast.linking")
_RECURRENCE_WORKERS = ("pandas", "sakiyomi.udfs.recurrence.answering", "sakiyomi.udfs.recurrence.events")
_SURPRISE_WORKERS = ("pandas", "sakiyomi.udfs.surprises.screening", "sakiyomi.udfs.surprises.masking")
_TFIDF_WORKERS = ("pandas", "sakiyomi.udfs.text.terms")

_FILE_OPTIONS = (
    Option("--column", dest="columns", metavar="NAME=HEADER", type=pair, action="append", help="where a column is"),
    Option("--encoding", help="the text's encoding (default: utf-8)"),
)
_DATES = Option("--dates", choices=["day-first", "month-first", "year-first"], help="how to read 01/02/24")
_AS_OF = Option("--as-of", metavar="DATE", help="the last day to use (default: the newest article's)")
_MAX_AGE = Option("--max-age", metavar="DAYS", type=int, help="fail if the newest article is older than this")
_STEM = Option("--stem", dest="set", action="append_const", const=("tfidf.stem", "true"), help="stem with Spark NLP")
_SOURCE = Option("--source", choices=["wikipedia", "articles"], help="the text to search (default: wikipedia)")


def _model(registry: Registry) -> Option:
    return Option("--model", metavar="NAME", help=", ".join(registry.names))


def _ingest(words: str, summary: str, function: Callable[[], Callable[..., Any]], *options: Option) -> Command:
    paths = Option(
        "paths", nargs="+", metavar="PATH", help="CSV, xlsx, JSON, RSS, Atom, Parquet or Delta; files, folders or globs"
    )
    return Command(
        words, summary, function, (paths, *_FILE_OPTIONS, *options), ("pandas", "sakiyomi.udfs.files.staging")
    )


def _with(details: Callable[..., None]) -> Callable[..., None]:
    return partial(results.print_run, details=details)


def _print_each(runs: "list[sakiyomi.Run]") -> None:
    printers = {command.words: command.printer for command in COMMANDS}
    for run in runs:
        printers[run.job](run)


COMMANDS = (
    Command(
        "demo",
        "run everything on a small made-up sample, in ./sakiyomi-demo",
        lambda: sakiyomi.demo,
        workers=_FORECAST_WORKERS,
        printer=_print_each,
        # It never takes the user's lake from the environment.
        default_lake="sakiyomi-demo",
    ),
    _ingest(
        "ingest articles",
        "load news: a date, and a title or text",
        lambda: sakiyomi.ingest_articles,
        _DATES,
        Option("--id-prefix", metavar="TEXT", help="put this before the file's ids, to keep them apart"),
        Option("--corrections", action="store_true", help="replace articles with the same id, however different"),
    ),
    _ingest(
        "ingest facts",
        "load the knowledge base: subject, predicate, object, valid_from",
        lambda: sakiyomi.ingest_facts,
        _DATES,
    ),
    _ingest("ingest entities", "load aliases: name, type, alias", lambda: sakiyomi.ingest_entities),
    _ingest("ingest outlet-names", "merge outlets: spelling, outlet", lambda: sakiyomi.ingest_outlet_names),
    _ingest(
        "ingest polarities",
        "correct which entities are bad or good: entity, polarity",
        lambda: sakiyomi.ingest_polarities,
    ),
    _ingest(
        "ingest blocked-aliases",
        "keep words from being taken for a name: alias, and optionally name",
        lambda: sakiyomi.ingest_blocked_aliases,
    ),
    _ingest(
        "ingest forbidden-links",
        "keep a claim from being made: article_id, subject, object; blank is any",
        lambda: sakiyomi.ingest_forbidden_links,
    ),
    Command(
        "ingest wikipedia",
        "load MediaWiki XML dumps, plain or bzip2",
        lambda: sakiyomi.ingest_wikipedia,
        (
            Option("paths", nargs="+", metavar="DUMP", help="files, folders or globs"),
            Option("--replace", action="store_true", help="remove the pages that the lake holds now"),
            Option("--allow-truncated", action="store_true", help="load the whole pages of a dump that is cut short"),
            Option("--infoboxes", action="store_true", help="also fill wiki_infoboxes, now and at every later load"),
        ),
        ("pandas", "sakiyomi.udfs.wikipedia.loading", "sakiyomi.udfs.wikipedia.aliases"),
        spares_jvm=True,
    ),
    Command(
        "tfidf articles",
        "a vector for each document in articles",
        lambda: sakiyomi.tfidf_articles,
        (_STEM,),
        _TFIDF_WORKERS,
        spares_jvm=True,
    ),
    Command(
        "tfidf wikipedia",
        "a vector for each document in wikipedia",
        lambda: sakiyomi.tfidf_wikipedia,
        (_STEM,),
        _TFIDF_WORKERS,
        spares_jvm=True,
    ),
    Command(
        "forecast run",
        "forecast the open window",
        lambda: sakiyomi.forecast_run,
        (
            Option("--as-of", metavar="DATE", help="the last day to use, or FROM..TO (default: the newest article's)"),
            _model(FORECAST_MODELS),
            _MAX_AGE,
        ),
        _FORECAST_WORKERS,
        _with(results.forecasts),
        spares_jvm=True,
    ),
    Command(
        "forecast explain",
        "a subject's options, and the stories behind them",
        lambda: sakiyomi.forecast_explain,
        (
            Option("subject", metavar="SUBJECT", help="its name, an alias, or enough of either"),
            Option("--as-of", metavar="DATE", help="the day of a stored forecast (default: the newest)"),
        ),
        printer=results.print_explanation,
    ),
    Command(
        "forecast changes",
        "the stories that have moved, and the articles that moved them",
        lambda: sakiyomi.forecast_changes,
        (
            Option("--since", metavar="DATE", help="compare with that day's forecast (default: the one before)"),
            Option("--object", dest="object_name", metavar="NAME", help="only moves to or from this one"),
        ),
        printer=results.print_changes,
    ),
    Command(
        "forecast evaluate",
        "back-test the models",
        lambda: sakiyomi.forecast_evaluate,
        (
            Option(
                "--protocol", choices=["forward", "paper"], help="forward (the default), or the paper's random splits"
            ),
            Option(
                "--model",
                dest="models",
                metavar="NAME",
                action="append",
                help=f"{', '.join(FORECAST_MODELS.names)}; repeatable (default: all)",
            ),
        ),
        _FORECAST_WORKERS,
        _with(results.forecast_metrics),
        spares_jvm=True,
    ),
    Command(
        "recurrence run",
        "find each query's occurrences and its next date",
        lambda: sakiyomi.recurrence_run,
        (
            Option("queries", nargs="*", metavar="QUERY", help='words, "phrases", OR and -exclusions'),
            Option(
                "--queries",
                dest="queries_file",
                metavar="FILE",
                help="a file with the columns query and, optionally, as_of",
            ),
            _model(RECURRENCE_MODELS),
            _MAX_AGE,
            _AS_OF,
            *_FILE_OPTIONS,
            _DATES,
        ),
        _RECURRENCE_WORKERS,
        _with(results.recurrences),
    ),
    Command(
        "recurrence discover",
        "write a calendar of what recurs",
        lambda: sakiyomi.recurrence_discover,
        (_AS_OF,),
        _RECURRENCE_WORKERS,
        _with(results.calendar),
    ),
    Command(
        "recurrence calendar",
        "print what is due by month, or write it as an .ics file",
        lambda: sakiyomi.recurrence_calendar,
        (
            Option("path", nargs="?", metavar="FILE.ics", help="write this file in place of printing"),
            _AS_OF,
            Option(
                "--from", dest="first", metavar="DATE", help="the first day (default: the one after the as-of date)"
            ),
            Option("--to", dest="last", metavar="DATE", help="the last day (default: a year on)"),
        ),
        _RECURRENCE_WORKERS,
        results.print_agenda,
    ),
    Command(
        "recurrence mentions",
        "find the future dates that articles name",
        lambda: sakiyomi.recurrence_mentions,
        (_AS_OF,),
        _RECURRENCE_WORKERS,
        _with(results.mentions),
    ),
    Command(
        "recurrence evaluate",
        "back-test the models",
        lambda: sakiyomi.recurrence_evaluate,
        (
            Option("paths", metavar="CASES", help="a file with the columns query, as_of, next_start and next_end"),
            *_FILE_OPTIONS,
            _DATES,
        ),
        _RECURRENCE_WORKERS,
        _with(results.recurrence_metrics),
    ),
    Command(
        "surprises run",
        "fill the table `surprises`",
        lambda: sakiyomi.surprises_run,
        (_model(SURPRISE_MODELS), _SOURCE),
        (*_SURPRISE_WORKERS, "sakiyomi.udfs.bert.checkpoint"),
        _with(results.surprises),
    ),
    Command(
        "surprises train",
        "fine-tune a model, for this lake's later runs",
        lambda: sakiyomi.surprises_train,
        (
            _model(SURPRISE_MODELS),
            Option("--labels", metavar="FILE", action="append", help="your own: sentence, effect, and entity or <ENT>"),
            Option("--export", metavar="FILE", help="also save the model as a file"),
        ),
        _SURPRISE_WORKERS,
    ),
    Command(
        "surprises review",
        "write a blind sheet for judges",
        lambda: sakiyomi.surprises_review,
        (
            _model(SURPRISE_MODELS),
            _SOURCE,
            Option("sheet", nargs="?", metavar="SHEET", help="the CSV file to write (default: review.csv)"),
            Option("--top", type=int, metavar="N", help="findings of each kind (default: 50)"),
            Option("--random", type=int, metavar="N", help="random sentences for each kind (default: 25)"),
        ),
        _SURPRISE_WORKERS,
    ),
    Command(
        "surprises evaluate",
        "precision and agreement from judges' sheets",
        lambda: sakiyomi.surprises_evaluate,
        (Option("paths", nargs="+", metavar="SHEET", help="one for each judge"), *_FILE_OPTIONS),
        _SURPRISE_WORKERS,
        _with(results.review_metrics),
    ),
    Command(
        "sql",
        "query the lake's tables",
        lambda: sakiyomi.sql,
        (Option("query", metavar="QUERY"),),
        printer=results.print_answer,
        printer_options=(
            Option(
                "--format",
                dest="form",
                choices=["table", "csv", "json"],
                help="table (the default) shows the first rows only",
            ),
        ),
    ),
    Command(
        "report",
        "write the lake's results as one HTML file",
        lambda: sakiyomi.report,
        (
            Option("path", nargs="?", metavar="FILE", help="the file to write (default: report.html)"),
            Option("--rows", type=int, metavar="N", help="the most rows in each list (default: 1000)"),
        ),
        printer=results.print_outline,
    ),
    Command("status", "list the tables and the last runs", lambda: sakiyomi.status, printer=results.print_status),
    Command(
        "remove",
        "withdraw rows that were ingested",
        lambda: remove_asking,
        (
            Option("table", metavar="TABLE", help="articles, facts, entities, or a table of corrections"),
            Option("--where", required=True, metavar="CONDITION", help="SQL, such as \"outlet = 'Bugle'\""),
            Option("--dry-run", action="store_true", help="only count the rows"),
            Option("--yes", action="store_true", help="do not ask, and allow over half of the table"),
        ),
    ),
    Command(
        "restore",
        "undo a remove",
        lambda: sakiyomi.restore,
        (Option("run_id", metavar="RUN_ID", help="the id that remove printed"),),
    ),
    Command(
        "compact", "merge small files, and delete those that were replaced over a week ago", lambda: sakiyomi.compact
    ),
    Command(
        "jars",
        "copy the jars into a folder, for a cluster with no internet",
        lambda: copy_jars,
        (
            Option("folder", metavar="FOLDER"),
            Option("--with", dest="extras", choices=["nlp", "s3"], action="append", help="also Spark NLP's, or S3's"),
        ),
        printer=print,
        needs_spark=False,
    ),
    Command(
        "encoders",
        "copy the default models' encoders, for a machine with no internet",
        lambda: copy_encoders,
        (Option("folder", nargs="?", metavar="FOLDER", help="default: this environment, where jobs look for them"),),
        printer=print,
        needs_spark=False,
    ),
    Command(
        "submit-script",
        "print the path of the script to give spark-submit",
        lambda: submit_script,
        printer=print,
        needs_spark=False,
    ),
)
