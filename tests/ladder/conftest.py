import pytest

from prowess.ladder import Database

pytest.register_assert_rewrite("tests.ladder.model")


@pytest.fixture
def clock():
    from tests.ladder.model import Clock

    return Clock()


@pytest.fixture
def store(database, clock):
    with Database(database, clock=clock) as opened:
        yield opened


@pytest.fixture
def ladder(store):
    return store.create_ladder("club", "elo")


@pytest.fixture
def tiny_parts(monkeypatch):
    """Makes a few matches and players cross every boundary that millions would."""
    for name, value in {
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
    }.items():
        monkeypatch.setattr(f"prowess.ladder.{name}", value)
