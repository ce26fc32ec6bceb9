"""Plays the rest of a league, or a knockout bracket, many times over."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from prowess.analysis.simulation.bracket import Bracket
from prowess.analysis.simulation.league import League, has_scores
from prowess.analysis.simulation.result import Simulation
from prowess.analysis.simulation.table import LeagueRules
from prowess.engine.fixtures import contexts_noted, newcomer_notes, unknown_notes
from prowess.engine.result import Replay
from prowess.engine.run import Progress
from prowess.engine.selection import in_context
from prowess.model.errors import InvalidInputError
from prowess.model.numbers import boolean, whole_number
from prowess.model.times import Moment
from prowess.replays import read_options, replay
from prowess.systems import SystemLike

T = TypeVar("T")

MAX_RUNS = 10_000_000
_NUMBERS_PER_BATCH = 500_000


def simulate(
    source: Any,
    fixtures: Any = None,
    *,
    bracket: Any = None,
    system: SystemLike = None,
    since: Moment | None = None,
    context: str | None = None,
    points: Sequence[float] | None = None,
    tie_breaks: Sequence[str] | None = None,
    runs: int = 10_000,
    seed: int = 0,
    doubt: bool = True,
    progress: Progress | None = None,
    **reading: Any,
) -> Simulation:
    """Each team's chance of each place, in the rest of a league or in a knockout bracket.

    `source` is a history, or the result of `replay`. A league plays `fixtures`, or else the history's
    unplayed rows. Its points so far come from the matches `since` a date, and only from those in
    `context` if that is given and not empty. `points` are those of a win, a draw and a loss, by default 3, 1 and 0.
    `tie_breaks` are any of difference, scored, wins and head-to-head, in order. A `bracket` lists the
    draw from top to bottom, and is played in `context`. Without `doubt` the ratings are taken as exact.
    """
    runs, seed = whole_number(runs, "runs", 1, MAX_RUNS), whole_number(seed, "the seed", 0, 2**63)
    doubt = boolean(doubt, "doubt")
    if isinstance(source, Replay) and (system is not None or reading):
        raise InvalidInputError("a replay has been read and rated already: leave out the system and reading options")
    if bracket is not None and any(given is not None for given in (fixtures, since, points, tie_breaks)):
        raise InvalidInputError("a bracket has no fixtures, points so far, points rule or tie-breaks: leave them out")
    rated = source if isinstance(source, Replay) else replay(source, system, progress=progress, **reading)
    play = _Runs(runs, np.random.default_rng(seed), progress)
    if bracket is not None:
        if context is not None:
            in_context(rated.table, context)
        return _knockout(rated, Bracket(rated, bracket, read_options(reading), context, doubt), play)
    rules = LeagueRules.checked((3, 1, 0) if points is None else points, tie_breaks, has_scores(rated.table))
    if fixtures is None and rated.later_matches:
        raise InvalidInputError(
            f"the history's unplayed rows lack the {rated.later_matches:,} matches that were played after "
            f"{rated.present:%Y-%m-%d}: give the season's fixtures"
        )
    chosen, began = rated.fixtures(fixtures), None if since is None else rated.moment(since)
    with contexts_noted():
        league = League(rated, chosen, rules, began, context, doubt)
    return _league(rated, league, play, unknown_notes(league.fixtures, rated.end.players, rated.table))


class _Runs:
    """Plays the runs in batches, so that memory does not grow with their number."""

    def __init__(self, count: int, random: np.random.Generator, progress: Progress | None) -> None:
        self.count, self._random, self._progress = count, random, progress

    def batches(self, play: Callable[[int, np.random.Generator], T], size: int) -> Iterator[T]:
        batch = max(1, _NUMBERS_PER_BATCH // size)
        for done in range(0, self.count, batch):
            yield play(min(batch, self.count - done), self._random)
            if self._progress:
                self._progress(min(done + batch, self.count), self.count)


def _league(rated: Replay, league: League, runs: _Runs, warnings: list[str]) -> Simulation:
    teams = len(league.teams)
    places, points = np.zeros((teams, teams)), np.zeros(teams)
    for tally in runs.batches(league.play, league.size):
        places += tally.places
        points += tally.points
    finishes = ["first", *(f"place_{place}" for place in range(2, teams + 1))]
    standing = {"points": league.points_so_far, "expected_points": points / runs.count}
    notes = [*rated.notes, *warnings, *league.describe()]
    return Simulation.of(league.teams.ids, finishes, places / runs.count, standing, runs.count, notes)


def _knockout(rated: Replay, bracket: Bracket, runs: _Runs) -> Simulation:
    ends = sum(runs.batches(bracket.play, bracket.size), np.zeros((len(bracket.teams), len(bracket.finishes))))
    warnings = newcomer_notes(bracket.players, rated.end.players, rated.table.exact_names)
    notes = [*rated.notes, *warnings, *bracket.describe()]
    return Simulation.of(bracket.teams.ids, bracket.finishes, ends / runs.count, {}, runs.count, notes)
