"""`python -m tests.ladder.stored.make` stores invented ladders in this release's format, for later ones to open.

Run it once for each new format, and never again for one that has been released.
"""

import gzip
import json
import subprocess
import tempfile
from itertools import chain
from pathlib import Path

from prowess import Match
from prowess.ladder import Database
from prowess.ladder.rating import rebuild, stretches
from prowess.ladder.store.schema import REVISION
from prowess.systems import SYSTEMS
from tests.databases import Postgres
from tests.ladder.model import Clock, duel
from tests.support import invented_matches

FOLDER = Path(__file__).parent
ROWS_WITHOUT_IDS = FOLDER / "rows.csv"
RETRIED = duel("live", "p1", "李 Ó'Neil")


def fill(ladder, format_number):
    """Gives a ladder every kind of match and event that a format can hold."""
    newcomer = ladder.system.rating()
    ladder.seed({"p1": newcomer.replace(value=newcomer.value + 10, games=30)})
    ladder.record_batch(invented_matches(40, players=8))
    ladder.import_matches(ROWS_WITHOUT_IDS)
    ladder.record(RETRIED)
    ladder.void("m3", by="referee", reason="wrong table")
    ladder.amend(duel("m5", "p2", "p3", points=[3, 1]))
    ladder.merge("p7", "p6")
    ladder.ban("p5", "2024-01-07", all_matches=True)
    ladder.rename("p2", "Zofia Łącka")
    ladder.erase("p4")
    ladder.start_season("Spring", at="2024-01-10", keep=0.75)
    if format_number >= 2:
        details = {"weight": 2, "played": {"p1": 0.5}, "parties": [["p1", "p2"]], "stats": {"p3": {"kills": 4}}}
        ladder.record(
            Match(id="rich", sides=[["p1", "p2"], ["p3"]], ranks=[1, 2], metadata={"map": 1}, **details), by="desk"
        )
        ladder.ban("p0", "2024-01-09")
        ladder.suspend("p3", "2030-01-01")
        ladder.configure(timezone="Asia/Tokyo", confirm=True, ranked=True)
    return ladder


def snapshot(ladder):
    """What users see, as rows of plain values: the ratings, and the log with its audit trail."""
    tables = ladder.standings(None).players + ladder.standings(None, season=1).players
    history = ladder.history("p2", None)
    events = [one for one in ladder.audit() if one.kind != "upgrade"]
    ratings = [
        *[(one.rank, one.player, one.name, one.rating, one.deviation, one.games, one.bombs) for one in tables],
        *[(one.kind, one.match and one.match.id, one.before, one.after) for one in history.entries],
    ]
    log = [
        *[(one.kind, one.before, one.after) for one in history.refunds],
        *[(one.id, str(one.date), str(one.sides), one.unrated) for one in ladder.matches(100).matches],
        *[(one.kind, str(one.date), one.by, one.reason, one.match, one.player) for one in events],
    ]
    return [[value for row in rows for value in row] for rows in (ratings, log)]


def main():
    stretches.MOST_WORK, rebuild.TAIL = 60, 20  # Even these few matches are then stored in packed segments.

    def store(name, content):
        (FOLDER / f"format_{REVISION}.{name}.gz").write_bytes(gzip.compress(content, mtime=0))

    with tempfile.TemporaryDirectory() as scratch, Postgres() as server:
        path, export = Path(scratch, "ladders.db"), Path(scratch, "elo.jsonl")
        with Database(path, clock=Clock()) as sqlite, Database(server.url(), clock=Clock()) as postgres:
            seen = {
                name: [*chain(*snapshot(fill(sqlite.create_ladder(name, name), int(REVISION))))] for name in SYSTEMS
            }
            sqlite.ladder("elo").export(export)
            postgres.restore_ladder("elo", export)
        dump = [server.programs / "pg_dump", "--inserts", "--no-owner", server.url()]
        lines = subprocess.run(dump, check=True, capture_output=True).stdout.splitlines(keepends=True)
        store("sql", b"".join(line for line in lines if not line.startswith((b"\\", b"--"))))
        store("db", path.read_bytes())
        store("jsonl", export.read_bytes())
        store("seen.json", json.dumps(seen).encode())


if __name__ == "__main__":
    main()
