"""How a system declares its parameters, once, for checking, tuning and documenting them."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

from prowess.model.errors import InvalidInputError, SettingsError
from prowess.model.numbers import number

T = TypeVar("T")
_LIMIT = 1e9


@dataclass(frozen=True)
class Parameter:
    default: Any
    doc: str
    low: float
    high: float
    choices: tuple[Any, ...]
    tune: tuple[float, float] | None
    """The range that tuning searches, or None to leave the parameter alone."""

    def checked(self, name: str, value: Any) -> Any:
        """The value in the type of the default."""
        if self.choices:
            if value not in self.choices:
                allowed = ", ".join(str(choice).lower() for choice in self.choices)
                raise SettingsError(f"{name} must be one of {allowed}, not {value!r}")
            return self.choices[self.choices.index(value)]
        try:
            checked = number(value, name, self.low, self.high)
        except InvalidInputError as error:
            raise SettingsError(str(error)) from None
        if isinstance(value, bool):
            raise SettingsError(f"{name} must be a number, not {value!r}")
        if type(self.default)(checked) != checked:
            raise SettingsError(f"{name} must be a whole number, not {value!r}")
        return type(self.default)(checked)


def parameter(
    default: T,
    doc: str,
    low: float = -_LIMIT,
    high: float = _LIMIT,
    *,
    choices: tuple[Any, ...] = (),
    tune: tuple[float, float] | None = None,
) -> T:
    """A field that users set. The doc says what it is, and what raising it does.

    It takes values of its default's type, so write 30.0 for a number that may have a fraction.
    """
    choices = (False, True) if isinstance(default, bool) else choices
    return field(default=default, metadata={"parameter": Parameter(default, doc, low, high, choices, tune)})


def preset(system: type, name: str, default: T, tune: tuple[float, float] | None = None) -> T:
    """Another system's parameter with a new default."""
    known = system.__dataclass_fields__[name].metadata["parameter"]  # type: ignore[attr-defined]
    return parameter(default, known.doc, known.low, known.high, choices=known.choices, tune=tune or known.tune)


def derived(default: T) -> T:
    """A number that the kernel reads and users do not set. `System.derive` may compute it."""
    return field(default=default, init=False, repr=False, compare=False)
