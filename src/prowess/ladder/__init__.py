"""Ladders: durable match logs in which wrong results can be undone exactly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from prowess.ladder.commands.admission import SlowReportError
    from prowess.ladder.database import Database
    from prowess.ladder.ladder import Ladder

__all__ = ["Database", "Ladder", "SlowReportError"]

_MODULES = {"Database": "database", "Ladder": "ladder", "SlowReportError": "commands.admission"}


def __getattr__(name: str) -> Any:
    # A command that only names these types need not load SQLAlchemy.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
