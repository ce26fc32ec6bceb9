"""Options that several commands share."""

import inspect
import os
from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from typing import Annotated, Any

import typer

from prowess import files, systems
from prowess.cli.asking import ask, can_ask
from prowess.files import ReadOptions
from prowess.model.errors import FileError, InvalidInputError
from prowess.systems import System


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


Files = Annotated[list[str], typer.Argument(metavar="FILE...", help="Files of match results; - is standard input.")]
FormatOption = Annotated[Format, typer.Option("--format", help="How to print the result.")]
SystemOption = Annotated[
    str | None,
    typer.Option("--system", metavar="NAME|FILE.toml", help=f"The rating system; {systems.DEFAULT} by default."),
]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Set a parameter of the system.")
]
DbOption = Annotated[
    str,
    typer.Option("--db", envvar="PROWESS_DB", metavar="PATH|URL", help="A SQLite file or a PostgreSQL URL."),
]
DEFAULT_DB = "prowess.db"


def pairs(texts: list[str] | None, option: str) -> dict[str, str]:
    named: dict[str, str] = {}
    for text in texts or ():
        key, equals, value = (part.strip() for part in text.partition("="))
        if not equals:
            raise InvalidInputError(f"{option} takes a name, = and a value, not {text!r}")
        if named.setdefault(key, value) != value:
            raise InvalidInputError(f"{option} gives {key!r} twice, as {named[key]!r} and as {value!r}")
    return named


def reading_flags(reading: ReadOptions) -> list[str]:
    """The reading options that were given, as they are typed."""
    return ["--column" if name == "columns" else f"--{name.replace('_', '-')}" for name in reading.given()]


def check_source_options(ladder: str | None, db: str, reading: ReadOptions) -> None:
    """For a command that reads either files or a ladder, refuses the options that only the other one would use."""
    if ladder is not None and (unused := reading_flags(reading)):
        raise InvalidInputError(f"a ladder has been read already: leave out {', '.join(unused)}")
    # A database that the environment names is meant for other commands too.
    if ladder is None and db not in (DEFAULT_DB, os.environ.get("PROWESS_DB")):
        raise InvalidInputError("--db says where a ladder is: give --ladder NAME too, or leave it out")


def parameters(settings: list[str] | None) -> dict[str, Any]:
    """The values of --set, as numbers, truth values or text."""
    return {key.replace("-", "_"): _value(text) for key, text in pairs(settings, "--set").items()}


def chosen_system(name: str | None, settings: list[str] | None) -> System:
    return systems.system(name, **parameters(settings))


def _value(text: str) -> Any:
    try:
        return float(text)
    except ValueError:
        return {"true": True, "false": False}.get(text.lower(), text.strip("'\""))


def _flag(help_text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help_text, metavar=metavar, rich_help_panel="Reading files")


def _read_options(
    column: Annotated[list[str] | None, _flag("Say which column plays a role.", metavar="ROLE=NAME[,NAME]")] = None,
    date_format: Annotated[str | None, _flag("How dates are written, such as %d/%m/%Y.", metavar="F")] = None,
    sheet: Annotated[str | None, _flag("The sheet of a workbook, by name or number.", metavar="S")] = None,
    encoding: Annotated[str | None, _flag("The text encoding, such as cp1250.", metavar="NAME")] = None,
    delimiter: Annotated[str | None, _flag("The character between cells, such as ; or tab.", metavar="CHAR")] = None,
    timezone: Annotated[
        str | None, _flag("The zone of times that name none, such as Asia/Tokyo.", metavar="ZONE")
    ] = None,
    stats: Annotated[str | None, _flag("Columns of players' own figures, such as kills.", metavar="NAME,NAME")] = None,
    team_separator: Annotated[str | None, _flag("Splits a cell into team-mates, such as &.", metavar="TEXT")] = None,
    skip_bad_rows: Annotated[bool, _flag("List bad rows and go on without them.", "--skip-bad-rows")] = False,
    exact_names: Annotated[bool, _flag("Tell names apart by case and spacing.", "--exact-names")] = False,
    lower_wins: Annotated[bool, _flag("Fewer points win, as with times and strokes.", "--lower-wins")] = False,
) -> ReadOptions:
    return ReadOptions(
        columns={role: names.split(",") for role, names in pairs(column, "--column").items()},
        date_format=date_format,
        sheet=sheet,
        encoding=encoding,
        delimiter=delimiter,
        timezone=timezone,
        stats=stats.split(",") if stats else (),
        team_separator=team_separator,
        skip_bad_rows=skip_bad_rows,
        exact_names=exact_names,
        lower_wins=lower_wins,
    )


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the reading options, which it receives as its keyword `reading: ReadOptions`.

    If a file is unclear and there is a terminal, the user is asked and the command runs again.
    """
    shared = inspect.signature(_read_options).parameters

    @wraps(command)
    def with_reading(**given: Any) -> None:
        reading = _read_options(**{name: given.pop(name) for name in shared})
        try:
            command(**given, reading=reading)
        except FileError as error:
            if not isinstance(error, files.UnclearFileError) or not can_ask() or not (answer := ask(error)):
                raise
            command(**given, reading=answer)

    own = inspect.signature(command, eval_str=True).parameters
    listed = [
        each.replace(kind=each.KEYWORD_ONLY) for each in (*own.values(), *shared.values()) if each.name != "reading"
    ]
    with_reading.__signature__ = inspect.Signature(listed)  # type: ignore[attr-defined]
    with_reading.__annotations__ = {each.name: each.annotation for each in listed}
    return with_reading
