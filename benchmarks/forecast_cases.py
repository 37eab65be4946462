"""The default forecast on a fixed set of football cases, so that a change to linking cannot change what is scored.

    python benchmarks/forecast_cases.py LAKE [--shipped]

The lake holds the transfer articles, facts and entities. A case that linking loses counts as staying, and a lost
candidate scores 0. forecast_cases.csv gives names as digests.
"""

import argparse
import hashlib
from pathlib import Path

import pandas as pd

import sakiyomi
from sakiyomi.udfs.forecast.scoring import figures

CASES = Path(__file__).with_name("forecast_cases.csv")
CASE = ["as_of", "subject"]
NAMES = ["subject", "object", "predicted_object"]
SHOWN = ["accuracy over staying", "average precision", "Brier skill", "calibration error"]


def digest(name):
    return hashlib.sha256(name.encode()).hexdigest()[:8]


def digested(rows):
    names = {column: rows[column].map(digest, na_action="ignore") for column in NAMES if column in rows}
    return rows.assign(**names).astype({day: str for day in ("as_of", "valid_from") if day in rows})


def with_facts(cases, facts):
    """Each case's object on its as-of date, and at its window's close."""
    known = cases.reset_index().merge(facts, on="subject")

    def object_on(day):
        return known[known["valid_from"] <= known[day]].sort_values("valid_from").groupby("index")["object"].last()

    return cases.assign(current_object=object_on("as_of"), outcome=object_on("window_close"))


def verdict(current, outcome, predicted):
    if outcome == current:
        return "TN" if predicted == current else "FP"
    return {outcome: "TP", current: "FN"}.get(predicted, "FAP")


def judged(cases, forecasts, candidates):
    """A case's candidates are its fixed ones, and any others that the model scored."""
    predictions = forecasts.set_index(CASE)["predicted_object"].to_dict()
    scores_of = {case: dict(zip(rows["object"], rows["score"], strict=True)) for case, rows in candidates.groupby(CASE)}
    rows = []
    for case in cases.itertuples():
        key = (case.as_of, case.subject)
        scores = dict.fromkeys(case.candidates.split(), 0.0) | scores_of.get(key, {})
        rows.append(
            {
                "kind": verdict(case.current_object, case.outcome, predictions.get(key, case.current_object)),
                "is_lost": key not in predictions,
                "scores": list(scores.values()),
                "labels": [name == case.outcome for name in scores],
            }
        )
    return cases.join(pd.DataFrame(rows, cases.index))


def show(cases):
    parts = {"all": cases, "no announcement yet": cases[~cases["announced"]]}
    parts |= {f"window of {close}": rows for close, rows in cases.groupby("window_close")}
    print(f"{cases['is_lost'].sum()} cases lost; {cases['kind'].value_counts().to_dict()}")
    for part, rows in parts.items():
        found = figures(rows, probabilities=True, seed=0, intervals=True)
        shown = (f"{it} {found[it]:.3f} ({found[it + ' lower']:.3f} to {found[it + ' upper']:.3f})" for it in SHOWN)
        print(f"{part}, {len(rows)} cases:", "; ".join(shown) if SHOWN[-1] in found else "too few")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake")
    parser.add_argument("--shipped", action="store_true", help="learn nothing from the lake")
    args = parser.parse_args()
    cases = pd.read_csv(CASES, dtype=str, keep_default_na=False).eval("announced = announced == 'true'")
    lake = sakiyomi.Lake(sakiyomi.start_spark(), args.lake)
    for day in sorted(set(cases["as_of"])):
        sakiyomi.forecast_run(lake, sakiyomi.load_settings(None, {"forecast.shipped": args.shipped}), as_of=day)
    ours = "preset = 'football' AND model = 'default'"
    forecasts = lake.read("forecasts").where(ours).toPandas()
    candidates = lake.read("forecast_candidates").where(f"{ours} AND NOT stays AND object IS NOT NULL").toPandas()
    cases = with_facts(cases, digested(lake.read("facts").toPandas()))
    show(judged(cases, digested(forecasts), digested(candidates)))


if __name__ == "__main__":
    main()
