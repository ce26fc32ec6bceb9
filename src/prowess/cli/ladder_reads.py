"""The `prowess ladder` commands that read."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime, tzinfo
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any

import typer

from prowess.cli.ladder_options import PlayerId, decimals_for, on_ladder, typed_moment, zone_of
from prowess.cli.options import DEFAULT_DB, DbOption, Format, FormatOption
from prowess.cli.output import TABLE_ROWS, note, print_frame, print_standings, print_table
from prowess.model.names import printable
from prowess.queries.results import Entry, Player, RatedMatch
from prowess.queries.standings import decimal_places

if TYPE_CHECKING:
    from prowess.ladder import Ladder

app = typer.Typer()
command = app.command(rich_help_panel="Reading")

Top = Annotated[int | None, typer.Option(min=1, metavar="N", help="How many rows to show.")]


@app.command("list", rich_help_panel="Reading")
def list_ladders(style: FormatOption = Format.TABLE, db: DbOption = DEFAULT_DB) -> None:
    """List the ladders in the database."""
    from prowess.ladder import Database

    with Database(db, create=False) as database:
        rows = [(one.name, one.settings["system"], one.matches, one.players, one.public) for one in database.ladders()]
    print_rows(["name", "system", "matches", "players", "public"], rows, style)


@command
@on_ladder
def standings(
    ladder: "Ladder",
    top: Top = None,
    offset: Annotated[int, typer.Option(min=0, metavar="N", help="Skip so many players first.")] = 0,
    among: Annotated[list[str] | None, typer.Option(metavar="PLAYER", help="Rank only these. Repeatable.")] = None,
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="The table as it stood then.")] = None,
    season: Annotated[str | None, typer.Option(metavar="N|NAME", help="A past season's final table.")] = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Show the standings."""
    import polars as pl

    from prowess.queries.frames import standings_frame

    limit = top or (TABLE_ROWS if style is Format.TABLE else None)
    moment = None if as_of is None else typed_moment(ladder, as_of)
    page = ladder.standings(limit, offset=offset, among=among, as_of=moment, season=season)
    system = ladder.system
    frame = standings_frame(page.players, system.uses_bombs)
    if ladder.info().ranked:
        frame = frame.with_columns(tier=pl.Series([row.tier for row in page.players], dtype=pl.String))
    print_standings(frame, style, limit, decimal_places(system))
    if page.next and not top:
        note(f"{len(page.players)} of {page.total:,} players. --top N, --offset N or --format csv shows more.")


