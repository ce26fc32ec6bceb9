"""The rest of a league, played many times."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from prowess.analysis.scoring import Floats
from prowess.analysis.simulation.remaining import check_one_competition, still_to_play
from prowess.analysis.simulation.sampling import performances, probit
from prowess.analysis.simulation.table import Integers, LeagueRules, Results, finishing_order, league_points
from prowess.analysis.simulation.teams import TeamKey, Teams
from prowess.engine.fixtures import RatedFixture
from prowess.engine.result import Replay
from prowess.engine.selection import dates_of, in_context
from prowess.engine.table import MatchTable
from prowess.files.build.groups import components
from prowess.model.errors import InvalidInputError

_RECENT_SCORELINES = 5000


class Tally(NamedTuple):
    """What some runs came to."""

    places: Integers
    """For each team and place, the runs that ended so."""
    points: Floats
    """Each team's final points, summed over the runs."""


class League:
    """The matches played so far and those still to come, with the odds of each."""

    def __init__(
        self,
        replay: Replay,
        fixtures: pl.DataFrame,
        rules: LeagueRules,
        since: datetime | None,
        competition: str | None,
        doubt: bool,
    ) -> None:
        self.rules, self.teams, self._since = rules, Teams(replay), since
        so_far = _two_sided(replay.table, _positions_since(replay.table, since, competition))
        fixtures, self._left_out = still_to_play(fixtures, so_far, self.teams, since, competition)
        if competition is None:
            check_one_competition(fixtures, so_far, self.teams)
        self.fixtures = fixtures
        pairs = [[self.teams.number(side) for side in sides] for sides in fixtures["sides"].to_list()]
        self._first, self._second = np.array(pairs, np.int64).reshape(-1, 2).T
        self.played = _played(so_far, self.teams)
        self.points_so_far = league_points(rules, [self.played], len(self.teams))[0]
        self._scorelines = _scorelines(replay.table)

        cuts, doubts = [], []
        for (first, second), (date, home, context) in zip(
            pairs, fixtures["date", "home", "context"].rows(), strict=True
        ):
            # A postponed match keeps its old date, but is played with today's ratings.
            date = max(filter(None, (date, replay.present)), default=None)
            ratings = self.teams.ratings[first], self.teams.ratings[second]
            odds = RatedFixture(replay.system, *ratings, date, bool(home), context).odds()
            cuts.append((probit(odds.loss), probit(odds.loss + odds.draw)))
            doubts.append([self.teams.doubts[team].at(date) * doubt for team in (first, second)])
        self._lose_below, self._win_above = np.array(cuts).reshape(-1, 2).T
        self._first_doubt, self._second_doubt = np.array(doubts).reshape(-1, 2).T

    @property
    def size(self) -> int:
        """About how many numbers one run takes."""
        return len(self._first) + len(self.played.first) + len(self.teams)

    def describe(self) -> list[str]:
        """What was counted, and by which rules."""
        rules = self.rules
        so_far = "every team starts on 0 points: --since DATE counts the matches so far"
        if self._since:
            so_far = f"points so far come from {len(self.played.first):,} matches since {self._since:%Y-%m-%d}"
        return [
            *self._left_out,
            f"a league of {len(self.teams):,} with {len(self._first):,} matches to play; {so_far}",
            *self._division_notes(),
            f"a win earns {rules.win:g}, a draw {rules.draw:g} and a loss {rules.loss:g}; "
            f"teams level on points are parted by {', then '.join([*rules.tie_breaks, 'lot'])}",
        ]

    def _division_notes(self) -> list[str]:
        """Warns if the fixtures seem to be those of several divisions, whose shared table would mean nothing."""
        first = pl.Series(np.concatenate([self._first, self.played.first]), dtype=pl.UInt32)
        second = pl.Series(np.concatenate([self._second, self.played.second]), dtype=pl.UInt32)
        groups = components(len(self.teams), first, second)
        # The pairs of a single round never meet each other either, and are no divisions.
        sizes = [size for size in groups.unique_counts() if size > 2]
        if len(sizes) < 2:
            return []
        return [
            f"{len(sizes)} groups of teams never meet each other, yet share one table: "
            "if they are divisions, give the fixtures of one at a time"
        ]

    def play(self, runs: int, random: np.random.Generator) -> Tally:
        teams = len(self.teams)
        errors = random.standard_normal((runs, teams))
        went = performances(
            random, errors[:, self._first], self._first_doubt, errors[:, self._second], self._second_doubt
        )
        outcome = (went > self._lose_below).astype(np.int64) + (went > self._win_above)
        parts = [self.played, Results(self._first, self._second, outcome / 2, *self._scorelines.draw(outcome, random))]
        points = league_points(self.rules, parts, teams)
        order = finishing_order(self.rules, parts, points, random)
        places = np.bincount((order * teams + np.arange(teams)).ravel(), minlength=teams * teams)
        return Tally(places.reshape(teams, teams), points.sum(axis=0))


