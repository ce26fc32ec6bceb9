from typing import Annotated

import typer

from prowess import files
from prowess.cli.forecast import FixturesOption
from prowess.cli.options import Files, Format, FormatOption, SetOption, SystemOption, chosen_system, reads_files
from prowess.cli.output import note, print_frame, progress
from prowess.cli.reports import ReportOption, write_report
from prowess.model.errors import InvalidInputError

app = typer.Typer()


@app.command()
@reads_files
def simulate(
    sources: Files,
    *,
    fixtures: FixturesOption = None,
    bracket: Annotated[
        str | None, typer.Option(metavar="FILE", help="A knockout draw from top to bottom, as names or pairs.")
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Count points so far from this date.")] = None,
    context: Annotated[
        str | None, typer.Option(metavar="NAME", help="The competition whose points count, or a bracket's surface.")
    ] = None,
    points: Annotated[
        str | None, typer.Option(metavar="WIN,DRAW,LOSS", help="The league's points; 3,1,0 by default.")
    ] = None,
    tie_breaks: Annotated[
        str | None,
        typer.Option(metavar="RULE,...", help="In order, any of difference, scored, wins and head-to-head."),
    ] = None,
    runs: Annotated[int, typer.Option(metavar="N", help="How many times to play it out.")] = 10_000,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed gives the same result.")] = 0,
    fixed_odds: Annotated[bool, typer.Option("--fixed-odds", help="Take the ratings as exact.")] = False,
    system: SystemOption = None,
    settings: SetOption = None,
    report: ReportOption = None,
    style: FormatOption = Format.TABLE,
    reading: files.ReadOptions,
) -> None:
    """Give each team's chance of each place, in the rest of a league or in a knockout bracket."""
    from prowess.analysis.simulation import simulate

    if report:
        files.check_output(report, [*sources, *filter(None, (fixtures, bracket))])
    with progress("Simulating") as step:
        simulation = simulate(
            sources,
            fixtures,
            bracket=bracket,
            system=chosen_system(system, settings),
            since=since,
            context=context,
            points=None if points is None else _points_rule(points),
            tie_breaks=None if tie_breaks is None else tie_breaks.replace(",", " ").split(),
            runs=runs,
            seed=seed,
            doubt=not fixed_odds,
            progress=step,
            **vars(reading),
        )
    note(*simulation.notes)
    if style is Format.TABLE:
        print(simulation)
    else:
        print_frame(simulation.places, style)
    write_report(simulation.write_report, report, "How it may end", sources)


def _points_rule(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise InvalidInputError(
            f"--points takes those of a win, a draw and a loss, as in 3,1,0, not {text!r}"
        ) from None
