from pathlib import Path
from typing import Annotated

import typer

from prowess import files
from prowess.cli.options import (
    Files,
    Format,
    FormatOption,
    SetOption,
    SystemOption,
    chosen_system,
    reads_files,
)
from prowess.cli.output import note, print_standings, progress
from prowess.model.errors import InvalidInputError
from prowess.queries.standings import decimal_places
from prowess.replays import replay

app = typer.Typer()

TopOption = Annotated[int | None, typer.Option(min=0, metavar="N", help="Show this many players.")]


def _output(what: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="OUT", help=f"Write {what} as .csv, .json, .parquet or .xlsx.")  # type: ignore[no-any-return]


@app.command()
@reads_files
def rate(
    sources: Files,
    *,
    system: SystemOption = None,
    settings: SetOption = None,
    start: Annotated[str | None, typer.Option(metavar="RATINGS", help="A file of ratings to start from.")] = None,
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="Rate only the matches up to this date.")] = None,
    inactive_days: Annotated[
        float | None, typer.Option(min=0, metavar="DAYS", help="Leave out players who have been idle for longer.")
    ] = None,
    context: Annotated[
        str | None, typer.Option(metavar="NAME", help="Give the standings on one surface, map or time control.")
    ] = None,
    top: TopOption = None,
    style: FormatOption = Format.TABLE,
    standings: Annotated[Path | None, _output("the whole standings")] = None,
    history: Annotated[Path | None, _output("every rating change")] = None,
    forecasts: Annotated[Path | None, _output("the odds before each match")] = None,
    features: Annotated[Path | None, _output("what was known before each row of the input")] = None,
    site: Annotated[Path | None, typer.Option(metavar="DIR", help="Write a ranking site.")] = None,
    title: Annotated[str | None, typer.Option(help="The site's title; the file's name by default.")] = None,
    reading: files.ReadOptions,
) -> None:
    """Rate a history of matches and print the standings."""
    chosen = chosen_system(system, settings)
    inputs = [*sources, *([start] if start else [])]
    asked = {"standings": standings, "history": history, "forecasts": forecasts, "features": features}
    outputs = {table: path for table, path in asked.items() if path}
    for path in outputs.values():
        files.check_output(path, inputs)
    if len({path.resolve() for path in outputs.values()}) < len(outputs):
        raise InvalidInputError("--standings, --history, --forecasts and --features each need a file of their own")

    if title is not None and not site:
        raise InvalidInputError("--title names a site: give --site too")
    if context is not None and site:
        raise InvalidInputError("a site shows the overall standings: give --context and --site in separate runs")

    with progress("Rating") as report:
        result = replay(
            sources, chosen, start=start, as_of=as_of, inactive_days=inactive_days, progress=report, **vars(reading)
        )
    note(*result.notes)
    if as_of is not None:
        if not len(result.table):
            raise InvalidInputError(f"no match had been played by {as_of}")
        note(f"rated the {len(result.table):,} matches up to {as_of}")
    if not result.table.dated:
        note("the matches have no dates: `prowess rank` gives a table that does not depend on their order")
    shown = result.standings if context is None else result.standings_in(context)
    for table, path in outputs.items():
        files.write_frame(shown if table == "standings" else getattr(result, table), path, inputs)
    if site:
        from prowess.web.pages import write_site

        name = "Standings" if sources[0] == "-" else Path(sources[0]).name.partition(".")[0]
        note(f"The site starts at {write_site(result, site, title=title or name)}")
    print_standings(shown, style, top, decimal_places(result.system))
