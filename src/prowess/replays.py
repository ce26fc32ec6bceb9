"""From any source of matches to ratings."""

from collections.abc import Mapping
from dataclasses import fields
from datetime import datetime
from functools import partial
from math import sqrt
from typing import Any

from prowess import files, systems
from prowess.engine.result import Replay, player_id
from prowess.engine.run import Progress
from prowess.engine.start import Start
from prowess.engine.table import MatchTable
from prowess.model.errors import InvalidInputError, nearest
from prowess.model.times import Moment
from prowess.rating import COMMON_COLUMNS, Rating
from prowess.systems import System, SystemLike


def replay(
    source: Any,
    system: SystemLike = None,
    *,
    start: Any = None,
    as_of: Moment | None = None,
    inactive_days: float | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Replay:
    """Rates a history: a path, several paths, a Polars or pandas frame, or `Match` objects.

    `start` is an earlier replay to carry on from, a mapping of names to ratings or numbers, or a
    file or frame of ratings. `as_of` leaves out the matches after that moment. Players who have not
    played for more than `inactive_days` are left out of the standings. The other keywords are the
    reading options.
    """
    if isinstance(start, Replay):
        reading.setdefault("exact_names", start.table.exact_names)
        chosen = systems.system(system or start.system)
        if chosen.name != start.system.name:
            raise InvalidInputError(f"a replay by {start.system.name} cannot be carried on by {chosen.name}")
        if reading["exact_names"] != start.table.exact_names:
            raise InvalidInputError("every part of a history needs the same exact_names")
        chosen = chosen.knowing(start.system.learnt)
    else:
        chosen = systems.system(system)
    options = read_options(reading)
    first = None if start is None else _start(chosen, start, options.exact_names)
    read = files.read(source, options)
    return Replay(
        chosen.replace(**still_parameters(chosen, read.table)),
        read.table,
        first,
        as_of=as_of,
        inactive_days=inactive_days,
        timezone=options.timezone or "UTC",
        notes=partial(getattr, read, "notes"),
        read_fixtures=partial(files.read_fixtures, options=options),
        progress=progress,
    )


def still_parameters(system: System, table: MatchTable) -> dict[str, Any]:
    """The parameters that hold skills still where a table's order is not time, but for those that the user has set."""
    if table.ordered:
        return {}
    still = system.with_still_skills()
    at_default = [name for name, known in system.parameters().items() if getattr(system, name) == known.default]
    return {name: getattr(still, name) for name in at_default if getattr(still, name) != getattr(system, name)}


def read_options(keywords: Mapping[str, Any]) -> files.ReadOptions:
    known = [field.name for field in fields(files.ReadOptions)]
    for name in keywords.keys() - set(known):
        raise InvalidInputError(f"there is no option {name!r}.{nearest(name, known)}")
    return files.ReadOptions(**keywords)


def starting_ratings(system: System, source: Any, exact_names: bool = False) -> dict[str, Rating]:
    """Ratings by name, from a mapping of names to ratings or numbers, or a file or frame of them."""
    if isinstance(source, Mapping):
        return {
            player_id(name): value if isinstance(value, Rating) else system.rating(value)
            for name, value in source.items()
        }
    known = COMMON_COLUMNS + system.rating_type.own
    ratings = {}
    for row in files.read_ratings(source, files.ReadOptions(exact_names=exact_names)).iter_rows(named=True):
        given = {name: value for name, value in row.items() if name in known and value is not None}
        # Systems without a deviation write 0, which would freeze a rating in those that have one.
        if not given.get("deviation"):
            given.pop("deviation", None)
        rating = system.rating(**given)
        ratings[row["player"]] = _before_idling(system, rating, row["as_of"]) if row.get("as_of") else rating
    return ratings


def _before_idling(system: System, rating: Rating, shown_at: datetime) -> Rating:
    """Standings show a deviation grown by idle time, which the next match would add again."""
    growth = system.current(rating.replace(deviation=0), shown_at).deviation
    if growth >= rating.deviation:
        return rating
    return rating.replace(deviation=sqrt(rating.deviation**2 - growth**2))


def _start(system: System, start: Any, exact_names: bool) -> Start:
    if isinstance(start, Replay):
        return start.end
    return Start.from_ratings(system, starting_ratings(system, start, exact_names), exact_names)
