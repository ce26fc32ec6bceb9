"""`smooth`: every rating at every time, with hindsight."""

from functools import partial
from typing import Any

from prowess import files
from prowess.engine.run import Progress
from prowess.fitting.design import design_of
from prowess.fitting.hindsight import Hindsight
from prowess.fitting.remarks import rated_matches, unused_notes
from prowess.fitting.whole_history.propagation import Fit
from prowess.fitting.whole_history.unknowns import Unknowns
from prowess.replays import read_options


def smooth(source: Any, *, progress: Progress | None = None, **reading: Any) -> Hindsight:
    """Rates every player at every time from the whole history, later matches included.

    It takes the sources that `replay` takes, and the other keywords are the reading options. It has no settings,
    since it learns them from the history.
    """
    options = read_options(reading)
    read = files.read(source, options)
    table, design = read.table, design_of(read.table)
    fit = Fit(design, Unknowns(table, design))
    fit.run(progress)

    notes = unused_notes(table, rated_matches(design))
    if table.dated and (undated := table.matches["date"].null_count()):
        notes.append(f"matches with no date, which take that of the match before: {undated:,}")
    if not table.dated and table.ordered:
        notes.append("the matches have no dates, so their order stands for time: `prowess rank` ignores it")
    if not fit.converged:
        notes.append("the fit stopped before it had converged")
    read_fixtures = partial(files.read_fixtures, options=options)
    return Hindsight(table, fit, lambda: [*read.notes, *notes], read_fixtures, options.timezone or "UTC")
