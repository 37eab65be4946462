"""Writes the texts that the reader of claims learns from and is tested on, with their labels.

    python scripts/reader_texts.py DATA TEXTS.parquet

DATA holds transfers/, nba/ and acquisitions/, each with articles, facts and entities.
"""

import argparse
import hashlib
import random
import re
from dataclasses import replace
from datetime import date
from itertools import product
from pathlib import Path
from typing import NamedTuple

import polars as pl
import pyarrow as pa

from sakiyomi.conf.presets import load_preset
from sakiyomi.udfs.forecast.gazetteer import Gazetteer
from sakiyomi.udfs.forecast.linking import link_batch
from sakiyomi.udfs.forecast.reading import for_reader


class Domain(NamedTuple):
    """No text after `last_day` is learned from, as those windows are scored."""

    preset: str
    articles: str
    last_day: date


DOMAINS = (
    Domain("football", "transfers/articles.csv.gz", date(2022, 1, 31)),
    Domain("basketball", "nba/articles.parquet", date(2026, 2, 5)),
    Domain("acquisitions", "acquisitions/articles.parquet", date(2011, 12, 31)),
)
CLAIMS = Path(__file__).parents[1] / "conf" / "training" / "claims"
SHAPE = pa.schema({"article_id": pa.string(), "published_at": pa.date32(), "text": pa.string(), "subject": pa.string()})
NAME = re.compile(r"\b[PC]\d\b")


def key_of(text, subject, object_):
    """The shipped labels are keyed by this. Never change it."""
    return hashlib.sha256(f"{text}\n{subject}\n{object_}".encode()).hexdigest()[:12]


def gazetteer_of(folder, preset):
    facts, entities = (pl.read_csv(folder / f"{it}.csv.gz", infer_schema=False) for it in ("facts", "entities"))
    # The licence of the company deals allows no shipped model, so those names come from the entities alone.
    facts = facts if preset.needs_fact else facts.clear()
    listed = entities.select("name", "alias", is_subject=pl.col("type") == preset.subject_type, dated=False)
    sides = ("subject", "object")
    dated = [facts.select(name=side, alias=side, is_subject=side == "subject", dated=True) for side in sides]
    aliases = pl.concat([listed, listed.with_columns(alias="name"), *dated]).drop_nulls().unique().with_columns(links=0)
    days = facts.select("subject", "object", day=pl.col("valid_from").str.to_date().cast(int))
    return Gazetteer(aliases.to_arrow(), days.to_arrow(), preset)


def real_claims(data, domain):
    path = data / domain.articles
    articles = pl.read_parquet(path) if path.suffix == ".parquet" else pl.read_csv(path, infer_schema=False)
    parts = pl.col("^(title|text)$").str.strip_chars().replace("", None)
    text = pl.concat_str(parts, separator="\n", ignore_nulls=True)
    day = pl.col("published_at").cast(pl.String).str.head(10).str.to_date()
    # The text is carried through linking as the id.
    rows = articles.select(article_id=text, published_at=day, text=text, subject=None).to_arrow().cast(SHAPE)
    # In one endless window, a text is linked with every name that is ever known.
    preset = replace(load_preset(domain.preset), closes=("2199-12-31",), horizon_days=0)
    gazetteer = gazetteer_of(path.parent, preset)
    claims = pl.concat(pl.DataFrame(link_batch(batch, gazetteer)) for batch in rows.combine_chunks().to_batches(20_000))
    claims = claims.drop_nulls("object")
    keys = [key_of(*claim) for claim in claims.select("article_id", "subject", "object").iter_rows()]
    claims = claims.with_columns(key=pl.Series(keys)).sort("known_from", "key").unique("key", keep="first")
    day = pl.col("published_at")
    return claims.select("key", "context", month=day.dt.month(), is_early=day <= domain.last_day).sort("key")


def made_up_claims(text, pairs, rng):
    """Each listed pair, and one of the others."""
    labels = {tuple(pair.split(">")): label for pair, label in (it.split(":") for it in pairs.split() if it != "-")}
    names = sorted(set(NAME.findall(text)))
    players, bodies = ([name for name in names if name[0] == kind] for kind in "PC")
    others = [pair for pair in product(players or bodies, bodies) if pair not in labels and pair[0] != pair[1]]
    labels |= dict.fromkeys(rng.sample(others, min(1, len(others))), "none")
    bystanders = dict.fromkeys(players, "PEER") | dict.fromkeys(bodies, "RIVAL")
    for (subject, object_), label in labels.items():
        roles = bystanders | {subject: "SUBJECT", object_: "OBJECT"}
        context = NAME.sub(lambda name, roles=roles: roles[name[0]], text).replace(" / ", "\n")
        yield {"context": context, "month": month_for(text, label, rng), "label": label, "use": "train"}


def month_for(text, label, rng):
    """One in which the text's season agrees with its label."""
    autumn, spring = [9, 10, 11, 12, 1], [2, 3, 4, 5, 6, 7, 8]
    if re.search(r"(?i)summer|end of the season|offseason|june|july", text):
        return rng.choice(autumn if label == "later" else spring)
    if re.search(r"(?i)january|winter", text):
        return rng.choice(spring if label == "later" else autumn)
    return rng.choice(autumn + spring)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("texts", type=Path)
    args = parser.parse_args()
    labels, parts = pl.read_csv(CLAIMS / "labels.csv", infer_schema=False), []
    for domain in DOMAINS:
        claims = real_claims(args.data, domain).join(labels, "key", maintain_order="left")
        if claims.filter(~pl.col("is_early"), use="train").height:
            raise SystemExit(f"A training label of {domain.preset} is of a text from after {domain.last_day}.")
        parts.append(claims)
    found = sum(part["label"].count() for part in parts)
    print(f"{found:,} of {len(labels):,} labels found their claims")
    if found < 0.95 * len(labels):
        raise SystemExit("Too few to train or score on.")
    rng = random.Random(0)
    files = (pl.read_csv(path, separator="\t", quote_char=None) for path in sorted(CLAIMS.glob("made-up-*.tsv")))
    made_up = pl.DataFrame([claim for file in files for row in file.iter_rows() for claim in made_up_claims(*row, rng)])
    claims = pl.concat([*parts, made_up.with_columns(domain=pl.lit("made up"))], how="diagonal_relaxed")
    texts = pl.Series(for_reader(claims["context"].to_arrow(), claims["month"].to_arrow()))
    claims.select("key", "domain", "use", "label", text=texts).write_parquet(args.texts)


if __name__ == "__main__":
    main()
