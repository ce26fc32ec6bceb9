"""The rank that players are shown: tiers, placement games, protection from demotion, and decay.

This is policy, and no rating depends on it. Nothing is stored for a player either. A badge is worked out from
their latest ratings of the season whenever it is asked for, so a correction to the log puts it right too.
"""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from itertools import pairwise
from math import ceil, inf
from typing import Any, Literal, NamedTuple, Self

from prowess.analysis.scale import from_elo
from prowess.model.errors import InvalidInputError, nearest
from prowess.model.names import name_key
from prowess.model.numbers import MAX_MAGNITUDE, number
from prowess.model.times import DAY
from prowess.systems.base import System

MAX_TIERS = 50
MAX_TIER_NAME = 40
MAX_GAMES = 100
"""The most placement games, and the most games of protection."""

DEFAULT_TIERS = ("Bronze", "Silver", "Gold", "Platinum", "Diamond", "Master")
DEFAULT_BOUNDARIES = {"elo": (1350.0, 1500.0, 1650.0, 1800.0, 2000.0), "percentile": (20.0, 50.0, 75.0, 90.0, 98.0)}
_UNITS = ("elo", "rating", "percentile")


class RatedGame(NamedTuple):
    """When a player's match took place, in seconds since 1970, and their rating after it."""

    time: float
    rating: float


@dataclass(frozen=True, slots=True)
class Badge:
    """The rank that a player is shown.

    `tier` is None until the player has played the season's `placement_left` more games. `protected` says that
    their rating has fallen below the tier, and `decayed` that being idle has lowered the tier.
    """

    player: str
    tier: str | None
    placement_left: int
    protected: bool
    decayed: bool


@dataclass(frozen=True, slots=True)
class TierChange(Badge):
    """A player's badge after a match. `previous` is their tier before it, and `change` is None if that is the same."""

    previous: str | None
    change: Literal["placed", "promoted", "demoted"] | None


