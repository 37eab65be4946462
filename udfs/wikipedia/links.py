"""Replaces each link by its text, and drops those that embed a file or file the page under a category."""

import numpy as np
import polars as pl

from .buffer import Spans, Texts, joined, next_of
from .pages import Site

_EMBEDDING = {-2: ["media"], 6: ["file", "image"], 14: ["category"]}
_MEDIA = r"(?i)\.(?:jpe?g|png|svg|gif|tiff?|webp|og[gva]|webm|pdf|djvu|wav|mid)\s*$"
_LANGUAGE = r"^(?:[a-z]{2,3}(?:-[a-z]+)*|simple)$"
_SISTERS = [
    "w",
    "wikt",
    "wiktionary",
    "s",
    "wikisource",
    "q",
    "wikiquote",
    "b",
    "wikibooks",
    "n",
    "v",
    "m",
    "meta",
    "commons",
    "c",
    "d",
    "wp",
    "doi",
    "species",
    "voy",
]
_LONGEST_TARGET = 300
_IS_LOWER = np.array([ord("a") <= byte <= ord("z") for byte in range(256)])
_LONGEST_TRAIL = 8


def with_links_as_text(texts: Texts, site: Site) -> tuple[Texts, pl.DataFrame]:
    """Also gives the links to articles: `page` (an index into the texts), `alias` and `title`."""
    whole = texts.balanced(texts.doubled("[", from_end=True), texts.doubled("]"))
    pipes = next_of(texts.find("|"), whole.starts)
    piped = pipes < whole.stops
    target = Spans(whole.starts + 2, np.minimum(pipes, whole.stops))
    # A target that holds another link is no target.
    sound = (target.stops <= np.append(whole.starts[1:], 1 << 60)) & (target.stops - target.starts < _LONGEST_TARGET)
    whole, target, piped = whole.where(sound), target.where(sound), piped[sound]
    targets = pl.Series(texts.slices(target))
    embeds, foreign = _kinds(targets, piped, site)

    hidden = Spans(whole.starts[embeds], whole.stops[embeds] + 2)
    hidden = hidden.where(hidden.outermost())
    shown = whole.starts >= np.append(0, hidden.stops)[np.searchsorted(hidden.starts, whole.starts, "right")]
    text_starts = np.where(piped, target.stops + 1, target.starts + (texts.data[target.starts] == ord(":")))
    # `[[Paris, Texas|]]` shows its target.
    bare = piped & (text_starts == whole.stops)
    text = Spans(np.where(bare, target.starts, text_starts), np.where(bare, target.stops, whole.stops))
    cuts = joined(
        hidden, Spans(whole.starts, text.starts).where(shown), Spans(text.stops, whole.stops + 2).where(shown)
    )
    cuts = cuts.where(cuts.outermost())

    innermost = whole.stops < np.append(whole.starts[1:], 1 << 60)
    counted = shown & ~foreign & innermost
    aliases = pl.Series(texts.slices(text.where(counted))) + _trails(texts, whole.stops[counted] + 2)
    links = pl.DataFrame(
        {"page": texts.owner(whole.starts[counted]), "alias": aliases, "title": targets.filter(counted)}
    )
    return texts.spliced(cuts), links


def as_titles(targets: pl.Series, site: Site) -> pl.Series:
    """As MediaWiki stores them: no fragment or underscores, and usually with a capital."""
    odd = targets.str.contains(r"[#_]|^[\s:]|\s$|  ").arg_true()
    tidied = targets.gather(odd).str.replace(r"(?s)#.*", "").str.replace_all(r"[\s_]+", " ").str.strip_chars(" :")
    titles = targets.clone().scatter(odd, tidied)
    return titles.str.head(1).str.to_uppercase() + titles.str.slice(1) if site.capitalises else titles


def _kinds(targets: pl.Series, piped: np.ndarray, site: Site) -> tuple[np.ndarray, np.ndarray]:
    """Which links show nothing, and which lead to something other than an article."""
    embeds, foreign = np.zeros((2, len(targets)), bool)
    prefixed = targets.str.contains(":", literal=True).arg_true().to_numpy()
    names = targets.gather(prefixed).str.strip_chars()
    inline = names.str.starts_with(":").to_numpy()
    written = names.str.strip_chars_start(":").str.extract(r"^[^:]*", 0).str.strip_chars()
    prefix = written.str.to_lowercase().str.replace_all("_", " ", literal=True)
    embedding = [name for name, key in site.namespaces.items() if key in _EMBEDDING]
    embedding += [name for canonical in _EMBEDDING.values() for name in canonical]
    is_sister, is_language = prefix.is_in(_SISTERS).to_numpy(), written.str.contains(_LANGUAGE).to_numpy()
    is_embedded = (prefix.is_in(embedding) | names.str.contains(_MEDIA)).to_numpy() & (prefix != "media").to_numpy()
    embeds[prefixed] = ~inline & (is_embedded | is_language & ~is_sister & ~piped[prefixed])
    foreign[prefixed] = is_embedded | is_sister | is_language | prefix.is_in([*site.namespaces, "media"]).to_numpy()
    return embeds, foreign


def _trails(texts: Texts, starts: np.ndarray) -> pl.Series:
    """The letters that join a link's text from outside it, as in `[[flood]]ing`."""
    stops, going = starts.copy(), np.arange(len(starts))
    for _ in range(_LONGEST_TRAIL):
        going = going[_IS_LOWER[texts.data[stops[going]]]]
        stops[going] += 1
    return pl.Series(texts.slices(Spans(starts, stops)))
