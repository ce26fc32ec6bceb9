"""One match from start to finish, the same way for every system, in single calls and in replays."""

from collections.abc import Callable
from math import inf, isnan, nan
from typing import Any, NamedTuple

from prowess.kernel import Forecast, Kernel, Outcome, Setting, Team, places_of
from prowess.model.times import DAY
from prowess.rating import BOMBS, DEVIATION, GAMES, LAST_PLAYED, LAST_QUIT, VALUE, Row
from prowess.systems.conduct import (
    AS_GUEST,
    BOMBS_PER_DISCONNECT,
    FORGIVEN,
    FREE_BOMBS,
    LEFT,
    MAX_BOMBS,
    NO_WEIGHT,
    PENALISED,
    RATED,
    SURE_WIN,
    TOO_SHORT,
    Scorecard,
    agreeing_points,
    count_game,
    judge,
    line_up,
    move,
    relieve,
    roll_call,
    tallies,
    were_left,
)
from prowess.systems.weighting import weighted


class Referee(NamedTuple):
    arrive: Callable[[Any, Row, Row, float], None]
    """arrive(p, learnt, row, time): bring a row up to the start of a match."""
    duel: Callable[[Any, Row, Row, Row, float, float, Setting], Forecast]
    """The kernel's `duel`, or its equal made of `odds` and `rate`."""
    odds: Callable[[Any, Row, Team, Team, Setting], Forecast]
    detailed_odds: Callable[[Any, Row, Team, Team, Setting, list[float]], Forecast]
    """The kernel's `detailed_odds`, or its `odds` where parties do not matter to it."""
    play: Callable[[Any, Row, list[Team], list[float], list[float], Setting, float], None]
    """play(p, learnt, teams, places, points, setting, time): rate and count a match that all play to its end."""
    settle: Callable[[Any, Row, list[Row], Scorecard], tuple[Forecast, list[int], list[float]]]
    """settle(p, learnt, rows, card): any match. Gives the forecast, and each one's verdict and value before."""


def overwrite(row: Row, source: Row) -> None:
    for column in range(len(row)):
        row[column] = source[column]


