"""Finds every function that a function reaches, and gives each a name that changes with its code."""

import hashlib
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any


def fingerprints(function: FunctionType) -> dict[FunctionType, str]:
    """A digest for the function and for each that it calls, however indirectly. Each covers all that it calls."""
    reached: dict[FunctionType, str] = {}
    _fingerprint(function, reached)
    return reached


def _fingerprint(function: FunctionType, reached: dict[FunctionType, str]) -> str:
    if function not in reached:
        reached[function] = ""
        parts = []
        for part in _ingredients(function):
            if isinstance(part, FunctionType):
                parts.append(_fingerprint(part, reached))
            elif isinstance(part, int | float | str | bytes | tuple):
                parts.append(repr(part))
            else:
                parts.append(repr(getattr(part, "_fields", None)))
        reached[function] = hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]
    return reached[function]


def _ingredients(function: FunctionType) -> Iterator[Any]:
    """The function's code, constants, and whatever it names outside itself."""
    yield from (cell.cell_contents for cell in function.__closure__ or ())
    codes = [function.__code__]
    for code in codes:
        yield code.co_code
        yield code.co_names
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                codes.append(constant)
            else:
                yield constant
        for value in (function.__globals__[name] for name in code.co_names if name in function.__globals__):
            if isinstance(value, ModuleType):
                yield from (vars(value)[name] for name in code.co_names if name in vars(value))
            else:
                yield value
