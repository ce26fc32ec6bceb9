"""Matches that are still to be played, and their odds.

Fixtures come as a frame with the columns id, date, sides (lists of names), home, context and row.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple

import polars as pl

from prowess.engine.selection import contexts_of
from prowess.engine.start import Start
from prowess.engine.table import MatchTable
from prowess.model.errors import InvalidInputError
from prowess.model.names import name_key, printable
from prowess.rating import Odds, Rating
from prowess.systems.arguments import context_code
from prowess.systems.base import System

TEAM_JOINER = " + "
_NAMES_IN_A_NOTE = 10
_MOST_NAMES_TO_SUGGEST_FROM = 20_000


class RatedFixture(NamedTuple):
    """A fixture with its players' ratings, and the system as it stood at the time."""

    system: System
    first: list[Rating]
    second: list[Rating]
    date: datetime | None
    home: bool
    context: str | None

    @classmethod
    def of(cls, fixture: dict[str, Any], system: System, rating_of: Callable[[str], Rating | None]) -> "RatedFixture":
        """`rating_of` gives None for a player with no match yet, who counts as a newcomer."""
        first, second = ([rating_of(name) or system.rating() for name in side] for side in fixture["sides"])
        return cls(system, first, second, fixture["date"], bool(fixture["home"]), fixture["context"])

    def odds(self) -> Odds:
        return self.system.predict(self.first, self.second, home=self.home, context=self.context, at=self.date)


def chosen_fixtures(given: Any, table: MatchTable, read: Callable[[Any], pl.DataFrame]) -> pl.DataFrame:
    """The fixtures that the caller gave, or else the history's unplayed rows. Each must have two sides."""
    fixtures = table.fixtures if given is None else read(given)
    if fixtures is None:
        raise InvalidInputError("the history has no unplayed rows: give the fixtures to forecast, with --fixtures")
    for position, sides in enumerate(fixtures["sides"].list.len(), 1):
        if sides != 2:
            raise InvalidInputError(f"fixture {position} has {sides} sides: `predict` gives the odds of a free-for-all")
    return fixtures


def matches_before(wanted: pl.Series, dates: pl.Series, start: Start | None) -> list[int]:
    """For each wanted date, how many of the history's matches a forecast may know.

    A fixture on or after the day of the last result knows them all, since a tournament's rounds often share a date.
    """
    earliest = wanted.min()
    if start and start.date and isinstance(earliest, datetime) and earliest < start.date:
        raise InvalidInputError(f"a fixture of {earliest:%Y-%m-%d} is from before this part of the history")
    if dates.is_empty() or dates.has_nulls():
        return [len(dates)] * len(wanted)
    last = dates[-1]
    earlier = dates.search_sorted(wanted.fill_null(last), "left")
    return [count if past else len(dates) for count, past in zip(earlier, wanted < last, strict=True)]


def forecast_table(fixtures: pl.DataFrame, odds: Iterable[Sequence[float]]) -> pl.DataFrame:
    """A row per fixture, in their order. One that has no id is known by its number from 1."""
    numbers = pl.int_range(1, pl.len() + 1)
    named = fixtures.select(
        match=numbers if fixtures["id"].is_null().all() else pl.col("id").fill_null(numbers.cast(pl.String)),
        date="date",
        a=pl.col("sides").list.first().list.join(TEAM_JOINER),
        b=pl.col("sides").list.last().list.join(TEAM_JOINER),
    )
    return named.hstack(pl.DataFrame([*map(tuple, odds)], dict.fromkeys(Odds._fields, pl.Float64), orient="row"))


def unknown_notes(fixtures: pl.DataFrame, players: pl.DataFrame, table: MatchTable) -> list[str]:
    """Names the players and contexts that the history lacks. They may be new, or they may be mistyped."""
    names = (name for sides in fixtures["sides"].to_list() for side in sides for name in side)
    notes = newcomer_notes(names, players, table.exact_names)
    played = contexts_of(table)
    codes = set(map(context_code, played))
    contexts = fixtures["context"].drop_nulls().unique(maintain_order=True)
    if unplayed := [context for context in contexts if context_code(context) not in codes]:
        notes.append(printable(f"no match so far has the context {_with_hints(unplayed, played)}"))
    return notes


@contextmanager
def contexts_noted() -> Iterator[None]:
    """Holds back a system's own warning of a new context, for a caller that gives `unknown_notes` instead."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "no match so far had the context")
        yield


def newcomer_notes(names: Iterable[str], players: pl.DataFrame, exact_names: bool) -> list[str]:
    keys = set(players["key"])
    newcomers = [name for name in dict.fromkeys(names) if name_key(name, exact_names) not in keys]
    if not newcomers:
        return []
    return [printable(f"not in the history, so taken as newcomers: {_with_hints(newcomers, players['name'])}")]


def _with_hints(unknown: list[str], known: Any) -> str:
    from difflib import get_close_matches

    candidates = list(known) if len(known) <= _MOST_NAMES_TO_SUGGEST_FROM else []
    shown = []
    for name in unknown[:_NAMES_IN_A_NOTE]:
        close = get_close_matches(name, candidates, n=1, cutoff=0.75)
        shown.append(f"{name!r} (did you mean {close[0]!r}?)" if close else repr(name))
    more = len(unknown) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")
