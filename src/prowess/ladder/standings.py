"""Reading the standings, and where one player stands."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import ceil
from typing import Any

from prowess.charts.axes import round_step
from prowess.ladder import checks
from prowess.ladder.board import Board, Placed, board_of
from prowess.ladder.handle import Handle
from prowess.ladder.instants import SECOND, datetime_of, instant_of
from prowess.ladder.places import LEVEL_SIZE, PROVISIONAL, RANKED, Judge, level_of
from prowess.ladder.roster import Member
from prowess.ladder.view import View
from prowess.model.errors import InvalidInputError, NotFoundError, nearest
from prowess.model.names import name_key
from prowess.model.times import Moment, from_seconds
from prowess.queries.results import Bucket, Opponent, Player, Season, Standing, Standings
from prowess.rating import COMMON_COLUMNS, Odds, Rating, Row


class StandingsReads(Handle):
    """Deviations, and who is provisional or inactive, are judged at the time of reading."""

    def standings(
        self,
        limit: int | None = 100,
        *,
        offset: int = 0,
        after: str | None = None,
        among: Iterable[str] | None = None,
        as_of: Moment | None = None,
        season: int | str | None = None,
    ) -> Standings:
        """A page of the standings, or with no `limit` all of them.

        `among` ranks only the given players. `as_of` gives the table after the matches up to that moment.
        `season`, a number or a name, gives the final table of those who played in a past one.
        """
        limit = checks.MAX_COUNT if limit is None else checks.count(limit, "limit")
        offset = checks.count(offset, "offset")
        with self._reading() as view:
            board, judge = _table(view, among, as_of, season)
            if after is not None:
                place = _place_after(after)
                offset += board.count_before([place])[place]
            page = board.page(offset, limit)
            following = page[-1][0].hex() if page and offset + len(page) < board.total else None
            return Standings(_numbered(board, judge, page, offset), board.total, board.ranked, following)

    def player(self, player: str) -> Player:
        """A player's rating, rank and percentile."""
        with self._reading() as view:
            return _players(view, [view.roster.get(player)])[0]

    def players(self, players: Sequence[str]) -> list[Player | None]:
        """Several players at once, with None for each unknown one."""
        with self._reading() as view:
            members = view.roster.find(players)
            found = iter(_players(view, [member for member in members if member]))
            return [next(found) if member else None for member in members]

    def identify(self, name: str) -> str | None:
        """The id of the player with this id, or else of the only one with this display name."""
        with self._reading() as view:
            (member,) = view.roster.find([name])
            found = [member] if member else view.roster.shown_as(name)
            return found[0].name if len(found) == 1 else None

    def search(self, text: str, limit: int = 20) -> list[Player]:
        """The best-placed players, banned ones aside, with the text in their id or display name."""
        wanted = name_key(checks.text(text, "a search"))
        pattern = "%" + "".join(f"!{letter}" if letter in "!%_" else letter for letter in wanted) + "%"
        with self._reading() as view:
            key = "lower(key)" if view.settings.exact_names else "key"
            members = view.roster.among_all(
                f"({key} LIKE ? ESCAPE '!' OR display_key LIKE ? ESCAPE '!') AND state IS NOT NULL "
                "AND banned_since IS NULL ORDER BY place IS NULL, place, id LIMIT ?",
                pattern, pattern, checks.count(limit, "limit"),
            )  # fmt: skip
            return _players(view, members)

    def neighbours(self, player: str, count: int = 5) -> list[Standing]:
        """The player, with up to `count` above and below; nothing if they are not on the board."""
        count = checks.count(count, "count")
        with self._reading() as view:
            board, place = view.board, view.roster.get(player).place
            return _around(view, [place], count) if place and board.total else []

    def opponents(self, player: str, count: int = 5) -> list[Opponent]:
        """The players on the board who would give this one the most even match."""
        count = checks.count(count, "count")
        with self._reading() as view:
            member = view.roster.get(player)
            rating, now = view.rating(member), view.now / SECOND
            near = _around(view, [level_of(tier, rating.value) for tier in (RANKED, PROVISIONAL)], 2 * count + 10)
            rivals = {each.player: each for each in near if each.player != member.name}
            opponents = [
                Opponent(standing, view.system.predict(rating, view.rating(rival), at=now))
                for standing, rival in zip(rivals.values(), view.roster.require(list(rivals)), strict=True)
            ]
            return sorted(opponents, key=lambda each: abs(each.odds.expected - 0.5))[:count]

    def distribution(self, buckets: int = 30) -> list[Bucket]:
        """How the ratings on the board are spread, in about so many buckets of a round width."""
        buckets = checks.count(buckets, "buckets", 1, 1000)
        with self._reading() as view:
            board = view.board
            ends = {0, board.ranked - 1, board.ranked, board.total - 1} - {-1}
            values = [view.rating(member).value for end in ends for _, member in board.page(end, 1)]
            if not values:
                return []
            width = round_step(max(max(values) - min(values), 1e-6 * abs(values[0])) / buckets or 1.0)
            edges = [step * width for step in range(ceil(min(values) / width) - 2, ceil(max(values) / width) + 2)]
            levels = [[level_of(tier, edge) for tier in (RANKED, PROVISIONAL)] for edge in edges]
            counts = board.count_before([level for pair in levels for level in pair])
            above = [counts[ranked] + counts[provisional] for ranked, provisional in levels]
            return [
                Bucket(low, high, more - fewer)
                for (low, high), (more, fewer) in zip(pairwise(edges), pairwise(above), strict=True)
                if high >= min(values) and low < max(values)
            ]

    def seasons(self) -> list[Season]:
        """Every season, the present one last."""
        with self._reading() as view:
            return _seasons(view)

    def rating(self, player: str) -> Rating:
        """A player's rating after their last match, for `system.predict(..., at=now)` and the like."""
        return self.ratings([player])[player]

    def ratings(self, players: Sequence[str], *, newcomers: bool = False) -> dict[str, Rating]:
        """Several ratings, under the names given. With `newcomers`, unknown players are new ones."""
        with self._reading() as view:
            members = view.roster.find(players) if newcomers else view.roster.require(players)
            return {name: view.rating(member) for name, member in zip(players, members, strict=True)}

    def predict(
        self,
        first: str | Sequence[str],
        second: str | Sequence[str],
        *,
        home: bool = False,
        context: str | None = None,
    ) -> Odds:
        """The first side's odds now. Each side is a player or a list of players."""
        with self._reading() as view:
            sides = [view.roster.require([side] if isinstance(side, str | int) else side) for side in (first, second)]
            ours, theirs = ([view.rating(member) for member in side] for side in sides)
            return view.system.predict(ours, theirs, home=home, context=context, at=view.now / SECOND)


