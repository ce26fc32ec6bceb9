from typing import Annotated

import typer

from prowess.cli import lineups
from prowess.cli.options import (
    DEFAULT_DB,
    DbOption,
    Format,
    FormatOption,
    SetOption,
    SystemOption,
    reads_files,
)
from prowess.files import ReadOptions

app = typer.Typer()


@app.command()
@reads_files
def predict(
    arguments: Annotated[
        list[str],
        typer.Argument(metavar="[FILE] SIDE SIDE...", help="The results, then each side: a name, or Ann+Ben."),
    ],
    *,
    sources: lineups.FileOption = None,
    ladder: lineups.LadderOption = None,
    db: DbOption = DEFAULT_DB,
    system: SystemOption = None,
    settings: SetOption = None,
    home: Annotated[
        bool | None,
        typer.Option("--home/--no-home", help="The first side is at home, or White; or a ladder's default."),
    ] = None,
    context: lineups.ContextOption = None,
    new_context: lineups.NewContextOption = False,
    at: lineups.AtOption = None,
    newcomers: lineups.NewcomersOption = False,
    style: FormatOption = Format.TABLE,
    reading: ReadOptions,
) -> None:
    """Give the odds of a line-up, from a file of results or a ladder."""
    from prowess.queries.lineups import predict
    from prowess.queries.standings import decimal_places

    with lineups.rated_players(arguments, sources, ladder, db, system, settings, reading) as (rated, named):
        sides = [lineups.team(rated, side) for side in named]
        odds = predict(rated, *sides, home=home, context=context, at=at, newcomers=newcomers, new_context=new_context)
        decimals = decimal_places(rated.system)
    lineups.print_sides(odds, style, decimals)
