"""Dump to Delta, and TF-IDF, beside the peers. Dumps are built in FOLDER once, and kept.

    python benchmarks/wikipedia.py SOURCE.xml.bz2 FOLDER [PART...] [--spark4 PYTHON]

The parts are large, peers, cores and tfidf. They need wikrs, lbzip2, and for Spark's XML reader a Python with Spark 4.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import peer, sakiyomi, timed

HERE = Path(__file__).parent


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=["large", "peers", "cores", "tfidf"])
    parser.add_argument("--spark4", default=sys.executable)
    args = parser.parse_args()

    def dump(gigabytes, single=False):
        prefix = args.folder / f"g{gigabytes}"
        path = Path(f"{prefix}{'' if single else '-multistream'}.xml.bz2")
        if not path.exists():
            options = [args.source, prefix, str(gigabytes), *["--single-stream"] * single]
            subprocess.run([sys.executable, HERE / "build_dump.py", *options], check=True)
        return path

    with tempfile.TemporaryDirectory(dir=args.folder) as scratch:
        lake = Path(scratch, "lake")

        def load(name, path, cores=None):
            shutil.rmtree(lake, ignore_errors=True)
            sakiyomi(name, lake, "ingest", "wikipedia", path, cores=cores)

        if "large" in args.parts:
            load("sakiyomi, 10 GB", dump(10))
            index = str(dump(10)).replace(".xml.bz2", "-index.txt.bz2")
            wikrs = f"wikrs --input '{dump(10)}' --index '{index}' --format sections > '{scratch}/wikrs.jsonl'"
            timed("wikrs, 10 GB", "sh", "-c", wikrs)
        if "peers" in args.parts:
            extractor = [
                "-m",
                "wikiextractor.WikiExtractor",
                "--no-templates",
                "--processes",
                2,
                "-o",
                f"{scratch}/text",
            ]
            timed("wikiextractor, 0.2 GB", sys.executable, *extractor, dump(0.2))
            timed(
                "Spark XML and mwparserfromhell, 0.2 GB",
                args.spark4,
                HERE / "peers.py",
                "spark_xml",
                dump(0.2),
                f"{scratch}/xml",
            )
        if "cores" in args.parts:
            for single in (True, False):
                for cores in (1, 2):
                    load(
                        f"sakiyomi, 1 GB, {'one stream' if single else 'multistream'}, {cores} cores",
                        dump(1, single),
                        cores,
                    )
        if "tfidf" in args.parts:
            if "cores" not in args.parts:
                load("sakiyomi, 1 GB", dump(1))
            sakiyomi("tfidf wikipedia, 1 GB", lake, "tfidf", "wikipedia")
            peer("scikit-learn", "sklearn_tfidf", lake / "wiki_sections", f"{scratch}/sklearn")
            peer("MLlib", "mllib_tfidf", lake / "wiki_sections", f"{scratch}/mllib")


if __name__ == "__main__":
    main()
