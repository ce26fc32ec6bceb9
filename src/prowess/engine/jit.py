"""Compiles a loop, with the plain functions that it calls, and keeps the machine code on disk.

This is the only file that knows Numba. It changes nothing for other users of Numba in the same process. Three
measures here serve speed alone. Without any one of them a replay falls short of its target in the benchmarks, and
each states what it gains.
"""

import operator
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from threading import Lock
from types import FunctionType
from typing import Any

import numba
import numpy as np
from llvmlite import ir as llvm
from numba.core import cgutils, event, ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import NumbaError
from numba.core.untyped_passes import FixupArgs
from numba.extending import intrinsic, overload

from prowess.engine.drivers import prefetch
from prowess.engine.fingerprints import fingerprints
from prowess.kernel import order
from prowess.model.errors import SettingsError
from prowess.systems import System

IS_DISABLED = bool(numba.config.DISABLE_JIT)
"""Whether the user has set NUMBA_DISABLE_JIT."""

_CACHE_LINE_BYTES = 64
_registered: set[Any] = {order, prefetch}
_loops: dict[FunctionType, "CompiledLoop"] = {}
_registering = Lock()


class _NotCompiledError(Exception):
    """The machine code is not on disk, and the caller did not want to wait for it."""


class CompiledLoop:
    """A function as machine code. It takes arrays and numbers, and gives its results by changing the arrays."""

    def __init__(self, loop: FunctionType) -> None:
        for function, fingerprint in fingerprints(loop).items():
            if "<locals>" in function.__qualname__:
                # Numba names machine code after its function, so two closures of one function need different names.
                function.__qualname__ = f"{function.__name__}_{fingerprint}"
            if function not in _registered:
                _register(function)

        def entry(*arguments: Any) -> None:
            loop(*_borrowed(arguments))

        # The cache's files take this name. Numba itself notices changes to this file only, and not to a kernel.
        entry.__qualname__ = loop.__qualname__
        self._entry, self._dispatcher = entry, _dispatcher_for(entry)
        self.can_be_kept = False
        # Numba refuses to cache where neither the package's folder nor the user's cache can be written.
        with suppress(RuntimeError):
            self._dispatcher.enable_caching()
            self.can_be_kept = True

    def __call__(self, *arguments: Any) -> None:
        try:
            self._call_despite_cache(arguments)
        except NumbaError as error:
            raise SettingsError(f"the system's kernel cannot be compiled: {_first_cause(error)}") from error

    def call_if_ready(self, *arguments: Any) -> bool:
        """Does nothing, and gives False, where the call would have to compile first."""
        with suppress(_NotCompiledError), event.install_listener("numba:compile", _Refusal(self._entry)):
            self(*arguments)
            return True
        return False

    def _call_despite_cache(self, arguments: tuple[Any, ...]) -> None:
        for is_last_try in (False, True):
            try:
                self._dispatcher(*arguments)
                return
            except (NumbaError, _NotCompiledError):
                raise
            except Exception as error:
                kinds = tuple(map(numba.typeof, arguments))
                is_compiled = any(tuple(signature[0]) == kinds for signature in self._dispatcher.signatures)
                if is_compiled and not isinstance(error, OSError):
                    raise
                # The loop has not run: the cache could not be written, or a file in it is damaged, which
                # can raise any error. Recompiling empties the cache's index, so that it is written afresh.
                if not is_compiled and not is_last_try:
                    with suppress(OSError):
                        self._dispatcher.recompile()
        self._dispatcher, self.can_be_kept = _dispatcher_for(self._entry), False
        self._dispatcher(*arguments)


class _Refusal(event.Listener):  # type: ignore[misc]
    """Stops Numba when it is about to compile one particular function."""

    def __init__(self, function: Any) -> None:
        self._function = function

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func is self._function:
            raise _NotCompiledError

    def on_end(self, ended: Any) -> None:
        pass


def compiled(loop: Any) -> Any:
    """The loop as a `CompiledLoop`, or as it is where the user has switched Numba off."""
    if IS_DISABLED:
        return loop
    with _registering:
        if loop not in _loops:
            _loops[loop] = CompiledLoop(loop)
        return _loops[loop]


