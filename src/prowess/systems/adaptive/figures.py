"""Players' own statistics, as a reading of each one's strength against the rest of the match.

A figure is taken as a standard score within its match, so its unit, the match's length and a freak value do not
matter. Its excess is what is left once the player's lead and party are allowed for. Each player keeps a running mean
of that, and a figure is worth what those means go on to say about who wins *later* matches. So a figure that is
noise, that only follows from winning, or that can be run up without winning, is worth nothing.
"""

from math import isnan, nan, sqrt

from prowess.kernel import Details, bounded
from prowess.rating import DEVIATION, GAMES, Row
from prowess.systems.adaptive import game
from prowess.systems.adaptive.game import BY_LEAD, BY_PARTY, CODE, FIGURE_WIDTH, FIGURES, FIRST_FIGURE, TAKEN_AT, WORTH
from prowess.systems.adaptive.player import FIRST_EXCESS, PARTY_HABIT, USUAL_BOND, strength

_LEAST_PLAYED = 0.9
"""The figures of someone who missed more of the match than this cannot be compared with the others'."""
_LARGEST_SCORE = 3.0
_LARGEST_LEAD = 1000.0
_PRIOR_GAMES, _LEAST_GAIN = 3.0, 0.015
"""A player's nth reading moves them by the share 1 / (n + 2) of itself, and a little more so that they never freeze."""
_MOST_EXPLAINED = 0.8
"""A lasting role or style keeps figures from ever telling all of a strength."""
_DOUBTFUL_DEVIATIONS = 2.0
"""A worth within so many deviations of nothing counts for nothing. From one deviation more, it counts in full."""
_TRIAL_MATCHES = 1000.0
"""A figure whose worth is within one deviation of nothing after so many matches gives way to one that waits."""
_LEAD_DRIFT, _PARTY_DRIFT = 1e-5**2, 0.0001**2


def slot_at(index: int) -> int:
    return FIRST_FIGURE + index * FIGURE_WIDTH


def worths(learnt: Row) -> list[float]:
    """The rating points that a standard deviation of each followed figure counts for."""
    found = []
    for index in range(FIGURES):
        slot = slot_at(index)
        if learnt[slot + CODE] != 0.0:
            worth, deviation = learnt[slot + WORTH], sqrt(max(learnt[slot + WORTH + 1], 1e-12))
            found.append(worth * bounded(abs(worth) / deviation - _DOUBTFUL_DEVIATIONS, 0.0, 1.0))
    return found


def usable_figures(details: Details) -> list[int]:
    """The positions of the figures that at least two players have."""
    width, usable = len(details.figures), []
    for figure in range(width):
        count = 0
        for seat in range(len(details.played)):
            count += not isnan(details.stats[seat * width + figure])
        if count > 1:
            usable.append(figure)
    return usable


def follow_new(learnt: Row, codes: list[float]) -> None:
    """Counts a match with these figures, and finds slots for those that have none."""
    learnt[game.READINGS] += 1.0
    followed = [learnt[slot_at(index) + CODE] for index in range(FIGURES)]
    waiting = [code for code in codes if code not in followed]
    for index in range(FIGURES):
        slot = slot_at(index)
        is_tried = learnt[game.READINGS] - learnt[slot + TAKEN_AT] > _TRIAL_MATCHES
        is_useless = is_tried and learnt[slot + WORTH] ** 2 < learnt[slot + WORTH + 1]
        if len(waiting) > 0 and (followed[index] == 0.0 or is_useless):
            # The choice goes round, so that every figure gets its turn.
            turn = int(learnt[game.READINGS] / _TRIAL_MATCHES) * FIGURES
            for column in range(slot, slot + FIGURE_WIDTH):
                learnt[column] = game.UNLEARNT[column]
            learnt[slot + CODE], learnt[slot + TAKEN_AT] = waiting.pop(turn % len(waiting)), learnt[game.READINGS]


