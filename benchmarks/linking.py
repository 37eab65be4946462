"""Prints random articles with the names linked in each, for a judge to mark.

python benchmarks/linking.py TRANSFERS_FOLDER SEED COUNT
"""

import sys

import numpy as np
import polars as pl

from sakiyomi.conf.presets import load_preset
from sakiyomi.udfs.forecast.gazetteer import Gazetteer
from sakiyomi.udfs.forecast.linking import possible_matches
from sakiyomi.udfs.forecast.mentions import Match, resolve
from sakiyomi.udfs.names import Tokens


def main():
    folder, seed, count = sys.argv[1], *map(int, sys.argv[2:])
    articles, facts, entities = (pl.read_csv(f"{folder}/{name}.csv.gz") for name in ("articles", "facts", "entities"))
    aliases = entities.select("name", "alias", is_subject=pl.col("type") == "player", dated=False, links=0)
    days = facts.select("subject", "object", day=pl.col("valid_from").str.to_date().cast(int))
    gazetteer = Gazetteer(aliases.to_arrow(), days.to_arrow(), load_preset("football"))
    sample = articles.sample(count, seed=seed).select(
        pl.concat_str("title", "text", separator=" ¶ ", ignore_nulls=True).str.replace_all(r"\s+", " "),
        pl.col("published_at").str.head(10).str.to_date(),
    )
    for number, (text, published) in enumerate(sample.iter_rows()):
        day = int(np.datetime64(published).astype(int))
        matches = possible_matches(Tokens.split(pl.Series([text]).to_arrow()), gazetteer)
        mentions = resolve([Match(*match) for match in matches.tolist()], gazetteer, day, day)
        print(f"{number} ({published}) {text}\n   => {'; '.join(dict.fromkeys(it.name for it in mentions))}")


if __name__ == "__main__":
    main()
