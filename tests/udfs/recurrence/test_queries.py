import pyarrow as pa
import pytest

from sakiyomi import SakiyomiError
from sakiyomi.udfs.recurrence.queries import Matcher, parse_queries

TEXTS = [
    "World Cups begin",
    "The world, cup in hand",
    "Star Wars movie",
    "Wars and parties",
    "New news",
    None,
    "Café caucuses",
    "Buses stop for 9/11 and Sept. 11 ads",
]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("cup WORLD", [0, 1]),
        ('"world cup"', [0]),
        ("“star war” movies", [2]),
        ('wars -"star wars"', [3]),
        ("war movie OR party", [2, 3]),
        ("cafe caucus OR nothing -news", [6]),
        ("news -begins", [4]),
        ('9/11 "Sept. 11" bus ad', [7]),
        ('"world, cup"', [0, 1]),
    ],
)
def test_queries(query, expected):
    found = Matcher(parse_queries(["other", query])).match(pa.array(TEXTS))
    assert (sorted(found["row"]), set(found["query"])) == (expected, {1})


@pytest.mark.parametrize("query", ['"world cup', "OR a", "a OR", "a OR -b", "-a", "", "!?"])
def test_a_malformed_query_is_refused(query):
    with pytest.raises(SakiyomiError, match="query"):
        parse_queries([query])


@pytest.mark.parametrize(
    ("query", "text", "matches"),
    [
        ('"man city"', "Police arrested a man. City officials declined.", False),
        ('"manchester city"', "They go to Manchester\nCity officials agree", False),
        ("9/11", "Page 9\n11 more", False),
        ("july", "Julie", False),
        ("tornado", "Tornadoes", True),
    ],
)
def test_queries_keep_to_the_rules_for_phrases_and_forms(query, text, matches):
    assert len(Matcher(parse_queries([query])).match(pa.array([text]))) == matches


@pytest.mark.parametrize(
    ("text", "year"),
    [
        ("Corvath will host the 2028 World Harbour Summit", 2028),
        ("Summit 2028 is off", 2028),
        ("A summit in 2028", 2028),
        ("In 2028 the summit moves", None),
        ("It was 2028. Summit talks ended", None),
    ],
)
def test_a_year_beside_a_match_is_its_edition(text, year):
    assert list(Matcher(parse_queries(["summit"])).match(pa.array([text]))["edition"]) == [year]
