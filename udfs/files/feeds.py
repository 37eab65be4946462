"""Records from RSS and Atom feeds."""

import io
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qs

from ...conf.errors import SakiyomiError
from .columns import Layout, plain
from .opened import Opened
from .raw import Raw

_MOST_BYTES = 64 << 20
_LAST_TAG = re.compile(rb"</(?:\w+:)?(?:rss|feed|RDF)\s*>")
_HOST = re.compile(r"(?i)https?://(?:www\.)?([^/?#:@\s]+)")
_GOOGLE_REDIRECT = "https://www.google.com/url?"
# As in "Football | The Bugle".
_WITHIN_A_TITLE = re.compile(r" [-–—|>»·] |: ")


def read_feed(file: Opened, _: Layout) -> Iterator[Raw]:
    feed = _parsed(file)
    title = feed.feed.get("title", "")
    for position, entry in enumerate(feed.entries, 1):
        url = _address(entry)
        host = found[1].lower() if (found := _HOST.match(url)) else ""
        # A feed with summaries can have pictures' captions for its contents.
        bodies = [*(content.value for content in entry.get("content", ())), entry.get("summary", "")]
        record = {
            "article_id": _id(entry, host or title),
            "published_at": entry.get("published") or entry.get("updated"),
            "outlet": entry.get("source", {}).get("title") or _outlet(title, host),
            "url": url,
            "title": entry.get("title"),
            "text": max(bodies, key=len),
            "author": entry.get("author"),
        }
        yield Raw(position, record)


def _parsed(file: Opened) -> Any:
    import feedparser

    if len(content := file.stream.read(_MOST_BYTES + 1)) > _MOST_BYTES:
        raise SakiyomiError(f"{file.name} is over {_MOST_BYTES >> 20} MB, which is too large for a feed.")
    # Without its zeros, UTF-16 spells markup as UTF-8 does.
    markup = content.replace(b"\0", b"")
    if b"<!ENTITY" in re.split(rb"<\w", markup, maxsplit=1)[0]:
        raise SakiyomiError(f"{file.name} declares XML entities, which can expand without bound. Remove its DOCTYPE.")
    # XML names its own encoding, unless the user does.
    headers = {} if file.encoding == "utf-8" else {"content-type": f"application/xml; charset={file.encoding}"}
    # As a stream: given bytes, the library would try them as a file's name.
    feed = feedparser.parse(
        io.BytesIO(content), response_headers=headers, sanitize_html=False, resolve_relative_uris=False
    )
    if not feed.get("version"):
        advice = " Load it with `ingest wikipedia`." * (b"<mediawiki" in markup[:1000])
        raise SakiyomiError(f"{file.name} is not an RSS or Atom feed.{advice}")
    if feed.bozo and not _LAST_TAG.search(markup):
        raise SakiyomiError(f"{file.name} is cut short. Download it again.")
    return feed


def _address(entry: Any) -> str:
    """The article's own, where the link goes through FeedBurner or Google Alerts."""
    link = entry.get("feedburner_origlink") or entry.get("link") or ""
    if link.startswith(_GOOGLE_REDIRECT):
        return parse_qs(link.removeprefix(_GOOGLE_REDIRECT)).get("url", [link])[0]
    return link


def _id(entry: Any, site: str) -> str | None:
    """An id that is no URI, such as 1042, is unique only within its site."""
    given = entry.get("id")
    return f"{site}:{given}" if given and ":" not in given else given


def _outlet(feed_title: str, host: str) -> str:
    """The part of the feed's title that names the site. Others name a section or a search, and are no outlet."""
    sites = {plain(host), *map(plain, host.split(".")[:-1])}
    names = (part for part in _WITHIN_A_TITLE.split(feed_title) if plain(part) in sites)
    return next(names, host) if host else feed_title
