from typing import Annotated

import typer

from prowess import files
from prowess.cli.options import Files, Format, FormatOption, reads_files
from prowess.cli.output import note, print_frame, progress
from prowess.cli.reports import ReportOption, write_report
from prowess.cli.tune import BudgetOption, SchedulerOption, SeedOption

app = typer.Typer()


@app.command()
@reads_files
def compare(
    sources: Files,
    *,
    systems: Annotated[
        list[str] | None,
        typer.Option("--system", metavar="NAME|FILE.toml", help="Compare these and not all. Repeatable."),
    ] = None,
    tune: Annotated[bool, typer.Option("--tune", help="First tune each system on the earlier matches.")] = False,
    report: ReportOption = None,
    holdout: Annotated[float, typer.Option(metavar="SHARE", help="The last part, on which to judge.")] = 0.3,
    seed: SeedOption = 0,
    budget: BudgetOption = None,
    scheduler: SchedulerOption = None,
    style: FormatOption = Format.TABLE,
    reading: files.ReadOptions,
) -> None:
    """Rank rating systems by how well they forecast the later matches of a history."""
    from prowess.analysis.comparing import compare

    if report:
        files.check_output(report, [*sources, *(systems or ())])
    with progress("Tuning and comparing" if tune else "Comparing") as step:
        comparison = compare(
            sources,
            systems,
            tune=tune,
            holdout=holdout,
            seed=seed,
            budget=budget,
            scheduler=scheduler,
            progress=step,
            **vars(reading),
        )
    note(*comparison.notes)
    if style is Format.TABLE:
        print(comparison)
    else:
        print_frame(comparison.table, style)
        note(comparison.verdict)
    write_report(comparison.write_report, report, "Rating systems compared", sources)
