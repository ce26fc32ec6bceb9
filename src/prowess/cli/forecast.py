from typing import TYPE_CHECKING, Annotated

import typer

from prowess import files
from prowess.cli.options import Files, Format, FormatOption, SetOption, SystemOption, chosen_system, reads_files
from prowess.cli.output import note, print_frame, print_table, progress
from prowess.model.errors import InvalidInputError

if TYPE_CHECKING:
    from prowess.engine.result import Replay
    from prowess.fitting.hindsight import Hindsight

app = typer.Typer()

FixturesOption = Annotated[
    str | None, typer.Option(metavar="FILE", help="The matches to come; by default the history's unplayed rows.")
]


@app.command()
@reads_files
def forecast(
    sources: Files,
    *,
    fixtures: FixturesOption = None,
    hindsight: Annotated[
        bool, typer.Option("--hindsight", help="Use the ratings of `smooth`, which also learn from later matches.")
    ] = False,
    system: SystemOption = None,
    settings: SetOption = None,
    style: FormatOption = Format.TABLE,
    reading: files.ReadOptions,
) -> None:
    """Give the odds of each fixture, for the side listed first."""
    import prowess

    if hindsight and (system or settings):
        raise InvalidInputError("--hindsight has a model of its own: leave out --system and --set")
    rated: Hindsight | Replay
    with progress("Rating") as report:
        if hindsight:
            rated = prowess.smooth(sources, progress=report, **vars(reading))
        else:
            rated = prowess.replay(sources, chosen_system(system, settings), progress=report, **vars(reading))
    note(*rated.notes)
    odds = rated.forecast(fixtures)
    if style is not Format.TABLE:
        print_frame(odds, style)
        return
    rows = [
        (*fixture, *(f"{chance:6.1%}" for chance in (win, draw, loss))) for *fixture, win, draw, loss in odds.rows()
    ]
    print_table([*odds.columns[:-3], *(f"{name:>6}" for name in odds.columns[-3:])], rows)
