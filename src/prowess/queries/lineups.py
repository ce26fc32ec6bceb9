"""Questions about named players that take a replay or a ladder, whichever the caller has."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from typing import Protocol

import polars as pl

from prowess.analysis.sides import sides_frame
from prowess.engine.result import Replay, player_id
from prowess.model.errors import InvalidInputError
from prowess.model.times import Moment
from prowess.queries.odds import prediction
from prowess.queries.replayed import Replayed
from prowess.queries.source import Source
from prowess.rating import Rating
from prowess.systems.base import System


class LiveRatings(Protocol):
    """What is needed of a ladder."""

    @property
    def system(self) -> System: ...

    def rating(self, player: str) -> Rating: ...

    def reading(self) -> AbstractContextManager[Source]: ...


Rated = Replay | LiveRatings


def reading(rated: Rated) -> AbstractContextManager[Source]:
    """A source for the queries, to be used in a `with` statement."""
    if isinstance(rated, Replay):
        return nullcontext(Replayed(rated))
    if not hasattr(rated, "reading"):
        raise InvalidInputError(f"expected a ladder or the result of prowess.replay, not {rated!r}")
    return rated.reading()


def predict(
    rated: Rated,
    *sides: str | Sequence[str],
    home: bool | None = None,
    context: str | None = None,
    at: Moment | None = None,
    newcomers: bool = False,
    new_context: bool = False,
) -> pl.DataFrame:
    """A row per side, each a player or a team: its players, mean rating and `chance` of first place.

    Two sides also get `win`, `draw` and `loss`. Left out, `home` is false, or a ladder's default. The match takes
    place at the end of a replay's history, or on a ladder now. An earlier `at` uses the ratings of that moment.
    With `newcomers`, an unknown name is a new player. A context that no match has had needs `new_context`.
    """
    with reading(rated) as source:
        names = [_team(side) for side in sides]
        found = prediction(
            source, names, home=home, context=context, at=at, newcomers=newcomers, new_context=new_context
        )
    return sides_frame(names, found.ratings, found.chances, found.odds)


def present(rated: Rated) -> datetime | None:
    """The moment at which standings are read."""
    with reading(rated) as source:
        return source.table.moment


def _team(side: str | Sequence[str]) -> list[str]:
    return list(map(player_id, side)) if isinstance(side, Iterable) and not isinstance(side, str) else [player_id(side)]
