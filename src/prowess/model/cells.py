"""Values as a table shows them, on a terminal and in a report alike."""

from datetime import datetime
from typing import Any


def cell_text(value: Any, decimals: int) -> str:
    if isinstance(value, bool):
        return "yes" if value else ""
    if isinstance(value, float):
        return f"{value:z.{decimals}f}"
    if isinstance(value, datetime):
        return value.date().isoformat()
    return "" if value is None else str(value)
