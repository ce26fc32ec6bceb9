"""Fits a system's parameters to a history."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import polars as pl

from prowess import files
from prowess.analysis.backtest import Backtest, unlearnt
from prowess.analysis.scoring import log_loss
from prowess.analysis.search import SearchAxis, Space
from prowess.analysis.text import MEASURES, text_table
from prowess.analysis.workers import Cost, workers
from prowess.engine.run import Progress
from prowess.engine.table import MatchTable
from prowess.model.errors import InvalidInputError, SettingsError, nearest
from prowess.model.numbers import number
from prowess.replays import read_options, still_parameters
from prowess.systems import SystemLike, is_settings_name
from prowess.systems.base import Classic, System

_REPLAYS_PER_PARAMETER = 80
_LEAST_REPLAYS_PER_PARAMETER = 25
_PATIENCE = 1_000_000_000
"""Participants replayed in all. A longer history gets fewer replays by default."""


@dataclass(frozen=True, repr=False)
class Tuning:
    """A tuned system, and what tuning did."""

    system: System
    parameters: pl.DataFrame
    """A row per tunable parameter: parameter, start, tuned, and a note if it was left alone."""
    measure: str
    """`log_loss`, or `pair_order` where most matches are free-for-alls."""
    before: float
    after: float
    """The measure on the matches that it was tuned on. `compare` judges on others."""
    matches: int
    replays: int
    notes: list[str] = field(default_factory=list)
    """How the source was read."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the settings file that `prowess.system` and `--system` take."""
        check_settings_name(path)
        with files.whole_file(path) as draft:
            draft.write_text(settings_text(self.system), encoding="utf-8")

    def __repr__(self) -> str:
        rows = [
            (name, f"{start:.4g}", f"{tuned:.4g}", note or "") for name, start, tuned, note in self.parameters.rows()
        ]
        return (
            f"{text_table(('parameter', 'start', 'tuned', ''), rows, '<>><')}\n\n"
            f"{self.system.name}: {MEASURES[self.measure]} went from {self.before:.4f} to {self.after:.4f} "
            f"on the {self.matches:,} matches that it was tuned on ({self.replays:,} replays)."
        )


def tune(
    source: Any,
    system: SystemLike = None,
    *,
    fixed: Iterable[str] = (),
    seed: int = 0,
    budget: int | None = None,
    shrinkage: float = 1.0,
    scheduler: Any = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Tuning:
    """Finds the parameters with which the system best forecasts each match from the earlier ones.

    The system's own values are the start, and what little data shrinks toward; `shrinkage` multiplies
    that pull. The parameters named in `fixed` stay as they are. `budget` is about the most replays
    to spend on the search. `scheduler` is the address of a Dask scheduler, or a Dask client. The source and
    the other keywords are those of `replay`. The same seed gives the same result on any number of cores.
    """
    start = unlearnt(system)
    if isinstance(fixed, Mapping) or not isinstance(fixed, Iterable):
        raise InvalidInputError(f"fixed lists names, and their values are the system's own: it cannot be {fixed!r}")
    fixed = {fixed} if isinstance(fixed, str) else set(fixed)
    for name in fixed - start.parameters().keys():
        raise SettingsError(f"{start.name} has no parameter {name!r}.{nearest(name, start.parameters())}")
    search = Search(seed, budget, shrinkage, scheduler)
    read = files.read(source, read_options(reading))
    still = still_parameters(start, read.table)
    return replace(search.tuned(start.replace(**still), read.table, fixed | set(still), progress), notes=read.notes)


@dataclass(frozen=True)
class Search:
    """How to tune."""

    seed: int = 0
    budget: int | None = None
    shrinkage: float = 1.0
    scheduler: Any = None

    def __post_init__(self) -> None:
        number(self.shrinkage, "shrinkage", 0)
        if not number(self.seed, "the seed", 0, 2**32 - 1).is_integer():
            raise InvalidInputError(f"the seed must be a whole number, not {self.seed!r}")
        if self.budget is not None:
            number(self.budget, "the budget", 1, 1_000_000)

    def replays_for(self, parameters: int, table: MatchTable) -> int:
        affordable = max(_PATIENCE // max(1, table.schedule.participants), _LEAST_REPLAYS_PER_PARAMETER * parameters)
        return int(self.budget or min(_REPLAYS_PER_PARAMETER * (parameters + 1), affordable))

    def tuned(self, start: System, table: MatchTable, fixed: set[str], progress: Progress | None) -> Tuning:
        ranges = {name: known.tune for name, known in start.parameters().items() if known.tune}
        waiting = [SearchAxis.of(start, name, searched) for name, searched in ranges.items() if name not in fixed]
        planned = self.replays_for(len(waiting), table)
        backtest = Backtest(table, planned)
        if not backtest.evidence:
            raise InvalidInputError("there are no matches to tune on")
        rates_draws = isinstance(start, Classic) and "draw_rate" not in fixed and len(backtest.two_sided)
        waiting = [axis for axis in waiting if not (rates_draws and axis.name == "draw_rate")]
        system, replays = start, 0
        before = _judged(backtest, start)

        with workers(backtest, self.scheduler) as spread:

            def costs(cost: Cost, systems: list[System]) -> list[float]:
                nonlocal replays
                found = spread(cost, systems)
                replays += len(systems)
                if progress:
                    progress(min(replays, planned - 1), planned)
                return found

            def fit(cost: Cost) -> None:
                nonlocal system, waiting
                space = Space(system, waiting, partial(costs, cost)).informed()
                waiting = [axis for axis in waiting if axis not in space.axes]
                if space.axes:
                    # No data can tell apart settings that differ by a tenth of a nat in all.
                    tolerance = max(0.1, 5e-6 * backtest.evidence)
                    budget = self.replays_for(len(space.axes), table)
                    system = space.best(budget, self.shrinkage, tolerance, int(self.seed))

            def fit_draw_rate() -> None:
                nonlocal system
                if isinstance(system, Classic) and rates_draws:
                    system = backtest.with_fitted_draws(system, len(table))[0]

            # The draw rate is fitted before the search too, since in some systems it changes the ratings.
            fit_draw_rate()
            fit(Backtest.cost)
            fit_draw_rate()
            # What is left changes no expected score, but may change the odds of a draw.
            if waiting and len(backtest.two_sided):
                fit(Backtest.three_way_cost)
        if progress:
            progress(planned, planned)

        notes = dict.fromkeys(fixed, "fixed") | {axis.name: "no effect on these matches" for axis in waiting}
        rows = [(name, getattr(start, name), getattr(system, name), notes.get(name)) for name in ranges]
        columns = pl.Schema({"parameter": pl.String, "start": pl.Float64, "tuned": pl.Float64, "note": pl.String})
        frame = pl.DataFrame(rows, columns, orient="row")
        return Tuning(system, frame, backtest.measure, before, _judged(backtest, system), len(table), replays)


def check_settings_name(path: str | os.PathLike[str]) -> None:
    if not is_settings_name(str(path)):
        raise InvalidInputError(f"the name of a settings file ends in .toml, unlike {path}")


def settings_text(system: System) -> str:
    """The parameters as TOML, whose numbers, booleans and strings are written as JSON's are."""
    settings = {name: value for name, value in system.to_dict().items() if name != "learnt"}
    return "".join(f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in settings.items())


def _judged(backtest: Backtest, system: System) -> float:
    made = backtest.forecasts(system)
    return float((made.order if backtest.measure == "pair_order" else log_loss(made.expected, backtest.score)).mean())
