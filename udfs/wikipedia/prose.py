"""Wikitext to sections of plain prose, links, categories and infoboxes."""

from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from ..ragged import offsets_of
from ..text.buffers import Texts, between
from .appendices import APPENDIX_HEADINGS
from .infoboxes import InfoboxField, infobox_fields
from .links import capitalised
from .pages import Site
from .sections import Sections, plain_lines, split_sections
from .stripping import Stripped, strip
from .templates import with_templates_worded
from .wording import Wording, wording_for

_FIELD = dict(zip(InfoboxField._fields, [pl.Int64, pl.String, pl.String, pl.String], strict=True))


class Contents(NamedTuple):
    """Each has the columns of its table that the wikitext gives, and `page`: an index into the texts."""

    sections: pa.Table
    links: pa.Table
    categories: pa.Table
    infoboxes: pa.Table | None


def contents_of(wikitexts: Texts, site: Site, infoboxes: bool = False) -> Contents:
    wording = wording_for(site.language)
    stripped = strip(wikitexts, site.prefixes)
    sections, links = split_sections(with_templates_worded(stripped, wording), site.prefixes)
    titles = capitalised(links.titles) if site.capitalises else links.titles.to_arrow()
    return Contents(
        sections=_with_prose(sections),
        links=pa.table({"page": links.pages.filled, "alias": links.aliases.to_arrow(), "title": titles}),
        categories=_categories(stripped, site),
        infoboxes=_infoboxes(stripped, wording, site) if infoboxes else None,
    )


def _infoboxes(stripped: Stripped, wording: Wording, site: Site) -> pa.Table:
    fields = pl.DataFrame(list(infobox_fields(stripped, wording)), _FIELD, orient="row")
    values = pl.Series(plain_lines(fields["value"].to_arrow(), site.prefixes)).str.strip_chars(", ")
    return fields.with_columns(value=values).filter(pl.col("value") != "").to_arrow()


def _categories(stripped: Stripped, site: Site) -> pa.Table:
    names = capitalised(stripped.categories) if site.capitalises else stripped.categories.to_arrow()
    return (
        pl.DataFrame({"page": stripped.category_pages.filled, "category": names}).unique(maintain_order=True).to_arrow()
    )


def _with_prose(sections: Sections) -> pa.Table:
    places, edges, headings = sections.places.filled, sections.texts.edges.filled, sections.headings.to_arrow()
    kept = np.flatnonzero(np.diff(edges))
    # Each section itself and then those above it. Index -1 has no parent, and is no appendix.
    parent, lineage = np.append(places["parent"], -1), [kept]
    while (above := parent[lineage[-1]]).max(initial=-1) >= 0:
        lineage.append(above)
    outermost_first = np.column_stack(lineage[::-1])
    parents = outermost_first[:, :-1]
    is_listed = pc.is_in(pc.utf8_lower(headings), pa.array(APPENDIX_HEADINGS)).to_numpy(zero_copy_only=False)
    level = places["level"][kept]
    return pa.table(
        {
            "page": places["page"][kept],
            "position": places["position"][kept],
            "heading": headings.take(pa.array(kept, mask=level == 0)),
            "level": level,
            "parents": pa.LargeListArray.from_arrays(
                offsets_of((parents >= 0).sum(axis=1)), headings.take(parents[parents >= 0])
            ),
            "text": between(sections.texts.data, np.append(edges[kept], edges[-1])),
            "is_appendix": np.append(is_listed, False)[outermost_first].any(axis=1),
        }
    )