def read_figures(
    learnt: Row, rows: list[Row], details: Details, bonds: list[float], worth: list[float], weight: float
) -> list[float]:
    """Each player's change in strength, which is 0 for one without figures. The game learns from their figures too."""
    readings = [nan] * len(rows)
    gains = [_gain(row, weight) for row in rows]
    weight = min(weight, 1.0)
    for index in range(len(worth)):
        excesses = _excesses(learnt, slot_at(index), details, rows, bonds, weight)
        for seat, excess in enumerate(excesses):
            if not isnan(excess):
                rows[seat][FIRST_EXCESS + index] += gains[seat] * (excess - rows[seat][FIRST_EXCESS + index])
                readings[seat] = (0.0 if isnan(readings[seat]) else readings[seat]) + worth[index] * excess

    squares = [reading * reading for reading in readings if not isnan(reading)]
    for seat, row in enumerate(rows):
        if not isnan(readings[seat]):
            row[USUAL_BOND] += gains[seat] * (bonds[seat] - row[USUAL_BOND])
            _settle(row, gains[seat], learnt[game.READING_VARIANCE])
    if len(squares) > 0:
        learnt[game.READING_VARIANCE] += 0.02 * weight * (sum(squares) / len(squares) - learnt[game.READING_VARIANCE])
    return [0.0 if isnan(readings[seat]) else gains[seat] * readings[seat] for seat in range(len(rows))]


def _gain(row: Row, weight: float) -> float:
    gain = 1.0 / (_PRIOR_GAMES + row[GAMES]) + _LEAST_GAIN
    return weight * gain / (1.0 + (weight - 1.0) * gain)


def _settle(row: Row, gain: float, reading_variance: float) -> None:
    """Takes the variance that a reading explains off the doubt about a player."""
    variance, lasting = row[DEVIATION] * row[DEVIATION], max(gain - _LEAST_GAIN, 0.0)
    explained = min(lasting * lasting * reading_variance, _MOST_EXPLAINED * lasting * variance)
    if explained > 0.0:
        row[DEVIATION] = sqrt(variance - explained)
        row[PARTY_HABIT] *= 1.0 - explained / variance


def _excesses(
    learnt: Row, slot: int, details: Details, rows: list[Row], bonds: list[float], weight: float
) -> list[float]:
    """How far each player's figure stood above what their lead and party would give; NaN where they have none."""
    excesses, width = [nan] * len(bonds), len(details.figures)
    if learnt[slot + CODE] not in details.figures:
        return excesses
    figure = details.figures.index(learnt[slot + CODE])
    seats = [
        seat
        for seat in range(len(bonds))
        if details.played[seat] >= _LEAST_PLAYED and not isnan(details.stats[seat * width + figure])
    ]
    values = [details.stats[seat * width + figure] for seat in seats]
    if len(seats) < 2 or min(values) == max(values):
        return excesses
    values = _centred(values)
    leads, together = _centred([strength(rows[seat]) for seat in seats]), _centred([bonds[seat] for seat in seats])
    # What a party does is learnt by comparing players with themselves: those who have friends differ in other ways too.
    unusual = _centred([bonds[seat] - rows[seat][USUAL_BOND] for seat in seats])
    spread = sqrt(sum([value * value for value in values]) / (len(seats) - 1)) + 1e-150
    lead_push = lead_information = party_push = party_information = 0.0
    for position, seat in enumerate(seats):
        lead, bond = bounded(leads[position], -_LARGEST_LEAD, _LARGEST_LEAD), together[position]
        score = bounded(values[position] / spread, -_LARGEST_SCORE, _LARGEST_SCORE)
        excess = score - learnt[slot + BY_LEAD] * lead - learnt[slot + BY_PARTY] * bond
        excesses[seat] = excess = bounded(excess, -_LARGEST_SCORE, _LARGEST_SCORE)
        lead_push += weight * lead * excess
        lead_information += weight * lead * lead
        party_push += weight * unusual[position] * excess
        party_information += weight * unusual[position] * unusual[position]
    game.refine(learnt, slot + BY_LEAD, 1.0, (lead_push, lead_information, 2.0 * weight), _LEAD_DRIFT)
    game.refine(learnt, slot + BY_PARTY, 1.0, (party_push, party_information, 2.0 * weight), _PARTY_DRIFT)
    return excesses


def _centred(values: list[float]) -> list[float]:
    mean = sum(values) / len(values)
    return [value - mean for value in values]
