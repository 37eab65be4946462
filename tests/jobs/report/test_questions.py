"""A reader's questions, put in Chromium to the report of a lake whose made-up results are written straight into it."""

from datetime import date, timedelta

import pytest

import sakiyomi
from sakiyomi.jobs.runtime.frames import literal_frame
from sakiyomi.schemas import TABLES

TODAY, CLOSE, CLOSED = date(2023, 1, 24), date(2023, 1, 31), date(2022, 9, 1)
YESTERDAY = TODAY - timedelta(1)
SCOPE = {"preset": "football", "model": "default", "window_close": CLOSE}
# Each subject's club and suitor, and its status and score yesterday and today.
MOVES = {
    "Nando Pellumbi": ("Ashvale", "Corvath Wanderers", ("agreed", 0.9), ("off", 0.04)),
    "Émile Ødrander": ("Fenwold", "Corvath Wanderers", ("talks", 0.6), ("talks", 0.61)),
    "Csaba Quenovik": ("Corvath Wanderers", "Fenwold", ("interest", 0.1), ("talks", 0.3)),
    **{f"Extra {n}": ("Eskerby", "Hollowmere", ("interest", 0.02), ("interest", 0.02)) for n in range(120)},
}
ROWS = 120


def forecasts():
    for subject, (club, suitor, *days) in MOVES.items():
        for day, (status, score) in zip((YESTERDAY, TODAY), days, strict=True):
            case = {**SCOPE, "as_of": day, "subject": subject}
            yield "forecasts", {**case, "current_object": club, "predicted_object": club, "score": 0.5, "articles": 1}
            yield "forecast_candidates", {**case, "object": suitor, "stays": False, "score": score}
            yield "forecast_candidates", {**case, "object": club, "stays": True, "score": 1 - score}
            told = {"status": status, "status_date": day, "score": score, "article_id": "20"}
            yield "stories", {**case, "object": suitor, **told}
    signed = {**SCOPE, "subject": "Hakon Zarander"}
    yield "stories", {**signed, "as_of": YESTERDAY, "object": "Fenwold", "status": "agreed", "score": 0.95}
    yield "forecasts", {**signed, "as_of": TODAY, "current_object": "Fenwold", "articles": 1}
    for back in range(1, 6):
        case = {**SCOPE, "as_of": CLOSED - timedelta(back), "window_close": CLOSED, "subject": "Nando Pellumbi"}
        yield "forecast_candidates", {**case, "object": "Fenwold", "stays": False, "score": 0.85}
    yield "outcomes", {**case, "object": "Ashvale"}


def news():
    """Twenty-one days of one story, and a report from after the forecast."""
    for number, status in enumerate(["interest"] * 3 + ["talks"] * 15 + ["agreed", "agreed", "off", "done"]):
        day = TODAY + timedelta(number - 20)
        article = {"article_id": str(number), "published_at": day, "outlet": "Bugle"}
        yield "articles", {**article, "title": f"Whisper {number}", "url": "https://made-up.example/"}
        pair = {"subject": "Nando Pellumbi", "object": "Corvath Wanderers"}
        yield "claims", {**SCOPE, **article, **pair, "status": status, "known_from": day}


def outlets():
    for name, claims, share in [("Sky", 40, 0.3), ("Risky Business", 90, 0.1), ("One Hit", 2, 0.9)]:
        figures = {"claims": claims, "reliability": share, "lower": share / 2, "upper": share + 0.05}
        yield "outlets", {**SCOPE, "as_of": TODAY, "outlet": name, **figures}


def events():
    def due(day):
        return dict.fromkeys(("next_date", "next_start", "next_end", "next_earliest", "next_latest"), day)

    for name, day in [("Nobel Prize", "10-02"), ("Harvest Fair", "10-20"), ("Regatta", "06-15")]:
        known = {"query": name.lower(), "terms": [name.lower()], "name": name, "chance": 0.9}
        yield "calendar", {"as_of": TODAY, **known, **due(f"2023-{day}")}
    for query, day in [("regatta", "2023-06-15"), ("kite day", "2023-10-09"), ("sinkhole", None)]:
        yield "recurrences", {"query": query, "as_of": TODAY, "model": "default", **due(day)}
    for year in range(1970, 2023):
        past = {"peak_date": date(year, 6, 15), "headline": f"Boats of {year}"}
        yield "occurrences", {"query": "regatta", "as_of": TODAY, "model": "default", **past}


def surprises():
    for entity, effect, sentence, score in [
        ("Dam", "starves the delta", "A dam stops floods, and starves the delta.", 0.9),
        ("Flood", "feeds the soil", "A flood feeds the soil.", 0.6),
    ]:
        found = {"entity": entity, "effect": effect, "sentence": sentence, "score": score}
        yield "surprises", {"model": "default", "source": "wikipedia", "kind": "benefit", **found}


@pytest.fixture(scope="module")
def report(spark, tmp_path_factory):
    lake = sakiyomi.Lake(spark, tmp_path_factory.mktemp("questions"))
    made = [*forecasts(), *news(), *outlets(), *events(), *surprises(), ("runs", {"job": "made up"})]
    for name in dict(made):
        rows = [{**row, "run_id": "made up"} for table, row in made if table == name]
        lake.overwrite(TABLES[name], literal_frame(spark, rows, TABLES[name].stored_ddl))
    sakiyomi.report(lake, f"{lake.path}/report.html", rows=ROWS)
    return f"{lake.path}/report.html"


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(f"section:visible {selector}").all_inner_texts()]


def search(page, words):
    page.get_by_label("Search").fill(words)
    return texts(page, ".row h3")


