"""Reading matches, players' histories and the audit trail."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from math import isnan
from typing import Any

from prowess.kernel import score_of
from prowess.ladder import checks
from prowess.ladder.handle import Handle
from prowess.ladder.instants import BEGINNING, END, SECOND, cursor_of, datetime_of, position_of
from prowess.ladder.records import SEAT, StoredMatch
from prowess.ladder.roster import Member
from prowess.ladder.trails import Step
from prowess.ladder.view import View, unrated
from prowess.queries.results import (
    Career,
    Entry,
    Event,
    HeadToHead,
    History,
    Matches,
    Point,
    RatedMatch,
    Refund,
    Rival,
)
from prowess.rating import DEVIATION, DRAWS, GAMES, LAST_PLAYED, WINS
from prowess.systems.conduct import GUEST

_FORM, _RIVALS, _REFUNDS = 10, 5, 50
_SEATS_IN_A_PAGE = 10_000
_SEATS_FOR_RIVALS = 20_000
"""Rivals are found among a player's latest matches, up to so many participants in all."""


class HistoryReads(Handle):
    """A page of matches with hundreds of players each may be shorter than its limit."""

    def match(self, match_id: str) -> RatedMatch:
        """A match, with its odds beforehand and what it did to each player."""
        with self._reading() as view:
            return view.describe([view.log.get(match_id)])[0]

    def matches(self, limit: int = 50, *, before: str | None = None) -> Matches:
        """A page of the log, newest first, with the matches that do not count."""
        limit = checks.count(limit, "limit", 1)
        with self._reading() as view:
            found = view.log.before(position_of(before), limit + 1)
            limit = _fitting(found, limit)
            following = cursor_of(found[limit - 1].position) if len(found) > limit else None
            return Matches(view.describe(found[:limit]), following)

    def history(self, player: str, limit: int | None = 50, *, before: str | None = None) -> History:
        """A page of the steps that add up to a player's rating, or with no `limit` all of them."""
        limit = checks.MAX_COUNT if limit is None else checks.count(limit, "limit", 1)
        with self._reading() as view:
            member = view.roster.get(player)
            steps = list(islice(view.trails.backwards(member, position_of(before)), limit + 1))
            stored = view.log.at(step.position for step in steps[:limit] if step.number)
            limit = _fitting([stored.get(step.position) for step in steps], limit)
            shown = [stored[step.position] for step in steps[:limit] if step.number]
            matches = dict(zip([match.position for match in shown], view.describe(shown), strict=True))
            entries = [
                _entry(step, score, matches.get(step.position))
                for step, score in zip(steps[:limit], _scores(steps), strict=False)
            ]
            following = cursor_of(steps[limit - 1].position) if len(steps) > limit else None
            return History(entries, _refunds(view, member), following)

    def career(self, player: str) -> Career:
        """A player's rating over time, their peak, their last ten scores and their most frequent opponents."""
        with self._reading() as view:
            member = view.roster.get(player)
            steps = list(view.trails.backwards(member))
            counted = [step for step in reversed(steps) if not unrated(step)]
            curve = [Point(_date(step), step.after, step.row[DEVIATION]) for step in counted]
            form = list(islice((score for score in _scores(steps) if score is not None), _FORM))
            records = _records(view, member, _recent(view, reversed(counted)))
            rivals = [Rival(rival.name, rival.shown, *record) for rival, record in records.items()]
            rivals.sort(key=lambda rival: (-(rival.wins + rival.draws + rival.losses), rival.player))
            return Career(curve, max(curve, key=lambda point: point.rating, default=None), form[::-1], rivals[:_RIVALS])

    def movement(self, players: Sequence[str], games: int = 10) -> dict[str, float]:
        """How far each known player's rating has moved over their last games of the present season."""
        games = checks.count(games, "games", 1, 1000)
        with self._reading() as view:
            found = {name: member for name, member in zip(players, view.roster.find(players), strict=True) if member}
            latest, movement = view.trails.latest(found.values(), games), {}
            for name, member in found.items():
                change = 0.0
                for step in latest[member.id]:
                    change = change + step.drift + step.after - step.before if step.number else 0.0
                movement[name] = change
            return movement

    def head_to_head(self, first: str, second: str, limit: int = 20) -> HeadToHead:
        """The first player's record in rated matches against the second, and their odds now."""
        limit = checks.count(limit, "limit")
        with self._reading() as view:
            ours, theirs = pair = view.roster.require([first, second])
            played = [
                {step.position for step in view.trails.backwards(member) if step.number and not unrated(step)}
                for member in pair
            ]
            shared = sorted(view.log.at(played[0] & played[1]).values(), reverse=True)
            view.load_players(shared)
            meetings = [match for match in shared if theirs in _records(view, ours, [match])]
            wins, draws, losses = _records(view, ours, meetings)[theirs]
            odds = view.system.predict(view.rating(ours), view.rating(theirs), at=view.now / SECOND)
            return HeadToHead(wins, draws, losses, odds, view.describe(meetings[: _fitting(meetings, limit)]))

    def audit(self, limit: int | None = 100, before: int | None = None) -> list[Event]:
        """Everything but the reports of single matches, newest first. `before` is an event's number."""
        limit = checks.MAX_COUNT if limit is None else checks.count(limit, "limit")
        end = END if before is None else checks.count(before, "before", 0, END)
        with self._reading() as view:
            rows = view.sql.run(
                "SELECT number, kind, date, author, reason, match, player, details FROM events "
                "WHERE ladder = ? AND number < ? ORDER BY number DESC LIMIT ?",
                view.head.id, end, limit,
            )  # fmt: skip
            return [_event(view, *row) for row in rows]


