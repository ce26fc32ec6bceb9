"""Two phones, and one server for each kind of database, serve all these tests. Each test gets its own ladder."""

from contextlib import ExitStack

import pytest

from prowess.ladder import Database
from tests.browsers import chromium, watched_phone
from tests.club.clubs import Club
from tests.web.servers import Server


@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def phones(browser):
    with watched_phone(browser) as first, watched_phone(browser) as second:
        yield first, second


def lend(page, faults):
    """Gives a test the phone, signed out, and fails the test if its pages had a fault."""
    page.context.clear_cookies()
    faults.clear()
    yield page
    assert faults == []


@pytest.fixture
def page(phones):
    yield from lend(*phones[0])


@pytest.fixture
def other_page(phones):
    """Somebody else's phone."""
    yield from lend(*phones[1])


@pytest.fixture(scope="package")
def on_sqlite(tmp_path_factory):
    path = tmp_path_factory.mktemp("club") / "club.db"
    with Database(path) as database, Server(path) as server:
        yield database, server


@pytest.fixture(scope="package")
def on_postgres(postgres):
    with ExitStack() as stack:
        url = stack.enter_context(postgres.database())
        yield stack.enter_context(Database(url)), stack.enter_context(Server(url))


@pytest.fixture
def club(on_sqlite):
    return Club(*on_sqlite)


@pytest.fixture(params=["sqlite", "postgres"])
def any_club(request):
    """A club on each kind of database in turn."""
    return Club(*request.getfixturevalue(f"on_{request.param}"))