class Scorelines(NamedTuple):
    """Recent matches' goals, sorted by outcome: the first side's losses, then the draws, then its wins."""

    goals: Floats
    starts: Integers
    counts: Integers

    def draw(self, outcome: Integers, random: np.random.Generator) -> tuple[Floats, Floats]:
        """For each outcome, the goals of some real match that ended that way."""
        chosen = self.starts[outcome] + (random.random(outcome.shape) * self.counts[outcome]).astype(np.int64)
        return self.goals[chosen, 0], self.goals[chosen, 1]


def has_scores(table: MatchTable) -> bool:
    return "points" in table.participants and table.participants["points"].is_not_null().any()


def _scorelines(table: MatchTable) -> Scorelines:
    recent = _two_sided(table, pl.int_range(len(table), eager=True).tail(_RECENT_SCORELINES)).drop_nulls("first_goals")
    drawn = recent.filter(pl.col("score") == 0.5)["first_goals", "second_goals"].to_numpy()
    decided = recent.filter(pl.col("score") != 0.5)["first_goals", "second_goals"].to_numpy()
    # Wins and losses share their scorelines, so that a file which lists the winner first has both.
    lost = np.sort(decided, axis=1) if len(decided) else np.array([[0.0, 1.0]])
    pools = [lost, drawn if len(drawn) else np.zeros((1, 2)), lost[:, ::-1]]
    counts = np.array([len(pool) for pool in pools])
    return Scorelines(np.concatenate(pools), counts.cumsum() - counts, counts)


def _two_sided(table: MatchTable, positions: pl.Series) -> pl.DataFrame:
    """Of the matches at those positions, the ones with two sides: their players' names, score, goals and details."""
    seats = table.participants.filter(pl.col("match").is_in(positions.cast(pl.UInt32).implode()))
    seats = seats.with_columns(name=table.players["name"].gather(seats["player"]))
    goals = pl.col("points") if "points" in seats else pl.lit(None, pl.Float64)
    side, rank = pl.col("side"), pl.col("rank")
    details = {
        name: table.matches[name].gather(seats["match"]) if name in table.matches else None
        for name in ("date", "context")
    }
    return (
        seats.with_columns(goals=goals, **details)
        .filter(side.max().over("match") == 1)
        .group_by("match", maintain_order=True)
        .agg(
            first=pl.col("name").filter(side == 0),
            second=pl.col("name").filter(side == 1),
            score=(rank.last() - rank.first()).sign() / 2 + 0.5,
            first_goals=pl.col("goals").first(),
            second_goals=pl.col("goals").last(),
            date=pl.col("date").first(),
            context=pl.col("context").first(),
        )
    )


def _played(so_far: pl.DataFrame, teams: Teams) -> Results:
    """The league's matches so far. A team that has no fixture left belongs to it through those whom it has met."""
    rows = so_far.drop("match", "date", "context").rows()
    rivals: dict[TeamKey, list[list[str]]] = defaultdict(list)
    for first, second, *_ in rows:
        rivals[teams.key(first)].append(second)
        rivals[teams.key(second)].append(first)
    waiting = list(teams.numbers)
    while waiting:
        for rival in rivals[waiting.pop()]:
            if teams.key(rival) not in teams.numbers:
                teams.number(rival)
                waiting.append(teams.key(rival))
    counted = [
        (teams.number(first), teams.number(second), score, first_goals or 0.0, second_goals or 0.0)
        for first, second, score, first_goals, second_goals in rows
        if teams.key(first) in teams.numbers
    ]
    first, second, *results = np.array(counted, float).reshape(-1, 5).T
    return Results(first.astype(np.int64), second.astype(np.int64), *(column[None, :] for column in results))


def _positions_since(table: MatchTable, since: datetime | None, competition: str | None) -> pl.Series:
    if since is None:
        if competition is not None:
            raise InvalidInputError(
                "in a league, --context chooses among the matches counted from --since: give that too"
            )
        return pl.Series(dtype=pl.UInt32)
    counted = dates_of(table, "points since a date") >= since.astimezone(UTC)
    if competition:
        counted &= in_context(table, competition)
    return counted.arg_true()
