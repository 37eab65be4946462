"""The export format: a dump's header, and each page's newest revision."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
from lxml import etree

from ..text.buffers import Texts
from .blocks import CutError, DamagedError, pieces
from .export import PATHS, Nodes, scan_pages
from .links import prefix_list

_REDIRECT = re.compile(r"\s{0,20}#REDIRECT[\s:]{0,20}\[\[([^\]|]{1,300})", re.IGNORECASE)
_HEADER_BYTES = 1 << 20
# Enough for the last whole bzip2 block.
_TAIL_BYTES = 1_300_000
# MediaWiki stores at most 2 MB.
MAX_TEXT = 8_000_000
STUB = "a stub with no text"
_NAMELESS, _TOO_LONG = "no title or id", f"over {MAX_TEXT:,} characters"
_REDIRECT_BYTES = 1300
_LANGUAGE = re.compile(rb"""<mediawiki[^<>]*xml:lang=["']([a-z]+)|<base>[a-z:]*//([a-z]{2,3})\.wik""")
_OF_PAGE = {"page_id": "id", "title": "title", "ns": "ns", "redirect_to": "redirect/@title"}
_OF_REVISION = {"revision_id": "id", "timestamp": "timestamp", "model": "model"}
_OF_REVISION |= {"bytes": "text/@bytes", "text_id": "text/@id", "deleted": "text/@deleted"}


@dataclass(frozen=True)
class Site:
    wiki: str
    base: str
    capitalises: bool
    namespaces: dict[str, int]
    language: str = "en"

    @cached_property
    def prefixes(self) -> np.ndarray:
        return prefix_list(self.namespaces)


def _parsed(xml: bytes) -> etree._Element:
    try:
        return etree.fromstring(xml, etree.XMLParser(huge_tree=True, resolve_entities=False, remove_blank_text=True))
    except etree.XMLSyntaxError as error:
        raise DamagedError(f"its XML is damaged ({error.msg.partition(', line')[0]})") from None


def read_site(file: pa.NativeFile) -> Site:
    head = b""
    for piece in pieces(file, 0, file.size()):
        head += piece.xml
        if len(head) > _HEADER_BYTES or b"<page>" in head:
            break
    if b"<mediawiki" not in head[:1000]:
        raise DamagedError("it is not a MediaWiki XML export, plain or in bzip2")
    header = head.partition(b"<page>")[0]
    info = _parsed(
        header[header.find(b"<siteinfo>") : header.find(b"</siteinfo>") + 11] if b"</siteinfo>" in header else b"<a/>"
    )
    base = (info.findtext("base") or "").rpartition("/")[0]
    # Schemas before 0.9 have no database name, so the host tells wikis apart.
    host = base.partition("//")[2].partition("/")[0]
    language = _LANGUAGE.search(header)
    return Site(
        host or info.findtext("dbname") or info.findtext("sitename") or "",
        base,
        info.findtext("case") != "case-sensitive",
        {space.text.lower(): int(space.get("key")) for space in info.iter("namespace") if space.text},
        (language[1] or language[2]).decode() if language else "en",
    )


def check_ending(file: pa.NativeFile) -> None:
    tail = b""
    for piece in pieces(file, max(0, file.size() - _TAIL_BYTES), file.size()):
        tail = (tail + piece.xml).rstrip()[-20:]
    if not tail.endswith(b"</mediawiki>"):
        raise CutError


class Rejected(NamedTuple):
    page_id: int | None
    reason: str
    record: str


class Pages(NamedTuple):
    """The articles and redirects, as rows of `wiki_pages`, with their wikitext. The others are counted or listed."""

    rows: pl.DataFrame
    wikitexts: Texts
    skipped: Counter[str]
    rejected: list[Rejected]


