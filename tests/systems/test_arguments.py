"""Single calls with the values that programs really pass."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import prowess
from prowess.systems import elo, parlor

ELO = prowess.Elo()
NEW = ELO.rating()


def test_a_duration_keeps_a_fractional_score():
    assert ELO.duel(NEW, NEW, 0.75, duration=600)[0].value == 1500 + 32 * 0.25


def test_an_array_names_leavers():
    assert ELO.duel(NEW, NEW, 1, leavers=np.array([0]))[0].value == 1484
    assert ELO.rate([[NEW], [NEW]], [1, 2], leavers=np.array([0, 1])) == [[NEW], [NEW]]


@pytest.mark.parametrize("at", [np.datetime64("2024-03-02T00:00:00.000000000"), np.int64(1_709_337_600)])
def test_numpy_gives_a_time(at):
    assert ELO.duel(NEW, NEW, 1, at=at)[0].last_played.isoformat() == "2024-03-02T00:00:00+00:00"


def test_numpy_gives_ids():
    match = prowess.Match(id=np.int64(7), sides=[[np.int64(1)], [2]], ranks=[1, 2])
    assert (match.id, match.sides) == ("7", (("1",), ("2",)))


def test_a_dated_period_lets_time_pass_once():
    system = prowess.Glicko2(periods_per_day=1)
    undated, dated = system.rating(1500, 50), system.rating(1500, 50, last_played="2024-01-01")
    one_period_later = system.period(dated, [(undated, 1)], at="2024-01-02")
    assert one_period_later.deviation == approx(system.period(undated, [(undated, 1)]).deviation, abs=1e-3)


def test_a_rating_class_of_your_own_leaves_stored_ratings_alone():
    class Mine(prowess.Rating):
        own = ("volatility",)

    stored = prowess.Glicko2().rating()
    assert type(prowess.Rating.from_dict(stored.to_dict())) is type(stored)
    assert type(Mine.from_dict(stored.to_dict())) is Mine


@pytest.mark.parametrize(
    "call",
    [
        lambda: ELO.duel(NEW, NEW, 1, leavers=0),
        lambda: ELO.duel(NEW, NEW, 1, leavers=[False, False]),
        lambda: ELO.duel(NEW, NEW, 0.75, leavers=[1]),
        lambda: ELO.duel(NEW, NEW, 1, at=pd.NaT),
        lambda: ELO.chances(None),
        lambda: ELO.provisional([NEW, NEW]),
        lambda: ELO.current(None, "2024-01-01"),
        lambda: elo.series(1700, [1600], 32),
        lambda: elo.series(float("nan"), [], 32),
        lambda: parlor.compute_rating(None, 0, 1),
        lambda: prowess.Match(sides=[["a\ud800"], ["b"]], ranks=[1, 2]),
        lambda: prowess.Match(sides=[["a"], ["b"]], ranks=[1, 2], context=pd.NA),
        lambda: prowess.system("elo", system="glicko"),
    ],
)
def test_bad_values_are_refused(call):
    with pytest.raises(prowess.ProwessError):
        call()


@pytest.mark.parametrize(("given", "meant"), [(np.nan, None), (pd.NA, None), (0, "0")])
def test_a_context_from_a_frame_means_what_it_does_in_a_replay(given, meant):
    system = prowess.system("adaptive")
    ann, ben = system.rating(1600), system.rating()
    assert system.duel(ann, ben, 1, context=given) == system.duel(ann, ben, 1, context=meant)
    assert system.predict(ann, ben, context=given) == system.predict(ann, ben, context=meant)
