"""Finishes and chances as a grid of places shows them."""


def finish_heading(column: str) -> str:
    return column.removeprefix("place_").replace("semi_", "semi-").replace("quarter_", "quarter-").replace("_", " ")


def percent(chance: float) -> str:
    """A whole percentage that never calls the unlikely impossible, or the likely certain."""
    if chance == 0:
        return ""
    if chance < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= chance < 1 else f"{chance:.0%}"
