from typing import Annotated

import typer

from prowess import files
from prowess.cli.options import Files, Format, FormatOption, pairs, reads_files
from prowess.cli.output import note, print_standings, progress
from prowess.cli.rate import TopOption
from prowess.cli.reports import ReportOption, write_report
from prowess.model.errors import InvalidInputError

app = typer.Typer()


@app.command()
@reads_files
def rank(
    sources: Files,
    *,
    cluster: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Widen the intervals for matches that share this column.")
    ] = None,
    covariate: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=A,B", help="Allow for a figure whose columns for the two sides are A and B."),
    ] = None,
    home: Annotated[bool, typer.Option("--home", help="Allow for playing at home.")] = False,
    report: ReportOption = None,
    top: TopOption = None,
    style: FormatOption = Format.TABLE,
    reading: files.ReadOptions,
) -> None:
    """Rank players whatever the order of the matches, with intervals for ratings and ranks."""
    from prowess.fitting.rank import rank

    named = pairs(covariate, "--covariate")
    if len(named) < len(covariate or ()):
        raise InvalidInputError("each --covariate needs a name of its own")
    covariates = {name: [column.strip() for column in columns.split(",")] for name, columns in named.items()}
    if report:
        files.check_output(report, sources)

    with progress("Fitting") as step:
        ranking = rank(sources, cluster=cluster, covariates=covariates, home=home, progress=step, **vars(reading))
    note(*ranking.notes, *ranking.covariate_lines())
    write_report(ranking.write_report, report, "Order-free ratings", sources)
    print_standings(ranking.standings, style, top)
