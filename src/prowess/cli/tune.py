from pathlib import Path
from typing import Annotated

import typer

from prowess import files
from prowess.cli.options import Files, SetOption, SystemOption, chosen_system, parameters, reads_files
from prowess.cli.output import note, progress

app = typer.Typer()

SeedOption = Annotated[int, typer.Option(help="The same seed gives the same tuning.")]
BudgetOption = Annotated[
    int | None, typer.Option(metavar="N", help="About the most replays to spend on tuning a system.")
]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Tune on this Dask cluster, not on the local cores.")
]


@app.command()
@reads_files
def tune(
    sources: Files,
    *,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE.toml", help="Write the settings, for --system."),
    ] = None,
    system: SystemOption = None,
    settings: SetOption = None,
    shrinkage: Annotated[float, typer.Option(help="Multiplies the pull toward the starting values.")] = 1.0,
    seed: SeedOption = 0,
    budget: BudgetOption = None,
    scheduler: SchedulerOption = None,
    reading: files.ReadOptions,
) -> None:
    """Fit a system's parameters to a history. Those given by --set stay as they are."""
    from prowess.analysis.tuning import check_settings_name, tune

    chosen = chosen_system(system, settings)
    if output:
        files.check_output(output, sources)
        check_settings_name(output)
    with progress(f"Tuning {chosen.name}") as report:
        tuning = tune(
            sources,
            chosen,
            fixed=list(parameters(settings)),
            seed=seed,
            budget=budget,
            shrinkage=shrinkage,
            scheduler=scheduler,
            progress=report,
            **vars(reading),
        )
    note(*tuning.notes)
    print(tuning)
    if output:
        tuning.save(output)
        note(f"Use these settings with --system {output}")
