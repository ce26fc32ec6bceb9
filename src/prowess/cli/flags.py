from typing import Annotated

import typer

from prowess.cli.options import DEFAULT_DB, DbOption, Format, FormatOption, check_source_options, reads_files
from prowess.cli.output import note, print_frame
from prowess.files import ReadOptions
from prowess.model.errors import InvalidInputError

app = typer.Typer()


@app.command()
@reads_files
def flags(
    sources: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE...]", help="Files of match results; - is standard input.")
    ] = None,
    *,
    ladder: Annotated[str | None, typer.Option(metavar="NAME", help="Read this ladder in place of files.")] = None,
    db: DbOption = DEFAULT_DB,
    style: FormatOption = Format.TABLE,
    reading: ReadOptions,
) -> None:
    """List signs of smurfs, sandbagging, win trading and habitual leaving, for a moderator to look into."""
    from prowess import files
    from prowess.ladder import Ladder
    from prowess.queries.flags import flags_frame, flags_in

    if bool(sources) == (ladder is not None):
        raise InvalidInputError("give either files of results or --ladder NAME")
    check_source_options(ladder, db, reading)
    if ladder is None:
        read = files.read(sources, reading)
        note(*read.notes)
        if not read.table.ordered:
            note("The matches are not in order of time, so only leaving was looked for. Give them dates for the rest.")
        found = flags_in(read.table)
    else:
        with Ladder.open(db, ladder) as opened:
            found = opened.flags()
    print_frame(flags_frame(found), style, decimals=1)
    note("A flag is a reason to look, and no proof." if found else "Nobody was flagged.")
