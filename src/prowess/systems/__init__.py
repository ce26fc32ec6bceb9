"""The rating systems. A new one is a file here and a line in `SYSTEMS`."""

from os import PathLike
from pathlib import Path
from typing import Any

from prowess.model.errors import SettingsError
from prowess.systems.adaptive import Adaptive
from prowess.systems.base import System
from prowess.systems.elo import Elo
from prowess.systems.glicko import Glicko
from prowess.systems.glicko2 import Glicko2, Lichess
from prowess.systems.parlor import Parlor
from prowess.systems.portal import Portal
from prowess.systems.thurstone import Thurstone
from prowess.systems.weng_lin import WengLin

__all__ = ["DEFAULT", "SYSTEMS", "System", "SystemLike", "system"]

SYSTEMS: dict[str, type[System]] = {
    kind.name: kind
    for kind in (
        Adaptive,
        Elo,
        Parlor,
        Portal,
        Glicko,
        Glicko2,
        Lichess,
        WengLin,
        Thurstone,
    )
}
DEFAULT = "adaptive"

SystemLike = System | str | PathLike[str] | None
"""A system, its name, the path of a settings file, a result that has a `.system`, or None for the default."""


def system(name: SystemLike = None, /, **parameters: Any) -> System:
    """The system of that name, or of that TOML file, with any parameters changed."""
    name = getattr(name, "system", name)
    if "system" in parameters and name is not None:
        raise SettingsError("no system has a parameter 'system': the system is named already")
    if isinstance(name, System):
        return name.replace(**parameters) if parameters else name
    if not isinstance(name, str | PathLike | None):
        given = f"the class {name.__name__}" if isinstance(name, type) else f"a {type(name).__name__}"
        raise SettingsError(f"a system is a name, a settings file or an instance such as prowess.Elo(), not {given}")
    if isinstance(name, PathLike) or is_settings_name(str(name)):
        return System.from_dict(_read_settings(Path(str(name))) | parameters)
    return System.from_dict({"system": DEFAULT if name is None else name} | parameters)


def is_settings_name(name: str) -> bool:
    """The ending is what tells a settings file from the name of a system."""
    return name.lower().endswith(".toml")


def _read_settings(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise SettingsError(f"cannot read the settings in {path}: {error}") from None
