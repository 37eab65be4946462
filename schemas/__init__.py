"""Every table of the lake, declared once. Imports nothing else of ours."""

from . import forecast, inputs, records, recurrence, surprises, vectors, wikipedia
from .table import Table

FORMAT_VERSION = 1

TABLES = {
    declared.name: declared
    for module in (inputs, wikipedia, vectors, forecast, recurrence, surprises, records)
    for declared in vars(module).values()
    if isinstance(declared, Table)
}
