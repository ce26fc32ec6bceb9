"""Where a database is: the path of a SQLite file, or a PostgreSQL connection string."""

import os
import re
from itertools import cycle
from typing import Any, NamedTuple

import sqlalchemy as sa

from prowess.ladder.store.sql import WAIT_SECONDS
from prowess.model.errors import InvalidInputError, StorageError

_POSTGRES_URL = re.compile(r"postgres(ql)?(\+\w+)?://")
_POSTGRES_KEYWORDS = re.compile(r"(^|\s)(host|hostaddr|port|dbname|user|password|service|sslmode)\s*=")
_OTHER_FORMS = re.compile(
    r"(^|[\s;])(host|server|user id|username|password|pwd)\s*=|^postgres(ql)?:|^[^/\\]+:[^/\\]*@", re.IGNORECASE
)
"""Connection strings of .NET, ODBC or Go, and mistyped URLs. As a file's name, they would give the password away."""
_SQLITE_URL = re.compile(r"sqlite(\+\w+)?:///")
_PATIENCE = {"connect_timeout": 10, "keepalives_idle": 15, "tcp_user_timeout": 60_000}


class Location(NamedTuple):
    path: str | None
    label: str
    """How messages name the database. It holds no password."""
    arguments: dict[str, Any]
    """For the driver's `connect`. Transactions are begun by hand, so that each says whether it reads or writes."""


def locate(given: str) -> Location:
    if url := _POSTGRES_URL.match(given):
        return _postgres(f"postgresql://{given[url.end() :]}")
    if _POSTGRES_KEYWORDS.search(given):
        return _postgres(given)
    path = _SQLITE_URL.sub("", given)
    if "://" in path or path in ("", ":memory:") or _OTHER_FORMS.search(path):
        raise InvalidInputError("a database is the path of a file, or a URL that starts with postgresql://")
    # SQLite keeps its write-ahead log beside the real file, and not beside a link to it.
    path = os.path.realpath(os.path.expanduser(path))
    return Location(path, path, {"isolation_level": None, "cached_statements": 512, "timeout": 0})


def engine_for(location: Location) -> sa.Engine:
    return sa.create_engine(
        sa.URL.create("sqlite", database=location.path) if location.path else "postgresql+psycopg://",
        connect_args=location.arguments,
        pool_size=16,
        max_overflow=48,
        pool_timeout=WAIT_SECONDS,
        pool_use_lifo=True,
        pool_reset_on_return=None,
    )


def _postgres(connection_string: str) -> Location:
    """PostgreSQL's own parser reads the string, so every form that `psql` takes is taken here too."""
    try:
        from psycopg import ProgrammingError
        from psycopg.conninfo import conninfo_to_dict
    except ImportError:
        raise StorageError("PostgreSQL needs its driver: pip install 'prowess[postgres]'") from None
    try:
        given: dict[str, Any] = conninfo_to_dict(connection_string)
    except (ProgrammingError, ValueError):
        raise InvalidInputError("a database URL looks like postgresql://user:password@host/name") from None
    host, user = given.get("host", ""), given.get("user")
    servers = zip(host.split(","), cycle(given.get("port", "").split(",")))
    where = ",".join(f"{name}:{port}" if port else name for name, port in servers)
    label = f"postgresql://{f'{user}@' if user else ''}{where}/{given.get('dbname', '')}"
    # Of several hosts, only the one that takes writes will do.
    defaults = _PATIENCE | ({"target_session_attrs": "read-write"} if "," in host else {})
    fixed = {"client_encoding": "UTF8", "autocommit": True, "prepare_threshold": 1}
    return Location(None, label, defaults | given | fixed)
