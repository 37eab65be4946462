"""How a table is declared."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple


class Column(NamedTuple):
    name: str
    type: str
    comment: str


RUN_ID = Column("run_id", "string", "The run that wrote the row")


@dataclass(frozen=True)
class Table:
    """A write replaces the rows that share its `key` columns. With no key, it replaces the whole table."""

    name: str
    comment: str
    filled_by: str
    key: tuple[str, ...]
    columns: tuple[Column, ...]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def supplied(self) -> list[str]:
        """The columns that a job supplies: all but the run's id."""
        return [name for name in self.names if name != RUN_ID.name]

    @property
    def ddl(self) -> str:
        """Of the supplied columns."""
        return ", ".join(f"`{column.name}` {column.type}" for column in self.columns if column != RUN_ID)

    @property
    def stored_ddl(self) -> str:
        """With the run's id."""
        return f"{self.ddl}, {RUN_ID.name} {RUN_ID.type}"

    def missing_from(self, names: Collection[str]) -> list[Column]:
        return [column for column in self.columns if column.name not in names]


def table(name: str, comment: str, filled_by: str, key: str, *columns: tuple[str, str, str]) -> Table:
    return Table(name, comment, filled_by, tuple(key.split()), (*(Column(*column) for column in columns), RUN_ID))