@command
@on_ladder
def player(
    ladder: "Ladder",
    player: PlayerId,
    top: Annotated[int | None, typer.Option(min=1, metavar="N", help="How many steps of history to show.")] = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Show a player's rating, rank, neighbours and history."""
    found = ladder.player(player)
    history = ladder.history(player, top or (10 if style is Format.TABLE else None))
    if style is Format.JSON:
        told = asdict(history)
        fields = asdict(found) | {"history": told["entries"], "refunds": told["refunds"]}
        print(json.dumps(fields, default=datetime.isoformat, ensure_ascii=False))
        return
    decimals = decimals_for(ladder)
    if style is Format.TABLE:
        print(printable(_summary(found, decimals)))
        near = [(each.rank, each.name, each.rating) for each in ladder.neighbours(player, 2)]
        refunds = [(each.date, each.kind, each.match, each.before, each.after) for each in history.refunds]
        for headings, rows in (
            (["rank", "player", "rating"], near),
            (["corrected", "how", "match", "before", "after"], refunds),
        ):
            if rows:
                print()
                print_rows(headings, rows, style, decimals, zone_of(ladder))
        print()
    steps = [
        (each.date, each.match and each.match.id, _story(each), each.drift, each.before, each.after)
        for each in history.entries
    ]
    print_rows(["date", "match", "what", "drift", "before", "after"], steps, style, decimals, zone_of(ladder))


@command
@on_ladder
def matches(ladder: "Ladder", top: Top = None, style: FormatOption = Format.TABLE) -> None:
    """List the latest matches, with their ids."""
    from prowess.queries.checks import MAX_COUNT

    found = ladder.matches(top or (TABLE_ROWS if style is Format.TABLE else MAX_COUNT)).matches
    _print_matches(ladder, found, style)


@command
@on_ladder
def versus(
    ladder: "Ladder",
    player: PlayerId,
    opponent: Annotated[str, typer.Argument(help="The other player's id.")],
    top: Top = None,
) -> None:
    """Show one player's record and odds against another."""
    record = ladder.head_to_head(player, opponent, top or TABLE_ROWS)
    print(f"Won {record.wins}, drew {record.draws}, lost {record.losses}.", end=" ")
    print(f"Now: win {record.odds.win:.0%}, draw {record.odds.draw:.0%}, loss {record.odds.loss:.0%}.")
    if record.matches:
        _print_matches(ladder, record.matches, Format.TABLE)


@command
@on_ladder
def opponents(ladder: "Ladder", player: PlayerId, top: Top = None, style: FormatOption = Format.TABLE) -> None:
    """List a player's best-matched opponents."""
    rows = [(each.standing.player, each.standing.rating, *each.odds) for each in ladder.opponents(player, top or 5)]
    print_rows(["player", "rating", "win", "draw", "loss"], rows, style, 2)


@command
@on_ladder
def leaves(
    ladder: "Ladder",
    player: PlayerId,
    games: Annotated[int, typer.Option(min=1, metavar="N", help="How many of their latest games to look at.")] = 20,
    style: FormatOption = Format.TABLE,
) -> None:
    """List the recent matches that a player left before the end."""
    found = ladder.leaves(player, games)
    note(f"{found.player} left {found.leaves:,} of their last {found.games:,} games.")
    _print_matches(ladder, list(map(ladder.match, found.matches)), style)


@command
@on_ladder
def seasons(ladder: "Ladder", style: FormatOption = Format.TABLE) -> None:
    """List the seasons."""
    rows = [(each.number, each.name, each.start, each.end) for each in ladder.seasons()]
    print_rows(["number", "name", "start", "end"], rows, style, zone=zone_of(ladder))


@command
@on_ladder
def audit(ladder: "Ladder", top: Top = None, style: FormatOption = Format.TABLE) -> None:
    """Show who changed what, when and why, newest first."""
    rows, zone = [], zone_of(ladder)
    for event in ladder.audit(top):
        when = f"{event.date.astimezone(zone):%Y-%m-%d %H:%M:%S}" if style is Format.TABLE else event.date
        details = event.summary() if style is Format.TABLE else json.dumps(event.details, ensure_ascii=False)
        rows.append((event.number, when, event.kind, event.match, event.player, event.by, event.reason, details))
    print_rows(["event", "date", "kind", "match", "player", "by", "reason", "details"], rows, style)


def _summary(found: Player, decimals: int) -> str:
    who = found.name if found.name == found.player else f"{found.name} ({found.player})"
    spread = f" ± {found.deviation:.{decimals}f}" if found.deviation else ""
    rank = f"rank {found.rank:,}, percentile {found.percentile:.0f}" if found.percentile else found.status
    record = f"Won {found.wins}, drew {found.draws}, lost {found.losses}."
    bombs = f" Bombs: {found.bombs}." if found.bombs else ""
    tier = f", {found.tier}" if found.tier else ""
    placement = f" Placement games left: {found.placement_left}." if found.placement_left else ""
    suspended = f" Suspended until {found.suspended_until:%Y-%m-%d %H:%M} UTC." if found.suspended_until else ""
    return f"{who}: {found.rating:.{decimals}f}{spread}, {rank}{tier}. {record}{bombs}{placement}{suspended}"


def _story(entry: Entry) -> str:
    if entry.match is None:
        return "new season" if entry.kind == "season" else "starting point"
    return result_of(entry.match) + (f" ({entry.unrated})" if entry.unrated else "")


def result_of(match: RatedMatch) -> str:
    """Such as `ann+ben > cy = dee`."""
    placed = sorted(zip(match.ranks, match.sides, strict=True), key=lambda side: side[0])
    text = "+".join(placed[0][1])
    for (above, _), (rank, side) in pairwise(placed[:8]):
        text += f" {'=' if rank == above else '>'} {'+'.join(side)}"
    return text + (f" and {len(placed) - 8:,} more" if len(placed) > 8 else "")


def _print_matches(ladder: "Ladder", found: list[RatedMatch], style: Format) -> None:
    rows = [(one.id, one.date, result_of(one), one.unrated, one.version) for one in found]
    print_rows(["match", "date", "result", "unrated", "version"], rows, style, zone=zone_of(ladder))


def print_rows(
    headings: list[str], rows: Sequence[Sequence[Any]], style: Format, decimals: int = 1, zone: tzinfo = UTC
) -> None:
    """A table gives days in the zone. CSV and JSON give exact times, in UTC."""
    if style is Format.TABLE:
        local = [[cell.astimezone(zone) if isinstance(cell, datetime) else cell for cell in row] for row in rows]
        print_table(headings, local, decimals)
    else:
        import polars as pl

        print_frame(pl.DataFrame(rows, headings, orient="row", infer_schema_length=None), style)
