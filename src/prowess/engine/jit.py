"""Compiles a driver with the plain functions it calls. The only file that knows Numba."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import fields
from functools import cache
from threading import Lock
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, overload, register_jitable

from prowess.engine.drivers import prefetch
from prowess.kernel import order
from prowess.systems import System

_LINE_BYTES = 64
_registered: set[Any] = {order, prefetch}
_registering = Lock()


@overload(order, strict=False)
def _order(values: Any) -> Any:
    return lambda values: list(np.argsort(np.array(values), kind="mergesort"))


@intrinsic
def _fetch_line(_typing: Any, address: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        pointer = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [pointer.type] + [cgutils.int32_t] * 3)
        hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        for_writing, keep_close, as_data = (cgutils.int32_t(flag) for flag in (1, 3, 1))
        builder.call(hint, [pointer, for_writing, keep_close, as_data])

    return numba.void(numba.int64), emit


@overload(prefetch, strict=False, jit_options={"forceinline": True})
def _prefetch(rows: Any, player: Any) -> Any:
    def fetch(rows: Any, player: Any) -> None:
        size = rows.strides[0]
        start = numba.int64(rows.ctypes.data) + numba.int64(player) * size
        for offset in range(0, size, _LINE_BYTES):
            _fetch_line(start + offset)
        _fetch_line(start + size - 1)

    return fetch


def constants(system: System) -> Any:
    """The system's numeric fields as a record, which compiled kernels read as `p`."""
    values = {each.name: getattr(system, each.name) for each in fields(system)}
    numbers = {name: value for name, value in values.items() if isinstance(value, int | float)}
    layout = np.dtype([(name, np.float64) for name in sorted(numbers)], align=True)
    return np.array([tuple(numbers[name] for name in sorted(numbers))], layout)[0]


@cache
def compiled(driver: FunctionType) -> Callable[..., None]:
    """The driver as machine code, kept on disk under a name that changes with any code it reaches."""
    with _registering:
        reached: dict[FunctionType, str] = {}
        _fingerprint(driver, reached)
        for function, fingerprint in reached.items():
            if "<locals>" in function.__qualname__:
                # Closures of one function would otherwise share a cache file and a symbol.
                function.__qualname__ = f"{function.__name__}_{fingerprint}"
            if function not in _registered and function is not driver:
                _registered.add(function)
                register_jitable(error_model="numpy", forceinline=_is_small(function))(function)
        dispatcher = numba.njit(nogil=True, error_model="numpy")(driver)
        try:
            dispatcher.enable_caching()
        except RuntimeError:
            pass  # Neither the package's folder nor the user's cache can be written: compile on every run.
        return dispatcher  # type: ignore[no-any-return]


def _is_small(function: FunctionType) -> bool:
    """Whether to inline it. Functions that build lists gain nothing by it, and would slow compiling."""
    return "list" not in str(function.__annotations__) and "Team" not in str(function.__annotations__)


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
