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
        "board.BLOCK": 1,
        "bulk.RUN_LENGTH": 3,
        "rater.RUN_LENGTH": 3,
        "bulk.CHECKPOINT_EVERY": 3,
        "rater.CHECKPOINT_EVERY": 3,
        "rater.MANY": 12,
        "rater.AT_ONCE": 7,
        "bulk._SEATS_TO_RATE": 9,
        "handle._MOST_OVERDUE": 3,
    }.items():
        monkeypatch.setattr(f"prowess.ladder.{name}", value)
