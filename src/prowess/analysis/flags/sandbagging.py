"""Sandbagging: spells of games lost on purpose, to meet weaker opponents afterwards.

A hidden Markov model, in which a player moves between trying and throwing, bets against the rating system's own
forecasts. If those are right, an honest player's likelihood ratio ever reaches 1/p with a chance of at most p
(Ville's inequality), however long they play. So its peak serves as the test.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.special import expit, logit, logsumexp, ndtri

from prowess.analysis.flags.records import Finding, Records
from prowess.analysis.scoring import Floats

_FALSE_FLAGS = 0.008
"""The bound is loose: in simulations about a quarter as many honest players reach it."""
_UNKNOWN_GAMES = 5
"""A player's first games are not read. Losing those on purpose looks just like being bad at the game."""
_LAG = 15
"""About how many games a spell lasts."""
_MOST_GAMES = 2000
"""Only so many of a player's latest games are read."""
_STARTS, _STOPS = 1 / 40, 1 / 15
"""A sandbagger's chance, at each game, of beginning a spell and of ending one."""
_STILL_WINS = np.array([[0.03], [0.25], [0.03], [0.25]])
"""Four kinds of thrower are weighed. This is the share of their usual wins that they get even so,"""
_PLAYS_WORSE = np.array([[0.0], [0.0], [1.3], [1.3]])
"""and this is by how many standard deviations their own statistics fall."""


def sandbaggers(records: Records) -> Iterator[Finding]:
    games = records.games.with_columns(effort=_effort(records.games), total=pl.len().over("player"))
    games = games.filter(pl.col("game") > _UNKNOWN_GAMES, pl.col("game") + _MOST_GAMES > pl.col("total"))
    if games.is_empty():
        return
    games = games.with_columns(total=pl.len().over("player"), step=pl.int_range(pl.len()).over("player"))
    # With the busiest players first, those who have an nth game are the first rows of each step.
    games = games.sort("step", "total", "player", descending=[False, True, False])
    evidence, throwing = _follow(games)
    players = games["player"][: len(evidence)]
    chances = dict(zip(players, np.exp(-evidence).tolist(), strict=True))
    flagged = [player for player, chance in chances.items() if chance < _FALSE_FLAGS]
    suspects = games.with_columns(throwing=throwing).filter(pl.col("player").is_in(flagged))
    for (player,), own in suspects.group_by("player", maintain_order=True):
        yield Finding(player, "sandbagging", chances[player], _told(records, own))


def _follow(games: pl.DataFrame) -> tuple[Floats, Floats]:
    """Each player's peak log likelihood ratio, and for each game the chance that it was thrown."""
    columns = games.select("score", "expected", "effort", "leverage", pl.col("after") - pl.col("before"), "total")
    table, counts = columns.cast(pl.Float64).to_numpy(), np.bincount(games["step"].to_numpy())
    kinds = 4 if games["effort"].abs().sum() else 2
    still_wins, plays_worse = _STILL_WINS[:kinds], _PLAYS_WORSE[:kinds]
    # For each kind and player: the chances that they have not begun yet, are between spells, and are in one.
    state = np.zeros((3, kinds, counts[0]))
    state[0] = 1.0
    log_ratio, owed = np.zeros((2, kinds, counts[0]))
    peak, throwing, start = np.zeros(counts[0]), np.zeros(games.height), 0
    for step, count in enumerate(counts):
        score, expected, effort, leverage, change, total = table[start : start + count].T
        (clean, trying, thrown), owed = state[:, :, :count], owed[:, :count]
        # The first spell is as likely to begin at any of a player's games as at any other.
        begins = clean / (total - step + 1)
        trying, thrown = trying * (1 - _STARTS) + thrown * _STOPS, thrown * (1 - _STOPS) + trying * _STARTS + begins
        # Someone who threw points away is better than their rating, and wins more than forecast when they try.
        trying *= _ratio(expit(logit(expected) + leverage * owed), expected, score)
        thrown *= _ratio(still_wins * expected, expected, score)
        thrown *= np.where(effort == 0, 1.0, np.exp(-plays_worse * (effort + plays_worse / 2)))
        state = np.array([clean - begins, trying, thrown])
        ratio = state.sum(axis=0)
        state /= ratio
        log_ratio = log_ratio[:, :count] + np.log(ratio)
        owed = np.maximum(0.0, owed - change * np.where(change < 0, state[2], 1.0))
        mixed = logsumexp(log_ratio, axis=0)
        peak[:count] = np.maximum(peak[:count], mixed - np.log(kinds))
        throwing[start : start + count] = (np.exp(log_ratio - mixed) * state[2]).sum(axis=0)
        start += count
    return peak, throwing


def _ratio(chance: Floats, forecast: Floats, score: Floats) -> Floats:
    """How much likelier a score is at one chance of winning than at the forecast one."""
    return np.asarray((chance / forecast) ** score * ((1 - chance) / (1 - forecast)) ** (1 - score))


def _effort(games: pl.DataFrame) -> pl.Series:
    """How a player's statistics compare with their team-mates', against what is usual for that player.

    It is in standard deviations, and 0 where there is nothing to go by. Team-mates share the result, so this is
    evidence apart from it.
    """
    effort = np.zeros(games.height)
    frame = games.select("match", "side", "player", "worth").with_row_index().drop_nulls()
    frame = frame.filter(pl.len().over("match", "side") > 1)
    frame = frame.with_columns(edge=pl.col("worth") - pl.col("worth").mean().over("match", "side"))
    # A beginner who later improves has not thrown their first games, so the usual is never above their mean so far.
    # The mean of a little earlier counts too, or a spell would drag its own yardstick down.
    mean = pl.col("edge").cum_sum() / pl.col("edge").cum_count()
    so_far = pl.max_horizontal(mean, pl.when(pl.col("edge").cum_count() > _LAG + _UNKNOWN_GAMES).then(mean.shift(_LAG)))
    frame = frame.with_columns(
        unusual=pl.col("edge") - pl.min_horizontal(pl.col("edge").median(), so_far).over("player")
    )
    effort[frame["index"]] = ndtri((frame["unusual"].rank() / (frame.height + 1)).to_numpy())
    return pl.Series(effort)


def _told(records: Records, own: pl.DataFrame) -> str:
    """Describes the stretch in which the player fell furthest short, and what followed it."""
    # A game belongs to a spell if it was lost or looked thrown. Wins that looked honest end one.
    gain = own.select(pl.col("expected") - 2 * pl.col("score") + pl.col("throwing") - 0.4).to_series().to_numpy()
    sums = np.concatenate([[0.0], gain.cumsum()])
    end = max(1, int((sums - np.minimum.accumulate(sums)).argmax()))
    start = int(sums[:end].argmin())
    spell, later = own[start:end], own[end : 2 * end - start]
    told = (
        f"Scored {spell['score'].sum():.3g} in {spell.height} games where {spell['expected'].sum():.1f} was expected, "
        f"from {records.label(spell['match'][0])} to {records.label(spell['match'][-1])}"
    )
    if spell["effort"].sum() < -0.5 * spell.height:
        told += ", with statistics far below their usual ones"
    if later.height:
        told += f". Then scored {later['score'].sum():.3g} in the next {later.height}"
    return told + "."
