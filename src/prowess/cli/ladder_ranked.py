"""The `prowess ladder` commands for ranked play: tiers and stakes."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from prowess.cli import lineups
from prowess.cli.ladder_options import correcting, on_ladder
from prowess.cli.options import Format, FormatOption
from prowess.cli.output import note, print_frame
from prowess.model.errors import InvalidInputError
from prowess.queries.results import Correction

if TYPE_CHECKING:
    from prowess.ladder import Ladder

app = typer.Typer()


@app.command()
@correcting
def ranked(
    ladder: "Ladder",
    tiers: Annotated[str | None, typer.Option(metavar="A,B,...", help="The tiers, from the lowest up.")] = None,
    boundaries: Annotated[
        str | None, typer.Option(metavar="N,N,...", help="Where each tier but the lowest begins.")
    ] = None,
    unit: Annotated[
        str | None, typer.Option("--tiers-by", metavar="elo|rating|percentile", help="What the boundaries are.")
    ] = None,
    placement_games: Annotated[int | None, typer.Option(metavar="N", help="Games before a tier, each season.")] = None,
    protection_games: Annotated[int | None, typer.Option(metavar="N", help="Games before a demotion.")] = None,
    decay_days: Annotated[
        float | None, typer.Option(metavar="N", help="Idle days that cost a tier; 0 is never.")
    ] = None,
    decay_from: Annotated[str | None, typer.Option(metavar="TIER", help="The lowest tier that decays.")] = None,
    off: Annotated[bool, typer.Option("--off", help="Show no tiers any more.")] = False,
    **why: Any,
) -> Correction:
    """Turn tiers on, change them, or turn them off. Settings that are left out stay as they are."""
    given: dict[str, Any] = {
        "tiers": None if tiers is None else [name.strip() for name in tiers.split(",")],
        "boundaries": None if boundaries is None else _numbers(boundaries),
        "by": unit,
        "placement_games": placement_games,
        "protection_games": protection_games,
        "decay_days": decay_days,
        "decay_from": decay_from,
    }
    changes = {name: value for name, value in given.items() if value is not None}
    if off and changes:
        raise InvalidInputError("--off takes no other settings")
    settings = ladder.info().ranked or {}
    if unit not in (None, settings.get("by")):
        # The old boundaries mean nothing in another unit.
        settings = {name: value for name, value in settings.items() if name != "boundaries"}
    if decay_days == 0:
        changes |= {"decay_days": None, "decay_from": decay_from}
    return ladder.configure(ranked=False if off else settings | changes, **why)


@app.command()
@on_ladder
def tiers(ladder: "Ladder", style: FormatOption = Format.TABLE) -> None:
    """List the tiers, with the rating at which each begins and how many players it holds."""
    import polars as pl

    from prowess.queries.standings import decimal_places

    table = ladder.tiers()
    rows = [(tier.name, tier.floor, tier.players) for tier in reversed(table.tiers)]
    frame = pl.DataFrame(rows, {"tier": pl.String, "floor": pl.Float64, "players": pl.Int64}, orient="row")
    print_frame(frame, style, decimal_places(ladder.system))
    note(", ".join(f"{name}: {value}" for name, value in table.policy.items() if name != "tiers" and value is not None))


@app.command()
@on_ladder
def stakes(
    ladder: "Ladder",
    sides: Annotated[list[str], typer.Argument(metavar="SIDE SIDE", help="Each a player, or a team as ann+ben.")],
    party: Annotated[
        list[str] | None, typer.Option(metavar="ann+ben", help="Team-mates who queued together. Repeatable.")
    ] = None,
    weight: Annotated[float | None, typer.Option(metavar="N", help="How much the match counts.")] = None,
    context: lineups.ContextOption = None,
    home: Annotated[bool | None, typer.Option("--home/--neutral", help="Whether the first side is at home.")] = None,
    newcomers: lineups.NewcomersOption = False,
    style: FormatOption = Format.TABLE,
) -> None:
    """Show what each player would gain or lose by a win, a draw and a loss."""
    import polars as pl

    from prowess.queries.standings import decimal_places

    teams = [lineups.team(ladder, side) for side in sides]
    if not newcomers:
        # A typed name that the ladder does not know is more often a slip than a new player.
        ladder.ratings([name for team in teams for name in team])
    parties = [lineups.team(ladder, text) for text in party or ()]
    found = ladder.stakes(teams, parties=parties, weight=weight, context=context, home=home)
    print_frame(pl.DataFrame(map(asdict, found.players)), style, max(1, decimal_places(ladder.system)))


def _numbers(text: str) -> list[float]:
    try:
        return [float(each) for each in text.split(",")]
    except ValueError:
        raise InvalidInputError(f"--boundaries takes numbers with commas between, not {text!r}") from None
