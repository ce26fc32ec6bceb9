"""Results as text for a terminal."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from prowess.model.names import printable

MEASURES = {
    "log_loss": "log loss",
    "three_way_log_loss": "3-way",
    "brier": "Brier",
    "accuracy": "accuracy",
    "calibration_error": "calibration",
    "pair_order": "pair order",
}
"""Each measure's column in a frame, and its name in a table."""


def text_table(headings: Sequence[str], rows: Iterable[Sequence[str]], alignments: str) -> str:
    """Aligned columns; `alignments` has a < or a > for each."""
    lines = [[printable(cell) for cell in line] for line in (headings, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(_padded, line, widths, alignments)).rstrip() for line in lines)


def _padded(cell: str, width: int, alignment: str) -> str:
    """A terminal gives a Chinese character two columns and a combining accent none, so `len` would not do."""
    padding = " " * (width - cell_len(cell))
    return padding + cell if alignment == ">" else cell + padding
