"""Fixtures that give a test an empty database of each kind."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest


class Postgres:
    """A throwaway PostgreSQL server on a free port of the loopback interface.

    With `largest_file`, in bytes, it cannot grow a table past that, as if its disk were full.
    """

    def __init__(self, durable=False, largest_file=None):
        self.largest_file = largest_file
        self.programs = find_programs()
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        self.folder = Path(tempfile.mkdtemp(prefix="prowess-postgres-"))
        if self.user:
            shutil.chown(self.folder, self.user)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        options = ["--username=prowess", "--auth=trust", "--encoding=UTF8", "--no-sync", "--locale=C"]
        self._run("initdb", *options, *(["--wal-segsize=1"] if largest_file else []))
        settings = f"port={self.port}\nlisten_addresses='127.0.0.1'\nunix_socket_directories=''\n"
        with (self.folder / "data" / "postgresql.conf").open("a") as file:
            file.write(settings + ("" if durable else "fsync=off\n"))

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", self.folder / "data", *arguments]
        if self.largest_file:
            command = ["sh", "-c", f'ulimit -f {self.largest_file // 512} && exec "$@"', "sh", *command]
        subprocess.run(command, check=True, user=self.user, cwd=self.folder, stdout=subprocess.DEVNULL)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log")

    def stop(self, mode="immediate"):
        """Stops the server; by default as a crash would."""
        self._run("pg_ctl", "stop", "--wait", "--mode", mode)

    def restart(self, mode="immediate"):
        self.stop(mode)
        self.start()

    def url(self, name="postgres"):
        return f"postgresql://prowess@127.0.0.1:{self.port}/{name}"

    @contextmanager
    def database(self):
        """The URL of an empty database, which is dropped afterwards."""
        name = f"test_{uuid.uuid4().hex}"
        self.execute(f"CREATE DATABASE {name}")
        try:
            yield self.url(name)
        finally:
            self.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def execute(self, statement):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(statement)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)


def find_programs():
    """The folder of PostgreSQL's server programs, which Debian keeps off the path."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


@pytest.fixture(scope="session")
def postgres():
    """The session's PostgreSQL server. A test may `restart()` it."""
    if not find_programs():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    with postgres.database() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    """A path or URL with nothing stored yet, once for each kind of database."""
    if request.param == "sqlite":
        return str(tmp_path / "prowess.db")
    return request.getfixturevalue("postgres_url")
