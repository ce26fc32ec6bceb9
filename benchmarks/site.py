"""The static site, for a club and for every international football match."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import PROWESS, SHARED, Figure, process

CLUB = Path(__file__).parents[1] / "examples" / "club.csv"
FOOTBALL = SHARED / "files" / "public" / "international_results.csv"
MOST_TIMES_RATING = 4.2
"""The target for the football site is half of what 0.1.0 took, which was 8.5 times the cost of rating alone."""


def run(size: float) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from _site("a club's season", CLUB, Path(scratch, "club"))
        if FOOTBALL.exists():
            lines = FOOTBALL.read_bytes().splitlines(keepends=True)
            part = Path(scratch, FOOTBALL.name)
            part.write_bytes(b"".join(lines[: int(len(lines) * size)]))
            yield from _site(FOOTBALL.name, part, Path(scratch, "football"), MOST_TIMES_RATING)


def _site(name: str, results: Path, folder: Path, within: float | None = None) -> Iterator[Figure]:
    rating, _ = process([*PROWESS, "rate", results], repeats=2)
    writing, memory = _written_anew(folder, [*PROWESS, "rate", results, "--site", folder])
    pages = [page.stat().st_size for page in folder.rglob("*.html")]
    assets = sum(asset.stat().st_size for asset in folder.glob("assets/*"))
    yield Figure(f"`rate --site` on {name}, {len(pages):,} pages", writing, "s", "`rate` alone", rating, within=within)
    yield Figure("Its peak memory", memory, "MB")
    yield Figure("Its heaviest page, with all assets, uncompressed", (max(pages) + assets) / 1e6, "MB")

    database = ["--db", folder.with_suffix(".db")]
    process([*PROWESS, "ladder", "create", "site", *database], repeats=1)
    process([*PROWESS, "ladder", "import", "site", results, *database], repeats=1)
    from_ladder, _ = _written_anew(folder, [*PROWESS, "ladder", "site", "site", folder, *database])
    yield Figure(f"`ladder site` on {name}", from_ladder, "s", "`rate --site`", writing, within=within and 1)


def _written_anew(folder: Path, command: list[object]) -> tuple[float, float]:
    """The best of three runs, each into an empty folder, since a file that is already there is not written again."""
    runs = []
    for _ in range(3):
        shutil.rmtree(folder, ignore_errors=True)
        runs.append(process(command, repeats=1))
    return min(runs)
