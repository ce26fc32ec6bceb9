"""A ladder's rules."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache, partial
from struct import Struct, pack, unpack
from typing import Any, NamedTuple, Self, TypedDict

from prowess.analysis.tiers import RankedLike, TierPolicy
from prowess.ladder import checks
from prowess.model.errors import InvalidInputError, nearest
from prowess.model.numbers import boolean, number
from prowess.rating import COMMON_COLUMNS, Row
from prowess.systems.base import System


class Options(TypedDict, total=False):
    """The settings that can change without rating again. One that is None, or left out, stays as it is.

    Anyone may read a `public` ladder over HTTP. With `home`, the first side is at home in a match that does not
    say. Players leave the standings after `inactive_days` without a game, or never if that is 0. Pages and files
    give dates in the `timezone`. With `confirm`, a member's result waits for the opponent. `ranked` turns tiers on.
    """

    public: bool | None
    home: bool | None
    inactive_days: float | None
    timezone: str | None
    confirm: bool | None
    ranked: RankedLike | None


_CHECKS: dict[str, Any] = {
    "public": partial(boolean, what="public"),
    "home": partial(boolean, what="home"),
    "inactive_days": lambda days: number(days, "inactive_days", 0, 100_000) or None,
    "timezone": checks.timezone,
    "confirm": partial(boolean, what="confirm"),
    "ranked": lambda ranked: (policy := TierPolicy.of(ranked)) and policy.to_dict(),
}


class Reset(NamedTuple):
    """The start of a season after the first."""

    name: str
    start: int
    keep: float


@dataclass(frozen=True)
class Settings:
    """`parameters` is the system with nothing left to a default, and `revision` that of its formulas."""

    parameters: dict[str, Any]
    revision: int
    columns: Sequence[str]
    exact_names: bool = False
    resets: Sequence[Reset] = ()
    public: bool = False
    home: bool = False
    inactive_days: float | None = None
    timezone: str = "UTC"
    confirm: bool = False
    ranked: dict[str, Any] | None = None
    utc_days_until: int | None = None
    """The last date of the files that were read in UTC, on a ladder that is now in another zone."""

    @classmethod
    def of(cls, system: System, exact_names: bool = False) -> Self:
        columns = COMMON_COLUMNS + system.rating_type.own
        return cls(system.to_dict(), system.revision, columns, boolean(exact_names, "exact_names"))

    def using(self, system: System) -> Self:
        new = self.of(system)
        return replace(self, parameters=new.parameters, revision=new.revision, columns=new.columns)

    def with_options(self, options: Mapping[str, Any]) -> Self:
        for name in options.keys() - _CHECKS.keys():
            raise InvalidInputError(f"a ladder has no option {name!r}.{nearest(name, _CHECKS)}")
        return replace(self, **{name: _CHECKS[name](value) for name, value in options.items() if value is not None})

    @property
    def options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _CHECKS}

    @cached_property
    def system(self) -> System:
        """The system as it is before the first match."""
        return System.from_dict(self.parameters)

    @property
    def outdated(self) -> bool:
        """Whether the stored ratings come from other formulas than this release has."""
        return (self.revision, self.columns) != (self.system.revision, COMMON_COLUMNS + self.system.rating_type.own)

    @cached_property
    def policy(self) -> TierPolicy | None:
        return None if self.ranked is None else TierPolicy.from_dict(self.ranked)

    @cached_property
    def text(self) -> str:
        return json.dumps(asdict(self))

    @cached_property
    def _row(self) -> Struct:
        return Struct(f"<{len(self.columns)}d")

    def row(self, state: bytes) -> Row:
        """A player's stored state as a row of the system."""
        return list(self._row.unpack(state.ljust(self._row.size, b"\0")))

    def learnt(self, packed: bytes) -> Row:
        return unpack_floats(packed, len(self.system.learnt))


@lru_cache(maxsize=1024)
def parse_settings(text: str) -> Settings:
    fields = json.loads(text)
    resets = map(Reset._make, fields["resets"])
    return Settings(**fields | {"columns": tuple(fields["columns"]), "resets": tuple(resets)})


def pack_floats(values: Sequence[float]) -> bytes:
    """The zeros at the end are left off, since a system's last columns are often unused."""
    return pack(f"<{len(values)}d", *values).rstrip(b"\0")


def unpack_floats(packed: bytes, count: int) -> Row:
    """The first so many numbers."""
    return list(unpack(f"<{count}d", packed.ljust(8 * count, b"\0")[: 8 * count]))
