"""After any sequence of operations, a ladder equals a plain replay of its corrected log."""

from datetime import timedelta
from itertools import count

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
from prowess.systems import SYSTEMS
from tests.ladder.model import ALWAYS, NOW, Model, changed

PLAYERS = [f"p{number}" for number in range(7)]
DATES = st.integers(1, 40).map(lambda days: NOW - timedelta(days=days))
PICK = st.integers(0, 1000)


@st.composite
def matches(draw, dates=DATES):
    shape = draw(st.sampled_from([(1, 1), (1, 1), (2, 2), (1, 2), (1, 1, 1)]))
    names = draw(st.permutations(PLAYERS))[: sum(shape)]
    pool, some = iter(names), st.sampled_from([[], [], [], names[:1], names[-1:]])
    return Match(
        sides=[[next(pool) for _ in range(size)] for size in shape],
        **{draw(st.sampled_from(["ranks", "points"])): [draw(st.integers(1, 4)) for _ in shape]},
        date=draw(dates),
        leavers=draw(some),
        guests=draw(some),
        home=draw(st.booleans()),
        context=draw(st.sampled_from([None, "clay"])),
        duration=draw(st.sampled_from([None, None, 10, 600])),
    )


def tuned(name):
    return prowess.system(name, provisional_games=2, min_duration=30)


class Machine(RuleBasedStateMachine):
    def __init__(self, store, clock, names, system, folder):
        super().__init__()
        clock.now = NOW
        self.store, self.clock, self.names, self.folder = store, clock, names, folder
        self.ladder, self.model = store.create_ladder(next(names), system), Model(system)
        self.reports, self.known = [], set()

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

    @initialize(some=st.lists(matches(), min_size=3, max_size=9), seeded=st.booleans())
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
        self.keep(match)

    @rule(choice=PICK, since=st.none() | DATES)
    def ban(self, choice, since):
        name = self.pick(choice, self.known)
        self.ladder.ban(name, since)
        self.model.bans[self.model.account(name)] = since or ALWAYS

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
            if duplicate in model.starts:
                model.starts[into] = model.starts.pop(duplicate)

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
        self.ladder.export(self.folder / "log.jsonl")
        name = next(self.names)
        self.store.restore_ladder(name, self.folder / "log.jsonl")
        self.ladder = self.store.ladder(name)

    @invariant()
    def equals_a_replay(self):
        self.model.check(self.ladder, self.clock.now)
        assert self.ladder.verify().problems == []


@pytest.mark.parametrize("name", SYSTEMS)
def test_random_operations(store, clock, tiny_parts, tmp_path, database, name):
    names = (f"ladder{number}" for number in count())

    @seed(name + database[:4])
    def machine():
        return Machine(store, clock, names, tuned(name), tmp_path)

    run_state_machine_as_test(
        machine,
        settings=settings(max_examples=4, stateful_step_count=20, phases=[Phase.generate], report_multiple_bugs=False),
    )
