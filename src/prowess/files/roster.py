"""Numbers the players, joining the spellings of one name."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from unicodedata import normalize

import polars as pl

from prowess.files.cells import Distinct
from prowess.files.results import is_bye
from prowess.files.rows import LISTED, counted, quoted
from prowess.names import MAX_NAME_LENGTH, name_key

_LOOKALIKES_UP_TO = 20_000


@dataclass(frozen=True)
class Names:
    """A column of names."""

    players: pl.Series
    """Each row's player, or null where the cell is empty."""
    cells: Distinct
    too_long: pl.Series | None
    bye: pl.Series | None

    @property
    def missing(self) -> pl.Series | None:
        return self.players.is_null() if self.players.has_nulls() else None


class Roster:
    def __init__(self, exact: bool) -> None:
        self.exact = exact
        self._numbers: dict[str, int] = {}
        self._spellings: list[str] = []
        self._columns: list[tuple[list[int | None], list[Distinct]]] = []
        self._several: set[int] = set()
        """The players with more than one spelling."""

    def number(self, columns: list[pl.Series]) -> list[Names]:
        cells = Distinct.sharing([column.fill_nan(None) if column.dtype.is_float() else column for column in columns])
        texts = cells[0].texts
        known, spellings, exact = self._numbers, self._spellings, self.exact
        numbers: list[int | None] = []
        for text in texts:
            key = name_key(text, exact)
            if not key or key.isspace():
                numbers.append(None)
                continue
            number = known.setdefault(key, len(known))
            if number == len(spellings):
                spellings.append(text)
            elif spellings[number] != text:
                self._several.add(number)
            numbers.append(number)
        self._columns.append((numbers, cells))
        players, spelt = pl.Series(numbers, dtype=pl.UInt32), pl.Series(texts, dtype=pl.String)
        too_long = spelt.str.len_chars() > MAX_NAME_LENGTH
        maybe = spelt.filter(spelt.str.contains_any(["bye", "frei"], ascii_case_insensitive=True))
        byes = [text for text in maybe if not exact and is_bye(text.strip().lower())]
        return [
            Names(
                players.gather(column.codes),
                column,
                too_long.gather(column.codes) if too_long.any() else None,
                spelt.is_in(byes).gather(column.codes) if byes else None,
            )
            for column in cells
        ]

    def finish(self, used: pl.Series, notes: list[str]) -> tuple[pl.DataFrame, pl.Series]:
        """The marked players in the order of their keys, and for each number the player's place there."""
        names = list(self._spellings)
        joined = []
        for number, counts in sorted(self._counted_spellings().items()):
            shown: Counter[str] = Counter()
            for spelling, count in counts.items():
                shown[normalize("NFC", spelling.strip())] += count
            names[number] = min(shown, key=lambda name: (-shown[name], name.isupper(), name))
            if others := [quoted(spelling) for spelling in sorted(counts) if spelling != names[number]]:
                joined.append(f"{', '.join(others[:5])} as {quoted(names[number])}")
        if joined:
            more = f"; and {len(joined) - LISTED:,} more" if len(joined) > LISTED else ""
            notes.append(f"read {'; '.join(sorted(joined)[:LISTED])}{more} (--exact-names keeps them apart)")
        name = pl.Series("name", names, pl.String)
        if not self.exact:
            name = name.str.strip_chars().str.normalize("NFC")
        everyone = pl.DataFrame([name, pl.Series("key", list(self._numbers), pl.String)]).with_row_index()
        players = everyone.filter(used).sort("key")
        places = pl.repeat(0, len(names), dtype=pl.UInt32, eager=True)
        places.scatter(players["index"], pl.int_range(players.height, dtype=pl.UInt32, eager=True))
        if not self.exact and players.height <= _LOOKALIKES_UP_TO:
            notes += _lookalikes(players)
        return players.drop("index"), places

    def __len__(self) -> int:
        return len(self._spellings)

    def _counted_spellings(self) -> dict[int, Counter[str]]:
        counts: dict[int, Counter[str]] = defaultdict(Counter)
        for numbers, columns in self._columns if self._several else ():
            wanted = [code for code, number in enumerate(numbers) if number in self._several]
            for column in columns:
                codes = column.codes.filter(column.codes.is_in(wanted)).alias("code")
                for code, count in codes.value_counts().iter_rows():
                    counts[numbers[code] or 0][column.texts[code]] += count
        return counts


def _lookalikes(players: pl.DataFrame) -> list[str]:
    """Names that differ only in accents, punctuation or inner space may or may not be one player."""
    bare = players["key"].str.normalize("NFKD").str.replace_all(r"[\x00-\x20\x7f\u0300-\u036f\u200b-\u200f.,'’_-]", "")
    if bare.n_unique() == players.height:
        return []
    groups = players.group_by(bare.alias("bare"), maintain_order=True).agg("name")["name"].to_list()
    alike = [" and ".join(map(quoted, names[:3])) for names in groups if len(names) > 1]
    return [f"{counted(len(alike), 'set')} of similar names kept apart: {'; '.join(alike[:5])}"]
