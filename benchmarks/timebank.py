"""Precision and recall of future dates on TimeBank, by resolved value.

    python benchmarks/timebank.py timebank.tar.gz [--errors]

A gold date is future if its day, week, month, season or year starts after the document's date. Documents are split
in two by a hash of their name; the rules were tuned on the first half only, and --errors shows only its mistakes.
"""

import re
import sys
import tarfile
import zlib
from collections import Counter
from datetime import date

import pyarrow as pa

from sakiyomi.udfs.recurrence.expressions import mentions_in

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


def granularity(days):
    limits = [(1, "day"), (2, "weekend"), (7, "week"), (31, "month"), (92, "season"), (366, "year")]
    return next(name for limit, name in limits if days <= limit)


def main():
    totals = {"tuning": Counter(), "held out": Counter()}
    with tarfile.open(sys.argv[1]) as archive:
        for member in (member for member in archive if member.name.endswith(".tml")):
            xml = archive.extractfile(member).read().decode()
            today = date.fromisoformat(re.search(r'<DCT>.*?value="(\d{4}-\d\d-\d\d)', xml, re.S)[1])
            body = re.search(r"<TEXT>(.*)</TEXT>", xml, re.S)[1]
            tagged = [
                (re.search(r'value="([^"]*)', tag)[1], words)
                for tag, words in re.findall(r"<TIMEX3([^>]*)>(.*?)</", body, re.S)
            ]
            gold = [
                (value_of(value), words) for value, words in tagged if value_of(value) and value_of(value)[0] > today
            ]
            # The corpus wraps its lines; a blank line or an indent starts a paragraph.
            text = re.sub(r"(?<!\n)\n(?![\n\t])", " ", re.sub(r"<[^>]+>", "", body))
            ours = mentions_in(pa.array([text]), pa.array([today])).to_pylist()
            found = [((it["start_date"], granularity((it["end_date"] - it["start_date"]).days + 1)), it) for it in ours]
            expected, given = Counter(value for value, _ in gold), Counter(value for value, _ in found)
            half = "held out" if zlib.crc32(member.name.rpartition("/")[2].encode()) % 2 else "tuning"
            totals[half].update(right=(expected & given).total(), gold=len(gold), found=len(found))
            if "--errors" in sys.argv and half == "tuning":
                plain = " ".join(text.split())
                for value, words in gold:
                    if value in expected - given:
                        at = plain.find(" ".join(words.split()))
                        print(f"missed {today} {value[0]} {value[1]} [{words}] {plain[max(0, at - 70) : at + 40]}")
                for value, it in found:
                    if value in given - expected:
                        at = it["sentence"].find(it["expression"])
                        print(
                            f"wrong {today} {value[0]} [{it['expression']}] {it['sentence'][max(0, at - 70) : at + 40]}"
                        )
    totals["all"] = totals["tuning"] + totals["held out"]
    for half, it in totals.items():
        print(
            f"{half}: precision {it['right'] / it['found']:.3f}, recall {it['right'] / it['gold']:.3f}, n={it['gold']}"
        )


if __name__ == "__main__":
    main()
