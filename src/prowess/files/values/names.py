"""Numbers the players, joining the spellings of one name."""

from dataclasses import dataclass

import polars as pl

from prowess.files.values.cells import Distinct, categories, counted, fresh_categories, no_rows, positions, quoted
from prowess.files.values.results import is_bye
from prowess.files.words import CELL_WORDS
from prowess.model.names import MAX_NAME_LENGTH, name_key

_LOOKALIKES_UP_TO = 20_000
_LISTED = 20


@dataclass(frozen=True)
class NameColumn:
    """A column of names."""

    players: pl.Series
    """Each row's player, or null where the cell is empty."""
    cells: Distinct
    missing: pl.Series
    too_long: pl.Series
    bye: pl.Series


class PlayerIndex:
    """Gives each player one number through all the sources."""

    def __init__(self, exact: bool) -> None:
        self.exact = exact
        self._keys = fresh_categories()
        """A player's number is that of their key among these categories."""
        self._spellings: list[tuple[pl.DataFrame, list[Distinct]]] = []
        self._strays = False

    def number(self, columns: list[pl.Series], among_others: bool = False) -> list[NameColumn]:
        """`among_others` says that the columns share their categories with text that may name nobody."""
        cells = Distinct.sharing([column.fill_nan(None) if column.dtype.is_float() else column for column in columns])
        spelt = cells[0].values
        keys = keyed(spelt, self.exact).cast(self._keys)
        self._spellings.append((pl.DataFrame({"spelling": spelt, "key": keys}), cells))
        too_long = spelt.str.len_chars() > MAX_NAME_LENGTH
        byes = [] if self.exact else byes_among(spelt)
        numbers = keys.to_physical()
        same = numbers.equals(positions(len(numbers)))
        self._strays |= among_others
        found = []
        for column in cells:
            players = column.codes if same else numbers.gather(column.codes)
            bye = column.where(spelt.is_in(byes)) if byes else no_rows(players)
            found.append(NameColumn(players, column, players.is_null(), column.where(too_long), bye))
        return found

    def names(self) -> pl.Series:
        """For each number, the player's commonest spelling so far. Finding those may take a pass over every source."""
        return self._players(notes=[])["name"]

    def finish(self, seated: pl.DataFrame, notes: list[str]) -> tuple[pl.DataFrame, pl.Series]:
        """The players whose numbers are `seated`, in the order of their keys, and for each number its place there."""
        players = self._players(notes).with_row_index()
        places = pl.repeat(0, players.height, dtype=pl.UInt32, eager=True)
        named = sum(len(column.codes) for _, cells in self._spellings for column in cells)
        if self._strays or seated.height * seated.width < named:
            for column in seated:
                places.scatter(column, 1)
            players = players.filter(places == 1)
        players = players.sort("key")
        places.scatter(players["index"], positions(players.height))
        return players.drop("index"), places

    def _players(self, notes: list[str]) -> pl.DataFrame:
        """The name and the key for each number."""
        spellings = pl.concat([frame for frame, _ in self._spellings]).drop_nulls()
        keys = categories([spellings["key"].to_physical()], self._keys)
        names = pl.repeat(None, len(keys), dtype=pl.String, eager=True)
        if spellings.height > len(keys):
            spellings = spellings.unique()
        if spellings.height > len(keys):
            spellings = self._commonest(spellings, notes)
        names.scatter(spellings["key"].to_physical(), self._tidy(spellings["spelling"]))
        return pl.DataFrame({"name": names, "key": keys})

    def _tidy(self, spellings: pl.Series) -> pl.Series:
        if self.exact:
            return spellings
        spellings = spellings.str.strip_chars()
        return spellings.str.normalize("NFC") if spellings.str.contains(r"[^ -~]").any() else spellings

    def _commonest(self, spellings: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
        """One spelling for each key. Capitals throughout lose a tie."""
        counts = pl.concat(
            frame[code].with_columns(count)
            for frame, cells in self._spellings
            for code, count in [column.codes.alias("code").value_counts() for column in cells]
        )
        several = spellings["key"].is_duplicated()
        counts = counts.join(spellings.filter(several), ["spelling", "key"], "semi")
        name = pl.col("name")
        ranked = counts.with_columns(name=self._tidy(counts["spelling"])).sort(
            -pl.col("count").sum().over(name).cast(pl.Int64), name == name.str.to_uppercase(), name
        )
        others = pl.col("spelling").filter(pl.col("spelling") != name.first()).unique().sort().head(5)
        joined = ranked.group_by("key").agg(name.first(), others).sort(name)
        if count := len(varied := joined.filter(pl.col("spelling").list.len() > 0)):
            shown = [f"{', '.join(map(quoted, spelt))} as {quoted(one)}" for _, one, spelt in varied[:_LISTED].rows()]
            more = f"; and {count - _LISTED:,} more" if count > _LISTED else ""
            notes.append(f"read {'; '.join(shown)}{more} (--exact-names keeps them apart)")
        return pl.concat([spellings.filter(~several), joined.select(spelling=name, key="key")])


def keyed(spelt: pl.Series, exact: bool) -> pl.Series:
    """Null for a blank. Polars puts ASCII names in lower case, and only the others go through `name_key`."""
    keys = spelt.clone() if exact else spelt.str.to_lowercase()
    if len(unusual := spelt.str.contains("^$|^ | $|[^ -~]").arg_true()):
        found = [name_key(text, exact) if text.strip() else None for text in spelt.gather(unusual)]
        keys.scatter(unusual, pl.Series(found, dtype=pl.String))
    return keys


def byes_among(names: pl.Series) -> list[str]:
    maybe = names.filter(names.str.contains_any(list(CELL_WORDS["bye"]), ascii_case_insensitive=True))
    return [text for text in maybe if is_bye(text.strip().lower())]


def bare(keys: pl.Series) -> pl.Series:
    """Names without accents, punctuation and inner space."""
    return keys.str.normalize("NFKD").str.replace_all(r"[\x00-\x20\x7f\u0300-\u036f\u200b-\u200f.,'’_-]", "")


def lookalikes(players: pl.DataFrame) -> list[str]:
    """Names that are the same when bare may or may not be one player."""
    if players.height > _LOOKALIKES_UP_TO:
        return []
    garbled = players["name"].str.contains("[ÂÃÄÅÐÑ][^ -~]").arg_true()
    mended = pl.Series([name_key(_mended(name), False) for name in players["name"].gather(garbled)], dtype=pl.String)
    letters = bare(players["key"].clone().scatter(garbled, mended)).alias("bare")
    if letters.n_unique() == players.height:
        return []
    groups = players.group_by(letters, maintain_order=True).agg("name")["name"].to_list()
    alike = [" and ".join(map(quoted, names[:3])) for names in groups if len(names) > 1]
    return [f"{counted(len(alike), 'set')} of similar names kept apart: {'; '.join(alike[:5])}"]


def _mended(name: str) -> str:
    """The name before a program took its UTF-8 for a Windows code page, which makes Ã© of é."""
    try:
        return name.encode("cp1252").decode()
    except UnicodeError:
        return name
