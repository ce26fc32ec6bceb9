"""The rows of a history, a head to head and a match, in words. A large site has too many for template logic."""

from collections import defaultdict
from collections.abc import Container, Sequence
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from prowess.queries.histories import page_of_steps
from prowess.queries.results import Change, RatedMatch
from prowess.queries.source import Duel, HistoryStep, Position, Source
from prowess.web.pages.render import Site
from prowess.web.pages.sheets import MatchSheet, SideResult, result_against
from prowess.web.pages.words import percent, percents, plain

RACE_RESULTS = {"win": ("win", "ahead"), "draw": ("draw", "level"), "loss": ("draw", "behind")}
"""The style and word for a meeting in a free-for-all, where second place behind the other player is no defeat."""

_RESETS = {"season": "A new season moved the rating toward the start", "start": "Starting rating"}
_MOST_WAITING = 250_000
_LARGE_FIELD = 50


class Game(NamedTuple):
    """One player's part in a rated match: all that a head to head needs of it. The last two fields are HTML."""

    match: str
    side: int
    place: int
    race: bool
    mark: str
    """Their points if there were two sides, and their place if there were more."""
    occasion: str
    change: str


class HistoryRow(NamedTuple):
    """The text fields are HTML, in which users' text has been escaped. `game` is None unless it is a rated match."""

    style: str
    outcome: str
    headline: str
    details: str
    chance: str
    change: str
    rating: str
    game: Game | None
    opponent: str | None = None
    """The id of the other player in a duel."""


class MeetingRow(NamedTuple):
    """A match between two players as the first saw it. static/site.js makes the same of two games."""

    style: str
    outcome: str
    occasion: str
    score: str
    change: str


class SeatRow(NamedTuple):
    """One player's row on the page of a match. The template escapes the fields that are plain text."""

    result: SideResult
    side: int
    player: Markup
    remarks: str
    before: str
    change: Markup
    after: str


class Histories:
    """Makes pages of players' histories.

    A written site shows a match in the history of each of its players. So that it is read only once, the rows of
    those who are `expected` to ask are made together, and wait here.
    """

    def __init__(self, site: Site, source: Source, expected: Container[str] = ()) -> None:
        self._site, self._source, self._expected = site, source, expected
        self._waiting: defaultdict[str, dict[Position, HistoryRow]] = defaultdict(dict)
        self._count = 0
        self._duel_words: dict[str, tuple[str, tuple[str, str], tuple[str, str]]] = {}
        """By match, the occasion, chances and points of each duel that only one of its players has asked for."""

    def page(self, player: str, limit: int, before: str | None) -> tuple[list[HistoryRow], str | None]:
        """The rows, newest first, and where the next page starts."""
        own = self._waiting[player]
        latest = self._source.steps_and_duels(player, limit + 1, before)
        steps, matches, following = page_of_steps(self._source, latest, limit, known=own)
        for position, match in matches.items():
            # Reading a large match again for each player would take time in the square of its field.
            others = self._expected if self._count < _MOST_WAITING or len(match.players) > _LARGE_FIELD else ()
            seats = [seat for seat in match.players if seat.player == player or seat.player in others]
            for seat, row in zip(seats, history_rows(self._site, match, seats), strict=True):
                self._waiting[seat.player][position] = row
            self._count += len(seats)
        held = len(own)
        rows = [self._row(step, own) for step in steps]
        self._count -= held - len(own)
        return rows, following

    def _row(self, step: HistoryStep | Duel, waiting: dict[Position, HistoryRow]) -> HistoryRow:
        if isinstance(step, Duel):
            return self.duel_row(step)
        return waiting.pop(step.position) if step.kind == "match" else _reset_row(self._site, step)

    def duel_row(self, duel: Duel) -> HistoryRow:
        """What `history_rows` would make of the same match, at a fraction of the cost of reading it whole."""
        _, time, drift, before, after, match, context, side, lead, opponent, name, points, odds = duel
        site, shared = self._site, self._duel_words.pop(match, None)
        if shared is None:
            marks = (plain(points[0]), plain(points[1])) if points else ("", "")
            shared = site.occasion_of(match, site.day_at(time), context), _chances(odds), marks
            if opponent in self._expected:
                self._duel_words[match] = shared
        occasion, chances, marks = shared
        outcome, change = result_against(0, lead), site.change(before, after)
        return HistoryRow(
            outcome,
            outcome,
            _against(site.name(opponent, name), marks[side], marks[1 - side]),
            occasion + _while_idle(site, drift, before) if drift else occasion,
            chances[side],
            change,
            site.rating(after),
            Game(match, side, 2 if lead < 0 else 1, False, marks[side], occasion, change),
            opponent,
        )