def _table(
    view: View, among: Iterable[str] | None, as_of: Moment | None, season: int | str | None
) -> tuple[Board, Judge]:
    last = None if as_of is None else instant_of(as_of)
    if season is not None:
        if as_of is not None:
            raise InvalidInputError("ask for a season or for a date, not both")
        chosen = _season(view, season)
        if chosen.end:
            last = instant_of(chosen.end) - 1
    if among is None and last is None:
        return view.board, view.judge
    if among is None:
        members = view.roster.everyone()
    else:
        members = list(
            {member for member in view.roster.find([among] if isinstance(among, str) else list(among)) if member}
        )
    judge = view.judge
    if last is not None:
        judge = Judge(view.settings, last)
        by_id, members = {member.id: member for member in members if member.state}, []
        for (player, _, _), step in view.trails.last_before([(player, last + 1, 0) for player in by_id]):
            # A player's last step in a season is its reset, unless they played in it.
            if season is None or step.number:
                by_id[player].state = view.settings.row.pack(*step.row)
                members.append(by_id[player])
    return board_of(view.sql, view.roster, [(member, judge.place(member)[0]) for member in members]), judge


def _seasons(view: View) -> list[Season]:
    names = ["Season 1", *[reset.name for reset in view.settings.resets]]
    edges = [None, *[datetime_of(reset.start) for reset in view.settings.resets], None]
    return [Season(count, name, *edges[count - 1 : count + 1]) for count, name in enumerate(names, 1)]


def _season(view: View, wanted: int | str) -> Season:
    seasons = _seasons(view)
    named = {name_key(season.name): season for season in seasons}
    numbered = {str(season.number): season for season in seasons}
    key = name_key(str(wanted))
    if found := (named | numbered if isinstance(wanted, int) else numbered | named).get(key):
        return found
    raise NotFoundError(f"there is no season {wanted!r}.{nearest(str(wanted), [each.name for each in seasons])}")


def _place_after(cursor: str) -> bytes:
    try:
        return bytes.fromhex(cursor) + b"\0"
    except (ValueError, TypeError):
        raise InvalidInputError(f"{cursor!r} is not the `next` of an earlier page") from None


def _around(view: View, places: list[bytes], count: int) -> list[Standing]:
    found = []
    for position in view.board.count_before(places).values():
        offset = max(0, position - count)
        found += _numbered(view.board, view.judge, view.board.page(offset, position - offset + count + 1), offset)
    return found


def _numbered(board: Board, judge: Judge, page: list[Placed], offset: int) -> list[Standing]:
    standings: list[Standing] = []
    level, rank = b"", 0
    for position, (place, member) in enumerate(page, offset + 1):
        if place[:LEVEL_SIZE] != level:
            level = place[:LEVEL_SIZE]
            # The page's first players may tie with some on the page before.
            rank = position if standings or not offset else board.count_before([level])[level] + 1
        standings.append(Standing(rank, *_figures(member, judge, judge.current(member.state or b""))))
    return standings


def _players(view: View, members: list[Member]) -> list[Player]:
    board, players = view.board, []
    above = board.count_before([member.place[:LEVEL_SIZE] for member in members if member.place])
    for member in members:
        row = view.judge.current(member.state) if member.state else view.rating(None).to_row()
        rank = percentile = None
        if member.place is None:
            status = "banned" if member.banned_since is not None else "inactive" if member.state else "unrated"
        else:
            rank, status = above[member.place[:LEVEL_SIZE]] + 1, "provisional"
            if member.place.startswith(RANKED):
                status, percentile = "ranked", 100 * (1 - (rank - 1) / board.ranked)
        players.append(Player(rank, *_figures(member, view.judge, row), status, percentile))  # type: ignore[call-arg]
    return players


def _figures(member: Member, judge: Judge, row: Row) -> tuple[Any, ...]:
    """The fields that a Standing and a Player share, but for the rank."""
    value, deviation, games, last_played, wins, draws, losses, bombs, _ = row[: len(COMMON_COLUMNS)]
    record = int(games), int(wins), int(draws), int(losses)
    when = from_seconds(last_played)
    return member.name, member.shown, value, deviation, *record, judge.provisional(row), when, int(bombs)
