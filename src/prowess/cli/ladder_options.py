"""What the `prowess ladder` commands share: opening the ladder and reporting a correction."""

import inspect
import os
from collections.abc import Callable
from datetime import datetime
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any
from zoneinfo import ZoneInfo

import typer

from prowess.cli.options import DEFAULT_DB, DbOption
from prowess.cli.output import note, print_table, progress
from prowess.model.times import to_datetime
from prowess.queries.results import Correction
from prowess.queries.standings import decimal_places

if TYPE_CHECKING:
    from prowess.ladder import Ladder

Name = Annotated[str, typer.Argument(metavar="NAME", help="The ladder.")]
PlayerId = Annotated[str, typer.Argument(metavar="PLAYER", help="A player's id.")]
PlayerIds = Annotated[list[str], typer.Argument(metavar="PLAYER...", help="The ids of one or more players.")]
MatchId = Annotated[str, typer.Argument(metavar="MATCH_ID", help="As `prowess ladder matches` lists it.")]
By = Annotated[str, typer.Option(metavar="WHO", help="Who does it, for the audit trail; your login by default.")]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why, for the audit trail.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would happen, and change nothing.")]
InactiveDays = Annotated[
    float | None, typer.Option(metavar="N", help="Take players off the board after N idle days; 0 is never.")
]
Timezone = Annotated[
    str | None, typer.Option(metavar="ZONE", help="The time zone of its pages, forms and files, such as Europe/Paris.")
]

_MOVES_SHOWN = 20


def author(by: str) -> str:
    return by or os.environ.get("USER") or os.environ.get("USERNAME") or "command line"


def decimals_for(ladder: "Ladder") -> int:
    """The decimals of a table that shows changes, which whole numbers would often hide."""
    return max(1, decimal_places(ladder.system))


def zone_of(ladder: "Ladder") -> ZoneInfo:
    return ZoneInfo(ladder.info().timezone)


def typed_moment(ladder: "Ladder", text: str) -> datetime:
    """A date or time from the command line, which is in the ladder's time zone unless it names its own."""
    moment, typed = to_datetime(text), datetime.fromisoformat(text.strip())
    return moment if typed.tzinfo else typed.replace(tzinfo=zone_of(ladder))


def _keyword(name: str, kind: Any, default: Any = inspect.Parameter.empty) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=kind, default=default)


def own_parameters(command: Callable[..., Any], *supplied: str) -> list[inspect.Parameter]:
    listed = inspect.signature(command).parameters.values()
    return [_keyword(each.name, each.annotation, each.default) for each in listed if each.name not in supplied]


def taking(command: Callable[..., Any], *parameters: inspect.Parameter) -> Callable[..., Any]:
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def on_ladder(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the argument NAME and --db, which it receives as an open `ladder`."""

    @wraps(command)
    def opening(ladder_name: str, db: str, **given: Any) -> None:
        from prowess.ladder import Ladder

        with Ladder.open(db, ladder_name) as ladder:
            command(ladder=ladder, **given)

    return taking(
        opening, _keyword("ladder_name", Name), *own_parameters(command, "ladder"), _keyword("db", DbOption, DEFAULT_DB)
    )


def correcting(command: Callable[..., Correction]) -> Callable[..., None]:
    """As `on_ladder`, with --by, --reason and --dry-run as keywords `why`. Shows progress, and then who moved."""

    @wraps(command)
    def reporting(ladder: "Ladder", by: str, **given: Any) -> None:
        with progress("Rating again") as report:
            correction = command(ladder=ladder, by=author(by), progress=report, **given)
        print_correction(correction, decimals_for(ladder))

    why = _keyword("reason", Reason, ""), _keyword("by", By, ""), _keyword("dry_run", DryRun, False)
    return on_ladder(taking(reporting, *own_parameters(command, "why"), *why))


def print_correction(correction: Correction, decimals: int) -> None:
    moves = correction.moves
    rows = [
        (
            move.player,
            move.before,
            move.after,
            None if move.before is None or move.after is None else move.after - move.before,
        )
        for move in moves[: None if correction.dry_run else _MOVES_SHOWN]
    ]
    if rows:
        print_table(["player", "before", "after", "change"], rows, decimals)
    count = f"{len(moves):,} rating{'' if len(moves) == 1 else 's'}"
    if correction.dry_run:
        note(f"Dry run: {count} would move. Nothing was changed.")
    elif correction.event is None:
        note("It was already so. Nothing was changed.")
    else:
        note(f"Done, as event {correction.event} of the audit trail: {count} moved.")
