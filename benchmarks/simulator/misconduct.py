"""How well the flags find the misconduct that was planted in a season."""

from collections.abc import Sequence
from math import nan
from typing import get_args

import prowess
from benchmarks.simulator.season import Season
from benchmarks.simulator.world import Person
from prowess.analysis.flags.flag import Kind

KINDS = get_args(Kind)
LEAST_GAMES = 20
"""Only players with this many games are counted, honest or not. The others have left too short a record."""
_LEAST_OFFENCES = {"smurf": 0, "leaving": 1, "sandbagging": 10, "win-trading": 5}


def flag_rates(seasons: Sequence[Season]) -> dict[str, float]:
    """The percentage of each kind who got that flag, and of the `honest` who got any."""
    outcomes: dict[str, list[bool]] = {kind: [] for kind in (*KINDS, "honest")}
    for season in seasons:
        found = set(prowess.flags(season.matches())["player", "kind"].rows())
        for person in filter(_counts, season.population.everyone):
            wanted = KINDS if person.kind == "honest" else [person.kind]
            outcomes[person.kind].append(any((person.name, kind) in found for kind in wanted))
    return {kind: 100 * sum(flagged) / len(flagged) if flagged else nan for kind, flagged in outcomes.items()}


def _counts(person: Person) -> bool:
    """A cheat counts once they have cheated: a sandbagger's first spell may not have come yet."""
    return person.games >= LEAST_GAMES and person.offences >= _LEAST_OFFENCES.get(person.kind, 0)
