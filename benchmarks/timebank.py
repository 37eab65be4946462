"""Precision and recall of future dates on TimeBank, by resolved value.

    python benchmarks/timebank.py timebank.tar.gz [--errors]

A gold date is future if its day, week, month, season or year starts after the document's date. Documents are split
in two by a hash of their name; only the first half is tuned and trained on, and --errors shows only its mistakes.
"""

import re
import sys
import tarfile
import zlib
from collections import Counter
from datetime import date
from typing import NamedTuple

import pyarrow as pa

from sakiyomi.udfs.recurrence.dates.reading import dates_in, mentions_in
from sakiyomi.udfs.text.sentences import split_sentences

STARTS = {"SP": 3, "SU": 6, "FA": 9, "WI": 12, "Q1": 1, "Q2": 4, "Q3": 7, "Q4": 10, "H1": 1, "H2": 7}


def value_of(timex):
    """The first day and the granularity, or None for a vague value."""
    year, _, rest = timex.partition("T")[0].partition("-")
    if not re.fullmatch(r"\d{4}", year):
        return None
    if week := re.fullmatch(r"W(\d\d?)(-WE)?", rest):
        return date.fromisocalendar(int(year), int(week[1]), 6 if week[2] else 1), "weekend" if week[2] else "week"
    if rest in STARTS:
        return date(int(year), STARTS[rest], 1), "half" if rest[0] == "H" else "season"
    if re.fullmatch(r"(\d\d(-\d\d)?)?", rest):
        parts = [int(part) for part in rest.split("-") if part]
        return date(int(year), *[*parts, 1, 1][:2]), ["year", "month", "day"][len(parts)]
    return None


def granularity(start, end):
    limits = [(1, "day"), (2, "weekend"), (7, "week"), (31, "month"), (92, "season"), (184, "half"), (366, "year")]
    return next((name for limit, name in limits if (end - start).days < limit), "decade")


class Document(NamedTuple):
    """`gold` has the value and the words of each future date."""

    half: str
    today: date
    text: str
    gold: list


def documents(path):
    with tarfile.open(path) as archive:
        for member in (member for member in archive if member.name.endswith(".tml")):
            xml = archive.extractfile(member).read().decode()
            today = date.fromisoformat(re.search(r'<DCT>.*?value="(\d{4}-\d\d-\d\d)', xml, re.S)[1])
            body = re.search(r"<TEXT>(.*)</TEXT>", xml, re.S)[1]
            tags = re.findall(r"<TIMEX3([^>]*)>(.*?)</", body, re.S)
            tagged = [(value_of(re.search(r'value="([^"]*)', tag)[1]), words) for tag, words in tags]
            gold = [(value, words) for value, words in tagged if value and value[0] > today]
            # The corpus wraps its lines; a blank line or an indent starts a paragraph.
            text = re.sub(r"(?<!\n)\n(?![\n\t])", " ", re.sub(r"<[^>]+>", "", body))
            half = "held out" if zlib.crc32(member.name.rpartition("/")[2].encode()) % 2 else "tuning"
            yield Document(half, today, text, gold)


def tuning_points(path):
    """The dates in doubt. One looks ahead if its document has a gold date of that value."""
    for document in (it for it in documents(path) if it.half == "tuning"):
        _, sentences = split_sentences(pa.array([document.text]))
        for dated in dates_in(sentences, pa.array([document.today] * len(sentences))):
            span, doubt = dated.sense
            if doubt:
                is_ahead = (span.start, granularity(*span)) in dict(document.gold)
                yield {**dated.point._asdict(), "is_ahead": is_ahead}


def show_errors(document, found, missed, wrong):
    plain = " ".join(document.text.split())
    for value, words in document.gold:
        if value in missed:
            at = plain.find(" ".join(words.split()))
            print(f"missed {document.today} {value[0]} {value[1]} [{words}] {plain[max(0, at - 70) : at + 40]}")
    for value, it in found:
        if value in wrong:
            at = it["sentence"].find(it["expression"])
            print(f"wrong {document.today} {value[0]} [{it['expression']}] {it['sentence'][max(0, at - 70) : at + 40]}")


def main():
    totals = {"tuning": Counter(), "held out": Counter()}
    for document in documents(sys.argv[1]):
        ours = mentions_in(pa.array([document.text]), pa.array([document.today])).to_pylist()
        found = [((it["start_date"], granularity(it["start_date"], it["end_date"])), it) for it in ours]
        expected, given = Counter(value for value, _ in document.gold), Counter(value for value, _ in found)
        # TimeBank gives these the value of the present year or of a duration, so they always count as wrong.
        stretches = sum(bool(re.match("(?i)later this|(with)?in the (next|coming)", it["expression"])) for it in ours)
        right = (expected & given).total()
        totals[document.half].update(right=right, gold=expected.total(), found=len(found), stretches=stretches)
        if "--errors" in sys.argv and document.half == "tuning":
            show_errors(document, found, expected - given, given - expected)
    for half, it in totals.items():
        print(
            f"{half}, {it['gold']} dates: precision {it['right'] / it['found']:.3f},",
            f"recall {it['right'] / it['gold']:.3f};",
            f"without stretches from today, precision {it['right'] / (it['found'] - it['stretches']):.3f}",
        )


if __name__ == "__main__":
    main()
