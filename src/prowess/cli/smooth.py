from pathlib import Path
from typing import Annotated

import typer

from prowess import files
from prowess.cli.options import Files, Format, FormatOption, reads_files
from prowess.cli.output import note, print_standings, progress
from prowess.cli.rate import TopOption
from prowess.cli.reports import ReportOption, write_report
from prowess.model.errors import InvalidInputError
from prowess.model.times import to_datetime

app = typer.Typer()


@app.command()
@reads_files
def smooth(
    sources: Files,
    *,
    curves: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write every career as .csv, .json, .parquet or .xlsx.")
    ] = None,
    peaks: Annotated[bool, typer.Option("--peaks", help="Rank players by their peaks instead.")] = False,
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="Give the standings on this date.")] = None,
    context: Annotated[
        str | None, typer.Option(metavar="NAME", help="Give the standings on one surface, map or time control.")
    ] = None,
    report: ReportOption = None,
    top: TopOption = None,
    style: FormatOption = Format.TABLE,
    reading: files.ReadOptions,
) -> None:
    """Rate every player at every date with hindsight, and print the standings."""
    from prowess.fitting.smooth import smooth

    if peaks and (as_of is not None or context is not None):
        raise InvalidInputError("--peaks covers whole careers: leave out --as-of and --context")
    if as_of is not None:
        to_datetime(as_of)
    for path in filter(None, (curves, report)):
        files.check_output(path, sources)
    if curves and report and curves.resolve() == report.resolve():
        raise InvalidInputError("--curves and --report each need a file of their own")

    with progress("Fitting") as step:
        hindsight = smooth(sources, progress=step, **vars(reading))
    note(*hindsight.notes)
    shown = hindsight.peaks if peaks else hindsight.standings_at(as_of, context=context)
    if curves:
        files.write_frame(hindsight.curves, curves, sources)
    write_report(hindsight.write_report, report, "Ratings with hindsight", sources)
    print_standings(shown, style, top)
