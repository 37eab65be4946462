"""Made-up feeds, and the real ones if they are at hand."""

import gzip
from datetime import date

import pyarrow as pa
import pytest

from sakiyomi import SakiyomiError
from sakiyomi.udfs.files.columns import ARTICLE_LAYOUT
from sakiyomi.udfs.files.staging import stage_file
from sakiyomi.udfs.files.storage import File, Storage

DATED = "<pubDate>Tue, 04 May 2021 23:30:00 -0500</pubDate>"
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Bugle</title><entry><title type="html">Café &lt;b&gt;opens
&lt;/b&gt;</title><updated>2021-06-01T00:00:00Z</updated><published>2021-05-05T04:30:00Z</published><summary>Soon
</summary><content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>It opens.</p><p>At last.</p></div>
</content></entry></feed>"""


def rss(item, title="Bugle", prolog=""):
    return f'{prolog}<rss version="2.0"><channel><title>{title}</title><item>{item}</item></channel></rss>'


def staged(path, *fields, encoding="utf-8"):
    batches = stage_file(File(str(path), path.stat().st_size, 0), 0, Storage(), ARTICLE_LAYOUT, encoding)
    return [tuple(row[field] for field in fields) for batch in batches for row in pa.table(batch).to_pylist()]


ITEM = f"<title>Café opens</title>{DATED}<description><![CDATA[<p>It opens.</p><p>At last.</p>]]></description>"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.rss", rss(ITEM)),
        ("a.atom", ATOM),
        ("A.XML.gz", gzip.compress(rss(ITEM).encode(), mtime=0)),
        ("a.xml", rss(ITEM, prolog='<?xml version="1.0" encoding="iso-8859-1"?>').encode("latin-1")),
        ("a.xml", rss(ITEM, prolog='<?xml version="1.0" encoding="utf-16"?>').encode("utf-16")),
        ("a.xml", rss(ITEM + "<category>Food & drink</category>", prolog='\n<?xml version="1.0"?>')),
    ],
)
def test_a_feed_gives_its_articles(save, name, content):
    found = staged(save(content, name), "day_first", "outlet", "title", "text", "reason")
    assert found == [(date(2021, 5, 5), "Bugle", "Café opens", "It opens.\nAt last.", None)]


@pytest.mark.parametrize(
    ("title", "link", "outlet"),
    [
        ("Football | The Bugle", "https://www.thebugle.example/a", "The Bugle"),
        ("Top stories", "https://www.thebugle.example/a", "thebugle.example"),
        ("Alert - Ferry", "https://www.google.com/url?sa=t&amp;url=https://herald.example/a", "herald.example"),
    ],
)
def test_the_outlet_is_the_publisher_and_not_a_section_or_a_search(save, title, link, outlet):
    assert staged(save(rss(f"{ITEM}<link>{link}</link>", title), "a.rss"), "outlet") == [(outlet,)]


def test_two_sites_may_number_their_items_alike(save):
    items = (f'{ITEM}<guid isPermaLink="false">7</guid><link>https://{site}.example/a</link>' for site in "ab")
    assert [staged(save(rss(item), "a.rss"), "article_id") for item in items] == [
        [("a.example:7",)],
        [("b.example:7",)],
    ]


def test_an_undated_item_is_rejected(save):
    content = rss(f"{ITEM}</item><item><title>Undated</title>")
    assert staged(save(content, "a.rss"), "reason") == [(None,), ("no published_at",)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.rss", rss(ITEM)[:-40], "cut short"),
        ("a.rss", "<html><body>Not found</body></html>", "not an RSS or Atom feed"),
        ("a.rss", "", "not an RSS or Atom feed"),
        ("a.xml", "<mediawiki></mediawiki>", "ingest wikipedia"),
        ("a.rss", rss("<title>&a;</title>", prolog='<!DOCTYPE rss [<!ENTITY a "a">]>'), "declares XML entities"),
        ("feed", rss(ITEM), "end its name in .rss"),
    ],
)
def test_what_is_no_whole_feed_is_refused(save, name, content, message):
    with pytest.raises(SakiyomiError, match=message):
        staged(save(content, name))


def test_a_files_text_is_never_taken_for_a_path(save):
    with pytest.raises(SakiyomiError, match="not an RSS"):
        staged(save(str(save(rss(ITEM), "other.rss")), "a.rss"))


@pytest.mark.parametrize(
    ("name", "outlet"),
    [
        ("guardian.rss", "The Guardian"),
        ("TechCrunch.xml", "TechCrunch"),
        ("heise.atom", "heise.de"),
        ("rss-1.rss", "science.sciencemag.org"),
        ("google_alerts_atom.xml", "aglobalmarketresearch.com"),
    ],
)
def test_real_feeds_load_whole(shared, name, outlet):
    path = shared / "news" / "formats" / name
    found = staged(path, "outlet", "reason", "title", "text")
    assert len(found) == path.read_text().count("</item>") + path.read_text().count("</entry>")
    assert found[0][0] == outlet
    assert [row for row in found if row[1] or "</" in f"{row[2]}{row[3]}"] == []
