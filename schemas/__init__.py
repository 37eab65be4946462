"""Every table of the lake, declared once. Imports nothing else of ours."""

from . import forecast, inputs, records, vectors
from .table import Table

FORMAT_VERSION = 1

TABLES = {
    declared.name: declared
    for module in (inputs, vectors, forecast, records)
    for declared in vars(module).values()
    if isinstance(declared, Table)
}
