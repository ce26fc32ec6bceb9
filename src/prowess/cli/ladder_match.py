"""The arguments that describe a match to `prowess ladder record` and `amend`."""

import json
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from prowess.cli.ladder_options import own_parameters, taking, typed_moment
from prowess.model.errors import InvalidInputError
from prowess.model.match import Match

if TYPE_CHECKING:
    from prowess.ladder import Ladder


def describing_match(command: Callable[..., Any]) -> Callable[..., Any]:
    """Gives a command the arguments that describe a match, which it receives as `match`."""
    shared = own_parameters(_match, "ladder", "id")

    @wraps(command)
    def describing(**given: Any) -> Any:
        match = _match(given["ladder"], given.pop("match_id"), **{each.name: given.pop(each.name) for each in shared})
        _refuse_display_names(given["ladder"], match)
        return command(match=match, match_id=match.id, **given)

    return taking(describing, *own_parameters(command, "match"), *shared)


def _refuse_display_names(ladder: "Ladder", match: Match) -> None:
    """Typed for an id, one would make a second player of that name."""
    names = [name for side in match.sides for name in side if name not in match.guests]
    for name, known in zip(names, ladder.players(names), strict=True):
        if not known and (meant := ladder.identify(name)):
            raise InvalidInputError(f"{name!r} is a display name: give the player's id, {meant!r}")


def _match(
    ladder: "Ladder",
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
    date: Annotated[str | None, typer.Option(help="When it was played, in the ladder's time zone.")] = None,
    leaver: Annotated[list[str] | None, typer.Option(metavar="PLAYER", help="One who left. Repeatable.")] = None,
    guest: Annotated[list[str] | None, typer.Option(metavar="PLAYER", help="One not to rate. Repeatable.")] = None,
    context: Annotated[str | None, typer.Option(help="The surface, map or time control.")] = None,
    home: Annotated[bool | None, typer.Option("--home/--neutral", help="Whether the first side was at home.")] = None,
    duration: Annotated[float | None, typer.Option(metavar="SECONDS", help="How long it lasted.")] = None,
    weight: Annotated[float | None, typer.Option(help="How much the match counts; 1 by default.")] = None,
    played: Annotated[
        list[str] | None,
        typer.Option(metavar="ann=0.4", help="The share of it that a player was there for. Repeatable."),
    ] = None,
    party: Annotated[
        list[str] | None, typer.Option(metavar="ann+cy", help="Team-mates who queued together. Repeatable.")
    ] = None,
    stats: Annotated[
        list[str] | None, typer.Option(metavar="ann:kills=12,...", help="A player's own figures. Repeatable.")
    ] = None,
    metadata: Annotated[str | None, typer.Option(metavar="JSON", help="Your own data, to store with it.")] = None,
    team_separator: Annotated[str, typer.Option(metavar="TEXT", help="What joins team-mates in a side.")] = "+",
) -> Match:
    if draw and ranks:
        raise InvalidInputError("give --draw or --ranks, not both")
    places = [1.0] * len(sides) if draw else _numbers(ranks, "--ranks")

    def team(text: str) -> list[str]:
        return text.split(team_separator) if team_separator else [text]

    return Match(
        id=id,
        sides=map(team, sides),
        ranks=places or (None if points else range(1, len(sides) + 1)),
        points=_numbers(points, "--points"),
        date=None if date is None else typed_moment(ladder, date),
        leavers=leaver or (),
        guests=guest or (),
        context=context,
        home=home,
        duration=duration,
        weight=weight,
        played=_named_numbers(played or [], "--played", "ann=0.4"),
        parties=map(team, party or []),
        stats=_stats(stats or []),
        metadata=_json(metadata),
    )


def _numbers(text: str | None, option: str) -> list[float] | None:
    try:
        return None if text is None else [float(each) for each in text.split(",")]
    except ValueError:
        raise InvalidInputError(f"{option} takes numbers with commas between, not {text!r}") from None


def _named_numbers(pairs: list[str], option: str, example: str) -> dict[str, float]:
    named: dict[str, float] = {}
    for pair in pairs:
        name, _, value = pair.rpartition("=")
        if name in named:
            raise InvalidInputError(f"{option} names {name!r} twice")
        try:
            named[name] = float(value if name else "")
        except ValueError:
            raise InvalidInputError(f"{option} looks like {example}, not {pair!r}") from None
    return named


def _stats(given: list[str]) -> dict[str, dict[str, float]]:
    example = "ann:kills=12,deaths=3"
    pairs: dict[str, list[str]] = {}
    for each in given:
        player, _, figures = each.rpartition(":")
        if not player:
            raise InvalidInputError(f"--stats looks like {example}, not {each!r}")
        pairs.setdefault(player, []).extend(figures.split(","))
    return {player: _named_numbers(figures, "--stats", example) for player, figures in pairs.items()}


def _json(text: str | None) -> Any:
    try:
        return None if text is None else json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"--metadata is not valid JSON: {error}") from None