@dataclass(frozen=True, kw_only=True)
class TierPolicy:
    """How ratings are shown as tiers.

    `tiers` names them from the lowest up. `boundaries` gives where each tier but the lowest begins. They go `by`
    "rating", by "percentile" among the ranked players, or by "elo", which is a rating on Elo's scale that is
    converted to the system's own. Each season, a player has no tier until they have played `placement_games`.
    A player whose rating falls below their tier keeps it for `protection_games` games.
    With `decay_days`, the tiers from `decay_from` up (by default the top one) must be defended: every so many
    days without a game cost one tier, until the player is below those tiers or plays again.
    """

    tiers: Sequence[str] = DEFAULT_TIERS
    boundaries: Sequence[float] = ()
    by: str = "elo"
    placement_games: int = 10
    protection_games: int = 5
    decay_days: float | None = None
    decay_from: str | None = None

    def __post_init__(self) -> None:
        if self.by not in _UNITS:
            raise InvalidInputError(f"tiers go by 'elo', 'rating' or 'percentile', not by {self.by!r}")
        boundaries = DEFAULT_BOUNDARIES.get(self.by) if self.boundaries == () else self.boundaries
        fill = object.__setattr__
        fill(self, "tiers", _checked_names(self.tiers))
        fill(self, "boundaries", _checked_boundaries(boundaries, len(self.tiers), self.by))
        fill(self, "placement_games", _games(self.placement_games, "placement_games", least=1))
        fill(self, "protection_games", _games(self.protection_games, "protection_games", least=0))
        if self.decay_days is not None:
            fill(self, "decay_days", number(self.decay_days, "decay_days", 0.01, 100_000))
        if self.decay_from is not None and self.decay_days is None:
            raise InvalidInputError("decay_from needs decay_days: how many idle days cost a tier")
        if self.decay_from is not None and self.decay_from not in self.tiers[1:]:
            hint = nearest(str(self.decay_from), self.tiers[1:])
            raise InvalidInputError(f"decay_from must be a tier above the lowest, not {self.decay_from!r}.{hint}")

    def to_dict(self) -> dict[str, Any]:
        """Every setting, in plain JSON types."""
        return asdict(self) | {"tiers": list(self.tiers), "boundaries": list(self.boundaries)}

    @classmethod
    def from_dict(cls, settings: Mapping[str, Any]) -> Self:
        """The policy that `to_dict` described. Settings that are left out have their defaults."""
        if not isinstance(settings, Mapping):
            raise InvalidInputError(f"tier settings are a mapping such as {{'placement_games': 5}}, not {settings!r}")
        known = [each.name for each in fields(cls)]
        for name in settings:
            if name not in known:
                raise InvalidInputError(f"tiers have no setting {name!r}.{nearest(str(name), known)}")
        return cls(**settings)

    @classmethod
    def of(cls, ranked: "RankedLike") -> "TierPolicy | None":
        """The policy that a ladder's `ranked` option asks for. True is the default policy, and False is none."""
        if isinstance(ranked, bool):
            return cls() if ranked else None
        return ranked if isinstance(ranked, TierPolicy) else cls.from_dict(ranked)

    @property
    def games_needed(self) -> int:
        """How many of a player's latest games of the season decide their badge, and what the last one changed."""
        return self.placement_games + self.protection_games + 1

    def provisional(self, games: Any) -> Any:
        """Who is unranked on the board of a ranked ladder, by all the games they ever played there.

        It replaces the system's rule, which waits for a low deviation and so takes far longer in teams than in duels.
        """
        return games < self.placement_games

    def floors(self, system: System, ranked: int, rating_at: Callable[[int], float]) -> list[float]:
        """The lowest rating of each tier but the first.

        `rating_at` gives the rating at a position among the `ranked` players, where 0 is the best.
        """
        if self.by == "rating":
            return list(self.boundaries)
        if self.by == "elo":
            return from_elo(system, list(self.boundaries))
        # Rounding up puts the best player in the top tier, however few there are.
        above = [ceil(round(ranked * (100 - boundary) / 100, 9)) for boundary in self.boundaries]
        return [rating_at(count - 1) if count else inf for count in above]

    def badge(self, player: str, games: Sequence[RatedGame], floors: Sequence[float], now: float) -> Badge:
        """The badge at `now`, from the last `games_needed` or more of the player's rated games, oldest first."""
        if len(games) < self.placement_games:
            return Badge(player, None, self.placement_games - len(games), False, False)
        # The best of the last few ratings decides, so that winning and losing at a boundary changes nothing.
        recent = games[self.placement_games - 1 :][-self.protection_games - 1 :]
        held = bisect_right(floors, max(game.rating for game in recent))
        level = self._after_decay(held, now - games[-1].time)
        return Badge(player, self.tiers[level], 0, level > bisect_right(floors, games[-1].rating), level < held)

    def change(self, player: str, games: Sequence[RatedGame], floors: Sequence[float]) -> TierChange:
        """What the last of the `games` did to the badge."""
        now = games[-1].time
        before, after = self.badge(player, games[:-1], floors, now).tier, self.badge(player, games, floors, now)
        change: Literal["placed", "promoted", "demoted"] | None
        if after.tier is None or after.tier == before:
            change = None
        elif before is None:
            change = "placed"
        else:
            change = "promoted" if self.tiers.index(after.tier) > self.tiers.index(before) else "demoted"
        return TierChange(**asdict(after), previous=before, change=change)

    def _after_decay(self, level: int, idle_seconds: float) -> int:
        # Games without dates give NaN, and then nobody is idle.
        if self.decay_days is None or not idle_seconds > 0:
            return level
        safe = self.tiers.index(self.decay_from or self.tiers[-1]) - 1
        return max(min(level, safe), level - int(idle_seconds / DAY / self.decay_days))


RankedLike = TierPolicy | Mapping[str, Any] | bool


def _checked_names(tiers: Any) -> tuple[str, ...]:
    if not isinstance(tiers, list | tuple) or not 2 <= len(tiers) <= MAX_TIERS:
        raise InvalidInputError(f"tiers must be a list of 2 to {MAX_TIERS} names, from the lowest up")
    for name in tiers:
        if not isinstance(name, str) or not name.strip() or not name.isprintable() or len(name) > MAX_TIER_NAME:
            raise InvalidInputError(f"a tier's name is text of up to {MAX_TIER_NAME} characters, not {name!r}")
    if len({name_key(name) for name in tiers}) < len(tiers):
        raise InvalidInputError(f"each tier needs a name of its own, which {', '.join(tiers)} do not have")
    return tuple(tiers)


def _checked_boundaries(boundaries: Any, tiers: int, by: str) -> tuple[float, ...]:
    if not isinstance(boundaries, list | tuple) or len(boundaries) != tiers - 1:
        raise InvalidInputError(f"{tiers} tiers need {tiers - 1} boundaries: where each tier but the lowest begins")
    low, high = (0.001, 99.999) if by == "percentile" else (-MAX_MAGNITUDE, MAX_MAGNITUDE)
    checked = tuple(number(boundary, f"a boundary by {by}", low, high) for boundary in boundaries)
    if any(lower >= upper for lower, upper in pairwise(checked)):
        raise InvalidInputError(f"the boundaries of tiers must rise, which {list(boundaries)} do not")
    return checked


def _games(value: Any, what: str, least: int) -> int:
    if isinstance(value, bool) or not number(value, what, least, MAX_GAMES).is_integer():
        raise InvalidInputError(f"{what} must be a whole number, not {value!r}")
    return int(value)
