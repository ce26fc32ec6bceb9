"""Ladders: durable match logs in which every mistake can be undone exactly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from prowess.ladder.ladder import Database, Ladder

__all__ = ["Database", "Ladder"]


def __getattr__(name: str) -> Any:
    # Pages that only want the types in `results` need not load SQLAlchemy.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.ladder"), name)
