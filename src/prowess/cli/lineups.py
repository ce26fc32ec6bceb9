"""What `predict` and `balance` share: where ratings come from, and how players are named."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from prowess.cli.options import Format, check_source_options, chosen_system
from prowess.cli.output import note, print_frame, print_table, progress
from prowess.files import ReadOptions
from prowess.model.errors import InvalidInputError, NotFoundError

if TYPE_CHECKING:
    import polars as pl

    from prowess.queries.lineups import Rated

FileOption = Annotated[
    list[str] | None,
    typer.Option("--file", metavar="FILE", help="A file of results, in place of the first argument. Repeatable."),
]
LadderOption = Annotated[
    str | None, typer.Option("--ladder", metavar="NAME", help="Use this ladder's ratings in place of a file.")
]
ContextOption = Annotated[str | None, typer.Option(help="The surface, map or time control.")]
AtOption = Annotated[
    str | None,
    typer.Option(metavar="DATE", help="When it is played; a past date uses the ratings of that date."),
]
NewContextOption = Annotated[bool, typer.Option("--new-context", help="Allow a context that no match has had.")]
NewcomersOption = Annotated[bool, typer.Option("--newcomers", help="Take unknown names as new players.")]


@contextmanager
def rated_players(
    arguments: list[str],
    sources: list[str] | None,
    ladder: str | None,
    db: str,
    system: str | None,
    settings: list[str] | None,
    reading: ReadOptions,
) -> Iterator[tuple["Rated", list[str]]]:
    """The ratings, and the arguments that name players."""
    check_source_options(ladder, db, reading)
    if ladder is not None:
        from prowess.ladder import Ladder

        if sources or system or settings:
            raise InvalidInputError("a ladder has its own matches and system: leave out --file, --system and --set")
        with Ladder.open(db, ladder) as opened:
            yield opened, arguments
        return
    from prowess.replays import replay

    with progress("Rating") as report:
        result = replay(sources or arguments[:1], chosen_system(system, settings), progress=report, **vars(reading))
    note(*result.notes)
    yield result, arguments if sources else arguments[1:]


def team(rated: "Rated", text: str) -> list[str]:
    """The names in an argument: one known player's, or several joined by + or else by commas."""
    try:
        rated.rating(text)
    except (NotFoundError, InvalidInputError):
        return [name.strip() for name in text.split("+" if "+" in text else ",") if name.strip()]
    return [text]


def print_sides(sides: "pl.DataFrame", style: Format, decimals: int = 0) -> None:
    if style is Format.JSON:
        print_frame(sides, style)
        return
    sides = sides.with_columns(sides["players"].list.join(" + "))
    if style is Format.CSV:
        print_frame(sides, style)
        return
    shares = [name for name in ("win", "draw", "loss") if name in sides] or ["chance"]
    rows = sides.select("players", "rating", *shares).rows()
    shown = [(players, rating, *(f"{share:6.1%}" for share in odds)) for players, rating, *odds in rows]
    print_table(["players", "rating", *(f"{name:>6}" for name in shares)], shown, decimals)