@pytest.mark.parametrize("width", [390, 1280])
def test_it_opens_on_one_screen(visit, report, width):
    page = visit(report, width=width)
    assert len(texts(page, ".card")) == 6
    assert "Nando Pellumbi to Corvath Wanderers: 90% → 4% off" in texts(page, ".card")[0]
    assert page.evaluate("document.documentElement.scrollHeight") == 740
    assert page.get_by_label("Search").bounding_box()["width"] > 200


def test_what_changed(visit, report):
    collapse, rise, signing = texts(visit(report, "#changes"), ".row")
    assert "90% → 4% agreed → off Whisper 20" in collapse
    assert rise.startswith("Csaba Quenovik")
    assert signing.startswith("Hakon Zarander → Fenwold 95% → now a fact")


def test_who_may_join_or_leave(visit, report):
    page = visit(report)
    assert search(page, "corvath wanderers")[0] == "Corvath Wanderers"
    _, arrivals, leavers = texts(page, ".row:first-child > div")
    assert arrivals == "May join 61% Émile Ødrander from Fenwold talks 4% Nando Pellumbi from Ashvale off"
    assert leavers == "May leave 30% Csaba Quenovik to Fenwold talks"
    search(page, "Hollowmere")
    assert "10 of 120" in texts(page, ".row")[0]


def test_how_a_story_unfolded(visit, report):
    page = visit(report, "#stories?q=Pellumbi")
    page.get_by_text("12 of 21 reports").click()
    assert texts(page, "li a") == [f"Whisper {n}" for n in (*range(20, 10, -1), 3, 0)]


def test_whom_to_believe(visit, report):
    page = visit(report, "#outlets")
    assert texts(page, ".row h3") == ["Sky", "Risky Business"]
    assert "with under 10 moves" in texts(page, "p")[0]
    page.get_by_label("Sort by").last.select_option("claims")
    page.reload()
    assert texts(page, ".row h3") == ["Risky Business", "Sky"]


def test_a_move_that_was_forecast_for_five_days_counts_once(visit, report):
    assert texts(visit(report, "#calibration"), ".row")[0].endswith("85% given, and 0% came true, of 1 move")


def test_what_is_due(visit, report):
    page = visit(report, "#calendar")
    by_month = [
        "June 2023",
        "Regatta",
        "October 2023",
        "Nobel Prize",
        "kite day",
        "Harvest Fair",
        "No date",
        "sinkhole",
    ]
    assert texts(page, "h3") == by_month
    page.get_by_text("40 of 53 occurrences").click()
    assert texts(page, "li")[0] == "Boats of 2022 15 June 2022"
    assert search(page, "October") == ["Nobel Prize", "kite day", "Harvest Fair"]


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("sky", ["Sky"]),
        ("floods", ["Flood", "Dam"]),
        ("Nobel prizes", ["Nobel Prize"]),
        ("emile odrander", ["Émile Ødrander"]),
        ('"the soil"', ["Flood"]),
        ('"soil the"', []),
        ("Boats", []),
        ("Harv", ["Harvest Fair"]),
    ],
)
def test_search_is_for_whole_words_that_are_shown(visit, report, words, found):
    assert search(visit(report), words) == found


def test_a_search_says_how_many_rows_it_could_not_look_at(visit, report):
    page = visit(report, "#stories")
    assert search(page, "Nobody") == []
    assert texts(page, ".status") == ["Nothing in this file matches. It leaves out 4 rows."]
    assert texts(page, ".left-out")[0].startswith("4 more are not in this file")


@pytest.mark.parametrize("width", [320, 1280])
def test_from_far_down_one_key_searches_and_the_match_is_in_view(visit, report, width):
    page = visit(report, "#stories", width)
    page.get_by_role("button", name="Show more").press("Enter")
    assert len(texts(page, ".row")) == 100
    assert page.evaluate("scrollY") > 2000
    assert page.get_by_label("Search").bounding_box()["y"] < 20
    page.keyboard.press("/")
    page.keyboard.type("nobel")
    assert 0 < page.locator(".row:visible").bounding_box()["y"] < 300
    assert texts(page, ".status") == ["1 of 5 match"]
    assert page.locator("nav a:visible").all_inner_texts() == ["Summary", "Calendar 1"]


def test_back_returns_to_the_page_as_it_was_left(visit, report, save):
    page = visit(report)
    page.keyboard.press("/")
    page.keyboard.type("Pellumbi")
    page.locator("section:visible .row a").first.press("Enter")
    page.get_by_text("12 of 21 reports").press("Enter")
    page.wait_for_function("() => history.state?.open.length")
    page.goto(save("<p>An article</p>", "article.html").as_uri())
    page.go_back()
    assert page.get_by_label("Search").input_value() == '"Nando Pellumbi"'
    assert (texts(page, ".row h3"), page.locator("li:visible").count()) == (["Nando Pellumbi"], 12)
    page.go_back()
    assert page.get_by_label("Search").input_value() == "Pellumbi"
    page.go_back()
    assert page.locator("#summary").is_visible()


BROKEN_WORDS = """() => {
  const walker = document.createTreeWalker(document.querySelector("section:not([hidden])"), NodeFilter.SHOW_TEXT);
  const broken = [];
  while (walker.nextNode()) for (const word of walker.currentNode.data.matchAll(/\\p{L}+/gu)) {
    const range = new Range();
    range.setStart(walker.currentNode, word.index);
    range.setEnd(walker.currentNode, word.index + word[0].length);
    if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word[0]);
  }
  return broken;
}"""


@pytest.mark.parametrize("width", [320, 390, 768, 1280])
def test_no_word_is_broken_and_nothing_overflows(visit, report, width):
    page = visit(report, width=width)
    for tab in page.locator("nav a").all():
        tab.click()
        assert page.evaluate(BROKEN_WORDS) == []
        assert page.evaluate("document.documentElement.scrollWidth") == width
