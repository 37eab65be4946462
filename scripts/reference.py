"""Writes docs/tables.md and docs/settings.md from the code: `python scripts/reference.py`."""

import json
from pathlib import Path

from sakiyomi.conf.loading import leaves
from sakiyomi.conf.presets import Preset
from sakiyomi.conf.settings import Settings
from sakiyomi.schemas import TABLES

DOCS = Path(__file__).parents[1] / "docs"
GENERATED = "<!-- Written by scripts/reference.py. -->"


def grid(headers, rows):
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def tables():
    parts = [
        GENERATED,
        "# Tables",
        "Each is a Delta table at `LAKE/NAME`. A write replaces the rows that share its **bold** columns; a table "
        "with none is rewritten whole. Dates are UTC days.",
    ]
    for table in TABLES.values():
        rows = [
            [f"**{name}**" if name in table.key else name, f"`{kind}`", comment]
            for name, kind, comment in table.columns
        ]
        parts += [f"## {table.name}", f"{table.comment}.", grid(["Column", "Type", "Meaning"], rows)]
    return "\n\n".join(parts) + "\n"


def settings():
    def of(section):
        rows = [
            [f"`{key}`", "" if field.default is None else f"`{json.dumps(field.default)}`", field.metadata["meaning"]]
            for key, field in leaves(section)
        ]
        return grid(["Key", "Default", "Meaning"], rows)

    usage = (
        "Defaults are overridden by a TOML file (`--config FILE`), and that by `--set KEY=VALUE`. In Python, "
        "`load_settings(file, {key: value})` does the same. An unknown key is an error."
    )
    return "\n\n".join([GENERATED, "# Settings", usage, of(Settings), "## Keys of a preset", of(Preset)]) + "\n"


PAGES = {"tables.md": tables, "settings.md": settings}

if __name__ == "__main__":
    for name, page in PAGES.items():
        (DOCS / name).write_text(page())
