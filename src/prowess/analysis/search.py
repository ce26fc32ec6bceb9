"""The search for a system's best parameters, each mapped onto the range from 0 to 1."""

from collections.abc import Callable
from math import exp, inf, isclose, isfinite, log
from typing import Any, NamedTuple

import numpy as np

from prowess.analysis.scoring import Floats
from prowess.kernel import bounded
from prowess.model.errors import SettingsError
from prowess.systems.base import System

PRIOR_WIDTH = 0.25
"""The prior's standard deviation, as a share of a parameter's range."""
_FIRST_STEP = 0.12
_GENERATIONS = 150
"""A budget for more generations than this buys larger ones, which keep more cores busy."""

Costs = Callable[[list[System]], list[float]]


class SearchAxis(NamedTuple):
    """A parameter's range, which is searched by ratios if it is all positive."""

    name: str
    low: float
    high: float

    @classmethod
    def of(cls, system: System, name: str, searched: tuple[float, float]) -> "SearchAxis":
        """The declared range, stretched to hold the system's own value."""
        (low, high), value = searched, getattr(system, name)
        return cls(name, low if low > 0 >= value else min(low, value), max(high, value))

    def position(self, value: float) -> float:
        if self.low > 0:
            return log(max(value, self.low) / self.low) / log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def value(self, position: float) -> float:
        """Four digits of it, so that a settings file reads well and holds exactly what was tried."""
        if self.low > 0:
            exact = self.low * exp(position * log(self.high / self.low))
        else:
            exact = self.low + position * (self.high - self.low)
        return bounded(float(f"{exact:.4g}"), self.low, self.high)


class Space:
    """The systems that differ from one along some axes."""

    def __init__(self, system: System, axes: list[SearchAxis], costs: Costs) -> None:
        self.system, self.axes, self._costs = system, axes, costs
        self.start = np.array([axis.position(getattr(system, axis.name)) for axis in axes])

    def at(self, point: Floats) -> System | None:
        """The system there, or None where its parameters contradict each other."""
        values: dict[str, Any] = {}
        for axis, position in zip(self.axes, point.tolist(), strict=True):
            value = axis.value(position)
            values[axis.name] = round(value) if isinstance(getattr(self.system, axis.name), int) else value
        try:
            return self.system.replace(**values)
        except SettingsError:
            return None

    def costs(self, points: list[Floats]) -> list[float]:
        systems = [self.at(point) for point in points]
        found = iter(self._costs([system for system in systems if system]))
        return [cost if system and isfinite(cost := next(found)) else inf for system in systems]

    def informed(self) -> "Space":
        """The space without the axes along which the cost never changes, as a margin's without points."""
        # The test is made a little away from the start, since a parameter that is zero there may switch another off.
        base = 0.8 * self.start + 0.1
        [usual], idle = self.costs([base]), list(range(len(self.axes)))
        for end in (1.0, 0.0):
            moved = self.costs([np.where(np.arange(len(base)) == index, end, base) for index in idle])
            idle = [index for index, cost in zip(idle, moved, strict=True) if isclose(cost, usual, rel_tol=1e-12)]
        axes = [axis for index, axis in enumerate(self.axes) if index not in idle or usual == inf]
        return Space(self.system, axes, self._costs)

    def best(self, budget: int, shrinkage: float, tolerance: float, seed: int) -> System:
        """The system of least cost plus prior, by CMA-ES. A generation within the tolerance ends it."""
        from cmaes import CMA  # type: ignore[import-untyped]

        def penalised(points: list[Floats]) -> list[float]:
            # A point past the end of a range is reflected back. If it were clipped, all such points would cost the
            # same, and the search could not tell which way to go.
            inside = [_mirrored(point) for point in points]
            distances = (((np.array(inside) - self.start) / PRIOR_WIDTH) ** 2).sum(axis=1)
            return list(self.costs(inside) + shrinkage * distances / 2)

        # The size suits four cores, but does not depend on their number, so that every machine finds the same result.
        size = 4 * max(2, round(1 + 0.75 * log(len(self.axes))), budget // (4 * _GENERATIONS))
        optimiser = CMA(self.start, _FIRST_STEP, seed=seed, population_size=size)
        tried: list[tuple[Floats, float]] = []
        for _ in range(max(1, budget // size)):
            points = [optimiser.ask() for _ in range(size)]
            costs = penalised(points)
            tried += zip(points, costs, strict=True)
            optimiser.tell(tried[-size:])
            if max(costs) - min(costs) < tolerance:
                break
        tried.append((optimiser.mean, penalised([optimiser.mean])[0]))
        point, cost = min(tried, key=lambda trial: trial[1])
        found = self.at(_mirrored(point))
        return found if found and cost < self._costs([self.system])[0] else self.system


def _mirrored(point: Floats) -> Floats:
    return np.abs((point + 1.0) % 2.0 - 1.0)
