"""What a moderator is given."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["smurf", "sandbagging", "win-trading", "leaving"]


@dataclass(frozen=True, slots=True)
class Flag:
    """A reason to look at a player. It is no proof, and changes nothing.

    A `score` of 2 means that about one honest player in a hundred would leave such a record, 3 one in a thousand,
    and so on up to 99. `evidence` says in plain words what was seen.
    """

    player: str
    kind: Kind
    score: float
    evidence: str
