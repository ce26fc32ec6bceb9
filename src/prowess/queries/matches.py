"""Matches, and what they did to their players."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from math import inf, isnan
from typing import Any, NamedTuple

from prowess.model.errors import NotFoundError
from prowess.queries import checks
from prowess.queries.results import Change, Matches, RatedMatch
from prowess.queries.source import Position, Source
from prowess.rating import Odds
from prowess.systems.conduct import AS_GUEST, FORGIVEN, PENALISED, RATED, VERDICTS, tallies

SEATS_IN_A_PAGE = 10_000
"""A page of huge matches ends early, once it holds this many players or 100 for each match asked for."""


class Participant(NamedTuple):
    """One seat of a match. The `verdict` and the four numbers after it are None in a match that is left out."""

    player: str
    name: str
    side: int
    rank: float
    points: float
    """The side's points, or NaN."""
    quit: bool
    guest: bool
    verdict: int | None = None
    drift: float | None = None
    before: float | None = None
    after: float | None = None
    deviation: float | None = None
    played: float = 1.0
    party: int | None = None
    stats: Mapping[str, float] | None = None


def rated_match(
    id: str,
    date: datetime | None,
    seats: Sequence[Participant],
    odds: Odds | None,
    *,
    context: str | None = None,
    home: bool = False,
    duration: float | None = None,
    weight: float = 1.0,
    metadata: dict[str, Any] | None = None,
    entered_by: str | None = None,
    imported: bool = False,
    version: int = 1,
    voided: bool = False,
    left_out: str | None = None,
) -> RatedMatch:
    """A match from its seats in listing order. `left_out` says why a ladder does not count it, if it does not."""
    sides: list[list[str]] = []
    ranks, points, stayed = [], [], []
    for seat in seats:
        if seat.side == len(sides):
            sides.append([])
            ranks.append(seat.rank)
            points.append(seat.points)
            stayed.append(inf)
        sides[-1].append(seat.player)
        # A side whose players all disconnected, and were forgiven, takes no place from the others.
        if seat.verdict != FORGIVEN:
            stayed[-1] = seat.rank
    scores = tallies(stayed)
    changes = [_change(seat, scores[seat.side], left_out) for seat in seats]
    match = RatedMatch(
        id=id,
        date=date,
        sides=sides,
        ranks=ranks,
        points=None if any(map(isnan, points)) else points,
        leavers=[],
        guests=[],
        context=context,
        home=home,
        duration=duration,
        voided=voided,
        unrated=left_out or _why_unrated(changes),
        odds=None if left_out else odds,
        players=changes,
        weight=weight,
        metadata=metadata,
        entered_by=entered_by,
        imported=imported,
        version=version,
    )
    _add_particulars(match, seats)
    return match


def match(source: Source, match_id: str) -> RatedMatch:
    """A match, with its odds beforehand and what it did to each player."""
    match_id = checks.text(match_id, "a match id")
    if found := source.match(match_id):
        return found
    raise NotFoundError(f"there is no match with the id {match_id!r}")


def matches(source: Source, limit: int = 50, *, before: str | None = None) -> Matches:
    """A page of the log, newest first, with the matches that do not count."""
    limit = checks.count(limit, "limit", 1)
    positions = source.log(limit + 1, before)
    page = page_of_matches(source, positions[:limit], limit)
    return Matches(page, positions[len(page) - 1] if len(page) < len(positions) else None)


def page_of_matches(source: Source, positions: Sequence[Position], limit: int) -> list[RatedMatch]:
    """The matches at the positions, or only the first of them if they are huge."""
    page, room = [], max(SEATS_IN_A_PAGE, 100 * limit)
    for found in source.matches_at(positions):
        page.append(found)
        room -= len(found.players)
        if room < 0:
            break
    return page


def _add_particulars(match: RatedMatch, seats: Sequence[Participant]) -> None:
    """Names in the match those who left, were guests, played a part of it, have figures or came as a party."""
    parties: dict[int, list[str]] = {}
    for seat in seats:
        if seat.quit:
            match.leavers.append(seat.player)
        if seat.guest:
            match.guests.append(seat.player)
        if seat.played != 1:
            match.played[seat.player] = seat.played
        if seat.stats:
            match.stats[seat.player] = dict(seat.stats)
        if seat.party is not None:
            parties.setdefault(seat.party, []).append(seat.player)
    match.parties += parties.values()


def _change(seat: Participant, score: float, left_out: str | None) -> Change:
    if seat.guest or seat.verdict is None:
        reason = VERDICTS[AS_GUEST] if seat.guest else left_out
        return Change(seat.player, seat.name, seat.side, None, None, None, None, reason)
    return Change(
        seat.player,
        seat.name,
        seat.side,
        seat.before,
        seat.after,
        seat.drift,
        seat.deviation,
        unrated=None if seat.verdict <= PENALISED else VERDICTS[seat.verdict],
        score=score if seat.verdict == RATED else 0.0 if seat.verdict == PENALISED else None,
    )


def _why_unrated(changes: Iterable[Change]) -> str | None:
    """Why the match rated nobody. That someone was a guest is the reason only if everyone was."""
    reason = VERDICTS[AS_GUEST]
    for change in changes:
        if change.unrated is None:
            return None
        if reason == VERDICTS[AS_GUEST]:
            reason = change.unrated
    return reason
