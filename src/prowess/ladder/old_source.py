"""The format 1 store as a `Source` for the queries."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from itertools import islice
from math import isnan, nan

from prowess.kernel import score_of
from prowess.ladder.instants import BEGINNING, SECOND, cursor_of, datetime_of, instant_of, position_of
from prowess.ladder.places import PROVISIONAL, RANKED, Judge, level_of
from prowess.ladder.records import HOME, SEAT, UNDATED, VOIDED, StoredMatch
from prowess.ladder.roster import Member
from prowess.ladder.trails import Step
from prowess.ladder.view import View, unrated
from prowess.model.names import search_key
from prowess.queries.matches import Participant, rated_match
from prowess.queries.results import RatedMatch, Refund, Rival, Season
from prowess.queries.source import Account, Curve, HistoryStep, Meetings, Place
from prowess.queries.tables import SortedTable
from prowess.rating import DEVIATION, LAST_PLAYED
from prowess.systems.conduct import GUEST, LEFT


class StoredSource:
    def __init__(self, view: View) -> None:
        self.view, self.table, self.info = view, self, view.head.info()
        self.system, self.moment = view.system, datetime_of(view.now)

    @property
    def total(self) -> int:
        return self.view.board.total

    @property
    def ranked(self) -> int:
        return self.view.board.ranked

    def accounts(self, players: Sequence[str]) -> list[Account | None]:
        return [member and self._account(member, self.view.judge) for member in self.view.roster.find(players)]

    def page(self, offset: int, limit: int) -> list[Account]:
        return [self._account(member, self.view.judge) for _, member in self.view.board.page(offset, limit)]

    def count_before(self, places: Sequence[Place]) -> list[int]:
        keys = [level_of(PROVISIONAL if tier else RANKED, -minus) + player.encode() for tier, minus, player in places]
        counts = self.view.board.count_before(keys)
        return [counts[key] for key in keys]

    def table_at(self, moment: datetime, since: datetime | None = None) -> SortedTable:
        from dataclasses import replace

        view, last = self.view, instant_of(moment)
        judge, accounts = Judge(view.settings, last), []
        by_id = {member.id: member for member in view.roster.everyone() if member.state}
        for (player, _, _), step in view.trails.last_before([(player, last + 1, 0) for player in by_id]):
            if since is None or step.number:
                accounts.append(self._account(replace(by_id[player], state=view.settings.row.pack(*step.row)), judge))
        return SortedTable(self.system, moment, accounts, self.info.exact_names)

    def seasons(self) -> list[Season]:
        resets = self.view.settings.resets
        names = ["Season 1", *[reset.name for reset in resets]]
        edges = [None, *[datetime_of(reset.start) for reset in resets], None]
        return [Season(count, name, *edges[count - 1 : count + 1]) for count, name in enumerate(names, 1)]

    def contexts(self) -> list[str]:
        query = "SELECT DISTINCT context FROM matches WHERE ladder = ? AND context IS NOT NULL"
        return [row[0] for row in self.view.sql.run(query, self.view.head.id)]

    def named_like(self, words: Sequence[str], limit: int, banned: bool) -> list[Account]:
        found = [
            self._account(member, self.view.judge)
            for member, keys in self._keys
            if all(any(word in key for key in keys) for word in words)
            and (member.state if member.banned_since is None else banned)
        ]
        return sorted(found, key=lambda account: (not account.listed, account.place))[:limit]

    def named(self, key: str) -> list[Account]:
        return [self._account(member, self.view.judge) for member, keys in self._keys if key in keys]

    def match(self, match_id: str) -> RatedMatch | None:
        return next(self._described(list(self.view.log.find([match_id]).values())), None)

    def log(self, limit: int, before: str | None) -> list[str]:
        return [cursor_of(match.position) for match in self.view.log.before(position_of(before), limit)]

    def matches_at(self, positions: Sequence[str]) -> Iterator[RatedMatch]:
        wanted = list(map(position_of, positions))
        stored = self.view.log.at(wanted)
        return self._described([stored[position] for position in wanted])

    def steps(self, players: Sequence[str], limit: int, before: str | None) -> list[list[HistoryStep]]:
        trails, end = self.view.trails, position_of(before)
        return [
            list(map(_history_step, islice(trails.backwards(member, end), limit)))
            for member in self.view.roster.require(players)
        ]

    def curve(self, player: str, points: int | None) -> Curve:
        import numpy as np

        from prowess.queries.curves import curve_of

        steps = [(_time(step), step.after, step.row[DEVIATION]) for step in self._rated(player)[::-1]]
        times, ratings, deviations = np.array(steps).reshape(-1, 3).T
        return curve_of(times, ratings, deviations, points)

    def rivals(self, player: str, limit: int) -> list[Rival]:
        records = self._records(player, self.view.log.at(self._games(player)).values())
        rivals = [Rival(rival.name, rival.shown, *record) for rival, record in records.items()]
        return sorted(rivals, key=lambda rival: (-(rival.wins + rival.draws + rival.losses), rival.player))[:limit]

    def meetings(self, first: str, second: str, limit: int) -> Meetings:
        shared = sorted(self.view.log.at(self._games(first) & self._games(second)).values(), reverse=True)
        theirs = self.view.roster.get(second)
        met = [match for match in shared if theirs in self._records(first, [match])]
        wins, draws, losses = self._records(first, met)[theirs]
        return Meetings(wins, draws, losses, [cursor_of(match.position) for match in met[:limit]])

    def refunds(self, player: str, limit: int) -> list[Refund]:
        view = self.view
        latest = "SELECT event, before, after FROM refunds WHERE player = ? ORDER BY event DESC LIMIT ?"
        refunds = view.sql.run(latest, view.roster.get(player).id, limit)
        where = f"ladder = {view.head.id} AND number = w.column1"
        found = view.sql.lookup("number, kind, date, match", "events", where, [refund[:1] for refund in refunds])
        events = {number: (kind, datetime_of(date), match) for number, kind, date, match in found}
        return [Refund(*events[event], before, after) for event, before, after in refunds]

    @cached_property
    def _keys(self) -> list[tuple[Member, tuple[str, str]]]:
        members = [member for member in self.view.roster.everyone() if member.merged_into is None]
        return [(member, (search_key(member.name), search_key(member.shown))) for member in members]

    def _account(self, member: Member, judge: Judge) -> Account:
        rating = self.view.rating(member)
        row = judge.current(member.state) if member.state else rating.to_row()
        provisional = judge.provisional(row)
        status = "provisional" if provisional else "ranked"
        if judge.place(member)[0] is None:
            status = "banned" if member.banned_since is not None else "inactive" if member.state else "unrated"
        return Account(member.name, member.shown, rating, row[DEVIATION], provisional, status)

    def _rated(self, player: str) -> list[Step]:
        return [step for step in self.view.trails.backwards(self.view.roster.get(player)) if not unrated(step)]

    def _games(self, player: str) -> set[tuple[int, int]]:
        return {step.position for step in self._rated(player) if step.number}

    def _records(self, player: str, found: Iterable[StoredMatch]) -> dict[Member, list[int]]:
        matches, member, account = list(found), self.view.roster.get(player), self.view.roster.account
        self.view.load_players(matches)
        records: dict[Member, list[int]] = defaultdict(lambda: [0, 0, 0])
        for match in matches:
            seats = {account(seat[0]): seat[1:3] for seat in SEAT.iter_unpack(match.seats) if not seat[4] & GUEST}
            our_side, our_rank = seats[member]
            for rival, (side, rank) in seats.items():
                if side != our_side:
                    records[rival][round(2 - 2 * score_of(our_rank, rank))] += 1
        return records

    def _described(self, matches: Sequence[StoredMatch]) -> Iterator[RatedMatch]:
        view = self.view
        steps = view.steps_in(matches)
        for match in matches:
            rows, seats, odds = list(SEAT.iter_unpack(match.seats)), [], None
            for number, side, rank, points, marks in rows:
                member = view.roster.account(number)
                seat = Participant(member.name, member.shown, side, rank, points, bool(marks & LEFT), marks >= GUEST)
                if not seat.guest and (step := steps.get((member.id, *match.position))):
                    odds = step.odds
                    numbers = {"drift": step.drift, "before": step.before, "after": step.after}
                    seat = seat._replace(verdict=int(step.verdict), deviation=step.row[DEVIATION], **numbers)  # type: ignore[arg-type]
                seats.append(seat)
            yield rated_match(
                match.id,
                None if match.flags & UNDATED else datetime_of(match.date),
                seats,
                odds,
                context=match.context,
                home=bool(match.flags & HOME),
                duration=match.duration,
                voided=bool(match.flags & VOIDED),
                left_out=view.exclusion(match.date, match.flags, rows),
            )


def _time(step: Step) -> float:
    # An undated match leaves the time of the last game as it was.
    undated = step.number and (isnan(step.row[LAST_PLAYED]) or step.row[LAST_PLAYED] < step.date / SECOND - 1e-3)
    return nan if undated or step.date == BEGINNING else step.date / SECOND


def _history_step(step: Step) -> HistoryStep:
    kind = "match" if step.number else "start" if step.date == BEGINNING else "season"
    numbers = step.drift, step.before, step.after, step.row[DEVIATION]
    return HistoryStep(cursor_of(step.position), kind, _time(step), not unrated(step), *numbers)
