"""The odds of named players, from a replay or a ladder."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Protocol

import polars as pl

from prowess.analysis.sides import sides_frame
from prowess.engine.result import Replay, player_id
from prowess.model.errors import InvalidInputError, NotFoundError
from prowess.model.match import check_sizes
from prowess.model.names import name_key
from prowess.model.times import Moment
from prowess.rating import Rating
from prowess.systems.base import System


class LiveRatings(Protocol):
    """What is needed of a ladder."""

    @property
    def system(self) -> System: ...

    @property
    def exact_names(self) -> bool: ...

    def rating(self, player: str) -> Rating: ...


Rated = Replay | LiveRatings


def predict(
    rated: Rated,
    *sides: str | Sequence[str],
    home: bool = False,
    context: str | None = None,
    at: Moment | None = None,
    newcomers: bool = False,
) -> pl.DataFrame:
    """A row per side, each a player or a team: its players, mean rating and `chance` of first place.

    Two sides also get `win`, `draw` and `loss`. The match takes place `at` the end of a replay's
    history, or on a ladder now, unless told otherwise. With `newcomers`, an unknown name is a new player.
    """
    if not hasattr(rated, "rating") or not hasattr(rated, "system"):
        raise InvalidInputError(f"predict takes a ladder or the result of prowess.replay, not {rated!r}")
    names = [
        list(map(player_id, side)) if isinstance(side, Iterable) and not isinstance(side, str) else [player_id(side)]
        for side in sides
    ]
    check_sizes([len(side) for side in names])
    ratings = ratings_of(rated, [name for side in names for name in side], newcomers)
    teams = [[ratings[name] for name in side] for side in names]
    system, when = rated.system, present(rated) if at is None else at
    return sides_frame(
        names,
        [sum(player.value for player in team) / len(team) for team in teams],
        system.chances(teams, home=home, context=context, at=when),
        system.predict(*teams, home=home, context=context, at=when) if len(teams) == 2 else None,
    )


def ratings_of(rated: Rated, names: Iterable[str], newcomers: bool = False) -> dict[str, Rating]:
    exact = rated.table.exact_names if isinstance(rated, Replay) else rated.exact_names
    ratings, seen = {}, set()
    for name in names:
        if name_key(name, exact) in seen:
            raise InvalidInputError(f"{name!r} is listed twice")
        seen.add(name_key(name, exact))
        try:
            ratings[name] = rated.rating(name)
        except NotFoundError:
            if not newcomers:
                raise
            ratings[name] = rated.system.rating()
    return ratings


def present(rated: Rated) -> datetime | None:
    """The moment at which standings are read."""
    return rated.end.date if isinstance(rated, Replay) else datetime.now(UTC)
