"""Forecasts of real histories: tuned on the first 70% of the matches, and scored on the rest."""

from collections.abc import Iterator
from statistics import mean
from typing import NamedTuple

import prowess
from benchmarks.harness import table_row
from benchmarks.histories import history
from prowess.analysis.comparison import Comparison

HEADINGS = ("History", "Matches", "Elo", "Elo, tuned", "Best classic, tuned", "Adaptive")
TWO_SIDED = (
    "tennis_atp", "football_intl", "football_england", "nfl", "go_tygem",
    "lichess_arenas", "lichess_chess960", "lol", "pugs_ta",
)  # fmt: skip
FREE_FOR_ALL = ("f1", "codeforces")
CLASSICS = {"elo": "elo", "glicko": "glicko", "elo with margin": prowess.Elo(margin_rule="fivethirtyeight")}
_LARGE = 1_000_000
"""Participants from which tuning the classics would take too long."""


class Scores(NamedTuple):
    history: str
    matches: int
    figures: list[float | None]
    best_classic: str = ""

    def row(self) -> str:
        cells = ["" if figure is None else f"{figure:.4f}" for figure in self.figures]
        cells[2] += f" ({self.best_classic})" * bool(self.best_classic)
        return table_row([self.history, f"{self.matches:,}", *cells])


def run(size: float) -> Iterator[Scores]:
    two_sided = []
    for name in TWO_SIDED:
        two_sided.append(_scores(name, size))
        yield two_sided[-1]
    means = [mean(column) for column in zip(*(scores.figures for scores in two_sided), strict=True)]
    yield Scores("**Mean log loss**", sum(scores.matches for scores in two_sided), means)
    for name in FREE_FOR_ALL:
        yield _scores(name, size)._replace(history=f"{name}, pair order")


def _scores(name: str, size: float) -> Scores:
    games = history(name, size)
    large = len(games.participants) > _LARGE
    classics = {} if large else CLASSICS | ({"thurstone": "thurstone"} if name in FREE_FOR_ALL else {})
    if "points" not in games.participants:
        classics.pop("elo with margin", None)
    plain = _figures(prowess.compare(games, ["elo", "adaptive"]))
    tuned = _figures(prowess.compare(games, classics, tune=True)) if classics else {}
    best = next(iter(tuned), "")
    figures = [plain["elo"], tuned.get("elo"), tuned.get(best), plain["adaptive"]]
    return Scores(name, len(games), figures, best)


def _figures(comparison: Comparison) -> dict[str, float]:
    """Each system's measure, the best first."""
    return dict(comparison.table.select("system", comparison.measure).rows())
