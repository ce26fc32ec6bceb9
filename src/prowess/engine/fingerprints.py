"""Finds every function that a function reaches, and gives each a name that changes with its code."""

import hashlib
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np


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
            # A function that the user has compiled already keeps its source in `py_func`.
            if isinstance(called := getattr(part, "py_func", part), FunctionType):
                parts.append(_fingerprint(called, reached))
            elif isinstance(part, np.ndarray | np.generic):
                parts.append(repr((part.dtype, part.tolist())))
            elif isinstance(part, frozenset):
                parts.append(repr(sorted(map(repr, part))))
            elif isinstance(part, int | float | str | bytes | tuple):
                parts.append(repr(part))
            else:
                parts.append(repr(getattr(part, "_fields", None)))
        reached[function] = hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]
    return reached[function]


def _ingredients(function: FunctionType) -> Iterator[Any]:
    """The function's code, constants and defaults, and whatever it names outside itself."""
    yield from function.__defaults__ or ()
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
