"""What the `prowess ladder` commands share: opening the ladder, describing a match, reporting a correction."""

import inspect
import os
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from prowess.cli.options import DEFAULT_DB, DbOption
from prowess.cli.output import note, print_table
from prowess.model.errors import InvalidInputError
from prowess.model.match import Match
from prowess.queries.results import Correction

if TYPE_CHECKING:
    from prowess.ladder import Ladder

Name = Annotated[str, typer.Argument(metavar="NAME", help="The ladder.")]
PlayerId = Annotated[str, typer.Argument(metavar="PLAYER", help="A player's id.")]
MatchId = Annotated[str, typer.Argument(metavar="MATCH_ID", help="As `prowess ladder matches` lists it.")]
By = Annotated[str, typer.Option(metavar="WHO", help="Who does it, for the audit trail; your login by default.")]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why, for the audit trail.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would happen, and change nothing.")]
InactiveDays = Annotated[
    float | None, typer.Option(metavar="N", help="Take players off the board after N idle days; 0 is never.")
]

_MOVES_SHOWN = 20


def author(by: str) -> str:
    return by or os.environ.get("USER") or os.environ.get("USERNAME") or "command line"


def decimals_for(*ratings: float | None) -> int:
    return 2 if all(abs(rating or 0) < 200 for rating in ratings) else 1


def _keyword(name: str, kind: Any, default: Any = inspect.Parameter.empty) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=kind, default=default)


def _own(command: Callable[..., Any], *supplied: str) -> list[inspect.Parameter]:
    listed = inspect.signature(command).parameters.values()
    return [_keyword(each.name, each.annotation, each.default) for each in listed if each.name not in supplied]


def _taking(command: Callable[..., Any], *parameters: inspect.Parameter) -> Callable[..., Any]:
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

    return _taking(
        opening, _keyword("ladder_name", Name), *_own(command, "ladder"), _keyword("db", DbOption, DEFAULT_DB)
    )


def correcting(command: Callable[..., Correction]) -> Callable[..., None]:
    """As `on_ladder`, with --by, --reason and --dry-run as keywords `why`. Prints who moved."""

    @wraps(command)
    def reporting(ladder: "Ladder", by: str, **given: Any) -> None:
        print_correction(command(ladder=ladder, by=author(by), **given))

    why = _keyword("reason", Reason, ""), _keyword("by", By, ""), _keyword("dry_run", DryRun, False)
    return on_ladder(_taking(reporting, *_own(command, "why"), *why))


def describing_match(command: Callable[..., Any]) -> Callable[..., Any]:
    """Gives a command the arguments that describe a match, which it receives as `match`."""
    shared = _own(_match, "id")

    @wraps(command)
    def describing(**given: Any) -> Any:
        match = _match(given.pop("match_id"), **{each.name: given.pop(each.name) for each in shared})
        _refuse_display_names(given["ladder"], match)
        return command(match=match, match_id=match.id, **given)

    return _taking(describing, *_own(command, "match"), *shared)


def _refuse_display_names(ladder: "Ladder", match: Match) -> None:
    """Typed for an id, one would make a second player of that name."""
    names = [name for side in match.sides for name in side if name not in match.guests]
    for name, known in zip(names, ladder.players(names), strict=True):
        if not known and (meant := ladder.identify(name)):
            raise InvalidInputError(f"{name!r} is a display name: give the player's id, {meant!r}")


def _match(
    id: str | None,
    sides: Annotated[
        list[str],
        typer.Argument(
            metavar="SIDE...",
            help="The winner first, unless ranks or points say otherwise. ann+ben is a team.",
        ),
    ],
    ranks: Annotated[str | None, typer.Option(metavar="1,2,...", help="Each side's place.")] = None,
    draw: Annotated[bool, typer.Option("--draw", help="All sides tied.")] = False,
    points: Annotated[str | None, typer.Option(metavar="3,1,...", help="Each side's points.")] = None,
    date: Annotated[str | None, typer.Option(help="When it was played, in UTC unless it says otherwise.")] = None,
    leaver: Annotated[list[str] | None, typer.Option(metavar="PLAYER", help="One who left. Repeatable.")] = None,
    guest: Annotated[list[str] | None, typer.Option(metavar="PLAYER", help="One not to rate. Repeatable.")] = None,
    context: Annotated[str | None, typer.Option(help="The surface, map or time control.")] = None,
    home: Annotated[bool | None, typer.Option("--home/--neutral", help="Whether the first side was at home.")] = None,
    duration: Annotated[float | None, typer.Option(metavar="SECONDS", help="How long it lasted.")] = None,
    team_separator: Annotated[str, typer.Option(metavar="TEXT", help="What joins team-mates in a side.")] = "+",
) -> Match:
    if draw and ranks:
        raise InvalidInputError("give --draw or --ranks, not both")
    places = [1.0] * len(sides) if draw else _numbers(ranks, "--ranks")
    return Match(
        id=id,
        sides=[side.split(team_separator) if team_separator else [side] for side in sides],
        ranks=places or (None if points else range(1, len(sides) + 1)),
        points=_numbers(points, "--points"),
        date=date,
        leavers=leaver or (),
        guests=guest or (),
        context=context,
        home=home,
        duration=duration,
    )


def _numbers(text: str | None, option: str) -> list[float] | None:
    try:
        return None if text is None else [float(each) for each in text.split(",")]
    except ValueError:
        raise InvalidInputError(f"{option} takes numbers with commas between, not {text!r}") from None


def print_correction(correction: Correction) -> None:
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
        print_table(
            ["player", "before", "after", "change"],
            rows,
            decimals_for(*[move.before or move.after for move in moves]),
        )
    count = f"{len(moves):,} rating{'' if len(moves) == 1 else 's'}"
    if correction.dry_run:
        note(f"Dry run: {count} would move. Nothing was changed.")
    elif correction.event is None:
        note("It was already so. Nothing was changed.")
    else:
        note(f"Done, as event {correction.event} of the audit trail: {count} moved.")
