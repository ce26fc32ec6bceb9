"""After any sequence of operations, a ladder equals a plain replay of its corrected log.

The tests run a short seeded sample. With PROWESS_LONG_RUN=N in the environment they run N long sequences for each
system and database, and PROWESS_SEED picks other ones.
"""

import os
from contextlib import suppress
from datetime import timedelta
from itertools import count
from unittest.mock import patch

import pytest
from hypothesis import Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import prowess
from prowess import ConflictError, Match
from prowess.ladder import SlowReportError
from prowess.ladder.commands import upkeep
from prowess.systems import SYSTEMS
from tests.ladder.model import ALWAYS, NOW, Model, changed, values

LONG_RUN = int(os.environ.get("PROWESS_LONG_RUN", "0"))
PLAYERS = [f"p{number}" for number in range(7)]
DATES = st.integers(1, 40).map(lambda days: NOW - timedelta(days=days))
PICK = st.integers(0, 1000)


@st.composite
def matches(draw, dates=DATES):
    shape = draw(st.sampled_from([(1, 1), (1, 1), (2, 2), (1, 2), (1, 1, 1)]))
    names = draw(st.permutations(PLAYERS))[: sum(shape)]
    pool, some = iter(names), st.sampled_from([[], [], [], names[:1], names[-1:]])
    sides = [[next(pool) for _ in range(size)] for size in shape]
    richer = {
        "weight": draw(st.sampled_from([0, 0.5, 1, 2])),
        "played": {names[-1]: draw(st.sampled_from([0, 0.4, 1]))},
        "parties": [sides[-1]],
        "stats": {name: {draw(st.sampled_from(["kills", "deaths"])): draw(st.integers(0, 9))} for name in names[1:]},
        "metadata": {"map": "harbour", "round": [1, 2.5]},
    }
    return Match(
        sides=sides,
        **{name: richer[name] for name in draw(st.sets(st.sampled_from(sorted(richer)), max_size=3))},
        **{draw(st.sampled_from(["ranks", "points"])): [draw(st.integers(1, 4)) for _ in shape]},
        date=draw(dates),
        leavers=draw(some),
        guests=draw(some),
        home=draw(st.booleans()),
        context=draw(st.sampled_from([None, "clay"])),
        duration=draw(st.sampled_from([None, None, 10, 600])),
    )


def renamed(match, new):
    groups = {field: [list(map(new, group)) for group in getattr(match, field)] for field in ("sides", "parties")}
    names = {field: list(map(new, getattr(match, field))) for field in ("leavers", "guests")}
    keyed = {field: {new(name): each for name, each in getattr(match, field).items()} for field in ("played", "stats")}
    return changed(match, **groups, **names, **keyed)


def tuned(name):
    return prowess.system(name, provisional_games=2, min_duration=30)


