"""The commands and their options. Each names the public function that it calls, with options as its arguments."""

import argparse
from typing import Any, NoReturn

from ...conf.errors import SakiyomiError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SakiyomiError(f"{message}. See `{self.prog} --help`.")


def _pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} should be KEY=VALUE")
    return key.strip(), value.strip()


def _group(parent: Any, name: str, summary: str) -> Any:
    return parent.add_parser(name, help=summary, description=summary).add_subparsers(metavar="COMMAND", required=True)


def _command(parent: Any, name: str, function: str, summary: str) -> Any:
    """Returns the command's `add_argument`."""
    command = parent.add_parser(name, help=summary, description=summary, argument_default=argparse.SUPPRESS)
    command.set_defaults(function=function)
    shared = command.add_argument_group("options of every command")
    shared.add_argument("--lake", metavar="PATH", help="the lake's folder (default: $SAKIYOMI_LAKE, else ./lake)")
    shared.add_argument("--config", metavar="FILE", help="a TOML file of settings")
    shared.add_argument("--set", metavar="KEY=VALUE", type=_pair, action="append", help="one setting; repeatable")
    return command.add_argument


def _file_options(option: Any, dated: bool) -> None:
    option("--column", dest="columns", metavar="NAME=HEADER", type=_pair, action="append", help="where a column is")
    option("--encoding", help="the text's encoding (default: utf-8)")
    if dated:
        option("--dates", choices=["day-first", "month-first"], help="how to read 01/02/2024")


def _ingest(commands: Any) -> None:
    ingest = _group(commands, "ingest", "load files into the lake")
    for table, summary in [
        ("articles", "load news: a date, and a title or text"),
        ("facts", "load the knowledge base: subject, predicate, object, valid_from"),
        ("entities", "load aliases: name, type, alias"),
    ]:
        option = _command(ingest, table, f"ingest_{table}", summary)
        option("paths", nargs="+", metavar="PATH", help="CSV, xlsx, JSON, Parquet or Delta; files, folders or globs")
        _file_options(option, dated=table != "entities")
        if table == "articles":
            option("--id-prefix", metavar="TEXT", help="put this before the file's ids, to keep them apart")
            option("--corrections", action="store_true", help="replace articles with the same id, however different")


def _tfidf(commands: Any) -> None:
    tfidf = _group(commands, "tfidf", "write TF-IDF vectors and their vocabulary")
    for source in ("articles",):
        option = _command(tfidf, source, f"tfidf_{source}", f"a vector for each document in {source}")
        option("--stem", dest="set", action="append_const", const=("tfidf.stem", "true"), help="stem with Spark NLP")


def _forecast(commands: Any) -> None:
    forecast = _group(commands, "forecast", "predict which facts will change")
    models = "default, paper-text, paper-features or paper-confidence"
    option = _command(forecast, "run", "forecast_run", "forecast the open window")
    option("--as-of", metavar="DATE", help="the last day to use, or FROM..TO (default: the newest article's)")
    option("--model", metavar="NAME", help=models)
    option("--max-age", metavar="DAYS", type=int, help="fail if the newest article is older than this")
    option = _command(forecast, "evaluate", "forecast_evaluate", "back-test the models")
    option("--protocol", choices=["forward", "paper"], help="forward (the default), or the paper's random splits")
    option("--model", dest="models", metavar="NAME", action="append", help=f"{models}; repeatable (default: all)")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="sakiyomi", description="Turn dated news and Wikipedia into Delta tables about what is next.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    _command(commands, "demo", "demo", "run everything on a small made-up sample, in ./sakiyomi-demo")
    _ingest(commands)
    _tfidf(commands)
    _forecast(commands)
    option = _command(commands, "sql", "sql", "query the lake's tables")
    option("query", metavar="QUERY")
    option("--format", choices=["table", "csv", "json"], help="table (the default) shows the first rows only")
    option = _command(commands, "jars", "jars", "copy the jars into a folder, for a cluster with no internet")
    option("folder", metavar="FOLDER")
    option("--with", dest="extras", choices=["nlp", "s3"], action="append", help="also Spark NLP's, or S3's")
    _command(commands, "submit-script", "submit-script", "print the path of the script to give spark-submit")
    return parser
