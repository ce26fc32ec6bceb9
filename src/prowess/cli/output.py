"""Results to standard output; notes and progress to standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from prowess.analysis.text import text_table
from prowess.cli.options import Format
from prowess.model.cells import cell_text
from prowess.model.names import printable

if TYPE_CHECKING:
    import polars as pl

TABLE_ROWS = 20


def note(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[Any]], decimals: int = 4) -> None:
    """Aligned columns, numbers to the right. Nothing is cut or wrapped."""
    listed = list(rows)
    numeric = [any(type(row[column]) in (int, float) for row in listed) for column in range(len(headings))]
    cells = ([cell_text(value, decimals) for value in row] for row in listed)
    print(text_table(headings, cells, "".join(">" if is_number else "<" for is_number in numeric)))


def print_frame(frame: "pl.DataFrame", style: Format, decimals: int = 4) -> None:
    if style is Format.TABLE:
        print_table(frame.columns, frame.rows(), decimals)
    else:
        from prowess.files import frame_text

        text = frame_text(frame, style.value)
        print(text, end="" if text.endswith("\n") else "\n")


def print_standings(standings: "pl.DataFrame", style: Format, top: int | None = None, decimals: int = 0) -> None:
    """Every player as CSV or JSON, or the top as a table, unless `top` says how many."""
    if style is not Format.TABLE:
        print_frame(standings if top is None else standings.head(top), style)
        return
    shown = standings.head(TABLE_ROWS if top is None else top)
    empty = [name for name in ("deviation", "provisional", "last_played") if name in shown and not any(shown[name])]
    print_frame(shown.drop(empty), style, decimals)
    if top is None and standings.height > shown.height:
        note(f"The top {shown.height} of {standings.height:,} players. --top N or --format csv shows more.")


@contextmanager
def progress(doing: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function of (done, total). A bar appears on a terminal once a run takes several steps."""
    bars: list[Any] = []

    def report(done: int, total: int) -> None:
        if not bars and done < total and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            bars.append(Progress(console=Console(stderr=True), transient=True, redirect_stdout=False))
            bars[0].add_task(doing)
            bars[0].start()
        for bar in bars:
            bar.update(bar.task_ids[0], completed=done, total=total)

    try:
        yield report
    finally:
        for bar in bars:
            bar.stop()
