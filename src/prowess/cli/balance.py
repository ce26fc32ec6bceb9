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
def balance(
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="[FILE] PLAYER...",
            help="The results, then the lobby. Ann+Ben is a party that stays together.",
        ),
    ],
    *,
    teams: Annotated[int, typer.Option(min=2, metavar="N", help="How many teams to make.")] = 2,
    sources: lineups.FileOption = None,
    ladder: lineups.LadderOption = None,
    db: DbOption = DEFAULT_DB,
    system: SystemOption = None,
    settings: SetOption = None,
    context: lineups.ContextOption = None,
    at: lineups.AtOption = None,
    newcomers: lineups.NewcomersOption = False,
    style: FormatOption = Format.TABLE,
    reading: ReadOptions,
) -> None:
    """Split a lobby into the fairest teams, from a file of results or a ladder."""
    from prowess.analysis.lobby import balance
    from prowess.queries.lineups import present, ratings_of

    with lineups.rated_players(arguments, sources, ladder, db, system, settings, reading) as (rated, named):
        lineups.note_unknown(rated, context)
        parties = [lineups.team(rated, party) for party in named]
        ratings = ratings_of(rated, [name for party in parties for name in party], newcomers)
        split = balance(rated.system, ratings, teams, parties, context=context, at=at or present(rated))
    lineups.print_sides(split.frame, style)
