"""A ladder's rules, and the row that holds them with its counters."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache
from struct import Struct, pack, unpack
from typing import Any, NamedTuple, Self

from prowess.ladder import checks
from prowess.ladder.instants import BEGINNING, END
from prowess.model.numbers import number
from prowess.queries.results import LadderInfo
from prowess.rating import COMMON_COLUMNS
from prowess.systems.base import System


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
    public: bool = False
    home: bool = False
    exact_names: bool = False
    inactive_days: float | None = None
    resets: Sequence[Reset] = ()
    timezone: str = "UTC"
    confirm: bool = False
    ranked: dict[str, Any] | None = None

    @classmethod
    def of(cls, system: System) -> Self:
        return cls(system.to_dict(), system.revision, COMMON_COLUMNS + system.rating_type.own)

    def using(self, system: System) -> Self:
        new = self.of(system)
        return replace(self, parameters=new.parameters, revision=new.revision, columns=new.columns)

    def with_options(
        self,
        inactive_days: float | None = None,
        timezone: str | None = None,
        ranked: dict[str, Any] | None = None,
        **flags: bool | None,
    ) -> Self:
        """Other values for the options that are not None. Zero days means never inactive."""
        options: dict[str, Any] = {name: bool(value) for name, value in flags.items() if value is not None}
        if inactive_days is not None:
            options["inactive_days"] = number(inactive_days, "inactive_days", 0, 100_000) or None
        if timezone is not None:
            options["timezone"] = checks.timezone(timezone)
        if ranked is not None:
            options["ranked"] = dict(ranked) or None
        return replace(self, **options)

    @cached_property
    def system(self) -> System:
        """The system as it is before the first match."""
        return System.from_dict(self.parameters)

    @cached_property
    def row(self) -> Struct:
        """A player's whole state."""
        return Struct(f"<{len(self.columns)}d")

    @cached_property
    def text(self) -> str:
        return json.dumps(asdict(self))


@lru_cache(maxsize=1024)
def parse_settings(text: str) -> Settings:
    fields = json.loads(text)
    resets = map(Reset._make, fields["resets"])
    return Settings(**fields | {"columns": tuple(fields["columns"]), "resets": tuple(resets)})


@dataclass(slots=True)
class Head:
    """A row of `ladders`. Every write locks it first and changes it last."""

    id: int
    name: str
    settings: str
    version: int = 0
    matches: int = 0
    players: int = 0
    events: int = 0
    latest: int = BEGINNING
    """No match or season is dated after this."""
    learnt: bytes = b""
    counts: bytes = bytes(4)
    fenced: int = 0
    """The version at which the board's fences last changed; 0 while they are as they began."""
    recheck: int = END
    """No player's place needs looking at again before this."""

    def info(self) -> LadderInfo:
        rules = parse_settings(self.settings)
        options = rules.public, rules.home, rules.exact_names, rules.inactive_days
        return LadderInfo(
            self.name,
            dict(rules.parameters),
            *options,
            self.matches,
            self.players,
            self.version,
            timezone=rules.timezone,
            confirm=rules.confirm,
            ranked=rules.ranked,
        )

    def system(self) -> System:
        return parse_settings(self.settings).system.knowing(unpack_floats(self.learnt))


def pack_floats(values: Sequence[float]) -> bytes:
    return pack(f"<{len(values)}d", *values)


def unpack_floats(packed: bytes) -> list[float]:
    return list(unpack(f"<{len(packed) // 8}d", packed))
