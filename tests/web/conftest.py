import uuid
from contextlib import ExitStack

import pytest

from prowess.ladder import Database
from prowess.ladder.keys import Keys
from tests.web.servers import Server


class Site:
    """A running server and its database, in which each test makes ladders of its own."""

    def __init__(self, server, database, stack):
        self.server, self.database, self.keys, self._stack = server, database, Keys(database), stack

    def ladder(self, system="glicko2", **options):
        return self.database.create_ladder(f"ladder-{uuid.uuid4().hex[:12]}", system, **options)

    def client(self, ladder=None, scope=None, bound=None):
        """A client with a new key of that scope, whose paths start at the ladder if one is given."""
        key = scope and self.keys.create(scope, bound and bound.name)[0]
        path = f"/api/v1/ladders/{ladder.name}" if ladder else ""
        return self._stack.enter_context(self.server.client(key, path))


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def site(request, tmp_path_factory):
    with ExitStack() as stack:
        if request.param == "sqlite":
            location = tmp_path_factory.mktemp("site") / "prowess.db"
        else:
            location = stack.enter_context(request.getfixturevalue("postgres").database())
        database = stack.enter_context(Database(location))
        yield Site(stack.enter_context(Server(location)), database, stack)
