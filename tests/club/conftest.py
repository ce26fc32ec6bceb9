"""One browser, and one server for each kind of database, serve all these tests. Each test gets its own ladder."""

from contextlib import ExitStack

import pytest

from prowess.ladder import Database
from tests.browsers import chromium, phone
from tests.club.clubs import Club
from tests.web.servers import Server


@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    with phone(browser) as opened:
        yield opened


@pytest.fixture
def other_page(browser):
    """Somebody else's phone."""
    with phone(browser) as opened:
        yield opened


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
