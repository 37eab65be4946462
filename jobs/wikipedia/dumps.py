"""Checks each dump's two ends on the driver, and cuts it into splits."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...conf.errors import SakiyomiError
from ...udfs.files.storage import File, Storage
from ...udfs.wikipedia.blocks import CutError, DamagedError, is_bzip2
from ...udfs.wikipedia.loading import Split, explained
from ...udfs.wikipedia.pages import Site, check_ending, read_site

# What is published or saved beside dumps: indexes, checksums, status pages, SQL tables and lists of titles.
_NOT_A_DUMP = re.compile(
    r"(?i)(\.(txt(-p\d+p\d+)?|json|html?|sql|md|log|md5|sha\d+|torrent|css|png)|-all-titles(-in-ns0)?|sums|/readme)"
    r"(\.bz2|\.gz)?$|-rss\.xml$|/index\.html\?[^/]*$"
)
_PLAIN_TO_BZIP2 = 4


@dataclass(frozen=True)
class Dump:
    file: File
    site: Site
    fingerprint: str
    is_whole: bool
    compressed_size: int


def inspect(files: Sequence[File], storage: Storage, allow_cut: bool) -> list[Dump]:
    dumps = []
    for file in files:
        try:
            dumps.append(_inspected(file, storage, allow_cut))
        except SakiyomiError:
            if not _NOT_A_DUMP.search(file.uri):
                raise
    if not dumps:
        raise SakiyomiError(f"{files[0].name} is not a MediaWiki XML export. Name the dump beside it.")
    return list({dump.fingerprint: dump for dump in dumps}.values())


def _inspected(file: File, storage: Storage, allow_cut: bool) -> Dump:
    try:
        with storage.open(file.uri) as opened:
            site, is_whole = read_site(opened), True
            try:
                check_ending(opened)
            except CutError:
                if not allow_cut:
                    raise
                is_whole = False
            ends = b"".join(opened.read_at(1 << 20, start) for start in (0, max(0, file.size - (1 << 20))))
            # A bzip2 file's ends hold checksums. A plain one could be edited between them, so its time counts too.
            is_plain = not is_bzip2(opened)
            stamp = f"{file.size} {file.modified if is_plain and file.size > 2 << 20 else ''}"
    except DamagedError as error:
        raise explained(error, file) from None
    except OSError as error:
        raise SakiyomiError(f"cannot read {file.name}: {error}") from None
    mark = hashlib.sha256(stamp.encode() + ends).hexdigest()[:16]
    return Dump(file, site, mark, is_whole, file.size // _PLAIN_TO_BZIP2 if is_plain else file.size)


def refuse_other_wikis(dumps: Sequence[Dump], held: Sequence[str]) -> None:
    wiki = held[0] if held else dumps[0].site.wiki
    for dump in dumps:
        if dump.site.wiki != wiki:
            raise SakiyomiError(
                f"{dump.file.name} is of {dump.site.wiki or 'an unnamed wiki'}, and this lake is for {wiki}. "
                "Give each wiki its own --lake, or drop the pages held with --replace."
            )


def splits_of(dumps: Sequence[Dump], tasks: int) -> list[Split]:
    """About as many equal splits as tasks."""
    size = max(1, sum(dump.compressed_size for dump in dumps)) / tasks
    splits: list[Split] = []
    for dump in dumps:
        count = max(1, round(dump.compressed_size / size))
        for part in range(count):
            start, stop = (dump.file.size * edge // count for edge in (part, part + 1))
            splits.append(Split(len(splits), dump.file, dump.site, start, stop))
    return splits


def in_commits(dumps: Sequence[Dump], limit: float) -> list[list[Dump]]:
    groups: list[list[Dump]] = []
    for dump in dumps:
        if not groups or sum(earlier.compressed_size for earlier in groups[-1]) >= limit:
            groups.append([])
        groups[-1].append(dump)
    return groups
