"""`prowess ladder`: making a ladder, filling it and keeping it."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from prowess.cli import ladder_corrections, ladder_follow, ladder_ranked, ladder_reads
from prowess.cli.ladder_match import describing_match
from prowess.cli.ladder_options import (
    By,
    DryRun,
    InactiveDays,
    Name,
    Reason,
    Timezone,
    author,
    decimals_for,
    on_ladder,
)
from prowess.cli.options import (
    DEFAULT_DB,
    DbOption,
    Files,
    SetOption,
    SystemOption,
    chosen_system,
    reading_flags,
    reads_files,
)
from prowess.cli.output import note, print_table, progress
from prowess.files import ReadOptions
from prowess.model.match import Match

if TYPE_CHECKING:
    from prowess.ladder import Ladder

app = typer.Typer(name="ladder", help="Keep a live ladder, in which wrong results can be undone.", no_args_is_help=True)
app.add_typer(ladder_reads.app)
app.add_typer(ladder_follow.app)
app.add_typer(ladder_corrections.app)
app.add_typer(ladder_ranked.app)

_IDS_SHOWN = 20


@app.command()
def create(
    name: Name,
    system: SystemOption = None,
    settings: SetOption = None,
    public: Annotated[bool, typer.Option("--public", help="Let anyone read it over HTTP.")] = False,
    home: Annotated[bool, typer.Option("--home", help="The first side is at home unless a match says not.")] = False,
    exact_names: Annotated[bool, typer.Option("--exact-names", help="Tell ids apart by case and spacing.")] = False,
    inactive_days: InactiveDays = None,
    timezone: Timezone = None,
    confirm: Annotated[
        bool, typer.Option("--confirm", help="A member's result waits for the opponent's word.")
    ] = False,
    ranked: Annotated[bool, typer.Option("--ranked", help="Give players tiers; `ladder ranked` changes them.")] = False,
    by: By = "",
    db: DbOption = DEFAULT_DB,
) -> None:
    """Make a ladder, and its database if need be."""
    from prowess.ladder import Ladder

    chosen = chosen_system(system, settings)
    Ladder.create(
        db,
        name,
        chosen,
        public=public,
        home=home,
        exact_names=exact_names,
        inactive_days=inactive_days,
        timezone=timezone or "UTC",
        confirm=confirm,
        ranked=ranked,
        by=author(by),
    ).close()
    tiers = ", with tiers" if ranked else ""
    note(f"Created the {'public' if public else 'private'} ladder {name}, rated by {chosen.name}{tiers}.")


@app.command()
@on_ladder
@describing_match
def record(
    ladder: "Ladder",
    match: Match,
    match_id: Annotated[str | None, typer.Option("--id", help="Makes it safe to repeat; random by default.")] = None,
) -> None:
    """Record one match. On a --home ladder the home side comes first, with --ranks 2,1 if it lost."""
    result = ladder.record(match)
    tiers = {change.player: change.tier for change in result.tiers}
    columns: dict[str, list[Any]] = {
        "player": [change.player for change in result.players],
        "before": [change.before for change in result.players],
        "after": [change.after for change in result.players],
        "tier": [tiers.get(change.player) for change in result.players],
        "unrated": [change.unrated for change in result.players],
    }
    for heading in ("tier", "unrated"):
        if not any(columns[heading]):
            del columns[heading]
    print_table(list(columns), zip(*columns.values(), strict=True), decimals_for(ladder))
    home = f", with {'+'.join(result.sides[0])} at home" if result.home else ""
    note(f"Recorded as {result.id}{home}." if result.new else f"{result.id} was already recorded. Nothing was changed.")


@app.command("import")
@reads_files
def import_(
    name: Name,
    files: Files,
    amend: Annotated[
        bool, typer.Option("--amend", help="Apply rows that were edited since an earlier import.")
    ] = False,
    add_all: Annotated[
        bool, typer.Option("--add-all", help="Also add rows that look like games which the ladder has under other ids.")
    ] = False,
    reason: Reason = "",
    by: By = "",
    dry_run: DryRun = False,
    db: DbOption = DEFAULT_DB,
    *,
    reading: ReadOptions,
) -> None:
    """Add the new matches in files of results, or restore an export."""
    from prowess.ladder import Database, Ladder
    from prowess.ladder.transfer.export_file import export_in, refuse_with_export

    export = export_in(files)
    if export:
        own = {"--amend": amend, "--add-all": add_all, "--reason": reason}
        refuse_with_export([flag for flag, given in own.items() if given] + reading_flags(reading))
        with Database(db) as database:
            if name not in [ladder.name for ladder in database.ladders()]:
                count = database.restore_ladder(name, export, by=author(by), dry_run=dry_run)
                note(f"{'Would restore' if dry_run else 'Restored'} the ladder {name}, with {count:,} matches.")
                return
    reason = reason or ", ".join(Path(file).name for file in files)[:200]
    with Ladder.open(db, name) as ladder:
        with progress("Importing") as report:
            done = ladder.import_matches(
                files,
                amend=amend,
                same_games=() if add_all else None,
                by=author(by),
                reason=reason,
                dry_run=dry_run,
                progress=report,
                **vars(reading),
            )
        note(*done.notes)
        kept = "stay as they were; --amend follows the file, and a new match needs its own id"
        fate = kept if not amend else "would be amended" if dry_run else "are amended"
        _point_out(ladder, done.edited, f"Matches whose rows were edited {fate}")
        _point_out(ladder, done.removed, "Matches whose rows are gone from the file still count; `void` takes one out")
        taken, added_too = ([game.match for game in done.same_games if game.taken == each] for each in (True, False))
        _point_out(ladder, taken, "Rows that were typed in already count once; --add-all takes them for other games")
        _point_out(ladder, added_too, "Rows that resemble these typed-in matches count as other games")
    added = f"{done.added:,} match{'' if done.added == 1 else 'es'}"
    note(f"{'Dry run: would add' if dry_run else 'Added'} {added}; {done.repeated:,} already there.")


def _point_out(ladder: "Ladder", ids: list[str], what: str) -> None:
    if ids:
        note(f"{what}:")
    for match in map(ladder.match, ids[:_IDS_SHOWN]):
        note(f"  {match.id}  {match.date.date() if match.date else 'undated'}  {ladder_reads.result_of(match)}")
    if len(ids) > _IDS_SHOWN:
        note(f"  and {len(ids) - _IDS_SHOWN:,} more")


@app.command(rich_help_panel="Keeping")
@on_ladder
def export(
    ladder: "Ladder",
    path: Annotated[str, typer.Argument(metavar="[FILE]", help="By default, standard output.")] = "-",
) -> None:
    """Write the whole log as JSON Lines, which `import` restores on either database."""
    if path == "-":
        sys.stdout.writelines(ladder.export_lines())
    else:
        ladder.export(path)


@app.command(rich_help_panel="Keeping")
@on_ladder
def verify(ladder: "Ladder") -> None:
    """Check that every stored rating equals a fresh replay of the log. Exits with 1 if not."""
    checked = ladder.verify()
    if checked.problems:
        note(
            "The ladder differs from a fresh replay; `export` and `import` rebuild it from its log.",
            *checked.problems,
        )
        raise typer.Exit(1)
    print(f"Verified: {checked.matches:,} matches and {checked.players:,} players equal a fresh replay.")


@app.command(rich_help_panel="Keeping")
def backup(
    path: Annotated[str, typer.Argument(metavar="FILE", help="The SQLite file to write.")],
    db: DbOption = DEFAULT_DB,
) -> None:
    """Copy the whole database, every ladder and key, while it is in use."""
    from prowess.ladder import Database

    with Database(db, create=False) as database:
        database.backup(path)
    note(f"Copied {database.label} to {path}.")


@app.command(rich_help_panel="Keeping")
@on_ladder
def site(
    ladder: "Ladder",
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write.")],
    title: Annotated[str | None, typer.Option(help="By default, the ladder's name.")] = None,
) -> None:
    """Write the public pages as a static site."""
    from prowess.web.pages import write_ladder_site

    note(f"Open {write_ladder_site(ladder, directory, title=title)}")