class Machine(RuleBasedStateMachine):
    def __init__(self, store, clock, names, system, folder):
        super().__init__()
        clock.now = NOW
        self.store, self.clock, self.names, self.folder = store, clock, names, folder
        self.ladder, self.model = store.create_ladder(next(names), system), Model(system)
        self.reports, self.known, self.followed, self.cursor = [], set(), [], None

    def pick(self, choice, options):
        return sorted(options)[choice % len(options)]

    def report(self, match):
        """The match with a new id, once the model has it."""
        match = changed(match, id=f"m{len(self.reports)}")
        self.reports.append(match)
        self.keep(changed(match, date=match.date or self.clock.now))
        return match

    def keep(self, match):
        self.model.matches[match.id] = match
        self.known.update(name for side in match.sides for name in side)

    @initialize(some=st.lists(matches(), min_size=3, max_size=20), seeded=st.booleans())
    def begin(self, some, seeded):
        if seeded:
            system = self.model.system
            self.model.starts = {"p0": system.rating(system.rating().value + 8, games=30)}
            self.ladder.seed(self.model.starts)
        self.import_matches(some)

    @rule(some=st.lists(matches(st.none() | DATES), min_size=1, max_size=6))
    def record(self, some):
        self.clock.advance(seconds=1)
        assert all(result.new for result in self.ladder.record_many([*map(self.report, some)], atomic=True))

    @rule(some=st.lists(matches(), min_size=1, max_size=6))
    def import_matches(self, some):
        new = [self.report(match) for match in sorted(some, key=lambda match: match.date)]
        assert self.ladder.import_matches(new).added == len(some)

    @rule(choice=PICK)
    def retry(self, choice):
        match = self.reports[choice % len(self.reports)]
        assert not self.ladder.record(match).new
        with pytest.raises(ConflictError):
            self.ladder.record(changed(match, context="elsewhere"))

    @rule(choice=PICK, dry_run=st.booleans())
    def void_or_restore(self, choice, dry_run):
        id = self.pick(choice, self.model.matches)
        (self.ladder.restore if id in self.model.voided else self.ladder.void)(id, dry_run=dry_run)
        self.model.voided ^= set() if dry_run else {id}

    @rule(choice=PICK, match=matches())
    def amend(self, choice, match):
        match = changed(match, id=self.pick(choice, self.model.matches))
        self.ladder.amend(match)
        # Someone who is now given by the account that they were merged into keeps the id that was first reported.
        before, after = ({name for side in one.sides for name in side} for one in (self.model.matches[match.id], match))
        kept = {self.model.account(name): name for name in before - after}
        self.keep(renamed(match, lambda name: name if name in before else kept.get(name, name)))

    @rule(choices=st.lists(PICK, min_size=1, max_size=2), since=st.none() | DATES, all_matches=st.booleans())
    def ban(self, choices, since, all_matches):
        names, before = [self.pick(choice, self.known) for choice in choices], values(self.ladder)
        preview = self.ladder.ban(names, since, all_matches=all_matches, dry_run=True).moves
        assert values(self.ladder) == before
        moves = self.ladder.ban(names, since, all_matches=all_matches).moves
        assert {one.player: one.after for one in preview} == pytest.approx({one.player: one.after for one in moves})
        self.model.bans |= dict.fromkeys(map(self.model.account, names), (since or ALWAYS, all_matches))

    @precondition(lambda self: self.model.bans)
    @rule(choice=PICK)
    def unban(self, choice):
        name = self.pick(choice, self.model.bans)
        self.ladder.unban(name)
        del self.model.bans[name]

    @precondition(lambda self: len(self.model.merged) < 2)
    @rule(first=PICK, second=PICK)
    def merge(self, first, second):
        model = self.model
        duplicate, into = (model.account(self.pick(choice, self.known)) for choice in (first, second))
        if duplicate != into and duplicate not in model.bans:
            self.ladder.merge(duplicate, into)
            model.merged[duplicate] = into

    @precondition(lambda self: self.model.merged)
    @rule(choice=PICK)
    def unmerge(self, choice):
        duplicate = self.pick(choice, self.model.merged)
        self.ladder.unmerge(duplicate)
        del self.model.merged[duplicate]

    @rule(choice=PICK, some=st.lists(st.tuples(matches(st.none()), st.integers(0, 3)), min_size=1, max_size=4))
    def correct_while_reports_arrive(self, choice, some):
        """Whenever the correction tells of its progress, a report comes in: on time, or a little late."""

        def report(done, total):
            self.clock.advance(seconds=2)
            if some and done < total:
                match, seconds_late = some.pop()
                match = changed(
                    match, id=f"m{len(self.reports)}", date=self.clock.now - timedelta(seconds=3 * seconds_late)
                )
                with suppress(SlowReportError):
                    self.ladder.record_many([match], atomic=True, defer=True)
                    self.report(match)

        id = self.pick(choice, self.model.matches)
        (self.ladder.restore if id in self.model.voided else self.ladder.void)(id, progress=report)
        self.model.voided ^= {id}

    @rule()
    def pack(self):
        with patch.object(upkeep, "_is_long", return_value=True):
            self.ladder.keep_up()

    @rule(moment=DATES)
    def look_back(self, moment):
        self.model.check_past(self.ladder, moment)

    @rule(at=DATES, keep=st.sampled_from([0.0, 0.5, 1.0]))
    def season(self, at, keep):
        if all(start < at for start, _ in self.model.seasons):
            self.ladder.start_season(at=at, keep=keep)
            self.model.seasons.append((at, keep))

    @rule(name=st.sampled_from(sorted(SYSTEMS)), rule=st.sampled_from(["forfeit", "bombs"]))
    def switch(self, name, rule):
        self.model.system = (self.model.system if self.model.starts else tuned(name)).replace(leaver_rule=rule)
        self.ladder.switch(self.model.system)

    @rule(days=st.sampled_from([1, 20, 400]))
    def wait(self, days):
        self.clock.advance(days=days)

    @rule(days=st.sampled_from([0, 15, 30]))
    def configure(self, days):
        self.ladder.configure(inactive_days=days)
        self.model.inactive_days = days

    @rule()
    def move_house(self):
        self.ladder.export(export := self.folder / f"{self.ladder.name}.jsonl")
        name = next(self.names)
        self.store.restore_ladder(name, export)
        self.ladder, self.followed, self.cursor = self.store.ladder(name), [], None

    @invariant()
    def equals_a_replay(self):
        self.model.check(self.ladder, self.clock.now)
        assert self.ladder.verify().problems == []

    @invariant()
    def the_feed_has_each_match_once(self):
        while (page := self.ladder.changes(self.cursor, limit=7)).next != (self.cursor or "0"):
            self.followed += [change.match for change in page.changes if change.kind == "match"]
            self.cursor = page.next
        assert sorted(self.followed) == sorted(self.model.matches)


@pytest.mark.parametrize("name", SYSTEMS)
def test_random_operations(store, clock, tiny_parts, tmp_path, database, name):
    names = (f"ladder{number}" for number in count())

    @seed(name + database[:4] + os.environ.get("PROWESS_SEED", ""))
    def machine():
        return Machine(store, clock, names, tuned(name), tmp_path)

    run_state_machine_as_test(
        machine,
        settings=settings(
            max_examples=LONG_RUN or 3,
            stateful_step_count=80 if LONG_RUN else 20,
            phases=[Phase.generate],
            report_multiple_bugs=False,
        ),
    )
