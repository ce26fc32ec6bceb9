"""Compiles a driver with the plain functions it calls. The only file that knows Numba."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import fields
from threading import Lock
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, ir_utils
from numba.core.errors import NumbaError
from numba.core.ir import SetItem
from numba.extending import intrinsic, overload, register_jitable

from prowess.engine.drivers import prefetch
from prowess.kernel import order
from prowess.model.errors import SettingsError
from prowess.systems import System

_LINE_BYTES = 64
_registered: set[Any] = {order, prefetch}
_compiled: dict[FunctionType, Callable[..., None]] = {}
_compiling = Lock()


def _keep_store(store: Any, _arguments: Any, _types: Any, _code: Any, _aliases: Any, kept: set[str]) -> None:
    kept.add(store.target.name)


# In a function with a comprehension, Numba takes `for row in team: row[VALUE] = x` for dead code and drops it.
ir_utils.alias_analysis_extensions[SetItem] = _keep_store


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


@intrinsic
def _borrowed(_typing: Any, arguments: Any) -> Any:
    """The arguments with their arrays disowned. The caller keeps them alive, so no row needs a counted reference."""

    def disown(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, numba.types.Array):
            array = context.make_array(kind)(context, builder, value)
            array.meminfo = cgutils.get_null_value(array.meminfo.type)
            return array._getvalue()
        if isinstance(kind, numba.types.BaseTuple):
            for index, member in enumerate(kind):
                value = builder.insert_value(
                    value, disown(context, builder, member, builder.extract_value(value, index)), index
                )
        return value

    return arguments(arguments), lambda context, builder, _, values: disown(context, builder, arguments, values[0])


def compiled(driver: Any) -> Callable[..., None]:
    """The driver as machine code, kept on disk under a name that changes with any code it reaches."""
    with _compiling:
        if driver not in _compiled:
            _compiled[driver] = _compile(driver)
        return _compiled[driver]


def _compile(driver: FunctionType) -> Callable[..., None]:
    reached: dict[FunctionType, str] = {}
    _fingerprint(driver, reached)
    for function, fingerprint in reached.items():
        if "<locals>" in function.__qualname__:
            # Closures of one function would otherwise share a symbol.
            function.__qualname__ = f"{function.__name__}_{fingerprint}"
        if function not in _registered:
            _registered.add(function)
            register_jitable(error_model="numpy", forceinline=_is_small(function))(function)

    def entry(*arguments: Any) -> None:
        driver(*_borrowed(arguments))

    entry.__qualname__ = driver.__qualname__
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(entry)
    # Where neither the package's folder nor the user's cache can be written, every run compiles.
    with suppress(RuntimeError):
        dispatcher.enable_caching()

    def call(*arguments: Any) -> None:
        try:
            dispatcher(*arguments)
        except NumbaError as error:
            raise SettingsError(f"the system's kernel cannot be compiled: {_first_cause(error)}") from error

    return call


def _first_cause(error: Exception) -> str:
    """The innermost complaint and its line. Numba wraps them in a paragraph for each calling function."""
    innermost = str(error).rpartition("Failed in nopython mode pipeline")[2].splitlines()
    place = next((line.strip(" :") for line in innermost if line.lstrip().startswith("File ")), "")
    return " ".join([*(line.strip() for line in innermost[1:2]), place])


def _is_small(function: FunctionType) -> bool:
    """Whether to inline it. Functions of whole line-ups gain nothing by it, and would slow compiling."""
    return not any(
        word in str(function.__annotations__)
        for word in ("list[list", "list[int", "Team", "Scorecard", "Details", "Extras")
    )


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
