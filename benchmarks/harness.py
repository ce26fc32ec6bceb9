"""Timing, and the form of a result."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

PROWESS = [sys.executable, "-m", "prowess"]
SHARED = Path(__file__).parents[2] / "shared"
HEADINGS = ("Work", "Prowess", "Peer or floor", "Ratio", "Target")


def table_row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cells) + " |"


@dataclass(frozen=True)
class Figure:
    """One measure of ours, beside a peer's or a floor's from the same run.

    `at_least` is a target for how many times better ours is; `within` is one for how many times
    worse it may be. `unit` is "s", "µs", "ms" or "MB", where less is better, or a rate ending in "/s".
    """

    work: str
    ours: float
    unit: str = "s"
    peer: str = ""
    theirs: float | None = None
    at_least: float | None = None
    within: float | None = None

    def row(self) -> str:
        cells = [self.work, self._amount(self.ours), "", "", ""]
        if self.theirs is not None:
            better = self.ours / self.theirs if self.unit.endswith("/s") else self.theirs / self.ours
            cells[2] = f"{self.peer}: {self._amount(self.theirs)}"
            cells[3] = f"{1 / better:.2f}× its cost" if self.within else f"{better:.3g}× as fast"
            if self.within:
                cells[4] = f"within {self.within:g}×" + ("" if better * self.within >= 1 else ", **missed**")
            elif self.at_least:
                cells[4] = f"{self.at_least:.2g}×" + ("" if better >= self.at_least else ", **missed**")
        return table_row(cells)

    def _amount(self, value: float) -> str:
        return f"{value:,.0f} {self.unit}" if value >= 100 else f"{value:.3g} {self.unit}"


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least wall time of several runs."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def process(command: list[object], repeats: int = 3, **options: object) -> tuple[float, float]:
    """A command's least wall time in seconds, and its peak memory in MB."""
    results = []
    for _ in range(repeats):
        # A child's peak starts at its parent's size, so a small go-between starts and measures it.
        measured = subprocess.run(
            [sys.executable, "-S", "-c", _GO_BETWEEN, *map(str, command)],
            capture_output=True,
            text=True,
            **options,
        )
        if measured.returncode:
            raise RuntimeError(f"{command} failed: {measured.stderr}")
        results.append(tuple(map(float, measured.stdout.split())))
        _wait_for_compiling()
    return min(results)


def _wait_for_compiling() -> None:
    """A command may leave a process that compiles, which would take a core from whatever is timed next."""
    while subprocess.run(["pgrep", "-f", "prowess.engine.precompile"], capture_output=True).stdout:
        time.sleep(0.2)


_GO_BETWEEN = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""

# As in an installed program, commands may keep their bytecode.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
