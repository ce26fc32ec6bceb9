"""How good forecasts were. Each function gives one number per match, unless it says otherwise.

`expected` is the first side's expected score, `draw` the chance of a draw, and `score` what the
first side got: 1, 0.5 or 0.
"""

from math import nan, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

LEAST_CHANCE = 1e-9
"""What was called impossible is scored as having this chance, so that one miss is not infinitely bad."""
BATCHES = 20
_T_QUANTILE = 2.093  # Student's t with BATCHES - 1 degrees of freedom, at 97.5%.
_CALIBRATION_BINS = 10


def log_loss(expected: Floats, score: Floats) -> Floats:
    """The log loss of the expected score, a draw counting as half a win and half a loss."""
    # One logarithm a match rather than two: tuning scores every match hundreds of times.
    chance = np.abs(1.0 - score - expected)
    drawn = np.flatnonzero(score == 0.5)
    chance[drawn] = np.sqrt(expected[drawn] * (1.0 - expected[drawn]))
    return _surprise(chance)


def three_way_loss(expected: Floats, draw: Floats, score: Floats) -> Floats:
    """The log loss of the chances of a win, a draw and a loss."""
    return _surprise(np.where(score == 0.5, draw, np.abs(1.0 - score - expected) - draw / 2))


def brier(expected: Floats, score: Floats) -> Floats:
    return (expected - score) ** 2


def accuracy(expected: Floats, score: Floats) -> Floats:
    """1 where the favourite won, 0 where it lost, 0.5 where there was none. Draws are left out."""
    return np.compress(score != 0.5, _for_favourite(expected, score))


def calibration(expected: Floats, score: Floats) -> tuple[Floats, Floats, Floats]:
    """By tenths of the matches, the most even first: the favourite's forecast and score, and the count.

    It takes the favourite's side because the first side always wins in a list of winners and losers.
    """
    forecast = np.maximum(expected, 1.0 - expected)
    # Equal forecasts share a bin, or the order of the matches would decide what they are judged against.
    edges = np.quantile(forecast, np.arange(1, _CALIBRATION_BINS) / _CALIBRATION_BINS)
    bins = np.unique(np.searchsorted(edges, forecast), return_inverse=True)[1]
    counts = np.bincount(bins).astype(float)
    forecasts, scores = (np.bincount(bins, values) for values in (forecast, _for_favourite(expected, score)))
    return forecasts / counts, scores / counts, counts


def calibration_error(forecasts: Floats, scores: Floats, counts: Floats) -> float:
    """The mean distance between forecast and score over the bins of `calibration`."""
    return float(np.average(np.abs(forecasts - scores), weights=counts))


def margin_of_error(values: Floats) -> float:
    """Half the width of a 95% interval for the mean of values in time order; NaN if they are too few.

    Neighbouring matches share players and errors, so it is the means of long batches that count as
    independent, and not the matches.
    """
    if len(values) < BATCHES:
        return nan
    means = [batch.mean() for batch in np.array_split(values, BATCHES)]
    return _T_QUANTILE * float(np.std(means, ddof=1)) / sqrt(BATCHES)


def pair_order(strengths: Any, places: Any, starts: Any, shares: Any) -> None:
    """Fills `shares` with each match's share of untied pairs that the strengths put in the right order.

    Match `m` has the sides from `starts[m]` up to `starts[m + 1]`, not all tied. Their places count
    from 1 with no gaps. Equal strengths count half. It runs plain or compiled, in O(n log n) a match.
    """
    for match in range(len(shares)):
        strength, place = (
            strengths[starts[match] : starts[match + 1]],
            places[starts[match] : starts[match + 1]],
        )
        size = len(place)
        weakest_first = np.argsort(strength)
        # A Fenwick tree of the places of the strictly weaker sides, and their plain counts.
        tree, weaker_at = np.zeros(size + 1, np.int64), np.zeros(size + 1, np.int64)
        lead = weaker = 0
        for position in range(size):
            side = weakest_first[position]
            placed_ahead, node = 0, place[side] - 1
            while node > 0:
                placed_ahead += tree[node]
                node &= node - 1
            lead += weaker - weaker_at[place[side]] - 2 * placed_ahead
            if position + 1 == size or strength[weakest_first[position + 1]] > strength[side]:
                while weaker <= position:
                    node = place[weakest_first[weaker]]
                    weaker_at[node] += 1
                    while node <= size:
                        tree[node] += 1
                        node += node & -node
                    weaker += 1
        untied_twice = size * size - (weaker_at * weaker_at).sum()
        shares[match] = 0.5 + lead / untied_twice


def _surprise(chance: Floats) -> Floats:
    np.log(np.maximum(chance, LEAST_CHANCE, out=chance), out=chance)
    return np.negative(chance, out=chance)


def _for_favourite(expected: Floats, score: Floats) -> Floats:
    return np.where(expected > 0.5, score, np.where(expected < 0.5, 1.0 - score, 0.5))
