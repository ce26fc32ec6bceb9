"""What the adaptive system learns about a game as a whole: the layout of `learnt`, and its filters.

Each estimate is followed by its variance. Strengths are in rating points.
"""

from math import exp

from prowess.kernel import bounded, rao_kupper_draws
from prowess.rating import Row

ADVANTAGE, NUMBERS, START, PRACTICE_GAIN = 0, 2, 4, 6
"""What a side gains at home, and per log of its size; where newcomers start; what practice brings."""
PACE = 8
"""The factor on the variance that time adds to a strength. Its own variance is that of its log."""
DRAWS_BY_LEVEL = 10
"""How the log of the draw rate rises with the level of a match."""
DRAW_RATE, USUAL_LEVEL, TWO_SIDED = 12, 13, 14
"""The share of draws between equals of the usual level, that level in logits above the start, and their count."""
MARGIN_SCALE, MARGINS = 15, 16
"""The points that a logit is worth, and the count of margins."""
CORRECTIONS, CLUES = 17, 9
"""Where the weights of the forecast's clues start, in units of their prior deviations, and how many there are."""
FIRST_MARGINS, OPENING = 35, 9
"""Where the first margins are kept, widest first, and how many. They give margins their first scale."""
CONTEXTS_MET, CONTEXT_WORDS = 44, 8
PARTY = 52
"""What each member of a party of two gains by it."""
READING_VARIANCE, READINGS = 54, 55
"""The variance of what one match's statistics say of a player, and the count of matches that had any."""
FIRST_FIGURE, FIGURES, FIGURE_WIDTH = 56, 8, 8
"""Where the slots for statistics start, how many there are, and the length of one."""
CODE, TAKEN_AT, WORTH, BY_LEAD, BY_PARTY = 0, 1, 2, 4, 6
"""A slot holds its figure's code, the count of matches when it was taken, and three estimates: the rating points that
a standard deviation of the figure is worth, and how far it rises with a point of lead and with being in a party."""

# Stored systems hold this list, so it may only grow at its end.
UNLEARNT = (
    *(0.0, 25.0**2, 0.0, 100.0**2, 0.0, 40.0**2, 0.0, 87.0**2, 1.0, 0.75**2, 0.0, 0.2**2),
    *(0.1, 0.0, 0.0, 0.0, 0.0),
    *(0.0, 1.0) * CLUES,
    *(0.0,) * (OPENING + CONTEXT_WORDS),
    *(0.0, 80.0**2, 0.0, 0.0),
    *(0.0, 0.0, 0.0, 150.0**2, 0.0, 0.003**2, 0.0, 0.2**2) * FIGURES,
)

# The variance that each side in a match adds to an estimate, so that none of them freezes.
ADVANTAGE_DRIFT, START_DRIFT, PRACTICE_DRIFT = 0.09**2, 0.2**2, 0.03**2
_PACE_DRIFT, _DRAWS_DRIFT = 0.003**2, 0.0005**2

_SLOWEST_PACE, _FASTEST_PACE = 1 / 16, 16.0
MEMORY = 1000.0
"""About how many matches the draw rate, the level and the scale of margins are averaged over."""
_FEWEST_DRAWS, _MOST_DRAWS = 1e-4, 0.95

Evidence = tuple[float, float, float]
"""The slope and the curvature of a match's log likelihood, and how many sides' worth they come from."""


def _step(learnt: Row, estimate: int, weight: float, evidence: Evidence, drift: float) -> float:
    """The Kalman step of an estimate, from evidence on a sum in which it has the given weight."""
    push, information, sides = evidence
    variance = learnt[estimate + 1]
    variance /= 1.0 + variance * weight * weight * information
    learnt[estimate + 1] = min(variance + sides * drift, UNLEARNT[estimate + 1])
    return variance * weight * push


def refine(learnt: Row, estimate: int, weight: float, evidence: Evidence, drift: float) -> None:
    learnt[estimate] += _step(learnt, estimate, weight, evidence, drift)


def refine_pace(learnt: Row, adaptivity: float, weight: float, evidence: Evidence) -> None:
    """Speeds up where results carry on the ratings' recent trends, and slows down where they undo them."""
    change = adaptivity * _step(learnt, PACE, adaptivity * weight, evidence, _PACE_DRIFT)
    learnt[PACE] = bounded(learnt[PACE] * (1.0 + bounded(change, -0.5, 0.5)), _SLOWEST_PACE, _FASTEST_PACE)


def practice_gain(learnt: Row) -> float:
    """The estimate, shrunk while it is in doubt: noise in it would lift or sink a whole closed group."""
    gain = learnt[PRACTICE_GAIN]
    return gain**3 / (gain * gain + 4.0 * learnt[PRACTICE_GAIN + 1])


def draw_chance(learnt: Row, expected: float, level: float) -> float:
    """The chance of a draw in a match of the given level."""
    rise = bounded(learnt[DRAWS_BY_LEVEL] * (level - learnt[USUAL_LEVEL]), -2.0, 2.0)
    chance: float = rao_kupper_draws(expected, min(learnt[DRAW_RATE] * exp(rise), _MOST_DRAWS))
    return chance


def count_draw(learnt: Row, chance: float, level: float, score: float, weight: float) -> None:
    learnt[TWO_SIDED] = count = min(learnt[TWO_SIDED] + weight, MEMORY)
    surprise = (1.0 if score == 0.5 else 0.0) - chance
    share, above = weight / (count + 4.0), level - learnt[USUAL_LEVEL]
    learnt[DRAW_RATE] = bounded(learnt[DRAW_RATE] + share * surprise, _FEWEST_DRAWS, _MOST_DRAWS)
    learnt[USUAL_LEVEL] += share * above
    refine(learnt, DRAWS_BY_LEVEL, above, (weight * surprise, weight * chance, 2.0 * weight), _DRAWS_DRIFT)


def note_context(learnt: Row, context: float) -> None:
    word, bits = _context_bits(context)
    learnt[word] = float(int(learnt[word]) | bits)


def has_met(learnt: Row, context: float) -> bool:
    """Never wrong about a context that was met. Among thirty contexts, it takes one new name in twenty for known."""
    word, bits = _context_bits(context)
    return int(learnt[word]) & bits == bits


def _context_bits(context: float) -> tuple[int, int]:
    """The place of a context in a Bloom filter: one of its words, and two of that word's 32 bits."""
    code = int(context)
    return CONTEXTS_MET + code % CONTEXT_WORDS, (1 << (code >> 8) % 32) | (1 << (code >> 16) % 32)
