"""The `prowess` command. Each command parses, calls the library and prints."""

import atexit
import gc
import signal
import sys
import warnings
from importlib import import_module
from threading import Timer
from typing import Annotated, Any

import typer

from prowess.engine.postponing import compiling_afterwards
from prowess.model.errors import ProwessError
from prowess.model.names import printable

# Each is a module here with a Typer `app`. Only the one that is called is imported.
COMMANDS = (
    "rate",
    "systems",
    "ladder",
    "serve",
    "key",
    "compare",
    "tune",
    "predict",
    "balance",
    "forecast",
    "simulate",
    "smooth",
    "rank",
    "matchmake",
    "flags",
)
_LONG_RUNNING = ("serve", "tune")
"""These commands gain from machine code at once, so they wait for it."""


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("prowess"))
        raise typer.Exit


def _root(
    context: typer.Context,
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")] = False,
) -> None:
    """Turn match results into ratings, forecasts and leaderboards."""
    if context.invoked_subcommand not in _LONG_RUNNING:
        context.with_resource(compiling_afterwards())


def application(commands: tuple[str, ...] = COMMANDS) -> typer.Typer:
    app = typer.Typer(callback=_root, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    for command in commands:
        app.add_typer(import_module(f"prowess.cli.{command}").app)
    return app


def _keep_interrupt(lost: Any) -> None:
    """Ctrl-C is lost when it meets a callback from C, as it often does while compiling. This repeats it."""
    if lost.exc_type is KeyboardInterrupt:
        Timer(0.01, signal.raise_signal, [signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(lost)


def _exit_in_order(number: int, _: object) -> None:
    """Unwinds the command when it is told to stop, so that it removes any file that it had half written."""
    sys.exit(128 + number)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    """What is a warning in Python is a note here, without the file and line that raised it."""
    print(printable(str(message)), file=sys.stderr)


def main() -> None:
    warnings.showwarning = _show_warning
    signal.signal(signal.SIGTERM, _exit_in_order)
    # Windows has no SIGHUP, and under `nohup` it must stay ignored.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, _exit_in_order)
    sys.unraisablehook = _keep_interrupt
    # Searching freshly imported libraries for garbage, as they load and again at exit, is a sixth of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Names may hold any character, whatever the locale.
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    called = tuple(command for command in sys.argv[1:2] if command in COMMANDS)
    try:
        # On Windows Typer would otherwise expand $, %, ~ and * in every argument, players' names included.
        application(called or COMMANDS)(prog_name="prowess", windows_expand_args=False)
    except (ProwessError, OSError) as error:
        print("error:", "\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
