"""Results as text for a terminal."""

from collections.abc import Iterable, Sequence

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
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    shapes = [f"{alignment}{width}" for alignment, width in zip(alignments, widths, strict=True)]
    return "\n".join("  ".join(map(format, line, shapes)).rstrip() for line in lines)
