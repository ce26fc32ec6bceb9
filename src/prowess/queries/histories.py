"""How a player's rating came about, and whom they met on the way."""

from collections.abc import Container, Sequence
from itertools import takewhile
from typing import TypeVar

from prowess.model.times import from_seconds
from prowess.queries import checks
from prowess.queries.matches import page_of_matches
from prowess.queries.players import find, require
from prowess.queries.results import Career, Entry, HeadToHead, History, Point, RatedMatch
from prowess.queries.source import Curve, Duel, HistoryStep, Position, Source

FORM_GAMES, RIVALS, REFUNDS = 10, 5, 50

AnyStep = TypeVar("AnyStep", bound=HistoryStep | Duel)


def history(source: Source, player: str, limit: int | None = 50, *, before: str | None = None) -> History:
    """A page of the steps that add up to a player's rating, or with no `limit` all of them."""
    limit = checks.MAX_COUNT - 1 if limit is None else checks.count(limit, "limit", 1)
    (account,) = require(source, [player])
    entries, following = _entries(source, account.player, limit, before)
    return History(entries, source.refunds(account.player, REFUNDS), following)


def career(source: Source, player: str) -> Career:
    """A player's rating over time, their peak, their last ten scores and their most frequent opponents."""
    (account,) = require(source, [player])
    curve = source.curve(account.player, None)
    points = list(map(Point, map(from_seconds, curve.times), curve.ratings, curve.deviations))
    return Career(points, peak_of(curve), _form(source, account.player), source.rivals(account.player, RIVALS))


def peak_of(curve: Curve) -> Point | None:
    """The first point with the highest rating."""
    if not curve.ratings:
        return None
    at = curve.ratings.index(max(curve.ratings))
    return Point(from_seconds(curve.times[at]), curve.ratings[at], curve.deviations[at])


def movement(source: Source, players: Sequence[str], games: int = 10) -> dict[str, float]:
    """How far each known player's rating has moved over their last games of the present season."""
    games = checks.count(games, "games", 1, 1000)
    accounts = zip(players, find(source.table, players), strict=True)
    ids = {name: account.player for name, account in accounts if account}
    moved = trends(source, list(ids.values()), games)
    return {name: moved.get(player, 0.0) for name, player in ids.items()}


def trends(source: Source, ids: Sequence[str], games: int) -> dict[str, float]:
    """The `movement` of those players, given by id, who have been rated in the present season."""
    moved = {}
    for player, steps in zip(ids, source.steps(ids, games, None), strict=True):
        this_season = list(takewhile(lambda step: step.kind == "match", steps))
        if any(step.rated for step in this_season):
            moved[player] = sum(step.drift + step.after - step.before for step in this_season)
    return moved


def head_to_head(source: Source, first: str, second: str, limit: int = 20) -> HeadToHead:
    """The first player's record in rated matches against the second, and their odds now, with neither at home."""
    limit, table = checks.count(limit, "limit"), source.table
    one, other = require(source, [first, second])
    wins, draws, losses, latest = source.meetings(one.player, other.player, limit)
    odds = table.system.predict(one.rating, other.rating, at=table.moment)
    return HeadToHead(wins, draws, losses, odds, page_of_matches(source, latest, limit))


def page_of_steps(
    source: Source, steps: list[AnyStep], limit: int, known: Container[Position] = ()
) -> tuple[list[AnyStep], dict[Position, RatedMatch], str | None]:
    """The first of a player's steps, with their matches, and where the next page starts if there are more steps.

    The matches of a `Duel` and of the positions that are `known` already are not read.
    """
    wanted = [
        step.position
        for step in steps[:limit]
        if isinstance(step, HistoryStep) and step.kind == "match" and step.position not in known
    ]
    matches = dict(zip(wanted, page_of_matches(source, wanted, limit), strict=False)) if wanted else {}
    if len(matches) < len(wanted):
        limit = [step.position for step in steps].index(wanted[len(matches)])
    return steps[:limit], matches, steps[limit - 1].position if limit < len(steps) else None


def _entries(source: Source, player: str, limit: int, before: str | None) -> tuple[list[Entry], str | None]:
    steps, matches, following = page_of_steps(source, source.steps([player], limit + 1, before)[0], limit)
    return [_entry(player, step, matches.get(step.position)) for step in steps], following


def _entry(player: str, step: HistoryStep, match: RatedMatch | None) -> Entry:
    numbers = step.drift, step.before, step.after, step.deviation
    if match is None:
        return Entry(step.kind, from_seconds(step.time), *numbers, None, None, None)
    seat = match.change_of(player)
    return Entry("match", match.date, *numbers, seat.unrated, seat.score, match)


def _form(source: Source, player: str) -> list[float]:
    """The player's last scores, oldest first. Steps that rated nothing are passed over, however many there are."""
    scores: list[float] = []
    before = None
    while len(scores) < FORM_GAMES:
        entries, before = _entries(source, player, FORM_GAMES, before)
        scores += [entry.score for entry in entries if entry.score is not None]
        if before is None:
            break
    return scores[:FORM_GAMES][::-1]
