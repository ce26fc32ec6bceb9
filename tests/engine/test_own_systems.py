"""Systems written outside the package."""

import random
from dataclasses import dataclass

import pytest

import prowess
from prowess.engine.result import Replay
from prowess.engine.table import MatchTable
from prowess.kernel import Kernel
from prowess.rating import VALUE

RACE = MatchTable.from_matches([prowess.Match(sides=["ann", "ben", "cy"], ranks=[2, 1, 3])])


def start_at_zero(p, learnt, row):
    row[VALUE] = 0.0


def even(p, learnt, first, second, setting):
    return 0.5, 0.0


def last_place(p, learnt, teams, outcome, setting):
    scores = [-place for place in outcome.places]
    for side, team in enumerate(teams):
        for row in team:
            row[VALUE] = scores[side]


def replayed(rate):
    @dataclass(frozen=True, kw_only=True)
    class Toy(prowess.System):
        name = "toy"
        kernel = Kernel(start_at_zero, even, rate)

    return Replay(Toy(), RACE, compiled=True)


def test_compiling_keeps_stores_into_rows_beside_a_comprehension():
    assert replayed(last_place).standings.select("player", "rating").rows() == [
        ("ben", -1),
        ("ann", -2),
        ("cy", -3),
    ]


def test_compiling_leaves_numba_as_it_is_for_others():
    from numba.core import ir, ir_utils

    replayed(last_place)
    assert ir.SetItem not in ir_utils.alias_analysis_extensions


def test_a_kernel_that_cannot_be_compiled_gets_a_short_error():
    def unsupported(p, learnt, teams, outcome, setting):
        teams[0][0][VALUE] = random.Random(1).random()

    with pytest.raises(prowess.SettingsError, match=r"Random.*test_own_systems") as raised:
        replayed(unsupported)
    assert len(str(raised.value)) < 400
