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
    home: Annotated[
        bool | None, typer.Option("--home/--no-home", help="The first team is at home; on a ladder, as in a match.")
    ] = None,
    context: lineups.ContextOption = None,
    new_context: lineups.NewContextOption = False,
    at: lineups.AtOption = None,
    newcomers: lineups.NewcomersOption = False,
    style: FormatOption = Format.TABLE,
    reading: ReadOptions,
) -> None:
    """Split a lobby into the fairest teams, from a file of results or a ladder."""
    from prowess.analysis.lobby import balance
    from prowess.queries import lineups as queries
    from prowess.queries.odds import check_context, line_up, table_for
    from prowess.queries.standings import decimal_places

    with lineups.rated_players(arguments, sources, ladder, db, system, settings, reading) as (rated, named):
        parties = [lineups.team(rated, party) for party in named]
        with queries.reading(rated) as source:
            if not new_context:
                check_context(source, context)
            table = table_for(source, at)
            ratings = line_up(source, table, [name for party in parties for name in party], newcomers)
            learnt, when = table.system, at or table.moment
            at_home = source.info.home and teams == 2 if home is None else home
    split = balance(learnt, ratings, teams, parties, context=context, at=when, home=at_home)
    lineups.print_sides(split.frame, style, decimal_places(learnt))
