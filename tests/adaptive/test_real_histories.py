"""The accuracy that docs/adaptive.md states, on the histories that are quick to replay."""

import pytest

import prowess


def score(shared, name, **options):
    comparison = prowess.compare(shared / "data" / f"{name}.csv.gz", ["adaptive"], **options)
    return comparison.table[comparison.measure][0]


@pytest.mark.parametrize(
    ("name", "rival"),
    [
        pytest.param("tennis_atp", 0.6252, id="tennis, against a tuned Gaussian filter"),
        pytest.param("football_intl", 0.5522, id="football, against a tuned Gaussian filter"),
        pytest.param("nfl", 0.6277, id="NFL, against FiveThirtyEight's forecasts"),
        pytest.param("lichess_arenas", 0.6778, id="chess, against a tuned Gaussian filter"),
        pytest.param("lichess_chess960", 0.6154, id="Chess960, against tuned Elo"),
        pytest.param("lol", 0.6415, id="five against five, against a tuned Gaussian filter"),
        pytest.param("pugs_ta", 0.6710, id="pick-up teams, against a tuned Gaussian filter"),
    ],
)
def test_the_defaults_have_less_log_loss(shared, name, rival):
    assert score(shared, name) < rival


def test_the_defaults_order_formula_one_better_than_elo_mmr(shared):
    assert score(shared, "f1") > 0.7363
