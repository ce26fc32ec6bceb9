"""Reading matches, players' histories and the audit trail."""

import json
from collections.abc import Sequence

from prowess.ladder import checks
from prowess.ladder.handle import Handle
from prowess.ladder.instants import END, datetime_of
from prowess.ladder.records import StoredMatch
from prowess.ladder.view import View
from prowess.queries import histories, matches
from prowess.queries.results import (
    Career,
    Event,
    HeadToHead,
    History,
    Matches,
    RatedMatch,
)


class HistoryReads(Handle):
    """A page of matches with hundreds of players each may be shorter than its limit."""

    def match(self, match_id: str) -> RatedMatch:
        """A match, with its odds beforehand and what it did to each player."""
        with self.reading() as source:
            return matches.match(source, match_id)

    def matches(self, limit: int = 50, *, before: str | None = None) -> Matches:
        """A page of the log, newest first, with the matches that do not count."""
        with self.reading() as source:
            return matches.matches(source, limit, before=before)

    def history(self, player: str, limit: int | None = 50, *, before: str | None = None) -> History:
        """A page of the steps that add up to a player's rating, or with no `limit` all of them."""
        with self.reading() as source:
            return histories.history(source, player, limit, before=before)

    def career(self, player: str) -> Career:
        """A player's rating over time, their peak, their last ten scores and their most frequent opponents."""
        with self.reading() as source:
            return histories.career(source, player)

    def movement(self, players: Sequence[str], games: int = 10) -> dict[str, float]:
        """How far each known player's rating has moved over their last games of the present season."""
        with self.reading() as source:
            return histories.movement(source, players, games)

    def head_to_head(self, first: str, second: str, limit: int = 20) -> HeadToHead:
        """The first player's record in rated matches against the second, and their odds now."""
        with self.reading() as source:
            return histories.head_to_head(source, first, second, limit)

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
