"""A free-for-all seen as every side playing every other, for Elo and the Glicko family."""

from prowess.kernel import order, sigmoid

# In a larger field, rivals of like strength are pooled, which keeps the work linear.
EXACT_FIELD, POOLS = 256, 128


def round_robin(strengths: list[float], weights: list[float], places: list[float]) -> tuple[list[float], list[float]]:
    """Each side's surprise, Σ g(score − e), and information, Σ g²e(1 − e), over all its rivals.

    Strengths are in logits, g is a rival's weight, and e = sigmoid(g × the lead over them).
    """
    surprises = _weight_beaten(weights, places)
    informations = [0.0] * len(places)
    rivals = _pooled(strengths, weights)
    for side, strength in enumerate(strengths):
        # The sums take in the side itself, as an even game that it draws.
        expected, information = 0.0, -0.25 * weights[side] * weights[side]
        for rival, weight, count in rivals:
            chance = sigmoid(weight * (strength - rival))
            expected += count * weight * chance
            information += count * weight * weight * chance * (1.0 - chance)
        surprises[side] -= expected
        informations[side] = max(information, 0.0)
    return surprises, informations


def tie_end(ranked: list[int], places: list[float], start: int) -> int:
    """Where the run of sides that share the place of `ranked[start]` ends."""
    stop = start + 1
    while stop < len(ranked) and places[ranked[stop]] == places[ranked[start]]:
        stop += 1
    return stop


def _weight_beaten(weights: list[float], places: list[float]) -> list[float]:
    ranked = order(places)
    beaten = [0.0] * len(places)
    below, start = sum(weights), 0
    while start < len(ranked):
        stop = tie_end(ranked, places, start)
        tied = 0.0
        for position in range(start, stop):
            tied += weights[ranked[position]]
        below -= tied
        for position in range(start, stop):
            beaten[ranked[position]] = below + tied / 2.0
        start = stop
    return beaten


def _pooled(strengths: list[float], weights: list[float]) -> list[tuple[float, float, float]]:
    """The rivals as (strength, weight, how many)."""
    if len(strengths) <= EXACT_FIELD:
        return [(strengths[side], weights[side], 1.0) for side in range(len(strengths))]
    low = min(strengths)
    width = (max(strengths) - low) / (POOLS - 1) + 1e-9
    totals, masses, counts = [0.0] * POOLS, [0.0] * POOLS, [0.0] * POOLS
    for side, strength in enumerate(strengths):
        pool = int((strength - low) / width + 0.5)
        totals[pool] += weights[side] * strength
        masses[pool] += weights[side]
        counts[pool] += 1.0
    return [
        (totals[pool] / masses[pool], masses[pool] / counts[pool], counts[pool])
        for pool in range(POOLS)
        if counts[pool] > 0.0
    ]