def referee_for(kernel: Kernel) -> Referee:
    debut, odds, rate, age = kernel.debut, kernel.odds, kernel.rate, kernel.age

    def odds_without_parties(
        p: Any, learnt: Row, first: Team, second: Team, setting: Setting, parties: list[float]
    ) -> Forecast:
        return odds(p, learnt, first, second, setting)

    detailed_odds = kernel.detailed_odds or odds_without_parties
    detailed_rate = kernel.detailed_rate or weighted(rate)

    def arrive(p: Any, learnt: Row, row: Row, time: float) -> None:
        if time > row[LAST_PLAYED]:
            age(p, learnt, row, (time - row[LAST_PLAYED]) * (1.0 / DAY))
        elif isnan(row[VALUE]):
            debut(p, learnt, row)

    def duel(p: Any, learnt: Row, a: Row, b: Row, score: float, margin: float, setting: Setting) -> Forecast:
        forecast = odds(p, learnt, [a], [b], setting)
        places = list(places_of(score))
        points = [margin, 0.0][: 0 if isnan(margin) else 2]
        rate(p, learnt, [[a], [b]], Outcome(places, points, 1.0, max(places)), setting)
        return forecast

    def play(
        p: Any, learnt: Row, teams: list[Team], places: list[float], points: list[float], setting: Setting, time: float
    ) -> None:
        rate(p, learnt, teams, Outcome(places, agreeing_points(places, points), min(places), max(places)), setting)
        defuse = bool(p.uses_bombs)
        for side, score in enumerate(tallies(places)):
            for row in teams[side]:
                count_game(row, score, time, defuse)

    def lose_to_weakest(p: Any, learnt: Row, row: Row, context: float) -> None:
        setting = Setting(0.0, context, False)
        weakest = row.copy()
        weakest[VALUE], weakest[DEVIATION], weakest[GAMES] = p.lowest, 0.0, 1e6
        if p.lowest == -inf:
            near, far = 0.0, 1e9
            for _ in range(80):
                gap = (near + far) / 2.0
                weakest[VALUE] = row[VALUE] - gap
                if odds(p, learnt, [row], [weakest], setting)[0] < SURE_WIN:
                    near = gap
                else:
                    far = gap
        rate(p, learnt.copy(), [[row], [weakest]], Outcome([2.0, 1.0], [0.0][:0], 1.0, 2.0), setting)

    def rate_among(
        p: Any, learnt: Row, rows: list[Row], card: Scorecard, verdicts: list[int], places: Row, played: Row
    ) -> None:
        teams, outcome, setting, details = line_up(rows, card, verdicts, places, played)
        detailed_rate(p, learnt, teams, outcome, setting, details)

    def had_all_stayed(p: Any, learnt: Row, rows: list[Row], card: Scorecard, places: list[float]) -> list[Row]:
        """Copies of the rows, as the match would leave them if it had ended in these places with nobody leaving."""
        copies = [row.copy() for row in rows]
        played = [1.0 if card.marks[seat] == LEFT else card.details.played[seat] for seat in range(len(rows))]
        rate_among(p, learnt.copy(), copies, card, roll_call(card), places, played)
        return copies

    def forfeits(p: Any, learnt: Row, rows: list[Row], card: Scorecard, verdicts: list[int]) -> list[Row]:
        """The rows, in which each leaver's is what placing their side last would make it."""
        worst = rows.copy()
        last_place = rows
        last_side = -1
        for seat, side in enumerate(card.sides):
            if verdicts[seat] == PENALISED:
                if side != last_side:
                    places = card.places.copy()
                    places[side] = max(places) + 1.0
                    last_side, last_place = side, had_all_stayed(p, learnt, rows, card, places)
                worst[seat] = last_place[seat]
        return worst

    def rate_match(p: Any, learnt: Row, rows: list[Row], card: Scorecard, verdicts: list[int]) -> None:
        """Rates the match, so that leaving never pays and being left never costs more than with a full team."""
        before, left = [row[VALUE] for row in rows], were_left(card, verdicts)
        worst = forfeits(p, learnt, rows, card, verdicts)
        full_team = had_all_stayed(p, learnt, rows, card, card.places) if len(left) > 0 else rows
        is_short = card.duration < p.min_duration
        if not is_short:
            rate_among(p, learnt, rows, card, verdicts, card.places, card.details.played)
        for seat in range(len(rows)):
            if verdicts[seat] == PENALISED and (is_short or worst[seat][VALUE] < rows[seat][VALUE]):
                rows[seat] = worst[seat]
        for seat in left:
            if rows[seat][VALUE] < min(before[seat], full_team[seat][VALUE]):
                rows[seat] = full_team[seat]
        if p.leaver_relief > 0.0:
            relieve(p, rows, before, card, left)

    def forecast_for(p: Any, learnt: Row, rows: list[Row], verdicts: list[int], card: Scorecard) -> Forecast:
        """The odds before the match, when its parties are known but not who will leave or play for how long."""
        if len(card.places) != 2:
            return nan, nan
        split = card.sides.index(1)
        first, second = _members(verdicts, 0, split), _members(verdicts, split, len(rows))
        parties = [card.details.parties[seat] for seat in first + second]
        return detailed_odds(
            p, learnt, [rows[seat] for seat in first], [rows[seat] for seat in second], card.setting, parties
        )

    def settle(p: Any, learnt: Row, stored: list[Row], card: Scorecard) -> tuple[Forecast, list[int], list[float]]:
        verdicts = judge(p, card)
        # Work on copies: time must not pass twice for a player who turns out not to be rated.
        rows = [row.copy() for row in stored]
        for seat, row in enumerate(rows):
            arrive(p, learnt, row, card.time)
            if isnan(stored[seat][VALUE]) and verdicts[seat] != AS_GUEST:
                overwrite(stored[seat], row)
        before = [row[VALUE] for row in rows]
        forecast = forecast_for(p, learnt, rows, verdicts, card)
        if min(verdicts) <= PENALISED:
            rate_match(p, learnt, rows, card, verdicts)
        stayed = [inf] * len(card.places)
        for seat, side in enumerate(card.sides):
            if verdicts[seat] != FORGIVEN:
                stayed[side] = card.places[side]
            elif rows[seat][BOMBS] > FREE_BOMBS:
                lose_to_weakest(p, learnt, rows[seat], card.setting.context)
                verdicts[seat] = PENALISED
        scores = tallies(stayed)
        for seat, verdict in enumerate(verdicts):
            row = stored[seat]
            if verdict <= PENALISED:
                overwrite(row, rows[seat])
                score = scores[card.sides[seat]] if verdict == RATED else 0.0
                count_game(row, score, card.time, bool(p.uses_bombs) and verdict == RATED)
            else:
                before[seat] = row[VALUE]
            if card.marks[seat] == LEFT and verdict != TOO_SHORT and verdict != NO_WEIGHT:
                _count_leaving(p, row, verdict, card.time)
        return forecast, verdicts, before

    return Referee(arrive, kernel.duel or duel, odds, detailed_odds, play, settle)


def _count_leaving(p: Any, row: Row, verdict: int, time: float) -> None:
    if verdict == PENALISED and p.leaver_penalty > 0.0:
        move(p, row, -p.leaver_penalty)
    if not isnan(time):
        row[LAST_QUIT] = time
    if p.uses_bombs:
        row[BOMBS] = min(MAX_BOMBS, row[BOMBS] + BOMBS_PER_DISCONNECT)


def _members(verdicts: list[int], start: int, stop: int) -> list[int]:
    """A side's seats without its guests, unless it has nobody else."""
    seats = [seat for seat in range(start, stop) if verdicts[seat] != AS_GUEST]
    return seats if len(seats) > 0 else list(range(start, stop))
