"""Win trading: two players who meet far more often than they meet anyone else, and whose results look arranged.

Friends also meet often, so meeting is never enough. One of the two wins nearly always, or much more than their
games against others suggest, or they take turns to win.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil, log
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import betainc, expit, gammainc, logit

from prowess.analysis.flags.records import Finding, Records

_FALSE_FLAGS = 0.008
"""The bound is loose: in simulations a fifth as many honest players are flagged."""
_MOST_FALSE_PAIRS = 0.03
"""However few pairs meet often, no larger share of the honest ones is flagged."""
_SWEEP = 0.84
"""The share of their meetings that the winner of a sweep has won."""
_UPSET, _SOUGHT = 0.2, 4
"""A sweep likelier than the first number only counts if the two met the second number of times as often as usual."""
_LEAST_MEETINGS = 5
_OFTEN = 0.02
"""A pair meets often if so many meetings would be rarer than this among the two players' other frequent opponents."""
_LEAST_EXCESS = 1.5
"""They must also meet so many times as often as usual. Parties that often face each other do not."""
_USUAL_OPPONENTS = 3
"""The usual number of meetings is that with the opponent who comes after this many teams of more frequent ones."""
_OPPOSED = 0.6
"""About how often two players in one match are on different teams."""
_FEW_PAIRS = 20
"""Only the most unusual pairs are looked at: so many, or a tenth as many as there are players."""
_LARGEST_FIELD = 32
_MATCH_UP = 0.3
"""How far, in log odds, two honest players' results against each other stray from their ratings."""
_POINTS, _WEIGHTS = np.polynomial.hermite_e.hermegauss(21)


class Case(NamedTuple):
    """A pair who meet often, and the chances that two honest players would have such results."""

    meetings: pl.DataFrame
    order: int
    one_sided: float
    in_turn: float
    swept: bool
    sweep_chance: float
    """That either would sweep, whether or not one did."""


def win_traders(records: Records) -> Iterator[Finding]:
    games = records.games.filter(pl.col("sides") == 2, pl.col("field") <= _LARGEST_FIELD)
    meetings = _meetings(games)
    pairs = _frequent_pairs(games, meetings)
    if pairs.is_empty():
        return
    met = meetings.join(pairs, ["player", "rival"], maintain_order="left")
    judged = _judged_by_others(records, met).sort("order", maintain_order=True)
    cases = [_case(theirs) for theirs in judged.partition_by("order")]
    players = games["player"].n_unique()
    findings = []
    for case in _unlikely(cases, allowance=_FALSE_FLAGS * players / 2):
        # The score also tells how few players have such a frequent opponent at all.
        chance = min(case.one_sided, case.in_turn) * min(1.0, 2 * case.order / players)
        pair = case.meetings["player"][0], case.meetings["rival"][0]
        findings += [Finding(player, "win-trading", chance, _told(records, case, player)) for player in pair]
    # Someone with several accomplices is flagged once, with the plainest case.
    yield from {each.player: each for each in sorted(findings, key=lambda each: -each.chance)}.values()


def _unlikely(cases: list[Case], allowance: float) -> Iterator[Case]:
    """The cases to flag, such that no more than `allowance` honest pairs are expected among them.

    Half of it goes to sweeps, which count even where the winner is the better player. The other half goes to
    results that no skill explains. In both, the pairs who meet most unusually often come first.
    """
    spent = 0.0
    for case in sorted(cases, key=lambda case: case.order * case.sweep_chance):
        spent += case.sweep_chance
        share = min(_MOST_FALSE_PAIRS, allowance / 2 / (1 + log(len(cases))) / case.order)
        # Three patterns were looked for: either player winning, and turns.
        if (case.swept and spent <= allowance / 2) or 3 * min(case.one_sided, case.in_turn) < share:
            yield case


def _meetings(games: pl.DataFrame) -> pl.DataFrame:
    """A row per match and pair of opponents, in rated order, where `player` has the lower number."""
    first, second = (games.filter(side=side).select("match", "player") for side in (0, 1))
    both = first.join(second, "match", suffix="_2", maintain_order="left")
    return both.select(
        "match", player=pl.min_horizontal("player", "player_2"), rival=pl.max_horizontal("player", "player_2")
    )


