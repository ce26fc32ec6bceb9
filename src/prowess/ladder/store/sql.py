"""What the store needs of a connection, on either database."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from typing import Any, ClassVar

Values = Sequence[Any]

WAIT_SECONDS = 120
"""How long a write waits for another before it gives up."""


class Sql(ABC):
    """One connection. Statements mark their values with `?`."""

    begin_reading: ClassVar[str]
    begin_writing: ClassVar[str]
    lock_database: ClassVar[str]
    """A statement after which no other transaction gets past the same statement."""
    lock_row: ClassVar[str]
    """The ending of a SELECT that keeps other writers off its row."""
    begin_unless_busy: ClassVar[str]
    lock_row_unless_busy: ClassVar[str]
    list_tables: ClassVar[str]

    def __init__(self, connection: Any) -> None:
        self.connection = connection

    @abstractmethod
    def prepare(self) -> None:
        """Sets up a connection that has just been opened."""

    @abstractmethod
    def run(self, statement: str, *values: Any) -> list[Any]:
        """Runs a statement and gives its rows."""

    def change(self, table: str, statement: str, *values: Any) -> None:
        """Runs a statement that changes one table and reads no other. It may be held back until the next query."""
        self.run(statement, *values)

    def commit(self) -> None:
        self.connection.commit()

    def shrink(self) -> bool:
        """Gives a little of the free space in the database's files back, and says whether there is more."""
        return False

    def without_wiping(self) -> AbstractContextManager[None]:
        """Rows that are deleted within this block hold nothing private, and need not be overwritten."""
        return nullcontext()

    @abstractmethod
    def stream(self, statement: str, *values: Any) -> Iterator[Any]:
        """The rows of a query, with only a few in memory at a time."""

    @abstractmethod
    def insert(self, table: str, rows: Iterable[Values]) -> None:
        """Adds rows that hold every column of the table, in the order of `schema.TABLES`."""

    @abstractmethod
    def update(self, table: str, columns: tuple[str, ...], rows: Sequence[Values]) -> None:
        """Sets columns by id. Each row is an id and then the values."""

    @abstractmethod
    def lookup(self, columns: str, table: str, where: str, keys: Sequence[Values]) -> list[Any]:
        """Selects once for each key, whose parts `where` calls w.column1, w.column2 and so on."""

    @abstractmethod
    def lookup_first(self, columns: str, table: str, selection: str, keys: Sequence[Values]) -> list[Any]:
        """As `lookup`, but the `selection` is a condition that goes on with ORDER BY and LIMIT."""

    @abstractmethod
    def evaluate(self, expressions: str, keys: Sequence[Values]) -> list[Any]:
        """A row for each key, whose parts the expressions name as in `lookup`."""

    @abstractmethod
    def delete(self, table: str, where: str, keys: Sequence[Values]) -> None:
        """Deletes the rows that `lookup` would find."""


@lru_cache(maxsize=512)
def with_values(template: str, width: int, height: int) -> str:
    """The template with its `{}` replaced by so many rows of so many placeholders."""
    return template.format(", ".join([f"({', '.join('?' * width)})"] * height))
