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
    from tests.ladder.model import TINY_PARTS

    for name, value in TINY_PARTS.items():
        monkeypatch.setattr(f"prowess.ladder.{name}", value)
