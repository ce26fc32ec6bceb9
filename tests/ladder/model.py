"""What a ladder should say, worked out the slow way: correct a list of matches, and replay it."""

from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import prowess
from prowess import Match

NOW = datetime(2024, 6, 1, tzinfo=UTC)
ALWAYS = datetime.min.replace(tzinfo=UTC)
TINY_PARTS = {
    "store.rank_index.BLOCK": 1,
    "store.history.RUN_LENGTH": 3,
    "store.generations._ROWS_AT_ONCE": 9,
    "rating.rater.CHECKPOINT_EVERY": 3,
    "rating.stretches.MOST_WORK": 24,
    "rating.stretches.PAGE": 7,
    "rating.rebuild.LARGEST_SEGMENT": 40,
    "rating.rebuild.SMALLEST_SEGMENT": 2,
    "rating.rebuild.GROWTH": 2,
    "rating.rebuild.TAIL": 8,
    "rating.rebuild.ROUND": 5,
    "store.handle._GAP_SECONDS": 0,
    "ladder._MOST_OVERDUE": 3,
}


class Clock:
    def __init__(self):
        self.now = NOW

    def __call__(self):
        return self.now.timestamp()

    def advance(self, **span):
        self.now += timedelta(**span)


def duel(id, winner, loser, day=None, **more):
    date = None if day is None else datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=day - 1)
    return Match(id=id, sides=[[winner], [loser]], date=date, **{"ranks": [1, 2]} | more)


def changed(match, **fields):
    return Match(**{name: getattr(match, name) for name in Match.__slots__} | fields)


def values(ladder, **choice):
    return {row.player: row.rating for row in ladder.standings(None, **choice).players}


def logged(ladder):
    """Every stored match, in rated order."""
    return ladder.matches(10**6).matches[::-1]


def replayed(matches, system="elo"):
    standings = prowess.replay(matches, system).standings
    return pytest.approx(dict(standings.select("player", "rating").rows()), abs=1e-9)


class Model:
    def __init__(self, system):
        self.system, self.inactive_days = system, None
        self.matches, self.voided, self.merged, self.starts, self.seasons = {}, set(), {}, {}, []
        self.bans = {}
        """By player: since when, and whether also the matches that they lost are taken out."""

    def account(self, name):
        return self.account(self.merged[name]) if name in self.merged else name

    def is_banned_from(self, match, name, rank):
        since, all_matches = self.bans.get(name, (None, None))
        lost = any(other < rank for other in match.ranks) and not any(other > rank for other in match.ranks)
        return since is not None and since <= match.date and (all_matches or not lost)

    def corrected(self):
        account = self.account
        for match in sorted(self.matches.values(), key=lambda match: match.date):
            sides = [[account(name) for name in side] for side in match.sides]
            seats = [(name, rank) for side, rank in zip(sides, match.ranks, strict=True) for name in side]
            banned = any(self.is_banned_from(match, name, rank) for name, rank in seats)
            if match.id not in self.voided and not banned and len(dict(seats)) == len(seats):
                yield changed(
                    match,
                    sides=sides,
                    parties=[map(account, party) for party in match.parties],
                    **{role: [*map(account, getattr(match, role))] for role in ("leavers", "guests")},
                    **{
                        role: {account(name): value for name, value in getattr(match, role).items()}
                        for role in ("played", "stats")
                    },
                )

    def replay(self, until=None):
        """Everyone's rating, their histories, and the system with what it has learnt."""
        system, histories, start = self.system, [], ALWAYS
        ratings = {self.account(name): rating for name, rating in self.starts.items()}
        matches = [match for match in self.corrected() if not until or match.date <= until]
        for end, keep in [*[season for season in self.seasons if not until or season[0] <= until], (None, None)]:
            if part := [one for one in matches if start <= one.date and (not end or one.date < end)]:
                result = prowess.replay(part, system, start=ratings)
                system = result.system
                ratings = {name: result.rating(name) for name in result.standings["player"]}
                histories.append(result.history)
            newcomer = system.rating()
            for name, rating in ratings.items() if end else ():
                value = newcomer.value + keep * (rating.value - newcomer.value)
                deviation = max(rating.deviation, keep * rating.deviation + (1 - keep) * newcomer.deviation)
                parts = {
                    part: keep * getattr(rating, part)
                    for part in ("held", "form", "ahead", "climb")
                    if part in rating.own
                }
                ratings[name] = rating.replace(
                    value=round(value) if system.whole else value, deviation=deviation, **parts
                )
            start = end
        return ratings, histories, system

    def check_past(self, ladder, moment):
        ratings, _, _ = self.replay(moment)
        idle = moment - timedelta(days=self.inactive_days or 10**5)
        shown = {
            name: rating.value
            for name, rating in ratings.items()
            if not (name in self.bans and self.bans[name][0] <= moment) and (rating.last_played or moment) > idle
        }
        assert values(ladder, as_of=moment) == pytest.approx(shown, abs=1e-9)

    def check(self, ladder, now):
        ratings, histories, system = self.replay()
        assert ladder.system.learnt == pytest.approx(system.learnt, abs=1e-9)
        idle = now - timedelta(days=self.inactive_days or 10**5)
        shown = {
            name: system.current(rating, now)
            for name, rating in ratings.items()
            if name not in self.bans and (rating.last_played or now) > idle
        }
        rows = ladder.standings(None).players
        assert {row.player for row in rows} == shown.keys()
        for row in rows:
            rating = shown[row.player]
            assert (row.rating, row.deviation) == pytest.approx((rating.value, rating.deviation), abs=1e-9)
            for name in ("games", "wins", "draws", "losses", "bombs", "last_played"):
                assert getattr(row, name) == getattr(rating, name)
            assert row.provisional == system.provisional(rating)
        order = [(row.provisional, -row.rating, row.player) for row in rows]
        assert order == sorted(order)
        assert [row.rank for row in rows] == [1 + sum(other[:2] < one[:2] for other in order) for one in order]
        assert [one.rank for one in ladder.players([row.player for row in rows])] == [row.rank for row in rows]
        for offset in range(0, len(rows), 2):
            assert ladder.standings(3, offset=offset).players == rows[offset : offset + 3]

        history, unequal = ladder.history_frame(), ["drift"] if self.seasons else []
        if histories:
            assert_frame_equal(history.drop(unequal), pl.concat(histories).drop(unequal), rel_tol=0, abs_tol=1e-9)
        else:
            assert history.is_empty()