def _frequent_pairs(games: pl.DataFrame, meetings: pl.DataFrame) -> pl.DataFrame:
    """The pairs who meet unusually often, with the `usual` count, and their `order` from 1 for the most unusual."""
    counts = meetings.group_by("player", "rival").agg(meetings=pl.len())
    if counts.is_empty():
        return counts
    players = games["player"].n_unique()
    position = min(_USUAL_OPPONENTS * round(np.median(games["size"])), players // 2)
    each_way = pl.concat([counts, counts.rename({"player": "rival", "rival": "player"})], how="diagonal")

    def nth(position: int) -> pl.Expr:
        return pl.col("meetings").top_k(position + 1).min().over("player") * (pl.len().over("player") > position)

    # Parties, and the best few players, meet several opponents equally often. An accomplice stands out from the next.
    next_most = pl.when(pl.col("meetings") == nth(0)).then(nth(1)).otherwise(nth(0))
    usual = each_way.select("player", "rival", usual=(nth(position).clip(1) * next_most.clip(1)).sqrt())
    pairs = (
        counts.filter(pl.col("meetings") >= _LEAST_MEETINGS)
        .join(usual, ["player", "rival"])
        .join(usual, left_on=["player", "rival"], right_on=["rival", "player"])
        .join(_times_together(games), ["player", "rival"], "left")
        .with_columns(pl.col("together").fill_null(0), usual=(pl.col("usual") * pl.col("usual_right")).sqrt())
    )
    met, usual_count, together = pairs["meetings", "usual", "together"].cast(pl.Float64).to_numpy().T
    rarity = gammainc(met, usual_count)
    if together.any():
        # Where a matchmaker deals the teams, two players who often queue at once are team-mates about as often.
        rarity *= betainc(met, together + 1, _OPPOSED)
    pairs = (
        pairs.with_columns(rarity=pl.Series(np.asarray(rarity)))
        .filter(pl.col("rarity") < _OFTEN, pl.col("meetings") >= _LEAST_EXCESS * pl.col("usual"))
        .sort("rarity", "player", "rival")
    )
    return pairs.head(max(_FEW_PAIRS, players // 10)).with_row_index("order", 1)


def _times_together(games: pl.DataFrame) -> pl.DataFrame:
    seats = games.filter(pl.col("size") > 1).select("match", "side", "player")
    mates = seats.join(seats.rename({"player": "rival"}), ["match", "side"]).filter(pl.col("player") < pl.col("rival"))
    return mates.group_by("player", "rival").agg(together=pl.len())


def _judged_by_others(records: Records, met: pl.DataFrame) -> pl.DataFrame:
    """The meetings with the `player`'s score, and the odds by ratings that learnt nothing from frequent pairs."""
    matches = records.table.matches
    suspect = pl.int_range(pl.len()).is_in(met["match"].cast(pl.Int64).implode())
    weight = pl.when(suspect).then(0.0).otherwise(pl.col("weight") if "weight" in matches else 1.0)
    seats = Records(replace(records.table, matches=matches.with_columns(weight=weight))).seats
    seats = seats.select("match", "player", "score", "expected", doubt=pl.col("leverage") * pl.col("deviation"))
    rivals = seats.select("match", rival="player", rival_doubt="doubt")
    return met.join(seats, ["match", "player"], maintain_order="left").join(
        rivals, ["match", "rival"], maintain_order="left"
    )


def _case(theirs: pl.DataFrame) -> Case:
    scores, expected = theirs["score"].to_numpy(), theirs["expected"].to_numpy()
    doubt = np.mean(theirs["doubt"].to_numpy() ** 2 + theirs["rival_doubt"].to_numpy() ** 2)
    # An error in the two ratings holds for all the meetings alike, so the chances are averaged over it.
    chances = expit(logit(expected)[:, None] + np.sqrt(doubt + _MATCH_UP**2) * _POINTS).mean(axis=0)
    wins, count = float(scores.sum()), len(scores)

    def at_least(wins: float, chances: np.ndarray) -> float:
        return float(_WEIGHTS @ _at_least(wins, count, chances) / _WEIGHTS.sum())

    decided, sweep = scores[scores != 0.5], ceil(_SWEEP * count)
    sweep_chance = at_least(sweep, chances) + at_least(sweep, 1 - chances)
    return Case(
        meetings=theirs,
        order=theirs["order"][0],
        one_sided=at_least(wins, chances) if wins >= count / 2 else at_least(count - wins, 1 - chances),
        in_turn=float(_at_least(int(np.count_nonzero(np.diff(decided))), len(decided) - 1, np.array(0.5))),
        swept=max(wins, count - wins) >= sweep and (sweep_chance < _UPSET or count >= _SOUGHT * theirs["usual"][0]),
        sweep_chance=sweep_chance,
    )


def _at_least(successes: float, trials: int, chance: np.ndarray) -> np.ndarray:
    """The upper tail of the binomial distribution."""
    return np.asarray(betainc(successes, trials - successes + 1, chance)) if successes else np.ones_like(chance)


def _told(records: Records, case: Case, player: int) -> str:
    theirs, count = case.meetings, case.meetings.height
    other, scored, expected = theirs["rival"][0], float(theirs["score"].sum()), float(theirs["expected"].sum())
    if other == player:
        other, scored, expected = theirs["player"][0], count - scored, count - expected
    result = (
        ": they took turns to win" if case.in_turn < case.one_sided else f" where other games suggest {expected:.1f}"
    )
    return (
        f"Met {records.name(other)} {count} times, where {theirs['usual'][0]:.0f} would be usual, and scored {scored:g}"
        f"{result}. The latest was {records.label(theirs['match'][-1])}."
    )