def read_pages(xml: bytes, site: Site) -> Pages:
    """From whole <page> elements."""
    nodes = scan_pages(xml)
    pages = _newest_revisions(nodes)
    title, space, text_bytes = pl.col("title"), pl.col("ns").fill_null(""), pl.col("stop") - pl.col("start")
    # Old schemas give the namespace only in the title.
    prefix = title.str.extract("^([^:]*):").str.to_lowercase()
    is_elsewhere = (
        pl.when(space != "").then(space.str.strip_chars() != "0").otherwise(prefix.is_in(list(site.namespaces)))
    )
    # A stub gives the size of the text, or in old schemas only where it is kept.
    is_stub = (pl.col("bytes") != "0").fill_null(pl.col("text_id").is_not_null())
    large = pages.filter(text_bytes > MAX_TEXT).select("start", "stop").iter_rows()
    too_long = [start for start, stop in large if len(nodes.texts.data[start:stop].tobytes().decode()) > MAX_TEXT]
    pages = pages.with_columns(
        fate=pl.when(is_elsewhere).then(pl.lit("in another namespace"))
        .when((title.fill_null("") == "") | (pl.col("page_id") == 0)).then(pl.lit(_NAMELESS))
        .when((text_bytes == 0) & pl.col("deleted").is_not_null()).then(pl.lit("text hidden"))
        .when((text_bytes == 0) & is_stub).then(pl.lit(STUB))
        .when(pl.col("start").is_in(too_long) & (text_bytes > 0)).then(pl.lit(_TOO_LONG))
        .when(pl.col("model") != "wikitext").then(pl.lit("not wikitext"))
    )  # fmt: skip
    is_rejected = pl.col("fate").is_in([_NAMELESS, _TOO_LONG])
    rejected = pages.filter(is_rejected).select("page_id", "fate", title.fill_null("")).iter_rows()
    kept = pages.filter(pl.col("fate").is_null())
    targets = _redirect_targets(kept, nodes.texts.data, site)
    revised_at = pl.col("timestamp").str.to_datetime(
        "%Y-%m-%dT%H:%M:%SZ", time_unit="us", time_zone="UTC", strict=False
    )
    return Pages(
        kept.select("page_id", "title", "revision_id", redirect_to=targets, revised_at=revised_at),
        Texts.of(
            nodes.texts.data,
            kept["start"].to_numpy(),
            kept["stop"].zip_with(targets.is_null(), kept["start"]).to_numpy(),
        ),
        Counter(pages.filter(~is_rejected)["fate"].to_list()),
        [Rejected(page_id or None, reason, record) for page_id, reason, record in rejected],
    )


def _newest_revisions(nodes: Nodes) -> pl.DataFrame:
    """A row for each page: the columns below, and where its text has its `start` and `stop` in the nodes'."""
    paths, texts, edges = nodes.paths.filled, nodes.texts.to_arrow(), nodes.texts.edges.filled

    def children(owner: str, path: str) -> np.ndarray:
        """For each node of the owner's path, its node of this path, or -1."""
        owners, own = (np.flatnonzero(paths == PATHS.index(it)) for it in (owner, f"{owner}/{path}"))
        found = np.full(len(owners), -1)
        found[np.searchsorted(owners, own) - 1] = own
        return found

    def table(owner: str, columns: dict[str, str]) -> pl.DataFrame:
        page = np.cumsum(paths == PATHS.index("page"))[paths == PATHS.index(owner)]
        found = {name: children(owner, path) for name, path in columns.items()}
        return pl.DataFrame(
            {"page": page, **{name: texts.take(pa.array(at, mask=at < 0)) for name, at in found.items()}}
        )

    def number(name: str) -> pl.Expr:
        return pl.col(name).str.strip_chars().cast(pl.Int64, strict=False).fill_null(0).clip(0)

    text = children("page/revision", "text")
    revisions = table("page/revision", _OF_REVISION).with_columns(
        number("revision_id"), start=edges[np.maximum(text, 0)], stop=edges[text + 1]
    )
    in_order = revisions.sort(
        "page", "timestamp", "revision_id", descending=[False, True, True], nulls_last=True, maintain_order=True
    )
    newest = in_order.unique("page", keep="first")
    pages = table("page", _OF_PAGE).join(newest, "page", "left", maintain_order="left")
    return pages.with_columns(number("page_id"), pl.col("revision_id", "start", "stop").fill_null(0))


def _redirect_targets(pages: pl.DataFrame, data: np.ndarray, site: Site) -> pl.Series:
    """Old schemas give the target only in the text."""
    targets = pages["redirect_to"].replace("", None)
    starts, stops = pages["start"].to_numpy(), pages["stop"].to_numpy()
    may_redirect = np.isin(data.take(starts, mode="clip"), list(b"# \t\n")) & targets.is_null().to_numpy()
    for row in np.flatnonzero(may_redirect).tolist():
        opening = data[starts[row] : stops[row]][:_REDIRECT_BYTES].tobytes().decode(errors="ignore")
        if written := _REDIRECT.match(opening):
            target = " ".join(written[1].partition("#")[0].replace("_", " ").lstrip(":").split())
            targets[row] = (target[:1].upper() + target[1:] if site.capitalises else target) or None
    return targets