def constants(system: System) -> Any:
    """The system's numeric fields as a record, which compiled kernels read as `p`."""
    values = {each.name: getattr(system, each.name) for each in fields(system)}
    numbers = {name: value for name, value in values.items() if isinstance(value, int | float)}
    layout = np.dtype([(name, np.float64) for name in sorted(numbers)], align=True)
    return np.array([tuple(numbers[name] for name in sorted(numbers))], layout)[0]


def _dispatcher_for(entry: Callable[..., None]) -> Any:
    return numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(entry)


def _register(function: FunctionType) -> None:
    """Lets compiled code call a plain function.

    One that takes only numbers and rows is inlined, which makes duels about twice as fast (68 to 33 ns under Elo,
    135 to 80 under Glicko-2). Inlining those that take lists would gain little, and make compiling take up to three
    times as long. They must say so, or they would inherit the choice of their caller.
    """
    _registered.add(function)
    options = {"error_model": "numpy", "pipeline_class": _StoreKeepingCompiler}

    @overload(function, jit_options=options | {"forceinline": True}, strict=False)
    def inlined(*kinds: Any) -> Any:
        return None if any(map(_holds_list, kinds)) else function

    @overload(function, jit_options=options | {"forceinline": False}, strict=False)
    def called(*kinds: Any) -> Any:
        return function if any(map(_holds_list, kinds)) else None


def _holds_list(kind: Any) -> bool:
    if isinstance(kind, numba.types.BaseTuple):
        return any(map(_holds_list, kind))
    return isinstance(kind, numba.types.List)


@register_pass(mutates_CFG=False, analysis_only=False)
class _StoresAsCalls(FunctionPass):  # type: ignore[misc]
    """Rewrites `row[column] = x` as `operator.setitem(row, column, x)`.

    In a function with a comprehension, Numba takes the store in `for row in team: row[VALUE] = x` for dead code, and
    silently drops it. It never drops a call.
    """

    _name = "prowess_stores_as_calls"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            block.body = [new for statement in block.body for new in self._rewritten(statement, block.scope)]
        return True

    @staticmethod
    def _rewritten(statement: Any, scope: Any) -> list[Any]:
        if not isinstance(statement, ir.SetItem):
            return [statement]
        place = statement.loc
        setitem, result = scope.make_temp(place), scope.make_temp(place)
        call = ir.Expr.call(setitem, [statement.target, statement.index, statement.value], (), place)
        return [
            ir.Assign(ir.Global("setitem", operator.setitem, place), setitem, place),
            ir.Assign(call, result, place),
        ]


class _StoreKeepingCompiler(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_StoresAsCalls, FixupArgs)
        pipeline.finalize()
        return [pipeline]


@overload(order, strict=False)
def _order(values: Any) -> Any:
    return lambda values: list(np.argsort(np.array(values), kind="mergesort"))


@intrinsic
def _fetch_line(_typing: Any, address: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        pointer = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        shape = llvm.FunctionType(llvm.VoidType(), [pointer.type] + [cgutils.int32_t] * 3)
        hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        for_writing, keep_close, as_data = (cgutils.int32_t(flag) for flag in (1, 3, 1))
        builder.call(hint, [pointer, for_writing, keep_close, as_data])

    return numba.void(numba.int64), emit


@overload(prefetch, strict=False, jit_options={"forceinline": True})
def _prefetch(rows: Any, player: Any) -> Any:
    """Among 100,000 players most rows are not in the processor's cache. Asking early cuts a duel from 176 to 63 ns."""

    def fetch(rows: Any, player: Any) -> None:
        size = rows.strides[0]
        start = numba.int64(rows.ctypes.data) + numba.int64(player) * size
        for offset in range(0, size, _CACHE_LINE_BYTES):
            _fetch_line(start + offset)
        _fetch_line(start + size - 1)

    return fetch


@intrinsic
def _borrowed(_typing: Any, arguments: Any) -> Any:
    """The same arguments, with arrays whose references Numba does not count.

    That is safe because the caller holds the arrays until the loop ends. It cuts a duel from 45 to 33 ns under Elo.
    """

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


def _first_cause(error: Exception) -> str:
    """The innermost complaint and its line. Numba wraps them in a paragraph for each calling function."""
    innermost = str(error).rpartition("Failed in nopython mode pipeline")[2].splitlines()
    place = next((line.strip(" :") for line in innermost if line.lstrip().startswith("File ")), "")
    return " ".join([*(line.strip() for line in innermost[1:2]), place])
