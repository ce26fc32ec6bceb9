"""Who is rated in a match, and what leaving it costs. Written as kernel functions are."""

from math import isnan
from typing import Any

from prowess.kernel import Outcome, Setting, Team
from prowess.rating import BOMBS, DRAWS, GAMES, LAST_PLAYED, LOSSES, WINS, Row

LEFT, GUEST = 1, 2
"""Bits that mark a participant."""

RATED, PENALISED, FORGIVEN, AS_GUEST, TOO_SHORT, NO_OPPONENT, ALL_LEFT = range(7)
"""What became of a participant. The first two change their rating."""

VERDICTS = (
    "rated",
    "rated as a leaver",
    "disconnect forgiven",
    "guests are not rated",
    "shorter than the minimum duration",
    "no rated opponent",
    "everyone left",
)

# The portal's numbers: the fourth disconnect in a row is the first that costs, and ten games clear one.
FREE_BOMBS, BOMBS_PER_DISCONNECT, MAX_BOMBS = 20.0, 10.0, 50.0
SURE_WIN = 0.99


def count_game(row: Row, score: float, time: float, defuse: bool) -> None:
    row[GAMES] += 1.0
    row[WINS if score > 0.5 else LOSSES if score < 0.5 else DRAWS] += 1.0
    if not (isnan(time) or time < row[LAST_PLAYED]):
        row[LAST_PLAYED] = time
    if defuse and row[BOMBS] > 0.0:
        row[BOMBS] -= 1.0


def judge(p: Any, sides: list[int], marks: list[int], duration: float) -> list[int]:
    """Each participant's verdict, with a disconnect under `bombs` still taken as forgiven."""
    unseated = GUEST | LEFT if p.uses_bombs else GUEST
    seats = seated_sides = leavers = 0
    last_side = -1
    for seat, mark in enumerate(marks):
        leavers += mark & LEFT
        if not mark & unseated:
            seats += 1
            seated_sides += sides[seat] != last_side
            last_side = sides[seat]
    if duration < p.min_duration:
        common = TOO_SHORT
    elif leavers == len(marks):
        common = ALL_LEFT
    elif seated_sides > 1 or (p.rates_team_mates and seats > 1 and not (p.uses_bombs and leavers)):
        common = RATED
    else:
        common = NO_OPPONENT
    verdicts = [common] * len(marks)
    for seat, mark in enumerate(marks):
        if mark & GUEST:
            verdicts[seat] = AS_GUEST
        elif mark & LEFT and p.uses_bombs and common != TOO_SHORT:
            verdicts[seat] = FORGIVEN
        elif mark & LEFT and common == RATED:
            verdicts[seat] = PENALISED
    return verdicts


def line_up(
    rows: list[Row],
    sides: list[int],
    verdicts: list[int],
    places: list[float],
    points: list[float],
    setting: Setting,
) -> tuple[list[Team], Outcome, Setting]:
    """The match among those who are rated. Guests keep their places; forgiven leavers do not."""
    teams: list[Team] = []
    kept: list[int] = []
    best, worst = max(places), min(places)
    for seat, side in enumerate(sides):
        if verdicts[seat] != FORGIVEN:
            best, worst = min(best, places[side]), max(worst, places[side])
        if verdicts[seat] <= PENALISED:
            if len(kept) > 0 and kept[-1] == side:
                teams[-1].append(rows[seat])
            else:
                kept.append(side)
                teams.append([rows[seat]])
    kept_points = [points[side] for side in kept if len(points) > 0]
    outcome = Outcome([places[side] for side in kept], kept_points, best, worst)
    return teams, outcome, Setting(setting.home if kept[0] == 0 else 0.0, setting.context)


def tallies(places: list[float]) -> list[float]:
    """Each side's entry in its record: a win for first place, a draw for sharing it, else a loss."""
    best = min(places)
    top = 1.0 if places.count(best) == 1 else 0.5
    return [top if place == best else 0.0 for place in places]