def history_rows(site: Site, match: RatedMatch, seats: list[Change]) -> list[HistoryRow]:
    """The match as each of these players saw it."""
    sheet = MatchSheet(match)
    occasion, race, rows = site.occasion(sheet), not sheet.two_sided, []
    chances = _chances(match.odds) if match.odds else None
    for seat in seats:
        own, change = sheet.sides[seat.side], site.change(seat.before, seat.after)
        if race:
            winners = f", won by {site.team(sheet.by_place[0].members)}" if own.place > 1 else ""
            headline = f"of {len(sheet.sides):,}{winners}"
        else:
            rival = sheet.sides[1 - seat.side]
            headline = _against(site.team(rival.members), own.points, rival.points)
        details = occasion + _circumstances(site, match, seat, own)
        chance = chances[seat.side] if chances else ""
        mark = own.outcome if race else own.points
        game = None if seat.unrated else Game(match.id, seat.side, own.place, race, mark, occasion, change)
        rows.append(
            HistoryRow(own.style, own.outcome, headline, details, chance, change, site.rating(seat.after), game)
        )
    return rows


def table_rows(rows: list[HistoryRow]) -> Markup:
    """The body of the table of a history, whose head is in parts.html."""
    lines = [
        f'<tr><td><span class="badge {style}">{outcome}</span><td class="wide">{headline}<small>{details}</small>'
        f'<td class="n below soft chance">{chance}</td><td class="n">{change}<td class="n strong">{rating}\n'
        for style, outcome, headline, details, chance, change, rating, _, _ in rows
    ]
    return Markup("".join(lines))


def meeting_row(site: Site, match: RatedMatch, first: str, second: str) -> MeetingRow:
    rows = history_rows(site, match, [match.change_of(first), match.change_of(second)])
    ours, theirs = (row.game for row in rows if row.game)
    result = result_against(ours.place, theirs.place)
    style, outcome = RACE_RESULTS[result] if ours.race else (result, result)
    return MeetingRow(style, outcome, ours.occasion, ours.mark and f"{ours.mark} – {theirs.mark}", ours.change)


def _reset_row(site: Site, step: HistoryStep) -> HistoryRow:
    day, change = site.day_at(step.time), site.change(step.before, step.after)
    return HistoryRow("note", step.kind, _RESETS[step.kind], day, "", change, site.rating(step.after), None)


def _circumstances(site: Site, match: RatedMatch, seat: Change, own: SideResult) -> str:
    told = ""
    if len(own.members) > 1:
        told += f" · with {site.team(own.members, seat.player)}"
    if seat.player in match.leavers:
        told += " · left early"
    if seat.unrated:
        told += f" · not rated: {escape(seat.unrated)}"
    if seat.drift and seat.before is not None:
        told += _while_idle(site, seat.drift, seat.before)
    return told


def _while_idle(site: Site, drift: float, before: float) -> str:
    idle = site.change(before - drift, before)
    return f" · {idle} while idle" if idle != site.no_change else ""


def _against(opponents: str, points: str, their_points: str) -> str:
    return f"{opponents} <b>{points}–{their_points}</b>" if points else opponents


def _chances(odds: Sequence[float]) -> tuple[str, str]:
    """Each side's chance of winning, as HTML."""
    win, _, loss = percents(odds)
    return win.replace("<", "&lt;"), loss.replace("<", "&lt;")


def seat_row(site: Site, sheet: MatchSheet, seat: Change) -> SeatRow:
    remarks = " · ".join(_seat_remarks(sheet.match, seat))
    figures = site.rating(seat.before), site.change(seat.before, seat.after), site.rating(seat.after)
    return SeatRow(sheet.sides[seat.side], seat.side, site.member(seat), remarks, *figures)


def _seat_remarks(match: RatedMatch, seat: Change) -> list[str]:
    """What there is to say about one player's part in a match, as plain text."""
    player, remarks = seat.player, []
    if player in match.leavers:
        remarks.append("left early")
    if player in match.played:
        remarks.append(f"played {percent(match.played[player])}")
    if party := next((party for party in match.parties if player in party), None):
        remarks.append("queued with " + ", ".join(match.change_of(mate).name for mate in party if mate != player))
    remarks += [f"{figure} {plain(value)}" for figure, value in match.stats.get(player, {}).items()]
    if player in match.guests:
        remarks.append("guest")
    elif seat.unrated and not match.unrated:
        remarks.append(f"not rated: {seat.unrated}")
    return remarks
