"""Grow a dump to any size: each copy has fresh ids, titles, link targets and words, and a redirect for each article.

    python benchmarks/build_dump.py SOURCE.xml.bz2 OUT_PREFIX GIGABYTES [--single-stream]

Writes OUT_PREFIX-multistream.xml.bz2 with its index, or OUT_PREFIX.xml.bz2. Needs lbzip2.
"""

import argparse
import bz2
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from pathlib import Path

PAGES_PER_STREAM = 100
MARK = b"\0"


def compressed(xml):
    return subprocess.run(["lbzip2", "-n1"], input=xml, capture_output=True, check=True).stdout


def marked_pages(xml):
    """Each page's title and text, with MARK where each copy puts its own suffix."""
    for page in re.findall(rb"<page>.*?</page>", xml, re.S):
        text = re.search(rb"<text[^>]*>(.*)</text>", page, re.S)[1]
        text = re.sub(rb"\[\[([^\[\]|:#]+)(?=[|\]])", rb"[[\1" + MARK, text)
        # About one word in a hundred becomes new.
        text = re.sub(rb"(?<= )([a-z]{12,})(?= )", rb"\1" + MARK, text)
        yield re.search(rb"<title>(.*?)</title>", page)[1] + MARK, text


def copies(pages, size):
    ids, written = count(1), 0
    for copy in count():
        suffix = bytes(97 + copy // 26**place % 26 for place in range(2))
        for title, text in pages:
            title = title.replace(MARK, suffix)
            for name, extra, body in [
                (title, b"", text.replace(MARK, suffix)),
                (
                    title + b" (topic)",
                    b'<redirect title="%s" />' % title.replace(b'"', b"&quot;"),
                    b"#REDIRECT [[%s]]" % title,
                ),
            ]:
                number = next(ids)
                page = (
                    b"  <page>\n    <title>%s</title>\n    <ns>0</ns>\n    <id>%d</id>\n    %s\n    <revision>\n"
                    b"      <id>%d</id>\n      <timestamp>2018-01-01T00:00:00Z</timestamp>\n"
                    b'      <text xml:space="preserve">%s</text>\n    </revision>\n  </page>\n'
                ) % (name, number, extra, number, body)
                written += len(page)
                yield number, name, page
            if written >= size:
                return


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("prefix")
    parser.add_argument("gigabytes", type=float)
    parser.add_argument("--single-stream", action="store_true")
    args = parser.parse_args()
    xml = bz2.decompress(args.source.read_bytes())
    header, footer = xml[: xml.index(b"  <page>")], b"</mediawiki>\n"
    pages = copies(list(marked_pages(xml)), args.gigabytes * 1e9)
    if args.single_stream:
        with open(f"{args.prefix}.xml.bz2", "wb") as out, subprocess.Popen(["lbzip2"], stdin=-1, stdout=out) as zipper:
            zipper.stdin.write(header)
            zipper.stdin.writelines(page for _, _, page in pages)
            zipper.stdin.write(footer)
        return
    streams = iter(lambda: list(islice(pages, PAGES_PER_STREAM)), [])
    with (
        open(f"{args.prefix}-multistream.xml.bz2", "wb") as out,
        bz2.open(f"{args.prefix}-multistream-index.txt.bz2", "wb") as index,
        ThreadPoolExecutor(4) as pool,
    ):
        out.write(compressed(header))
        while several := list(islice(streams, 64)):
            packed = pool.map(compressed, [b"".join(page for _, _, page in stream) for stream in several])
            for stream, data in zip(several, packed, strict=True):
                index.writelines(b"%d:%d:%s\n" % (out.tell(), number, name) for number, name, _ in stream)
                out.write(data)
        out.write(compressed(footer))


if __name__ == "__main__":
    main()
