import json
import sys
from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated, Any

import typer

from prowess.cli import lineups
from prowess.cli.options import DEFAULT_DB, DbOption, Format, FormatOption, SetOption, SystemOption, reads_files
from prowess.cli.output import note, print_frame
from prowess.files import ReadOptions
from prowess.model.errors import FileError, InvalidInputError

if TYPE_CHECKING:
    from prowess.analysis.matchmaking.lobbies import Matchmaking

app = typer.Typer()

_MAX_BYTES = 32 * 2**20
_EXAMPLE = '[{"id": "t1", "players": ["ann"], "waited": 30}, ...]'


def _points(text: str) -> Any:
    return typer.Option(metavar="POINTS", help=text)


@app.command()
@reads_files
def matchmake(
    arguments: Annotated[
        list[str],
        typer.Argument(metavar="[FILE] TICKETS", help="The results, then the queue as JSON; - is standard input."),
    ],
    *,
    team_size: Annotated[int | None, typer.Option(metavar="N", help="The players in a team; 1 by default.")] = None,
    teams: Annotated[int | None, typer.Option(metavar="N", help="The teams in a lobby; 2 by default.")] = None,
    gap: Annotated[float | None, _points("How far apart the ratings in a lobby may be at once.")] = None,
    widening: Annotated[float | None, _points("How much the gap grows with each second of waiting.")] = None,
    max_gap: Annotated[float | None, _points("The gap never grows beyond this.")] = None,
    rematch_wait: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The wait after which a rematch beats no match.")
    ] = None,
    skip_refused: Annotated[
        bool, typer.Option("--skip-refused", help="Leave out the tickets of banned and suspended players.")
    ] = False,
    sources: lineups.FileOption = None,
    ladder: lineups.LadderOption = None,
    db: DbOption = DEFAULT_DB,
    system: SystemOption = None,
    settings: SetOption = None,
    context: lineups.ContextOption = None,
    style: FormatOption = Format.TABLE,
    reading: ReadOptions,
) -> None:
    """Turn a queue of tickets into fair lobbies, on the ratings of a file of results or a ladder."""
    from prowess.queries.matchmaking import matchmake

    if len(arguments) != (1 if ladder or sources else 2):
        raise InvalidInputError("give a file of results or --ladder NAME, and then one file of tickets")
    request = _read_request(arguments[-1])
    options = {"team_size": team_size, "teams": teams, "gap": gap, "widening": widening, "max_gap": max_gap}
    more = {"rematch_wait": rematch_wait, "context": context, "skip_refused": skip_refused or None}
    request |= {name: value for name, value in (options | more).items() if value is not None}
    with lineups.rated_players(arguments, sources, ladder, db, system, settings, reading) as (rated, _):
        _print(matchmake(rated, **request), style)


def _read_request(path: str) -> dict[str, Any]:
    """A list of tickets, or the whole body of the HTTP request with its options."""
    with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
        content = file.read(_MAX_BYTES + 1)
    if len(content) > _MAX_BYTES:
        raise FileError(f"a file of tickets may have {_MAX_BYTES // 2**20} MB, and {path} has more")
    try:
        given = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise FileError(f"{path} is not JSON such as {_EXAMPLE}: {error}") from None
    request = {"tickets": given} if isinstance(given, list) else given
    if not isinstance(request, dict) or "tickets" not in request or "rated" in request:
        raise FileError(f"{path} must hold a list of tickets, such as {_EXAMPLE}")
    return request


def _print(made: "Matchmaking", style: Format) -> None:
    import polars as pl

    note(*[f"Ticket {id} was left out: {why}." for id, why in made.refused.items()])
    if style is Format.JSON:
        print(json.dumps(made.to_dict(), ensure_ascii=False, indent=2))
        return
    rows = [
        (number, team + 1, " + ".join(players), lobby.odds and (lobby.odds.win, lobby.odds.loss)[team])
        for number, lobby in enumerate(made.lobbies, 1)
        for team, players in enumerate(lobby.teams)
    ]
    columns = {"lobby": pl.Int64, "team": pl.Int64, "players": pl.String, "win": pl.Float64}
    print_frame(pl.DataFrame(rows, columns, orient="row"), style, decimals=3)
    if made.waiting:
        note(f"Still waiting: {', '.join(made.waiting)}")
