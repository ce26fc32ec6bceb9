"""Who is rated in a match, and what leaving it costs. Written as kernel functions are."""

from math import isnan, nan
from typing import Any, NamedTuple

from prowess.kernel import Details, Outcome, Setting, Team, bounded, order
from prowess.rating import BOMBS, DRAWS, GAMES, LAST_PLAYED, LOSSES, VALUE, WINS, Row

LEFT, GUEST = 1, 2
"""Bits that mark a participant."""

RATED, PENALISED, FORGIVEN, AS_GUEST, TOO_SHORT, NO_OPPONENT, ALL_LEFT, NO_WEIGHT, DID_NOT_PLAY = range(9)
"""What became of a participant. The first two change their rating."""

VERDICTS = (
    "rated",
    "rated as a leaver",
    "disconnect forgiven",
    "guests are not rated",
    "shorter than the minimum duration",
    "no rated opponent",
    "everyone left",
    "the match has a weight of 0",
    "did not play",
)

# The portal's numbers: the fourth disconnect in a row is the first that costs, and ten games clear one.
FREE_BOMBS, BOMBS_PER_DISCONNECT, MAX_BOMBS = 20.0, 10.0, 50.0
SURE_WIN = 0.99


class Scorecard(NamedTuple):
    """A match as reported. `sides` and `marks` are per participant, `places` and `points` per side."""

    sides: list[int]
    marks: list[int]
    places: list[float]
    points: list[float]
    setting: Setting
    time: float
    duration: float
    details: Details


def duel_margin(score: float, lead: float) -> float:
    """The lead in points, or NaN where it contradicts the result."""
    return lead if (lead > 0.0) == (score > 0.5) and (lead < 0.0) == (score < 0.5) else nan


def agreeing_points(places: list[float], points: list[float]) -> list[float]:
    """The points, or none where any is missing or they contradict the places."""
    if len(points) > 0:
        ranked = order(places)
        for position in range(1, len(ranked)):
            upper, lower = ranked[position - 1], ranked[position]
            score = 0.5 if places[upper] == places[lower] else 1.0
            if isnan(duel_margin(score, points[upper] - points[lower])):
                return points[:0]
    return points


def count_game(row: Row, score: float, time: float, defuse: bool) -> None:
    row[GAMES] += 1.0
    row[WINS if score > 0.5 else LOSSES if score < 0.5 else DRAWS] += 1.0
    if not (isnan(time) or time < row[LAST_PLAYED]):
        row[LAST_PLAYED] = time
    if defuse and row[BOMBS] > 0.0:
        row[BOMBS] -= 1.0


def roll_call(card: Scorecard) -> list[int]:
    """The verdicts that the match would have if nobody had left it."""
    verdicts = [RATED] * len(card.marks)
    for seat, mark in enumerate(card.marks):
        if mark & GUEST:
            verdicts[seat] = AS_GUEST
        elif card.details.played[seat] == 0.0 and not mark & LEFT:
            verdicts[seat] = DID_NOT_PLAY
    return verdicts


def judge(p: Any, card: Scorecard) -> list[int]:
    """Each participant's verdict, with a disconnect under `bombs` still taken as forgiven."""
    verdicts = roll_call(card)
    seats = seated_sides = leavers = absent = 0
    last_side = -1
    for seat, mark in enumerate(card.marks):
        leavers += mark & LEFT
        absent += verdicts[seat] == DID_NOT_PLAY
        if verdicts[seat] == RATED and not (p.uses_bombs and mark & LEFT):
            seats += 1
            seated_sides += card.sides[seat] != last_side
            last_side = card.sides[seat]
    if card.details.weight == 0.0:
        common = NO_WEIGHT
    elif leavers > 0 and leavers + absent == len(verdicts):
        common = ALL_LEFT
    elif seated_sides > 1 or (p.rates_team_mates and seats > 1 and not (p.uses_bombs and leavers)):
        common = RATED
    else:
        common = NO_OPPONENT
    for seat, mark in enumerate(card.marks):
        if verdicts[seat] != RATED:
            continue
        # Leavers answer for a short match too, or quitting early would be a free way out of a loss.
        if mark & LEFT and p.uses_bombs and common != NO_WEIGHT:
            verdicts[seat] = FORGIVEN
        elif mark & LEFT and common == RATED:
            verdicts[seat] = PENALISED
        else:
            verdicts[seat] = TOO_SHORT if card.duration < p.min_duration else common
    return verdicts


def line_up(
    rows: list[Row], card: Scorecard, verdicts: list[int], places: list[float], played: list[float]
) -> tuple[list[Team], Outcome, Setting, Details]:
    """The match among those who are rated. Guests keep their places; forgiven leavers do not."""
    teams: list[Team] = []
    sides: list[int] = []
    given = card.details
    figures = len(given.figures)
    details = Details(given.weight, played[:0], played[:0], given.figures, played[:0])
    best, worst = max(places), min(places)
    for seat, side in enumerate(card.sides):
        if verdicts[seat] != FORGIVEN:
            best, worst = min(best, places[side]), max(worst, places[side])
        if verdicts[seat] <= PENALISED:
            if len(sides) > 0 and sides[-1] == side:
                teams[-1].append(rows[seat])
            else:
                sides.append(side)
                teams.append([rows[seat]])
            details.played.append(played[seat])
            details.parties.append(given.parties[seat])
            for figure in range(figures):
                details.stats.append(given.stats[seat * figures + figure])
    points = agreeing_points(places, card.points)
    outcome = Outcome(
        [places[side] for side in sides], [points[side] for side in sides if len(points) > 0], best, worst
    )
    home, context, learning = card.setting
    return teams, outcome, Setting(home if sides[0] == 0 else 0.0, context, learning), details


def were_left(card: Scorecard, verdicts: list[int]) -> list[int]:
    """The seats of those who are rated though a team-mate left them."""
    deserted = [False] * len(card.places)
    for seat, side in enumerate(card.sides):
        if card.marks[seat] == LEFT:
            deserted[side] = True
    return [seat for seat in range(len(verdicts)) if verdicts[seat] == RATED and deserted[card.sides[seat]]]


def relieve(p: Any, rows: list[Row], before: list[float], card: Scorecard, seats: list[int]) -> None:
    """Gives back a share of their loss to those who were left. The leaver's party could plan that, so gets none."""
    parties = card.details.parties
    broken = [parties[seat] for seat in range(len(rows)) if card.marks[seat] == LEFT and not isnan(parties[seat])]
    for seat in seats:
        if rows[seat][VALUE] < before[seat] and parties[seat] not in broken:
            move(p, rows[seat], p.leaver_relief * (before[seat] - rows[seat][VALUE]))


def move(p: Any, row: Row, change: float) -> None:
    """Changes a value within the rules of the system's scale."""
    row[VALUE] = bounded(row[VALUE] + (float(round(change)) if p.whole else change), p.lowest, p.highest)


def tallies(places: list[float]) -> list[float]:
    """Each side's entry in its record: a win for first place, a draw for sharing it, else a loss."""
    best = min(places)
    top = 1.0 if places.count(best) == 1 else 0.5
    return [top if place == best else 0.0 for place in places]