def _fitting(matches: Sequence[StoredMatch | None], limit: int) -> int:
    """How many of the matches make a page: the limit, unless they are huge."""
    room = max(_SEATS_IN_A_PAGE, 100 * limit)
    for count, match in enumerate(matches[:limit], 1):
        if (room := room - len(match.seats if match else b"") // SEAT.size) < 0:
            return count
    return limit


def _entry(step: Step, score: float | None, match: RatedMatch | None) -> Entry:
    kind = "match" if match else "start" if step.date == BEGINNING else "season"
    date = match.date if match else _date(step)
    return Entry(kind, date, step.drift, step.before, step.after, step.row[DEVIATION], unrated(step), score, match)


def _date(step: Step) -> Any:
    # An undated match leaves the time of the last game as it was.
    undated = step.number and (isnan(step.row[LAST_PLAYED]) or step.row[LAST_PLAYED] < step.date / SECOND - 1e-3)
    return None if undated or step.date == BEGINNING else datetime_of(step.date)


def _scores(steps: Sequence[Step]) -> Iterable[float | None]:
    """What each step, newest first, added to the player's record."""
    for position, step in enumerate(steps, 1):
        earlier = steps[position].row if position < len(steps) else [0.0] * len(step.row)
        games, wins, draws = (step.row[column] - earlier[column] for column in (GAMES, WINS, DRAWS))
        yield wins + draws / 2 if step.number and games else None


def _recent(view: View, steps: Iterable[Step]) -> list[StoredMatch]:
    positions = (step.position for step in steps if step.number)
    matches: list[StoredMatch] = []
    seats, count = 0, 4
    while seats < _SEATS_FOR_RIVALS and (found := view.log.at(islice(positions, count)).values()):
        matches += found
        seats += sum(len(match.seats) for match in found) // SEAT.size
        count *= 2
    view.load_players(matches)
    return matches


def _records(view: View, member: Member, matches: Iterable[StoredMatch]) -> dict[Member, list[int]]:
    """The player's wins, draws and losses against each opponent in the matches."""
    records: dict[Member, list[int]] = defaultdict(lambda: [0, 0, 0])
    for match in matches:
        seats = {
            view.roster.account(seat[0]): seat[1:3] for seat in SEAT.iter_unpack(match.seats) if not seat[4] & GUEST
        }
        our_side, our_rank = seats[member]
        for rival, (side, rank) in seats.items():
            if side != our_side:
                records[rival][round(2 - 2 * score_of(our_rank, rank))] += 1
    return records


def _refunds(view: View, member: Member) -> list[Refund]:
    latest = "SELECT event, before, after FROM refunds WHERE player = ? ORDER BY event DESC LIMIT ?"
    refunds = view.sql.run(latest, member.id, _REFUNDS)
    where = f"ladder = {view.head.id} AND number = w.column1"
    found = view.sql.lookup("number, kind, date, match", "events", where, [refund[:1] for refund in refunds])
    events = {number: (kind, datetime_of(date), match) for number, kind, date, match in found}
    return [Refund(*events[event], before, after) for event, before, after in refunds]


def _event(
    view: View,
    number: int,
    kind: str,
    date: int,
    by: str,
    reason: str,
    match: str | None,
    player: int | None,
    text: str,
) -> Event:
    def named(number: int) -> str:
        view.roster.load_numbers([number])
        return view.roster.by_number[number].name

    details = json.loads(text)
    if kind == "merge":
        details["into"] = named(details["into"])
    for version in ("before", "after") if kind == "amend" else ():
        content = StoredMatch.from_dict(view.head.id, details[version]).content(named)
        details[version] = content | {"date": content["date"] and content["date"].isoformat()}
    return Event(number, kind, datetime_of(date), by, reason, match, named(player) if player else None, details)
