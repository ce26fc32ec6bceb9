"""Runs systems forward through a history, and ranks them on its later matches."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from os import PathLike
from typing import Any

from prowess import files
from prowess.analysis.backtest import Backtest, unlearnt
from prowess.analysis.comparison import Comparison, changed_parameters
from prowess.analysis.holdout import Holdout, Showing
from prowess.analysis.tuning import Search
from prowess.analysis.workers import threads
from prowess.engine.run import Progress
from prowess.engine.table import MatchTable
from prowess.model.errors import InvalidInputError
from prowess.model.numbers import number
from prowess.replays import read_options, still_parameters
from prowess.systems import SYSTEMS, SystemLike
from prowess.systems.base import Classic, System
from prowess.systems.elo import Elo

_STEPS_PER_SYSTEM = 100


def compare(
    source: Any,
    systems: Iterable[SystemLike] | Mapping[str, SystemLike] | None = None,
    *,
    tune: bool = False,
    holdout: float = 0.3,
    seed: int = 0,
    budget: int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Comparison:
    """Ranks systems by their forecasts of the last `holdout` of the matches, each made before its match.

    `systems` are names, settings files or instances, or a mapping of labels to those; the default is
    every system. With `tune`, each is first tuned on the earlier matches alone: see `tune` for `seed`,
    `budget` and `scheduler`. The source and the other keywords are those of `replay`.
    """
    number(holdout, "the holdout", 0, 1)
    search = Search(seed, budget, scheduler=scheduler)
    for_tuning = {"a scheduler": scheduler is not None, "a budget": budget is not None, "a seed": seed != 0}
    for what, given in for_tuning.items():
        if given and not tune:
            raise InvalidInputError(f"{what} serves only for tuning: ask for that too, or leave it out")
    field = None if systems is None else _labelled(systems)
    read = files.read(source, read_options(reading))
    table = read.table
    field = field or _every_system(table)
    still = {label: still_parameters(system, table) for label, system in field.items()}
    field = {label: system.replace(**still[label]) for label, system in field.items()}
    # Rounding first, since 1 - 0.3 is a little under 0.7.
    earlier = int(round(len(table) * (1 - holdout), 6))
    # Loading Numba is paid once for all the systems, but compiling for each of them on a first run.
    backtest = Backtest(table, replays=(len(field) + 1) // 2)
    scored = Holdout(backtest, earlier)

    def report(done: int, step: int, steps: int) -> None:
        if progress:
            progress(_STEPS_PER_SYSTEM * done + _STEPS_PER_SYSTEM * step // steps, _STEPS_PER_SYSTEM * len(field))

    if tune:
        past = table.head(earlier)
        for done, (label, system) in enumerate(field.items()):
            field[label] = search.tuned(system, past, set(still[label]), partial(report, done)).system

    def entry(system: System) -> Showing:
        # A draw rate that nobody chose would only make three-way log loss unfair.
        if isinstance(system, Classic) and not tune and "draw_rate" not in changed_parameters(system):
            return scored.entry(*backtest.with_fitted_draws(system, earlier))
        return scored.entry(system, backtest.forecasts(system))

    entries = {}
    with threads(backtest) as pool:
        for label, showing in zip(field, pool.map(entry, field.values()), strict=True):
            entries[label] = showing
            if not tune:
                report(len(entries), 0, 1)
    return Comparison(entries, scored, tune, read.notes)


def _every_system(table: MatchTable) -> dict[str, System]:
    field = {name: kind() for name, kind in SYSTEMS.items()}
    columns = table.matches.columns if table.seats is None else table.seats.columns
    if any(name.startswith("points") for name in columns) and table.participants["points"].count():
        field["elo with margin"] = Elo(margin_rule="fivethirtyeight")
    return field


def _labelled(systems: Iterable[SystemLike] | Mapping[str, SystemLike]) -> dict[str, System]:
    """Each system under its name or file's name, with the parameters that tell namesakes apart."""
    if isinstance(systems, Mapping):
        field = {str(label): unlearnt(system) for label, system in systems.items()}
    else:
        given = list(systems) if isinstance(systems, Iterable) and not isinstance(systems, str) else [systems]
        chosen = [unlearnt(system) for system in given]
        names = [
            str(each) if isinstance(each, str | PathLike) else system.name
            for each, system in zip(given, chosen, strict=True)
        ]
        uses = Counter(names)
        field = {name + _changes(system) * (uses[name] > 1): system for name, system in zip(names, chosen, strict=True)}
    if not field:
        raise InvalidInputError("name at least one system to compare")
    return field


def _changes(system: System) -> str:
    return "".join(f" {name}={value}" for name, value in changed_parameters(system).items())
