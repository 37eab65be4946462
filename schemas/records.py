"""What the lake records about its own runs."""

from .table import table

MODELS = table(
    "models",
    "Trained models, reused while their fingerprint holds",
    "forecast run",
    "name fingerprint",
    ("name", "string", "The product and model"),
    ("fingerprint", "string", "A hash of the settings and training data"),
    ("settings", "string", "JSON: the settings that it was trained with"),
    ("weights", "binary", "Named arrays in the safetensors format, which runs no code when loaded"),
)

METRICS = table(
    "metrics",
    "The figures of each evaluation",
    "forecast evaluate",
    "run_id",
    ("product", "string", "forecast, recurrence or surprises"),
    ("model", "string", "The model or baseline"),
    ("name", "string", "The measure"),
    ("value", "double", "Its value"),
)

REJECTS = table(
    "rejects",
    "Input records that could not be used",
    "ingest articles PATH",
    "run_id",
    ("source", "string", "The file"),
    ("position", "bigint", "The line or record number, or a page's id"),
    ("reason", "string", "Why it was rejected"),
    ("record", "string", "The record, as JSON or as it stood in the file"),
)

RUNS = table(
    "runs",
    "One row for each run, written after its other tables",
    "ingest articles PATH",
    "run_id",
    ("job", "string", "The command"),
    ("started_at", "timestamp", "When it started"),
    ("seconds", "double", "How long it took, without Spark's start"),
    ("error", "string", "Why it failed; null if it finished"),
    ("settings", "string", "JSON: its arguments and settings"),
    ("versions_read", "map<string,bigint>", "The Delta version of each table that it read"),
    ("versions_written", "map<string,bigint>", "The Delta version of each table that it wrote"),
    ("counts", "map<string,bigint>", "What it counted"),
)
