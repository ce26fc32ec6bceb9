"""Real histories. They are other people's data, so they are not in the repository: see docs/adaptive.md."""

import os
from pathlib import Path

from benchmarks.harness import SHARED
from prowess import files
from prowess.engine.table import MatchTable

DATA = Path(os.environ.get("PROWESS_HISTORIES", SHARED / "data"))


def history(name: str, size: float) -> MatchTable:
    """The first matches of a history, `size` being their share."""
    table = files.read(DATA / f"{name}.csv.gz").table
    return table.head(round(len(table) * min(size, 1)))
