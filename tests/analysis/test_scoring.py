from itertools import combinations
from math import isnan, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prowess.analysis import scoring
from prowess.engine import jit

EXPECTED, DRAW, SCORE = (
    np.array([0.8, 0.8, 0.6, 0.5]),
    np.array([0.2, 0.1, 0.3, 0.0]),
    np.array([1, 0, 0.5, 1]),
)


def test_measures_agree_with_their_definitions():
    assert scoring.log_loss(EXPECTED, SCORE) == pytest.approx(
        [-log(0.8), -log(0.2), -(log(0.6) + log(0.4)) / 2, log(2)]
    )
    assert scoring.three_way_loss(EXPECTED, DRAW, SCORE) == pytest.approx(-np.log([0.7, 0.15, 0.3, 0.5]))
    assert scoring.brier(EXPECTED, SCORE) == pytest.approx([0.04, 0.64, 0.01, 0.25])
    assert scoring.accuracy(EXPECTED, SCORE).tolist() == [1, 0, 0.5]


def test_a_sure_forecast_that_fails_costs_much_but_not_infinity():
    assert scoring.log_loss(np.array([1.0, 0.0]), np.array([0.0, 0.5])) == pytest.approx([-log(1e-9)] * 2)


def test_calibration_is_the_same_when_winners_are_listed_first():
    random = np.random.default_rng(0)
    truth = random.uniform(0.2, 0.8, 100_000)
    score = (random.random(len(truth)) < truth).astype(float)
    for forecast, error in ((truth, 0.0), (0.5 + (truth - 0.5) * 1.5, 0.075)):
        as_played = scoring.calibration(forecast, score)
        winner_first = scoring.calibration(np.where(score == 1, forecast, 1 - forecast), np.ones(len(score)))
        assert np.allclose(as_played, winner_first)
        assert scoring.calibration_error(*as_played) == pytest.approx(error, abs=0.006)


def test_intervals_cover_the_truth_though_neighbouring_matches_are_alike():
    random = np.random.default_rng(0)
    histories = np.repeat(random.normal(size=(1000, 200)), 15, axis=1)
    covered = [abs(values.mean()) < scoring.margin_of_error(values) for values in histories]
    assert 0.93 < np.mean(covered) < 0.97
    assert isnan(scoring.margin_of_error(np.ones(19)))


fields = st.lists(st.tuples(st.integers(0, 6), st.integers(0, 9)), min_size=3, max_size=40).filter(
    lambda sides: len({place for _, place in sides}) > 1
)


@pytest.mark.parametrize("prepared", [lambda function: function, jit.compiled], ids=["plain", "compiled"])
@given(matches=st.lists(fields, min_size=1, max_size=3))
def test_pair_order_equals_counting_every_pair(prepared, matches):
    def counted(sides):
        pairs = [sorted(pair, key=lambda side: side[1]) for pair in combinations(sides, 2)]
        return np.mean([np.sign(up[0] - down[0]) / 2 + 0.5 for up, down in pairs if up[1] != down[1]])

    strengths = np.array([strength for sides in matches for strength, _ in sides], float)
    dense = [np.unique([place for _, place in sides], return_inverse=True)[1] + 1 for sides in matches]
    shares = np.empty(len(matches))
    prepared(scoring.pair_order)(strengths, np.concatenate(dense), np.cumsum([0, *map(len, matches)]), shares)
    assert shares == pytest.approx([counted(sides) for sides in matches])
