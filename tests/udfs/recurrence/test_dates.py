import random
from datetime import date

import pyarrow as pa
import pytest

from sakiyomi.udfs.recurrence.dates.reading import mentions_in


def spans_in(sentence, today):
    found = mentions_in(pa.array([sentence]), pa.array([today])).to_pylist()
    return [f"{it['start_date']} {it['end_date']}" for it in found]


def test_a_no_break_space_is_a_space():
    text = "It will open on March 3, 2030. It ends next week."
    plain, odd = (mentions_in(pa.array([it]), pa.array([date(2020, 1, 1)])) for it in (text, text.replace(" ", "\xa0")))
    assert (len(plain), odd) == (2, plain)


def test_no_look_alike_letter_stops_the_reading_of_dates():
    sentences = [
        "It opens next sprıng",
        "Due thıs ſummer",
        "It will open in fıve dayſ",
        "It will end İn ٣ days",
        "next wee\u212a",
    ]
    found = mentions_in(pa.array([*sentences, "It opens next spring"]), pa.array([date(2020, 1, 1)] * 6))
    assert found["row"].to_pylist() == [5]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Julian may join for 100M after a 2-1 win.", []),
        ("Mar 3 2021, Apr 9 2022", ["2021-03-03 2021-03-03", "2022-04-09 2022-04-09"]),
        ("It opens tomorrow.", ["2011-01-01 2011-01-01"]),
        ("They will vote on Tuesday.", ["2011-01-04 2011-01-04"]),
        ("He said on Tuesday that they will vote.", []),
        ("It returns next March.", ["2011-03-01 2011-03-31"]),
        ("It closed in March, said Theresa May.", []),
        ("Due in 2026, it will cost $2030 and need 2040 workers.", ["2026-01-01 2026-12-31"]),
        ("It will reopen in two years.", ["2012-01-01 2012-12-31"]),
        ("Prices will see their first rise in two years.", []),
        ("See you next week, or next summer.", ["2011-01-03 2011-01-09", "2011-06-01 2011-08-31"]),
        ("It will end on February 30.", []),
        ("It ran January 5-7, 1999, and on February 4, 1776.", []),
        ("The fair will run June 5-7, 2022.", ["2022-06-05 2022-06-07"]),
        ("It runs from December 28 to January 3, 2013.", ["2012-12-28 2012-12-28", "2013-01-03 2013-01-03"]),
        ("It will run from March 1 until December 2025.", ["2011-03-01 2011-03-01", "2025-12-01 2025-12-31"]),
        ("It will move from July 24 to July 23, 2012.", ["2011-07-24 2011-07-24", "2012-07-23 2012-07-23"]),
        ("It will move from March 5 to 2014.", ["2011-03-05 2011-03-05", "2014-01-01 2014-12-31"]),
    ],
)
def test_future_dates(sentence, expected):
    assert spans_in(sentence, date(2010, 12, 31)) == expected


def test_in_january_this_winter_has_begun():
    assert not spans_in("Bills will stay high this winter.", date(2020, 1, 10))


def test_any_mention_lies_after_its_own_article():
    rng = random.Random(0)
    text = "will next this last in on March 31 2026 Friday two years tomorrow winter of . said week Feb. 29 the end"
    words = [*text.split(), "first", "quarter", "12-14", "from", "Q4", "later", "Easter", "by"]
    texts = [" ".join(rng.choices(words, k=8)) for _ in range(2000)]
    days = [date.fromordinal(rng.randrange(date(1851, 1, 1).toordinal(), date(2030, 1, 1).toordinal())) for _ in texts]
    found = mentions_in(pa.array(texts), pa.array(days)).to_pylist()
    assert len(found) > 500
    assert all(
        days[it["row"]] < it["start_date"] <= it["end_date"] and it["expression"] in it["sentence"] for it in found
    )


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The show will run 3-5 June 2027.", "2027-06-03 2027-06-05"),
        ("The dam will silt up in the 2050s.", "2050-01-01 2059-12-31"),
        ("The talks will end by the end of the month.", "2025-05-31 2025-05-31"),
        ("The pier will reopen later this year.", "2025-05-08 2025-12-31"),
        ("He will be fit in a fortnight.", "2025-05-19 2025-05-25"),
        ("They meet the week after next.", "2025-05-19 2025-05-25"),
        ("The firm will show its redesigned van on Friday.", "2025-05-09 2025-05-09"),
        ("Corvath United host Fenwold on Saturday.", "2025-05-10 2025-05-10"),
        ("The road will reopen by Christmas.", "2025-12-25 2025-12-25"),
        ("board to meet on july 2", "2025-07-02 2025-07-02"),
        ("The fair will be held on the last Monday in August.", "2025-08-25 2025-08-25"),
        ("The rematch will be a week on Sunday.", "2025-05-18 2025-05-18"),
        ("Sales will start in Q4 2025.", "2025-10-01 2025-12-31"),
        ("It should close in the first half of 2026.", "2026-01-01 2026-06-30"),
        ("The judge will rule on Tuesday next week.", "2025-05-13 2025-05-13"),
        ("The vote will be held on October 9.", "2025-10-09 2025-10-09"),
        ("She will decide in the next three days.", "2025-05-08 2025-05-10"),
        ("It will be shut from June to July 2027.", "2027-06-01 2027-06-30,2027-07-01 2027-07-31"),
        ("The cores date from June and July 2019.", ""),
        ("The desktop has an RTX 2080 in it.", ""),
        ("The holders made a poor start on Monday.", ""),
        ("Trains were cancelled due to ice on Tuesday.", ""),
        ("The board dropped its merger plan on Monday.", ""),
        ("Families of those killed in the October 7 attacks met the minister.", ""),
        ("They march on, and may 3 of them win.", ""),
    ],
)
def test_each_kind_of_date_on_a_wednesday(sentence, expected):
    assert ",".join(spans_in(sentence, date(2025, 5, 7))) == expected
