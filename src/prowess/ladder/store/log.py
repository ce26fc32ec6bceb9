"""A ladder's matches, and the labels that they share: who entered them, and their contexts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from prowess.ladder.instants import Position
from prowess.ladder.match_ids import masked_id
from prowess.ladder.records import StoredMatch
from prowess.ladder.store.head import Head
from prowess.ladder.store.schema import NUMBER_BITS, NUMBER_MASK, key_span
from prowess.ladder.store.sql import Sql, Values
from prowess.model.errors import NotFoundError
from prowess.queries import checks

EVERY_FIELD = StoredMatch._fields
RATED_FIELDS = EVERY_FIELD[: EVERY_FIELD.index("id")]
"""The fields that ratings depend on, which come first."""

AUTHOR, CONTEXT = "author", "context"

_COLUMNS = ", ".join(EVERY_FIELD)
_IN_VIEW = "FROM matches WHERE ladder = ? AND number NOT BETWEEN ? AND ?"


class Log:
    """The matches that one transaction sees. `edited` holds, by number, versions that are not stored."""

    def __init__(self, sql: Sql, head: Head, edited: Mapping[int, StoredMatch]) -> None:
        self._sql, self._ladder, self._edited = sql, head.id, edited
        self._base, self._has_masked = head.id << NUMBER_BITS, head.masked > 0
        self.hidden = head.staged_from, head.staged_to
        """The first and last number of the matches to pass over."""

    def is_hidden(self, match: StoredMatch) -> bool:
        return self.hidden[0] <= match.number <= self.hidden[1]

    def holding(self, ids: Iterable[str]) -> dict[str, StoredMatch]:
        """By id, the matches that hold these ids or held them before they were masked, hidden or not."""
        wanted = list(ids)
        found = self._with_ids(wanted)
        if self._has_masked:
            old_ids = {masked_id(id): id for id in wanted if id not in found}
            found |= {old_ids[id]: match for id, match in self._with_ids(old_ids).items()}
        return found

    def _with_ids(self, ids: Iterable[str]) -> dict[str, StoredMatch]:
        # "+ 0" keeps the planner from scanning the ladder's index of dates.
        where = f"id = w.column1 AND ladder + 0 = {self._ladder}"
        matches = map(StoredMatch._make, self._sql.lookup(_COLUMNS, "matches", where, [(id,) for id in ids]))
        return {match.id: match for match in matches}

    def find(self, ids: Iterable[str]) -> dict[str, StoredMatch]:
        return {id: match for id, match in self.holding(ids).items() if not self.is_hidden(match)}

    def get(self, id: str) -> StoredMatch:
        id = checks.text(id, "a match id")
        if found := self.find([id]):
            return found[id]
        raise NotFoundError(f"there is no match with the id {id!r}")

    def numbered(self, numbers: Iterable[int]) -> dict[int, StoredMatch]:
        rows = self._sql.lookup(_COLUMNS, "matches", "key = w.column1", [(self._base + each,) for each in numbers])
        return {match.number: match for match in map(StoredMatch._make, rows)}

    def outlines(self, numbers: Iterable[int]) -> dict[int, tuple[str, bytes | None, str | None]]:
        """Only the `id`, `points` and `details` of the matches with these numbers."""
        keys = [(self._base + each,) for each in numbers]
        rows = self._sql.lookup("number, id, points, details", "matches", "key = w.column1", keys)
        return {row[0]: row[1:] for row in rows}

    def arrived_after(self, number: int) -> list[StoredMatch]:
        statement = f"SELECT {_COLUMNS} FROM matches WHERE key > ? AND key <= ?"
        return list(map(StoredMatch._make, self._sql.run(statement, self._base + number, self._base + NUMBER_MASK)))

    def page(
        self, first: Position, end: Position, limit: int, fields: Sequence[str] = EVERY_FIELD
    ) -> tuple[list[Any], Position]:
        """About so many plain rows in rated order, from `first` on and before `end`, and where the next page starts."""
        rows = self._sql.run(
            f"SELECT {', '.join(fields)} {_IN_VIEW} AND (date, number) >= (?, ?) AND (date, number) < (?, ?) "
            "ORDER BY date, number LIMIT ?",
            self._ladder, *self.hidden, *first, *end, limit,
        )  # fmt: skip
        if len(rows) == limit:
            end = (rows[-1][0], rows[-1][1] + 1)
        if self._edited:
            edits = [match[: len(fields)] for match in self._edited.values() if first <= match.position < end]
            rows = [row for row in rows if row[1] not in self._edited]
            rows = sorted(rows + edits) if edits else rows
        return rows, end

    def pages(
        self, first: Position, end: Position, size: int, fields: Sequence[str] = EVERY_FIELD
    ) -> Iterator[list[Any]]:
        while first < end:
            rows, first = self.page(first, end, size, fields)
            yield rows

    def between(self, first: Position, end: Position) -> Iterator[StoredMatch]:
        return (StoredMatch._make(row) for rows in self.pages(first, end, 1000) for row in rows)

    def positions_before(self, end: Position, limit: int) -> list[Position]:
        """The latest matches before a position, newest first."""
        return self._sql.run(
            f"SELECT date, number {_IN_VIEW} AND (date, number) < (?, ?) ORDER BY date DESC, number DESC LIMIT ?",
            self._ladder, *self.hidden, *end, limit,
        )  # fmt: skip

    def side_counts(self, limit: int) -> list[int]:
        """How many sides each of the latest matches has. A side's rank takes eight bytes."""
        statement = f"SELECT length(ranks) / 8 {_IN_VIEW} ORDER BY date DESC, number DESC LIMIT ?"
        return [count for (count,) in self._sql.run(statement, self._ladder, *self.hidden, limit)]

    def every(self) -> Iterator[StoredMatch]:
        """In the order of their numbers."""
        statement = f"SELECT {_COLUMNS} FROM matches WHERE key BETWEEN ? AND ? ORDER BY key"
        return map(StoredMatch._make, self._sql.stream(statement, *key_span(self._ladder)))

    def count(self) -> int:
        return int(self._sql.run(f"SELECT count(*) {_IN_VIEW}", self._ladder, *self.hidden)[0][0])

    def insert(self, rows: Iterable[Values]) -> None:
        """Adds rows with the fields of `StoredMatch`."""
        base, ladder = self._base, self._ladder
        self._sql.insert("matches", ((base + row[1], ladder, *row) for row in rows))

    def replace(self, matches: Sequence[StoredMatch]) -> None:
        self._sql.delete("matches", "key = w.column1", [(self._base + match.number,) for match in matches])
        self.insert(matches)

    def delete(self, first: int, last: int) -> None:
        self._sql.run("DELETE FROM matches WHERE key BETWEEN ? AND ?", self._base + first, self._base + last)


