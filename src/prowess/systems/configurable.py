"""A system as a set of checked parameters, with what it has learnt: making one, changing it and storing it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from math import inf
from typing import Any, ClassVar, Self

from prowess.model.errors import SettingsError, nearest
from prowess.model.numbers import number
from prowess.systems.parameters import Parameter

_COMMON = {
    "advantage", "draw_rate", "leaver_rule", "leaver_penalty", "leaver_relief", "min_duration",
    "provisional_games", "provisional_deviation",
}  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Configurable:
    """The part of `System` that knows nothing of matches."""

    name: ClassVar[str]
    earlier_lengths: ClassVar[tuple[int, ...]] = ()
    """The lengths that `learnt` had in earlier revisions. A stored list of such a length is filled up."""

    learnt: tuple[float, ...] = field(default=(), repr=False)
    """What the system knows about the game as a whole. Replays and ladders learn it."""

    def __new__(cls, /, **settings: Any) -> Self:
        known = cls.parameters()
        for name in settings.keys() - {"learnt", *known}:
            raise SettingsError(f"{cls.name} has no parameter {name!r}.{nearest(name, known)}")
        return super().__new__(cls)

    def __post_init__(self) -> None:
        settled = {name: known.checked(name, getattr(self, name)) for name, known in self.parameters().items()}
        settled["learnt"] = self._checked_learnt()
        self._fill(settled)
        self._fill(self.derive())

    def _checked_learnt(self) -> tuple[float, ...]:
        unlearnt = type(self).learnt
        lengths = (len(unlearnt), *self.earlier_lengths)
        if not isinstance(self.learnt, Sequence) or (unlearnt and len(self.learnt) not in lengths):
            raise SettingsError(f"what {self.name} has learnt is a list of {len(unlearnt)} numbers")
        given = [number(value, "what a system has learnt", -inf, inf) for value in self.learnt]
        return (*given, *unlearnt[len(given) :])

    def _fill(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)

    def derive(self) -> dict[str, Any]:
        """Values for the `derived` fields. It may also refuse parameters that contradict each other."""
        return {}

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        """The system's own parameters, then those common to all."""
        declared = {each.name: each.metadata["parameter"] for each in fields(cls) if each.metadata}
        return dict(sorted(declared.items(), key=lambda item: item[0] in _COMMON))

    def replace(self, /, **parameters: Any) -> Self:
        """The same system with some parameters changed."""
        current = {name: getattr(self, name) for name in ("learnt", *self.parameters())}
        return type(self)(**current | parameters)

    def knowing(self, learnt: Iterable[float]) -> Self:
        """The same system with what a replay has learnt since."""
        system = object.__new__(type(self))
        system._fill({**vars(self), "learnt": tuple(learnt)})
        return system

    def to_dict(self) -> dict[str, Any]:
        """The name, every parameter and what was learnt, in plain JSON types."""
        settings = {"system": self.name} | {name: getattr(self, name) for name in self.parameters()}
        return settings | ({"learnt": list(self.learnt)} if self.learnt else {})
