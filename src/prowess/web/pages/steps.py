"""The rows of a history, a head to head and a match, in words. A large site has too many for template logic."""

from html import escape
from typing import NamedTuple

from markupsafe import Markup

from prowess.queries.results import Change, Entry, RatedMatch
from prowess.web.pages.render import Site
from prowess.web.pages.sheets import MatchSheet, SideResult, result_against
from prowess.web.pages.words import percent, percents, plain

_RESETS = {"season": "A new season moved the rating toward the start", "start": "Starting rating"}


class HistoryRow(NamedTuple):
    """Every field is HTML, in which users' text has been escaped."""

    style: str
    outcome: str
    headline: str
    details: str
    chance: str
    change: str
    rating: str


class MeetingRow(NamedTuple):
    """A match between two players as the first saw it. `score` has both their points, or else their places."""

    result: str
    occasion: Markup
    score: str
    change: Markup


def history_row(site: Site, player: str, entry: Entry) -> HistoryRow:
    match = entry.match
    change, rating = site.change(entry.before, entry.after), site.rating(entry.after)
    if match is None:
        return HistoryRow("note", entry.kind, _RESETS[entry.kind], site.day(entry.date), "", change, rating)

    sheet, side = site.sheet(match), match.change_of(player).side
    own, chance = sheet.sides[side], ""
    if sheet.two_sided:
        rival = sheet.sides[1 - side]
        score = f" <b>{own.points}–{rival.points}</b>" if own.points else ""
        headline = f"{site.team(rival.members)}{score}"
        if match.odds:
            chance = escape(percents(match.odds)[2 * side])
    else:
        winners = f", won by {site.team(sheet.by_place[0].members)}" if own.place > 1 else ""
        headline = f"of {len(sheet.sides):,}{winners}"

    details: list[str] = [site.occasion(sheet)]
    if len(own.members) > 1:
        details.append(f"with {site.team(own.members, player)}")
    if player in match.leavers:
        details.append("left early")
    if entry.unrated:
        details.append(f"not rated: {escape(entry.unrated)}")
    if entry.drift and (idle := site.change(entry.before - entry.drift, entry.before)) != site.no_change:
        details.append(f"{idle} while idle")
    return HistoryRow(own.style, own.outcome, headline, " · ".join(details), chance, change, rating)


def meeting_row(site: Site, first: str, second: str, match: RatedMatch) -> MeetingRow:
    sheet, seat = site.sheet(match), match.change_of(first)
    ours, theirs = sheet.side_of(first), sheet.side_of(second)
    score = f"{mark(sheet, ours)} – {mark(sheet, theirs)}" if mark(sheet, ours) else ""
    result = result_against(ours.place, theirs.place)
    return MeetingRow(result, site.occasion(sheet), score, site.change(seat.before, seat.after))


def seat_remarks(match: RatedMatch, seat: Change) -> list[str]:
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


def mark(sheet: MatchSheet, side: SideResult) -> str:
    """What a head to head shows for one side: its points if there were two, and its place if there were more."""
    return side.points if sheet.two_sided else side.outcome