class Labels:
    """Texts of the kinds AUTHOR and CONTEXT, each stored once under a number."""

    def __init__(self, sql: Sql, head: Head) -> None:
        self._sql, self._head, self._base = sql, head, head.id << NUMBER_BITS
        self._texts: dict[int, str] = {}

    def add(self, kind: str, texts: Iterable[str]) -> dict[str, int]:
        """The numbers of the texts, of which the new ones are stored."""
        if not (wanted := sorted(set(texts) - {""})):
            return {}
        where = f"label = w.column1 AND ladder = {self._head.id} AND kind = '{kind}'"
        numbers = dict(self._sql.lookup(f"label, id & {NUMBER_MASK}", "labels", where, [(text,) for text in wanted]))
        new = {text: number for number, text in enumerate(sorted(wanted - numbers.keys()), self._head.labels + 1)}
        self._head.labels += len(new)
        self._sql.insert("labels", [(self._base + number, self._head.id, kind, text) for text, number in new.items()])
        self._texts |= {number: text for text, number in (numbers | new).items()}
        return numbers | new

    def texts(self, numbers: Iterable[int | None]) -> Mapping[int, str]:
        """A mapping that has at least these numbers."""
        keys = [(self._base + number,) for number in set(numbers) if number and number not in self._texts]
        self._texts.update(self._sql.lookup(f"id & {NUMBER_MASK}, label", "labels", "id = w.column1", keys))
        return self._texts

    def every(self, kind: str) -> dict[int, str]:
        statement = f"SELECT id & {NUMBER_MASK}, label FROM labels WHERE id BETWEEN ? AND ? AND kind = ?"
        return dict(self._sql.run(statement, *key_span(self._head.id), kind))

    def rewrite(self, texts: Mapping[int, str]) -> None:
        self._sql.update("labels", ("label",), [(self._base + number, text) for number, text in texts.items()])
