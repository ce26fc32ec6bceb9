"""The `prowess ladder` commands that correct."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from prowess.cli.ladder_match import describing_match
from prowess.cli.ladder_options import InactiveDays, MatchId, PlayerId, PlayerIds, Timezone, correcting, typed_moment
from prowess.cli.options import SetOption, parameters
from prowess.model.errors import InvalidInputError
from prowess.model.match import Match
from prowess.queries.results import Correction

if TYPE_CHECKING:
    from prowess.ladder import Ladder

app = typer.Typer()
command = app.command(rich_help_panel="Correcting")


@command
@correcting
def void(ladder: "Ladder", match_id: MatchId, **why: Any) -> Correction:
    """Take a match out of the ratings."""
    return ladder.void(match_id, **why)


@command
@correcting
def restore(ladder: "Ladder", match_id: MatchId, **why: Any) -> Correction:
    """Make a voided match count again."""
    return ladder.restore(match_id, **why)


@command
@correcting
@describing_match
def amend(
    ladder: "Ladder",
    match_id: MatchId,
    match: Match,
    replaces: Annotated[
        int | None, typer.Option(min=1, metavar="VERSION", help="Refuse if the match is no longer at this version.")
    ] = None,
    **why: Any,
) -> Correction:
    """Replace a match. Its date, and who was at home, stay unless you give --date, --home or --neutral."""
    old = ladder.match(match_id)
    if old.home and match.home is None:
        match = _hosted_by(ladder, old.sides[0], match)
    return ladder.amend(match, replaces=replaces, **why)


def _hosted_by(ladder: "Ladder", hosts: list[str], match: Match) -> Match:
    """The match with the hosts' side first. Sides are typed winner first, which must not move the home side."""
    hosting = [sum(ladder.identify(name) in hosts for name in side) for side in match.sides]
    host = hosting.index(max(hosting))

    def host_first(values: Any) -> Any:
        return values and (values[host], *values[:host], *values[host + 1 :])

    return replace(match, sides=host_first(match.sides), ranks=host_first(match.ranks), points=host_first(match.points))


@command
@correcting
def ban(
    ladder: "Ladder",
    players: PlayerIds,
    since: Annotated[
        str | None, typer.Option("--since", "--from", metavar="DATE", help="Earlier matches still count.")
    ] = None,
    all_matches: Annotated[
        bool,
        typer.Option("--all-matches", help="Also take out the matches that their side lost, as for one who threw."),
    ] = False,
    **why: Any,
) -> Correction:
    """Take cheaters off the board, and refund those who did not beat them."""
    return ladder.ban(players, None if since is None else typed_moment(ladder, since), all_matches=all_matches, **why)


@command
@correcting
def unban(ladder: "Ladder", players: PlayerIds, **why: Any) -> Correction:
    """Lift bans, so that all those players' matches count again."""
    return ladder.unban(players, **why)


@command
@correcting
def suspend(
    ladder: "Ladder",
    player: PlayerId,
    until: Annotated[str, typer.Option(metavar="DATE", help="When the suspension ends.")],
    **why: Any,
) -> Correction:
    """Keep a player out of matchmaking for a time. No rating changes."""
    return ladder.suspend(player, typed_moment(ladder, until), **why)


@command
@correcting
def unsuspend(ladder: "Ladder", player: PlayerId, **why: Any) -> Correction:
    """End a suspension early."""
    return ladder.unsuspend(player, **why)


@command
@correcting
def merge(
    ladder: "Ladder",
    duplicate: Annotated[str, typer.Argument(help="The id that is given up.")],
    into: Annotated[str, typer.Argument(help="The id that stays.")],
    **why: Any,
) -> Correction:
    """Make one account's matches count for another. `unmerge` undoes it."""
    return ladder.merge(duplicate, into, **why)


@command
@correcting
def unmerge(
    ladder: "Ladder", duplicate: Annotated[str, typer.Argument(help="The id that was given up.")], **why: Any
) -> Correction:
    """Undo a merge, so that the account has its own matches again."""
    return ladder.unmerge(duplicate, **why)


@command
@correcting
def rename(
    ladder: "Ladder",
    player: PlayerId,
    display_name: Annotated[str, typer.Argument(help="What tables and pages show.")],
    **why: Any,
) -> Correction:
    """Give a player a display name. Their id stays."""
    return ladder.rename(player, display_name, **why)


@command
@correcting
def erase(ladder: "Ladder", player: PlayerId, **why: Any) -> Correction:
    """Remove a person's name for ever. No rating changes."""
    return ladder.erase(player, **why)


@command
@correcting
def switch(
    ladder: "Ladder",
    system: Annotated[
        str | None, typer.Option(metavar="NAME|FILE.toml", help="The new system; by default the present one.")
    ] = None,
    settings: SetOption = None,
    **why: Any,
) -> Correction:
    """Rate the whole log again with another system or other parameters."""
    given = parameters(settings)
    for name in given.keys() & why.keys():
        raise InvalidInputError(f"no system has a parameter {name!r}")
    return ladder.switch(system, **why, **given)


@command
@correcting
def season(
    ladder: "Ladder",
    season_name: Annotated[str | None, typer.Argument(help="By default Season 2, Season 3 and so on.")] = None,
    at: Annotated[str | None, typer.Option(metavar="DATE", help="When it began; now by default.")] = None,
    keep: Annotated[float, typer.Option(help="How much of their distance from the start ratings keep, 0 to 1.")] = 0.5,
    **why: Any,
) -> Correction:
    """Begin a new season with a soft reset."""
    return ladder.start_season(season_name, at=None if at is None else typed_moment(ladder, at), keep=keep, **why)


@command
@correcting
def seed(
    ladder: "Ladder",
    ratings: Annotated[
        str, typer.Argument(metavar="FILE", help="Columns: player, rating; optionally deviation, games.")
    ],
    **why: Any,
) -> Correction:
    """Load ratings and game counts from another service as starting points."""
    return ladder.seed(ratings, **why)


@command
@correcting
def configure(
    ladder: "Ladder",
    public: Annotated[bool | None, typer.Option("--public/--private", help="Whether anyone may read it.")] = None,
    home: Annotated[bool | None, typer.Option("--home/--neutral", help="The default for the first side.")] = None,
    inactive_days: InactiveDays = None,
    timezone: Timezone = None,
    confirm: Annotated[
        bool | None,
        typer.Option("--confirm/--no-confirm", help="Whether a member's result waits for the opponent's word."),
    ] = None,
    **why: Any,
) -> Correction:
    """Change a ladder's options."""
    return ladder.configure(
        public=public, home=home, inactive_days=inactive_days, timezone=timezone, confirm=confirm, **why
    )
