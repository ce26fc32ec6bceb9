"""What a ladder should say, worked out the slow way: correct a list of matches, and replay it."""

from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import prowess
from prowess import Match

NOW = datetime(2024, 6, 1, tzinfo=UTC)
ALWAYS = datetime.min.replace(tzinfo=UTC)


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
        self.matches, self.voided, self.bans, self.merged, self.starts, self.seasons = (
            {},
            set(),
            {},
            {},
            {},
            [],
        )

    def account(self, name):
        return self.account(self.merged[name]) if name in self.merged else name

    def corrected(self):
        for match in sorted(self.matches.values(), key=lambda match: match.date):
            sides = [[self.account(name) for name in side] for side in match.sides]
            names = [name for side in sides for name in side]
            banned = any(name in self.bans and self.bans[name] <= match.date for name in names)
            if match.id not in self.voided and not banned and len(set(names)) == len(names):
                marked = {role: [*map(self.account, getattr(match, role))] for role in ("leavers", "guests")}
                yield changed(match, sides=sides, **marked)

    def replay(self):
        """Everyone's rating, their histories, and the system with what it has learnt."""
        system, ratings, histories = self.system, dict(self.starts), []
        newcomer, start = system.rating(), ALWAYS
        for end, keep in [*self.seasons, (None, None)]:
            if part := [one for one in self.corrected() if start <= one.date and (not end or one.date < end)]:
                result = prowess.replay(part, system, start=ratings)
                system = result.system
                ratings = {name: result.rating(name) for name in result.standings["player"]}
                histories.append(result.history)
            for name, rating in ratings.items() if end else ():
                value = keep * rating.value + (1 - keep) * newcomer.value
                deviation = max(rating.deviation, keep * rating.deviation + (1 - keep) * newcomer.deviation)
                ratings[name] = rating.replace(value=round(value) if system.whole else value, deviation=deviation)
            start = end
        return ratings, histories, system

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
